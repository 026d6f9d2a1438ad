"""Measure how long the items of some data last, from its sampling rate or its time column.

This is apart from `time_scale.py` so that the metrics, and so the search, import no reader.
"""

import numpy as np

from svmcrf.arrays import Floats
from svmcrf.data.sequences import Sequences
from svmcrf.evaluation.time_scale import TimeScale
from svmcrf.io.readers.times import DAY, is_time, parse_times, time_steps

PAUSE = 20  # a gap of more than this many usual steps is a pause in the recording


def time_scale_of(data: Sequences) -> TimeScale:
    """Take the step from the sampling rate or a time column. With neither, count items."""
    if data.time_step:
        return TimeScale(data.time_step, "seconds")
    if data.times is None or not (steps := time_steps(data)):
        return TimeScale()
    (first,) = data.times.take(data.offsets[[data.lengths.argmax()]]).strings()
    return TimeScale(float(f"{steps.usual:.9g}"), "seconds" if is_time(first) else "time units")


def item_lengths(data: Sequences, scale: TimeScale) -> Floats:
    """Return how long each item lasts: until the next one's time, or else for one step."""
    lengths = np.full(data.items, scale.step)
    if data.time_step or data.times is None or scale.unit == "items":
        return lengths
    lengths[:-1] = np.diff(parse_times(data.times.strings()))
    if scale.unit == "seconds":  # a clock starts again at midnight
        lengths[lengths < -DAY / 2] %= DAY
    lengths[data.offsets[1:] - 1] = scale.step
    return np.nan_to_num(np.abs(lengths), nan=scale.step)


def without_pauses(lengths: Floats) -> Floats:
    """Shorten each item that lasts through a pause to the usual step, as nothing was seen then."""
    usual = np.median(lengths[lengths > 0]) if lengths.any() else 0
    return np.where(lengths > PAUSE * usual, usual, lengths)
