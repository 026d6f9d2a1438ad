"""Scoring and cross-validation for sequences, in the forms that scikit-learn uses."""

from dataclasses import dataclass
from itertools import chain
from numbers import Integral
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.model_selection import GroupKFold, check_cv
from sklearn.utils.validation import has_fit_parameter

from svmcrf.arrays import Floats, offsets_of
from svmcrf.data.spans import MODES
from svmcrf.errors import require
from svmcrf.evaluation.label_comparison import LabelComparison
from svmcrf.evaluation.metrics import METRICS, metric_named, tally
from svmcrf.tagging.argument_checks import listed
from svmcrf.tagging.labels import flattened, named
from svmcrf.tagging.tagger import model_within


@dataclass(frozen=True)
class SequenceScorer:
    """The picklable callable that `sequence_scorer` returns."""

    metric: str
    span_mode: str

    def __call__(self, estimator: Any, X: Any, y: Any) -> float:
        predicted = estimator.predict(X)
        lengths = list(map(len, predicted))
        # Both are encoded together, so that labels such as 1 and 1.0 count as equal.
        both = named(flattened(y, lengths) + flattened(predicted, lengths))[0]
        offsets = offsets_of([length for length in lengths if length])
        truth, guess = both.take(slice(offsets[-1])), both.take(slice(offsets[-1], None))
        metric = METRICS[self.metric]
        confidence = _confidence(estimator, X, predicted) if metric.needs_confidence else None
        of_spans = metric.needs_confidence and metric.needs_spans
        model = model_within(estimator)
        comparison = LabelComparison(
            *(truth, guess, offsets, self.span_mode, confidence),
            background=model.background if model else None,
            span_confidence=_span_confidence(estimator, X, lengths) if of_spans else None,
        )
        value = tally(self.metric, comparison).value()
        return -value if metric.lower_is_better else value


def _confidence(estimator: Any, X: Any, predicted: Any) -> Floats:
    """Return the marginal probability of each predicted label."""
    marginals = chain.from_iterable(estimator.predict_marginals(X))
    column = {label: place for place, label in enumerate(estimator.classes_)}
    labels = chain.from_iterable(predicted)
    return np.array([row[column[label]] for row, label in zip(marginals, labels, strict=True)])


def _span_confidence(estimator: Any, X: Any, lengths: list[int]) -> Floats:
    """Return the probability of the predicted span that starts at each item."""
    offsets, confidence = offsets_of(lengths), np.zeros(sum(lengths))
    for span in chain.from_iterable(estimator.predict_segments(X)):
        confidence[offsets[span.sequence] + span.start] = span.confidence
    return confidence


def sequence_scorer(metric: str, *, span_mode: str = "conlleval") -> SequenceScorer:
    """Make a scorer for the `scoring` argument of scikit-learn's searches and cross-validation.

    Parameters
    ----------
    metric : str
        A metric of `docs/reference/metrics.md`, such as "accuracy", "macro_f1" or "span_f1".
    span_mode : {"conlleval", "strict"}, default="conlleval"
        How labels are read as spans. "strict" counts only well-formed spans, whereas "conlleval"
        also lets an `I-` label start one.

    Returns
    -------
    callable
        `scorer(estimator, X, y)`. Higher is better, so a loss is negated.
    """
    metric_named(metric)
    require(span_mode in MODES, f"span_mode: {span_mode!r} is unknown; use {' or '.join(MODES)}")
    return SequenceScorer(metric, span_mode)


def cross_val_predict(
    estimator: Any, X: Any, y: Any, *, groups: Any = None, cv: Any = None
) -> list[list[Any]]:
    """Return out-of-fold predictions for sequences of any lengths.

    scikit-learn's function of this name can only join sequences of one length.

    Parameters
    ----------
    estimator : estimator
        It is cloned and trained once for each fold.
    X : list of sequences
        As in the estimator's `fit`.
    y : list of lists
        The labels of each sequence's items.
    groups : list, optional
        Each sequence's group. It goes to the splitter, and to a `fit` that takes `groups`.
    cv : int, splitter or iterable, optional
        As in scikit-learn, with up to five folds by default. With `groups`, a number of folds
        keeps each group whole. Each sequence must be tested exactly once.

    Returns
    -------
    list of lists
        Each sequence's labels, from a clone that was trained without it.
    """
    X, y = listed(X, "X", "a list of sequences"), listed(y, "y", "a list of label lists")
    require(
        len(X) == len(y),
        f"X has length {len(X)} and y has {len(y)}; give a list of labels for each sequence",
    )
    grouped = groups is not None and has_fit_parameter(estimator, "groups")
    groups = None if groups is None else listed(groups, "groups", "an entry a sequence")
    if groups is not None and (cv is None or isinstance(cv, Integral)):
        cv = GroupKFold(min(5, len(set(groups))) if cv is None else cv)
    splits = list(check_cv(cv).split(range(len(X)), groups=groups))
    tested = sorted(place for _, test in splits for place in test)
    require(tested == list(range(len(X))), "cv must test each sequence once; use KFold or the like")
    predicted: dict[int, list[Any]] = {}
    for train, test in splits:
        options = {"groups": [groups[place] for place in train]} if grouped else {}
        fitted = clone(estimator).fit([X[i] for i in train], [y[i] for i in train], **options)
        predicted.update(zip(test, fitted.predict([X[i] for i in test]), strict=True))
    return [predicted[place] for place in tested]
