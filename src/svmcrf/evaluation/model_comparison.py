"""The difference between two models on the same data, with an interval from a paired bootstrap."""

from dataclasses import dataclass

import numpy as np

from svmcrf.evaluation.bootstrap import Bootstrap
from svmcrf.evaluation.label_comparison import LabelComparison
from svmcrf.evaluation.metrics import METRICS, tally
from svmcrf.evaluation.predictions import PooledPredictions

FEW = 8  # with fewer units than this, an undecided comparison advises testing on more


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
            f"{self.difference:+z.4f} ({b} minus {a}; "
            f"95% interval {self.low:+z.4f} to {self.high:+z.4f}, "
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


def compare(
    metric: str, a: LabelComparison, b: LabelComparison, tested: PooledPredictions, seed: int = 0
) -> ModelComparison:
    """Compare two models by one metric. `a` and `b` must both cover the items of `tested`."""
    tallies = tally(metric, a), tally(metric, b)
    bootstrap = Bootstrap(tested, metric, seed)
    first, second = (np.nan_to_num(bootstrap.values(each)) for each in tallies)
    margin = bootstrap.margin(second - first)
    before, after = (each.value() for each in tallies)
    widest = float(np.ptp(METRICS[metric].bounds))
    low, high = max(after - before - margin, -widest), min(after - before + margin, widest)
    resampled = bootstrap.unit, bootstrap.units
    return ModelComparison(metric, before, after, after - before, low, high, *resampled)
