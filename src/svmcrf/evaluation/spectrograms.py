"""The spectrogram that a timeline shows under the labels, for items that are frames."""

import io
from base64 import b64encode
from dataclasses import dataclass

import numpy as np
from matplotlib.image import imsave

from svmcrf.arrays import Ints
from svmcrf.data.sequences import Sequences
from svmcrf.io.recordings.framing import first_channels_bands

_SHADED = (20, 99.9)  # the percentiles of the levels that are drawn white and black


@dataclass(frozen=True)
class Spectrogram:
    address: str  # a PNG image, as a data URL; each band is one row of it
    channel: str
    lowest: str  # the frequencies of its bottom and top rows
    highest: str


def spectrogram(data: Sequences, rows: Ints, starts: Ints) -> Spectrogram | None:
    """Draw the first channel's bands at the items `rows`, or return None if there are no bands.

    A column of the image begins at each of `starts`, which are positions in `rows`, and shows each
    band's highest level until the next.
    """
    channel, bands = first_channels_bands(data.number_names)
    if len(bands) < 2 or not data.time_step:
        return None
    levels = np.fmax.reduceat(np.asarray(data.numbers)[rows][:, list(bands)], starts).T
    if np.isnan(levels).all():
        return None
    white, black = np.nanpercentile(levels, _SHADED)
    image = io.BytesIO()
    imsave(
        image,
        levels,
        vmin=white,
        vmax=black + 1e-3,
        cmap="Greys",
        format="png",
        origin="lower",
        metadata={"Software": "svmcrf"},
    )
    lowest, *_, highest = bands.values()
    address = f"data:image/png;base64,{b64encode(image.getvalue()).decode()}"
    return Spectrogram(address, channel, lowest, highest)
