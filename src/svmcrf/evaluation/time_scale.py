"""How long an item lasts, so that results can be given in seconds."""

from typing import NamedTuple

import numpy as np

from svmcrf.arrays import Floats
from svmcrf.data.sequences import Sequences
from svmcrf.io.readers.times import DAY, is_time, parse_times, sample_of_steps

PAUSE = 20  # a gap of more than this many usual steps is a pause in the recording


class TimeScale(NamedTuple):
    """The length of one item, and the unit in which that is given."""

    step: float = 1.0
    unit: str = "items"

    @classmethod
    def of(cls, data: Sequences) -> "TimeScale":
        """Take the step from the sampling rate or a time column. With neither, count items."""
        if data.time_step:
            return cls(data.time_step, "seconds")
        if data.times is None:
            return cls()
        steps = sample_of_steps(data)
        if not len(steps) or not (median := np.sort(steps)[(len(steps) - 1) // 2]):
            return cls()
        step = steps[abs(steps - median) <= median / 2].mean()  # rounded times are a little uneven
        (first,) = data.times.take(data.offsets[[data.lengths.argmax()]]).strings()
        unit = "seconds" if is_time(first) else "time units"
        return cls(float(f"{step:.9g}"), unit)

    def item_lengths(self, data: Sequences) -> Floats:
        """Return how long each item lasts: until the next one's time, or else for one step."""
        lengths = np.full(data.items, self.step)
        if data.time_step or data.times is None or self.unit == "items":
            return lengths
        lengths[:-1] = np.diff(parse_times(data.times.strings()))
        if self.unit == "seconds":  # a clock starts again at midnight
            lengths[lengths < -DAY / 2] %= DAY
        lengths[data.offsets[1:] - 1] = self.step
        return np.nan_to_num(np.abs(lengths), nan=self.step)

    def text(self, length: float) -> str:
        return f"{format_length(length)} {self.unit}"


def without_pauses(lengths: Floats) -> Floats:
    """Shorten each item that lasts through a pause to the usual step, as nothing was seen then."""
    usual = np.median(lengths[lengths > 0]) if lengths.any() else 0
    return np.where(lengths > PAUSE * usual, usual, lengths)


def format_length(value: float) -> str:
    """Format a length of time with three digits, or in whole numbers if it has more."""
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"
