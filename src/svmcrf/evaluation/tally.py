"""A metric as a formula over counts.

Counts add up, so one definition gives the figure for all the data, for each group or sequence,
and for each resample of a bootstrap.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from svmcrf.arrays import Floats, Ints

_CELLS = 2**22  # units times kinds that are counted at once


@dataclass(frozen=True, eq=False)
class Count:
    """Events to count, each at an item. An event may have a weight, and one of `width` kinds."""

    items: Ints
    weights: Floats | None = None
    kinds: Ints | None = None
    width: int = 1

    def total(self) -> Floats:
        """Return the total of each kind, with shape (width,)."""
        if self.kinds is not None:
            return np.bincount(self.kinds, self.weights, self.width).astype(float)
        return np.array([len(self.items) if self.weights is None else self.weights.sum()], float)

    def by_unit(self, unit: Ints, first: int, end: int) -> Floats:
        """Return the totals of the units `first:end`, with shape (end - first, width).

        `unit` gives the unit, such as the group or the sequence, of each item.
        """
        rows = unit[self.items] - first
        kept = (rows >= 0) & (rows < end - first)
        cells = rows if self.kinds is None else rows * self.width + self.kinds
        weights = None if self.weights is None else self.weights[kept]
        sums = np.bincount(cells[kept], weights, (end - first) * self.width)
        return sums.reshape(-1, self.width).astype(float)


@dataclass(frozen=True, eq=False)
class Tally:
    """The counts behind a metric, and the formula that computes the metric from them.

    `formula` takes each count with shape (..., width). It returns shape (...,), with NaN where the
    metric is undefined.
    """

    formula: Callable[..., Floats]
    counts: tuple[Count, ...]

    def value(self) -> float:
        """Return the metric over all items, or 0 if it is undefined."""
        return float(np.nan_to_num(self.formula(*(count.total() for count in self.counts))))

    def by_unit(self, unit: Ints, units: int) -> Floats:
        step = max(1, _CELLS // max(count.width for count in self.counts))
        parts = (
            self.formula(*(c.by_unit(unit, first, min(first + step, units)) for c in self.counts))
            for first in range(0, units, step)
        )
        return np.concatenate(list(parts))

    def without_each(self, unit: Ints, units: int) -> Floats:
        """Return the metric with each of a few units left out in turn, as a jackknife needs."""
        return self.formula(*(c.total() - c.by_unit(unit, 0, units) for c in self.counts))


def ratio(part: Floats, whole: Floats) -> Floats:
    """Divide, with NaN where the denominator is 0."""
    return part / np.where(whole == 0, np.nan, whole)


def share(part: Count, whole: Count) -> Tally:
    return Tally(lambda above, below: ratio(above.sum(-1), below.sum(-1)), (part, whole))
