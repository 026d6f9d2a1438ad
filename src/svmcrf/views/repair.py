"""Making dense numeric columns finite, and safe to hold in float32, for either stage."""

from dataclasses import dataclass

import numpy as np

from svmcrf.arrays import Bools, Floats, require_array
from svmcrf.data.columns import Scaling, column_blocks
from svmcrf.data.sequences import Sequences
from svmcrf.storage.schema import stored

_FAR = 1e4  # standard deviations from 0, beyond which float32 keeps under three digits of variation


@stored("repair")
@dataclass(frozen=True, eq=False)
class Repair:
    """Shifts columns that lie far from 0, and imputes missing values without looking ahead."""

    origin: Floats  # float64: subtracted first, and 0 for most columns
    typical: Floats  # float32: the mean, less the origin
    smooth: Bools  # whether the item before is a better guess than the mean

    def __post_init__(self) -> None:
        require_array("the columns' origins", self.origin, np.float64, None)
        require_array("the columns' means", self.typical, np.float32, len(self.origin))
        require_array("the columns' kinds", self.smooth, np.bool_, len(self.origin))

    @classmethod
    def fit(cls, data: Sequences, values: Floats) -> "Repair":
        parts = [_moments(data, values[:, block]) for block in column_blocks(values)]
        mean, variance, step = np.hstack([np.empty((3, 0)), *parts])
        origin = np.where((variance > 0) & (mean**2 > _FAR**2 * variance), mean, 0)
        return cls(origin, (mean - origin).astype(np.float32), step < variance)

    @classmethod
    def plain(cls, columns: int, scaling: Scaling | None) -> "Repair":
        """Return a default for models that stored none: those of format 1 or of sparse data."""
        means = scaling.mean[:columns] if scaling and len(scaling.mean) >= columns else None
        typical = np.zeros(columns, np.float32) if means is None else means
        return cls(np.zeros(columns), typical, np.zeros(columns, bool))

    def apply(self, data: Sequences, values: Floats) -> Floats:
        values = (values - self.origin if self.origin.any() else values).astype(
            np.float32, copy=False
        )
        missing = np.isnan(values)
        if not missing.any():
            return values
        starts = np.repeat(data.offsets[:-1], data.lengths)
        filled = np.where(missing, self.typical, values)
        for column in np.flatnonzero(self.smooth & missing.any(axis=0)):
            last = np.maximum.accumulate(np.where(missing[:, column], -1, np.arange(len(values))))
            carried = last >= starts
            filled[carried, column] = values[last[carried], column]
        return filled


def _moments(data: Sequences, values: Floats) -> Floats:
    """Return each column's mean, variance, and mean squared step within a sequence."""
    values = values.astype(np.float64)
    mean, steps = _mean(values), np.diff(values, axis=0, prepend=values[:1])
    steps[data.offsets[:-1]] = np.nan
    return np.array([mean, _mean(np.square(values - mean)), _mean(np.square(steps), np.inf)])


def _mean(values: Floats, of_none: float = 0.0) -> Floats:
    """Return each column's mean over its present values, or `of_none` if it has none."""
    present = ~np.isnan(values)
    counts, sums = present.sum(axis=0), values.sum(axis=0, dtype=np.float64, where=present)
    return np.where(counts > 0, sums / np.maximum(counts, 1), of_none)
