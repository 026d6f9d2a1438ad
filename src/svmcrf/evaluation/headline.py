"""The main metric of some predictions, with its 95% interval."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit

from svmcrf.errors import InputError
from svmcrf.evaluation.bootstrap import Bootstrap
from svmcrf.evaluation.label_comparison import LabelComparison
from svmcrf.evaluation.metrics import tally
from svmcrf.evaluation.predictions import PooledPredictions


def headline_metric(*comparisons: LabelComparison) -> str:
    """Return the name of the main metric: span F1 if the labels mark spans, else accuracy."""
    return "span_f1" if all(each.has_spans for each in comparisons) else "accuracy"


@dataclass(frozen=True)
class Headline:
    """Span F1 or accuracy. Its interval is None where there is too little data to resample."""

    metric: str
    value: float
    low: float | None = None
    high: float | None = None
    unit: str | None = None  # what was resampled: group, sequence or block
    units: int | None = None

    @classmethod
    def of(cls, tested: PooledPredictions) -> "Headline":
        metric = headline_metric(tested.comparison)
        counted = tally(metric, tested.comparison)
        value = counted.value()
        try:
            bootstrap = Bootstrap(tested, metric)
        except InputError:
            return cls(metric, value)
        if 0 < value < 1:  # near either end a share is skewed, and its log odds far less so
            resampled = bootstrap.values(counted)
            margin = bootstrap.margin(resampled[~np.isnan(resampled)]) / (value * (1 - value))
            low, high = expit(logit(value) + np.array([-margin, margin])).tolist()
        else:  # every resample is the same, so this is Clopper and Pearson's bound for the units
            bound = 0.025 ** (1 / bootstrap.effective_units)
            low, high = (bound, 1.0) if value else (0.0, 1 - bound)
        return cls(metric, value, low, high, bootstrap.unit, bootstrap.units)

    @property
    def interval(self) -> str:
        """The interval in words."""
        if self.low is None:
            return "too little data for an interval"
        over = f"{self.units:,} {self.unit}s"
        if self.unit == "block":
            over += ", so it holds for more of these sequences and not for new ones"
        return f"95% interval {self.low:.4f} to {self.high:.4f}, over {over}"
