"""Standard errors from a bootstrap over groups, sequences or blocks of items.

Items of one sequence, and sequences of one group, tend to be right or wrong together, so whole
units are resampled. There may be only a handful, where a bootstrap's percentiles are far too
narrow. So the bootstrap gives the standard error, and Student's t the interval.
"""

import numpy as np
from scipy.special import stdtrit

from svmcrf.arrays import Floats, Ints
from svmcrf.errors import require
from svmcrf.evaluation.metrics import metric_named
from svmcrf.evaluation.predictions import PooledPredictions
from svmcrf.evaluation.tally import Tally

RESAMPLES = 2000
ENOUGH_GROUPS, ENOUGH_SEQUENCES = 3, 5
LONG = 100  # a sequence with this many items may be cut into blocks
BLOCKS = (8, 20)  # the fewest and the most blocks
SEGMENTS_A_BLOCK = 4
_BUNDLES = 1000  # more units than this are dealt into as many bundles, which has the same variance
_RESAMPLES_AT_ONCE = 200


class Bootstrap:
    """Seeded resamples of the units of some test data.

    `unit` is what is resampled: "group", "sequence" or "block". `units` is how many there are.
    """

    def __init__(self, tested: PooledPredictions, metric: str, seed: int = 0) -> None:
        self.unit, unit = _units(tested, metric_named(metric).needs_sequences)
        sizes = np.bincount(unit[tested.comparison.scored])
        self.units = int(np.count_nonzero(sizes))
        require(
            self.units > 1, f"comparing by {metric} needs at least two {self.unit}s; give more data"
        )
        self.effective_units = max(_effective_number(sizes), 2)

        rng, count = np.random.default_rng(seed), min(self.units, _BUNDLES)
        bundle = np.zeros(unit.max() + 1, np.int64)
        bundle[np.flatnonzero(sizes)] = rng.permutation(self.units) % count
        self._bundle = bundle[unit]  # of each item
        self._draws = rng.multinomial(count, np.full(count, 1 / count), RESAMPLES).astype(float)

    def values(self, counted: Tally) -> Floats:
        """Return a metric's value in each resample, with NaN where it is undefined."""
        counts = [count.by_unit(self._bundle, 0, self._draws.shape[1]) for count in counted.counts]
        parts = np.array_split(self._draws, len(self._draws) // _RESAMPLES_AT_ONCE)
        return np.concatenate([counted.formula(*(p @ count for count in counts)) for p in parts])

    def margin(self, values: Floats) -> float:
        """Return half the width of a 95% interval, given a figure's value in each resample."""
        units = self.effective_units
        error = np.std(values) * np.sqrt(units / (units - 1))
        return float(stdtrit(units - 1, 0.975) * error)


def _units(tested: PooledPredictions, whole_sequences: bool) -> tuple[str, Ints]:
    """Return the kind of unit to resample, and each item's unit.

    An item that several folds test belongs to the same unit each time.
    """
    data, scored = tested.data, tested.comparison.scored
    sequence = tested.sequences[tested.owner]
    if data.groups is not None:
        group = data.groups.codes[sequence]
        if np.count_nonzero(np.bincount(group[scored])) >= ENOUGH_GROUPS:
            return "group", group
    sizes = np.bincount(sequence[scored])
    enough = round(_effective_number(sizes)) >= ENOUGH_SEQUENCES
    if whole_sequences or enough or (np.count_nonzero(sizes) > 1 and sizes.max() < LONG):
        return "sequence", sequence
    rows = np.flatnonzero(np.bincount(tested.rows[scored]))
    blocks = np.clip(len(tested.comparison.segments.true) // SEGMENTS_A_BLOCK, *BLOCKS)
    starts = rows[np.arange(1, blocks) * len(rows) // blocks]
    return "block", np.searchsorted(starts, tested.rows, "right")


def _effective_number(sizes: Ints) -> float:
    """Return Kish's effective sample size: how many equal units are as informative as these."""
    return float(sizes.sum()) ** 2 / float(np.square(sizes, dtype=float).sum())
