"""Checks of the settings against the training data, which are made before anything is fitted.

`train` and the pipeline both call them, so they refuse the same input with the same message.
"""

import numpy as np

from svmcrf.data.sequences import Sequences
from svmcrf.errors import require
from svmcrf.learners.counts import Counts
from svmcrf.learners.unlabelled import require_learnable_labels
from svmcrf.limits import MAX_WEIGHTS, require_kernel_learner_size, require_label_count
from svmcrf.scorers.class_weights import ClassWeights
from svmcrf.scorers.registry import make_scorer
from svmcrf.settings.sections import Settings


def outline(train: Sequences) -> Sequences:
    """Return a small stand-in for the data, on which the checks below give the same verdict.

    It has the sequences' lengths, their labels and weights, and one column of zeros if the data
    has numeric columns. The pipeline caches it, to check new settings without reading the data.
    """
    numbers = np.zeros((train.items, min(1, train.numbers.shape[1])), np.float32)
    return Sequences(train.offsets, numbers, labels=train.labels, weights=train.weights)


def check_named_labels(train: Sequences, settings: Settings) -> None:
    """Refuse a value for a label that no item has, as that is usually a misspelling."""
    named = {
        "weights.classes": ClassWeights.of(settings).by_label(),
        "counts.min_duration": Counts.of(settings).min_duration_by_label(),
    }
    for key, values in named.items():
        unknown = [name for name in values if name not in train.truth.distinct()]
        require(not unknown, f"{key}: no item has the labels {unknown}; check their spelling")


def check_limits(train: Sequences, settings: Settings) -> None:
    """Raise an InputError if a model with these settings cannot be fitted on this data."""
    labels = len(train.truth.distinct())
    require_label_count(labels)
    if settings.trains_chain:
        require_learnable_labels(train, settings.features, settings.crf)
    check_named_labels(train, settings)
    require(
        train.weights is None or settings.can_weigh,
        "sample_weight needs the scorers trees, softmax or tcn, with crf.learner: counts; "
        "leave svm.model and the chain's settings to be chosen",
    )
    if settings.is_vote:
        return
    if settings.crf.can.has_kernel:
        require_kernel_learner_size(train)
    if settings.features.set in ("hoefel-56", "hoefel-1256") and settings.features.order:
        paired = make_scorer(settings).form(settings.svm)[0] and not settings.discretize.pool
        scores = labels * (labels - 1) // 2 if paired else labels
        require(
            scores * labels**2 <= MAX_WEIGHTS,
            f"{labels:,} labels need over {MAX_WEIGHTS:,} weights in {settings.features.set}, "
            "which is the limit; use features.set: two-stage, with discretize.pool: true",
        )
