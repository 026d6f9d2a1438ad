"""`Framing`, which says how recordings become items. A model keeps it with its reading options."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from svmcrf.errors import require
from svmcrf.settings.declare import NonNegative, Positive
from svmcrf.storage.schema import stored

MIX = "mono"  # the channel of a sound file that is the mean of its others
LONGEST_WINDOW = 1 << 20  # samples


@stored("channel")
@dataclass(frozen=True)
class Channel:
    """One signal of a recording. In a `Framing`, it also has the bands of its spectrum."""

    name: str
    rate: Positive  # samples per second
    unit: str
    resolution: Positive  # the difference between neighbouring digital values, in that unit
    window: NonNegative = 0  # seconds in one Fourier transform
    # In Hz. Band i is a triangle that rises from `edges[i]` and falls to `edges[i + 2]`.
    edges: tuple[Positive, ...] = ()

    def __post_init__(self) -> None:
        fits = len(self.edges) > 2 and 2 <= self.window * self.rate <= LONGEST_WINDOW
        require(fits or not self.edges, "a channel's bands do not fit its window")

    @property
    def centres(self) -> tuple[float, ...]:
        """The frequency at the peak of each band."""
        return self.edges[1:-1]


@stored("framing")
@dataclass(frozen=True)
class Framing:
    """Item i stands for the time from `i * step` to `(i + 1) * step`.

    If the channels have bands, the item is a frame, and holds each band's power in decibels.
    Otherwise it holds one sample of each channel.
    """

    step: Positive  # seconds
    channels: tuple[Channel, ...]  # other recordings are resampled to these rates
    is_audio: bool  # sound has mel bands; other signals have log-spaced bands, and their mean

    def __post_init__(self) -> None:
        kinds = {bool(channel.edges) for channel in self.channels}
        require(len(kinds) == 1, "some of the channels have bands, and some do not")

    @classmethod
    def from_dict(cls, fields: dict[str, Any]) -> "Framing":
        """Rebuild a framing from what `dataclasses.asdict` and JSON made of it."""
        channels = (Channel(**c | {"edges": tuple(c["edges"])}) for c in fields["channels"])
        return cls(fields["step"], tuple(channels), fields["is_audio"])

    @property
    def has_frames(self) -> bool:
        return bool(self.channels[0].edges)

    @property
    def column_names(self) -> tuple[str, ...]:
        return tuple(name for channel in self.channels for name in self.columns_of(channel))

    def columns_of(self, channel: Channel) -> list[str]:
        """Return the names of one channel's columns."""
        if not self.has_frames:
            return [channel.name]
        bands = [f"{channel.name} {_hertz(centre)} Hz" for centre in channel.centres]
        return bands if self.is_audio else [f"{channel.name} mean", *bands]

    def describe_items(self) -> str:
        """Say what an item is, for the user."""
        if not self.has_frames:
            return f"samples, {1 / self.step:g} a second"
        bands = dict.fromkeys(
            f"{len(each.centres)} {'log-mel' if self.is_audio else 'log-spaced'} bands from "
            f"{_hertz(each.edges[0])} to {_hertz(each.edges[-1])} Hz, "
            f"in windows of {_duration(each.window)}"
            for each in self.channels
        )
        return f"frames of {_duration(self.step)}, with {'; '.join(bands)}"

    def describe_channels(self) -> str:
        by_rate: dict[float, list[str]] = {}
        for channel in self.channels:
            by_rate.setdefault(channel.rate, []).append(channel.name)
        return "; ".join(f"{', '.join(names)} at {rate:g} Hz" for rate, names in by_rate.items())


def first_channels_bands(column_names: Sequence[str]) -> tuple[str, dict[int, str]]:
    """Return the first channel with bands among `Framing.column_names`, and those bands.

    Each band is given by its column's position, and its frequency, such as `440 Hz`.
    """
    matches = enumerate(re.fullmatch(r"(.+) ([-\d.e]+ Hz)", name) for name in column_names)
    bands = {place: match for place, match in matches if match}
    channel = next((match[1] for match in bands.values()), "")
    return channel, {place: match[2] for place, match in bands.items() if match[1] == channel}


def _hertz(frequency: float) -> str:
    return f"{frequency:.0f}" if frequency >= 100 else f"{frequency:.3g}"


def _duration(seconds: float) -> str:
    return f"{seconds:g} s" if seconds >= 1 else f"{seconds * 1000:.4g} ms"
