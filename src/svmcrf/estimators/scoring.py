"""Sequence metrics in the form that scikit-learn's model selection takes."""

from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np

from svmcrf.arrays import Floats, offsets_of
from svmcrf.data.spans import MODES
from svmcrf.errors import require
from svmcrf.evaluation.metrics import METRICS, metric_named, tally
from svmcrf.evaluation.readings import LabelComparison
from svmcrf.tagging.labels import flattened, named


@dataclass(frozen=True)
class SequenceScorer:
    metric: str
    span_mode: str

    def __call__(self, estimator: Any, X: Any, y: Any) -> float:
        predicted = estimator.predict(X)
        lengths = list(map(len, predicted))
        # Named together, so that labels which Python holds equal, as 1 and 1.0, count as equal.
        both = named(flattened(y, lengths) + flattened(predicted, lengths))[0]
        offsets = offsets_of([length for length in lengths if length])
        truth, guess = both.take(slice(offsets[-1])), both.take(slice(offsets[-1], None))
        metric = METRICS[self.metric]
        confidence = _confidence(estimator, X, predicted) if metric.needs_confidence else None
        readings = LabelComparison(truth, guess, offsets, self.span_mode, confidence)
        value = tally(self.metric, readings).value()
        return -value if metric.lower_is_better else value


def _confidence(estimator: Any, X: Any, predicted: Any) -> Floats:
    """The marginal probability of each predicted label."""
    marginals = chain.from_iterable(estimator.predict_marginals(X))
    column = {label: place for place, label in enumerate(estimator.classes_)}
    labels = chain.from_iterable(predicted)
    return np.array([row[column[label]] for row, label in zip(marginals, labels, strict=True)])


def sequence_scorer(metric: str, *, span_mode: str = "conlleval") -> SequenceScorer:
    """A `scorer(estimator, X, y)` for `scoring=`. Higher is better, so a loss is negated.

    `metric` is one of those in `docs/metrics.md`, such as accuracy, macro_f1 or span_f1.
    """
    metric_named(metric)
    require(span_mode in MODES, f"span_mode: {span_mode!r} is unknown; use {' or '.join(MODES)}")
    return SequenceScorer(metric, span_mode)
