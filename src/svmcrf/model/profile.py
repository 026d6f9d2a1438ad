"""A small profile of the training data, by which to notice covariate shift in new data.

A model can be confident and wrong on a column in other units, or at another sampling rate. So every
use of a model compares the new data with the profile. The thresholds are wide: new people, days and
sensors differ too, and must draw no warning.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from svmcrf.arrays import Floats, require_array
from svmcrf.data.columns import aligned_numbers
from svmcrf.data.sequences import Sequences, SparseRows
from svmcrf.io.recordings.framing import Framing
from svmcrf.settings.sections import Settings, SvmSettings
from svmcrf.storage.schema import stored

_FEWEST_ITEMS = 10  # below which no column or time step is compared
_EVENLY_SPACED = 0.8  # the least share of regular time steps with which data has a usual step
_SAMPLE = 256  # rows whose values are compared with the ranges
_RANGE_FACTOR = 5.0  # the training range is widened by this, and most values must lie inside
_STRETCH = 100  # items over which a column's local deviation is measured
_SCALE_FACTOR = 5.0  # by which that may lie outside all that training saw
_STEP_FACTOR = 1.25  # by which the time step may differ
_LENGTH_FACTOR = 4.0  # by which sequences may be shorter than the short ones in training
_ONLY_NOISE = 3.0  # a sequence with a higher signal-to-noise ratio is never called flat
_NAMED = 3  # columns that get a warning of their own


@stored("profile")
@dataclass(frozen=True, eq=False)
class Profile:
    """The ranges of the numeric inputs, the time step, and the sequences' lengths."""

    names: tuple[str, ...]  # of the dense numeric columns; empty if they are known by position
    ranges: Floats  # float32 (2, columns): each column's lowest and highest value
    local_deviations: Floats  # float32 (2, columns): the least and the most in any short stretch
    signal_to_noise: Floats  # float32 (columns,): the least in any sequence; see `_signal_to_noise`
    time_step: float | None  # None if the data has no times, or irregular ones
    short_length: int  # the 10th percentile of the sequences' lengths

    def __post_init__(self) -> None:
        require_array("the inputs' signal-to-noise ratios", self.signal_to_noise, np.float32, None)
        for table in (self.ranges, self.local_deviations):
            require_array("the inputs' ranges", table, np.float32, 2, len(self.signal_to_noise))

    @classmethod
    def of(cls, train: Sequences) -> "Profile":
        is_sparse = isinstance(train.numbers, SparseRows)
        values = np.empty((train.items, 0), np.float32) if is_sparse else np.asarray(train.numbers)
        return cls(
            () if is_sparse else train.number_names,
            _extremes(values),
            _extremes(_local_deviations(values, most=500)),
            _extremes(_signal_to_noise(train, values))[0],
            usual_time_step(train),
            int(np.quantile(train.lengths, 0.1, method="lower")),
        )

    def shift_warnings(
        self,
        data: Sequences,
        settings: Settings,
        complete: bool = True,
        framing: Framing | None = None,
    ) -> list[str]:
        """Return a sentence for each way in which `data` may mislead a model with these settings.

        `complete` is false if the sequences are still arriving, and so may be short. With a
        `framing`, all the bands of a channel share one sentence.
        """
        found = list(self._time_warnings(data))
        if self.ranges.shape[1] and not isinstance(data.numbers, SparseRows):
            values = np.asarray(aligned_numbers(data, self.names, self.ranges.shape[1]))
            columns = self._column_warnings(values, settings, framing)
            found += columns[:_NAMED]
            if len(columns) > _NAMED:
                what = "channels" if framing else "columns"
                found.append(f"{len(columns) - _NAMED} more {what} differ from the training data")
            if complete and _centres(settings):
                found += self._recording_warnings(data, values, settings)
        return found

    def _time_warnings(self, data: Sequences) -> Iterator[str]:
        if self.time_step and (step := usual_time_step(data)):
            ratio = step / self.time_step
            if max(ratio, 1 / ratio) > _STEP_FACTOR:
                yield (
                    f"the time step is {step:.3g}, and in training it was {self.time_step:.3g}; "
                    "unless only its unit differs, resample the data to that step, or retrain"
                )

    def _column_warnings(
        self, values: Floats, settings: Settings, framing: Framing | None
    ) -> list[str]:
        first_stage = settings.svm if settings.reads_scores else SvmSettings()
        if first_stage.normalise or len(values) < _FEWEST_ITEMS:  # that removes offsets and units
            return []
        removes_drift = first_stage.view == "scales" and settings.section("scales").get("baseline")
        found = dict(self._changed_deviations(values))
        if not (removes_drift or first_stage.centre):
            found |= dict(self._changed_ranges(values))
        changes = {column: f"{self._name(column)} {found[column]}" for column in sorted(found)}
        if framing and framing.has_frames:
            return list(self._channel_warnings(changes, framing))
        advice = "its labels may be wrong, so check the column's units, or retrain on such data"
        return [f"{change}; {advice}" for change in changes.values()]

    def _channel_warnings(self, changes: dict[int, str], framing: Framing) -> Iterator[str]:
        for channel in framing.channels:
            names = framing.columns_of(channel)
            if own := [text for column, text in changes.items() if self.names[column] in names]:
                yield (
                    f"the channel {channel.name!r} is unlike the training data in {len(own)} of "
                    f"its {len(names)} columns ({own[0]}); the labels may be wrong, so check its "
                    "sensor and gain, or retrain on such data"
                )

    def _changed_ranges(self, values: Floats) -> Iterator[tuple[int, str]]:
        (low, high), sample = self.ranges, values[:: 1 + len(values) // _SAMPLE]
        with np.errstate(over="ignore", invalid="ignore"):
            outside = abs(sample - (low + high) / 2) > _RANGE_FACTOR * (high - low) / 2
        known = np.maximum((~np.isnan(sample)).sum(axis=0), _FEWEST_ITEMS)
        is_mostly_outside = 2 * outside.sum(axis=0) > known
        for column in np.flatnonzero((high > low) & is_mostly_outside).tolist():
            usual, ends = float(np.nanmedian(sample[:, column])), self.ranges[:, column]
            yield column, f"is about {_rounded(usual)}, and in training it lay {_between(ends)}"

    def _changed_deviations(self, values: Floats) -> Iterator[tuple[int, str]]:
        if len(values) < _STRETCH:
            return
        deviations = np.sort(_local_deviations(values, most=9), axis=0)  # NaN sorts last
        middles = (~np.isnan(deviations)).sum(axis=0) // 2
        usual = deviations[middles, np.arange(len(middles))]  # each column's median
        least, most = self.local_deviations
        is_outside = (usual < least / _SCALE_FACTOR) | (usual > most * _SCALE_FACTOR)
        for column in np.flatnonzero(is_outside & (most > 0)).tolist():
            ends = self.local_deviations[:, column]
            yield column, f"varies by about {usual[column]:.1g}, and in training {_between(ends)}"

    def _recording_warnings(
        self, data: Sequences, values: Floats, settings: Settings
    ) -> Iterator[str]:
        needs = (
            f"the model {'normalises' if settings.svm.normalise else 'centres'} each sequence by "
            "its own mean, so it needs whole recordings with the usual mix of labels; give those, "
            "or retrain with svm.normalise and svm.centre set to false"
        )
        if data.lengths[data.lengths * _LENGTH_FACTOR < self.short_length].sum() > data.items / 10:
            yield f"sequences are far shorter than the usual {self.short_length:,} items; {needs}"
        elif (known := self.signal_to_noise > 0).any():
            usual = np.minimum(self.signal_to_noise[known] / 2, _ONLY_NOISE)
            is_flat = _signal_to_noise(data, values)[:, known] < usual
            if (is_flat.mean(axis=1) > 0.5).any():
                yield f"a sequence hardly changes, so it may hold only one label; {needs}"

    def _name(self, column: int) -> str:
        return f"the column {self.names[column]!r}" if self.names else f"numeric column {column}"


def rows_without_inputs(data: Sequences) -> list[str]:
    """Return a sentence that counts the rows in which every input is missing, if there are any."""
    if isinstance(data.numbers, SparseRows) or not data.numbers.shape[1]:
        return []
    rows = np.flatnonzero(np.isnan(data.numbers[:, 0]))
    is_empty = np.isnan(data.numbers[rows]).all(axis=1)
    for column in data.text.values():
        is_empty &= column.take(rows).coded_as(("",)) == 0
    if not is_empty.any():
        return []
    return [
        f"{is_empty.sum():,} of {data.items:,} rows have no inputs at all; their labels and "
        "confidence are guessed from their neighbours, and count in any summary or metric"
    ]


def _rounded(value: float) -> str:
    """Keep two digits, so that the batches of a long file give the same warning, shown once."""
    return f"{float(f'{value:.2g}'):g}"


def _between(ends: Floats) -> str:
    return f"between {ends[0]:.3g} and {ends[1]:.3g}"


def _centres(settings: Settings) -> bool:
    return settings.reads_scores and (settings.svm.centre or settings.svm.normalise)


def _extremes(values: Floats) -> Floats:
    """Return each column's lowest and highest finite value, or zeros where it has none."""
    both = [each.reduce(values, axis=0, initial=np.nan) for each in (np.fmin, np.fmax)]
    return np.nan_to_num(np.clip(both, -1e38, 1e38)).astype(np.float32)


def _local_deviations(values: Floats, most: int) -> Floats:
    """Return the columns' standard deviations in some evenly spread stretches of items."""
    count = min(most, len(values) // _STRETCH)
    starts = np.linspace(0, len(values) - _STRETCH, count).astype(np.int64)
    rows = [_deviation(values[start : start + _STRETCH]) for start in starts]
    return np.reshape(rows, (count, values.shape[1]))


def _signal_to_noise(data: Sequences, values: Floats) -> Floats:
    """Return, for a sample of the sequences, each column's deviation over that of its steps.

    That ratio ignores offsets and units. It is high where the level moves from label to label, and
    low in a recording of one label, which holds little but noise.
    """
    rows = []
    for place in range(0, len(data), 1 + len(data) // 100):
        part = values[data.offsets[place] : data.offsets[place + 1]]
        stride = 1 + len(part) // 5000
        with np.errstate(all="ignore"):
            steps = part[1::stride] - part[:-1:stride]
            rows.append(_deviation(part[::stride]) / _deviation(steps))
    return np.reshape(rows, (len(rows), values.shape[1]))


def _deviation(values: Floats) -> Floats:
    """Return each column's standard deviation without its missing values, or NaN if all are."""
    known = ~np.isnan(values)
    with np.errstate(all="ignore"):
        mean = values.sum(axis=0, dtype=np.float64, where=known) / known.sum(axis=0)
        return np.sqrt(np.square(values - mean).sum(axis=0, where=known) / known.sum(axis=0))


def usual_time_step(data: Sequences) -> float | None:
    """Return the usual time between neighbouring items, or None if they are not evenly spaced."""
    if data.time_step or data.times is None:
        return data.time_step
    from svmcrf.io.readers.times import time_steps  # only data from files has times

    steps = time_steps(data)
    if steps and steps.measured >= _FEWEST_ITEMS and steps.regular_share >= _EVENLY_SPACED:
        return steps.usual
    return None
