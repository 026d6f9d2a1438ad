"""Sequence metrics in the form that scikit-learn's model selection takes."""

from dataclasses import dataclass
from typing import Any

from svmcrf.arrays import offsets_of
from svmcrf.errors import require
from svmcrf.estimators.labels import flattened, named
from svmcrf.evaluation.metrics import LOWER_IS_BETTER, measure
from svmcrf.evaluation.spans import MODES

METRICS = ("accuracy_per_char", "accuracy_per_word", "average_loss", "sequence_accuracy", "span_f1")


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
        metrics = measure(truth, guess, offsets, self.span_mode)
        require(
            self.metric in metrics,
            "span_f1 needs labels such as B-NP, I-NP and O; for plain tags use accuracy_per_char",
        )
        return -metrics[self.metric] if self.metric in LOWER_IS_BETTER else metrics[self.metric]


def sequence_scorer(metric: str, *, span_mode: str = "conlleval") -> SequenceScorer:
    """A `scorer(estimator, X, y)` for `scoring=`. Higher is better, so a loss is negated.

    `metric` is accuracy_per_char, accuracy_per_word, average_loss, sequence_accuracy or span_f1.
    """
    require(metric in METRICS, f"metric: {metric!r} is unknown; use one of {', '.join(METRICS)}")
    require(span_mode in MODES, f"span_mode: {span_mode!r} is unknown; use {' or '.join(MODES)}")
    return SequenceScorer(metric, span_mode)
