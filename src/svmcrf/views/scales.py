"""A view of signals: rolling statistics of each column, in windows of several widths.

A window's "reach" is the number of items that it covers on each side of its centre.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, NamedTuple

import numpy as np
from annotated_types import Ge, Le

from svmcrf.arrays import Floats, Ints, require_array
from svmcrf.data.columns import outlier_bounds
from svmcrf.data.label_runs import typical_run
from svmcrf.data.sequences import Sequences
from svmcrf.errors import require
from svmcrf.kernels import windows
from svmcrf.settings.declare import setting
from svmcrf.storage.schema import stored
from svmcrf.views.base import FittedItemView, ItemView

Reach = Annotated[int, Ge(1), Le(100_000)]

_MOST_SCALES = 12
_RATIO = 4  # the ratio between consecutive default reaches that sets how many there are
_CHOSEN_SCALES = 5
_OCTAVES = 6
_LONGEST_CHOSEN = 2048
_MANY_COLUMNS = 40  # beyond these, and for categories, only means, bands and steps are taken


@dataclass
class Scales(ItemView, name="scales"):
    """The view of signals at several scales.

    It gives the first stage rolling statistics of each column, in windows of several widths around
    each item. Give it to `TwoStage` in `parts`.

    Parameters
    ----------
    reaches : sequence of int, optional
        How many items each window covers on each side, for up to 12 windows. By default there are
        up to five, and the widest is about as long as a label lasts.
    ahead : int, optional
        No window reads more than this many later items. By default there is no limit, or half the
        `lag` of a `Choose`.
    baseline : int, default=0
        Measure levels from their rolling mean over this reach, for a signal whose baseline drifts.
        0 turns this off.
    """

    reaches: tuple[Reach, ...] | None = setting(
        None,
        "the windows, as items on each side",
        "Auto: up to five, from 2 items to about as long as a label lasts",
    )
    ahead: Annotated[int, Ge(0)] | None = setting(
        None, "no window reaches further forward than this", "Auto: no limit, or half `choose.lag`"
    )
    baseline: Annotated[int, Ge(0), Le(1_000_000)] = setting(
        0, "measure levels from their mean over this reach, where the baseline drifts; 0 for none"
    )

    def fit(self, train: Sequences, values: Floats, measured: int) -> "FittedScales":
        reaches = tuple(sorted(set(self.reaches or default_reaches(train))))
        require(len(reaches) <= _MOST_SCALES, f"scales.reaches: give at most {_MOST_SCALES}")
        described = measured if measured <= _MANY_COLUMNS else 0
        bounds = outlier_bounds(values)
        steps = np.abs(np.diff(values.clip(*bounds)[:, :described], axis=0))
        units = steps.sum(axis=0, dtype=np.float64) / max(len(steps), 1)
        furthest = max(reaches[-1], self.baseline)
        ahead = furthest if self.ahead is None else min(self.ahead, furthest)
        units = np.where(units > 0, units, 1).astype(np.float32)
        return FittedScales(values.shape[1], reaches, ahead, self.baseline, units, bounds)


def default_reaches(train: Sequences, runs: int = 1) -> tuple[int, ...]:
    """Return geometrically spaced reaches, whose widest window spans so many typical runs."""
    wanted = runs * max(typical_run(train) / 2, 8)
    longest = min(wanted, np.median(train.lengths) / 2, _LONGEST_CHOSEN)
    if longest < 3:
        return (1,)
    count = min(_CHOSEN_SCALES, 1 + int(np.ceil(np.log(longest / 2) / np.log(_RATIO))))
    return tuple(dict.fromkeys(np.geomspace(2, longest, count).round().astype(int).tolist()))


class _RollingStatistics(NamedTuple):
    """Which rolling statistics to compute. `kernels/windows.hpp` defines each."""

    reaches: Ints
    octaves: Ints  # the number of frequency octaves for each reach
    ahead: int
    baseline: int  # the reach of the mean that levels are measured from, or 0
    back: int  # the furthest that anything reads
    units: Floats  # the usual step of each column that gets more than mean, band and step


@stored("scales-view")
@dataclass(frozen=True, eq=False)
class FittedScales(FittedItemView):
    """A fitted `Scales`.

    The first `len(units)` columns get all the statistics. The others get only the mean, band and
    step, which `kernels/windows.hpp` defines.
    """

    columns: int
    reaches: tuple[Reach, ...]
    ahead: Annotated[int, Ge(0), Le(1_000_000)]
    baseline: Annotated[int, Ge(0), Le(1_000_000)]
    units: Floats  # float32: the mean absolute step of each column that gets all the statistics
    bounds: Floats  # float32 (2, columns): values are clipped to these

    def __post_init__(self) -> None:
        require_array("the columns' units", self.units, np.float32, None)
        require_array("the columns' bounds", self.bounds, np.float32, 2, self.columns)
        require(len(self.units) <= self.columns and (self.units > 0).all(), "the units are wrong")
        rising = list(self.reaches) == sorted(set(self.reaches))
        require(rising and 0 < len(self.reaches) <= _MOST_SCALES, "the reaches are wrong")

    @property
    def shape(self) -> tuple[int, int]:
        scales, described = len(self.reaches), len(self.units)
        more = described * (2 * scales + sum(self._octaves))
        return self.columns, 2 * scales + self.columns * (1 + 3 * scales) + more

    @property
    def context(self) -> tuple[int, int]:
        return max(2 * self.reaches[-1] + 1, self.baseline), self.ahead

    def reader(self, offsets: Ints, values: Floats) -> Callable[[Ints], Floats]:
        values = values.clip(*self.bounds)
        reaches, octaves = np.array(self.reaches), np.array(self._octaves)
        plan = _RollingStatistics(
            reaches, octaves, self.ahead, self.baseline, self.context[0], self.units
        )

        def at(rows: Ints) -> Floats:
            found = np.zeros((self.shape[1], len(rows)), np.float32)
            windows.describe(plan, offsets, values, rows, found)
            return found.T

        return at

    @property
    def _octaves(self) -> list[int]:
        return [int(np.clip((reach // 2).bit_length(), 1, _OCTAVES)) for reach in self.reaches]
