"""Turn a recording into items, a block at a time, so that memory never holds all its samples."""

import math
from fractions import Fraction

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from svmcrf.arrays import Floats, Ints
from svmcrf.io.readers import limits
from svmcrf.io.recordings.formats import Recording
from svmcrf.io.recordings.framing import Channel, Framing
from svmcrf.io.recordings.spectrum import Spectrum

BLOCK_SAMPLES = 1 << 16  # of the fastest channel
_FILTER_REACH = 12  # SciPy's resampling filter reads ten samples of the lower rate on each side
_VOLTS = {"V": 1, "mV": 1e-3, "uV": 1e-6, "µV": 1e-6, "nV": 1e-9}


def item_count(recording: Recording, framing: Framing) -> int:
    """Return the number of items whose middles lie within the recording, and at least 1."""
    count = max(1, round(recording.seconds / framing.step))
    if count > limits.SEQUENCE_ITEMS:
        raise recording.source.error(
            None,
            f"has over {limits.SEQUENCE_ITEMS:,} items of {framing.step:g} s; "
            "split it, or train with a longer --step",
        )
    limits.check_values(recording.source.name, count * len(framing.column_names))
    return count


def frames(recording: Recording, framing: Framing, names: tuple[str, ...] = ()) -> Floats:
    """Return a row for each item, with the columns of `framing.column_names`.

    `names` are the recording's channels to read, if they are named unlike the framing's.
    """
    kept = [channel.name for channel in framing.channels]
    is_renamed = names and {*map(str.casefold, names)} != {*map(str.casefold, kept)}
    places = list(map(recording.find, names if is_renamed else kept))
    framers = [
        _ChannelFramer(recording, recording.channels[place], channel, framing)
        for place, channel in zip(places, framing.channels, strict=True)
    ]
    items = np.empty((item_count(recording, framing), len(framing.column_names)), np.float32)
    fastest = max(each.rate for each in (*recording.channels, *framing.channels))
    block = max(1, int(BLOCK_SAMPLES / (fastest * framing.step)))
    margin = max(framer.margin for framer in framers)
    for first in range(0, len(items), block):
        wanted = np.arange(first, min(first + block, len(items)))
        start = math.floor((first * framing.step - margin) * recording.record_rate)
        end = math.ceil(((wanted[-1] + 1) * framing.step + margin) * recording.record_rate)
        start = max(start, 0)
        signals = recording.read(start, min(end, recording.records), places)
        items[wanted] = np.column_stack(
            [f.columns(signal, start, wanted) for f, signal in zip(framers, signals, strict=True)]
        )
    return items


class _ChannelFramer:
    """Brings a recording's channel to the model's unit and rate, and computes its columns."""

    def __init__(self, recording: Recording, own: Channel, kept: Channel, framing: Framing) -> None:
        self._framing = framing
        self._per_record = round(own.rate / recording.record_rate)
        self._rate = kept.rate if framing.has_frames else 1 / framing.step
        self._ratio = Fraction(self._rate / own.rate).limit_denominator(100_000)
        if not 1e-4 <= self._ratio <= 1e4:
            raise recording.source.error(
                None,
                f"its channel {own.name!r}, at {own.rate:g} Hz, is too far from {self._rate:g} Hz "
                "to be resampled; check its header, or name others with --channel",
            )
        self._gain = _gain(recording, own, kept)
        self._spectrum = Spectrum(kept, framing.step) if framing.has_frames else None
        if kept.edges and own.rate / 2 < kept.centres[-1]:
            recording.source.warn(
                None,
                f"its channel {own.name!r} is sampled at {own.rate:g} Hz and the model's "
                f"{kept.name!r} at {kept.rate:g} Hz, so the bands above {own.rate / 2:g} Hz are "
                "empty, and the labels may be wrong",
            )
        self.margin = kept.window  # seconds to read on each side of a block
        if self._ratio != 1:
            self.margin += _FILTER_REACH / min(own.rate, self._rate)

    def columns(self, signal: Floats, record: int, items: Ints) -> Floats:
        """Return the items' values, from a signal that starts at this data record."""
        samples, first = self._resampled(signal * self._gain, record * self._per_record)
        if self._spectrum is None:
            return samples[np.minimum(items - first, len(samples) - 1)]
        step = self._framing.step * self._rate
        middles = (items + 0.5) * step
        # A window that would reach past an end of the recording is moved inside it.
        samples = np.pad(samples, (0, max(0, self._spectrum.span - len(samples))), "reflect")

        def starts(size: int) -> Ints:
            places = np.floor(middles - size / 2 + 0.5).astype(np.int64) - first
            return places.clip(0, len(samples) - size)

        levels = self._spectrum.decibels(samples, starts(self._spectrum.span))
        if self._framing.is_audio:
            return levels
        size = max(1, round(step))
        return np.column_stack([sliding_window_view(samples, size)[starts(size)].mean(1), levels])

    def _resampled(self, signal: Floats, first: int) -> tuple[Floats, int]:
        """Return the signal at the model's rate, and the new index of its first sample."""
        if self._ratio == 1:
            return signal, first
        from scipy.signal import resample_poly

        # The two rates have a sample in common every `down` samples, so start at one of those.
        up, down = self._ratio.as_integer_ratio()
        signal = np.pad(signal, (first % down, 0), "edge")
        # The filter's gain ripples a little, which would turn an offset into a tone.
        level = np.nan_to_num(signal).mean()
        return resample_poly(signal - level, up, down, padtype="edge") + level, first // down * up


def _gain(recording: Recording, own: Channel, kept: Channel) -> float:
    """Return the factor that converts a channel to the unit that it had in training."""
    if own.unit in _VOLTS and kept.unit in _VOLTS:
        return _VOLTS[own.unit] / _VOLTS[kept.unit]
    if own.unit and kept.unit and own.unit.casefold() != kept.unit.casefold():
        recording.source.warn(
            None,
            f"its channel {own.name!r} is in {own.unit!r} and the model's in {kept.unit!r}; "
            "convert it, if they differ",
        )
    return 1
