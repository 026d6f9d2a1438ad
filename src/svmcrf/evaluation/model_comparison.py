"""The difference between two models on the same data, with an interval from a paired bootstrap.

Items of one sequence, and sequences of one group, tend to be right or wrong together, so whole
units are resampled. There may be only a handful, where a bootstrap's percentiles are far too
narrow. So the bootstrap gives the standard error, and Student's t the interval.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from svmcrf.arrays import Floats, Ints
from svmcrf.errors import require
from svmcrf.evaluation.label_comparison import LabelComparison
from svmcrf.evaluation.metrics import METRICS, metric_named, tally
from svmcrf.evaluation.predictions import PooledPredictions
from svmcrf.evaluation.tally import Tally

RESAMPLES = 2000
ENOUGH_GROUPS, ENOUGH_SEQUENCES = 3, 5
FEW = 8  # with fewer units than this, an undecided comparison advises testing on more
LONG = 100  # a sequence with this many items may be cut into blocks
BLOCKS = (8, 20)  # the fewest and the most blocks
SEGMENTS_A_BLOCK = 4
_BUNDLES = 1000  # more units than this are dealt into as many bundles, which has the same variance
_RESAMPLES_AT_ONCE = 200


@dataclass(frozen=True)
class ModelComparison:
    """Two models' values of one metric, and a 95% interval for their difference."""

    metric: str
    a: float
    b: float
    difference: float  # b minus a
    low: float
    high: float
    unit: str  # what was resampled: group, sequence or block
    units: int

    @property
    def winner(self) -> str | None:
        """The better model, "a" or "b", or None if the interval includes 0."""
        if self.low <= 0 <= self.high:
            return None
        return "b" if (self.difference > 0) != METRICS[self.metric].lower_is_better else "a"

    def sentence(self, a: str, b: str) -> str:
        """State the result in one sentence, given the names of the two models."""
        verdicts = {
            "a": f"{a} is better than {b}",
            "b": f"{b} is better than {a}",
            None: f"This data cannot tell {b} from {a}",
        }
        verdict = verdicts[self.winner]
        return (
            f"{verdict[0].upper()}{verdict[1:]}: {METRICS[self.metric].title} differs by "
            f"{self.difference:+z.4f} (95% interval {self.low:+z.4f} to {self.high:+z.4f}, "
            f"over {self.units:,} {self.unit}s)."
        )

    @property
    def caveat(self) -> str:
        """A warning that there is too little data to generalise from, or an empty string."""
        if self.unit == "block":
            return "With so few sequences, the interval holds for more of these, not for new ones."
        if self.winner is None and self.units < FEW:
            return f"{self.units} {self.unit}s tell little about new ones; test on more."
        return ""


def headline(*comparisons: LabelComparison) -> str:
    """Return the name of the main metric: span F1 if the labels mark spans, else accuracy."""
    return "span_f1" if all(each.has_spans for each in comparisons) else "accuracy"


def compare(
    metric: str, a: LabelComparison, b: LabelComparison, tested: PooledPredictions, seed: int = 0
) -> ModelComparison:
    """Compare two models by one metric. `a` and `b` must both cover the items of `tested`."""
    tallies = tally(metric, a), tally(metric, b)
    name, unit = _units(tested, metric_named(metric).needs_sequences)
    sizes = np.bincount(unit[a.scored])
    units = int(np.count_nonzero(sizes))
    require(units > 1, f"comparing by {metric} needs at least two {name}s; give more data")

    rng = np.random.default_rng(seed)
    count = min(units, _BUNDLES)
    bundle = np.zeros(unit.max() + 1, np.int64)
    bundle[np.flatnonzero(sizes)] = rng.permutation(units) % count
    draws = rng.multinomial(count, np.full(count, 1 / count), RESAMPLES).astype(float)
    first, second = (_resampled(each, bundle[unit], draws) for each in tallies)

    effective = max(_effective_number(sizes), 2)
    error = np.std(second - first) * np.sqrt(effective / (effective - 1))
    margin = float(stdtrit(effective - 1, 0.975) * error)
    before, after = (each.value() for each in tallies)
    widest = float(np.ptp(METRICS[metric].bounds))
    low, high = max(after - before - margin, -widest), min(after - before + margin, widest)
    return ModelComparison(metric, before, after, after - before, low, high, name, units)


def _resampled(counted: Tally, unit: Ints, draws: Floats) -> Floats:
    """Return the metric for each row of `draws`, which says how often each unit was drawn."""
    counts = [count.by_unit(unit, 0, draws.shape[1]) for count in counted.counts]
    parts = np.array_split(draws, len(draws) // _RESAMPLES_AT_ONCE)
    values = [counted.formula(*(part @ count for count in counts)) for part in parts]
    return np.nan_to_num(np.concatenate(values))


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
