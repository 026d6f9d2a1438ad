"""Refuse at once what the second stage would refuse only after the first had been trained."""

from svmcrf.data.sequences import Sequences
from svmcrf.errors import require
from svmcrf.learners.unlabelled import require_learnable_labels
from svmcrf.limits import MAX_WEIGHTS, require_kernel_learner_size, require_label_count
from svmcrf.scorers.class_weights import ClassWeights
from svmcrf.settings.sections import Settings


def check_limits(train: Sequences, settings: Settings) -> None:
    names = train.truth.distinct()
    labels = len(names)
    require_label_count(labels)
    if settings.trains_chain:
        require_learnable_labels(train, settings.features, settings.crf)
    unknown = [name for name in ClassWeights.of(settings).by_label() if name not in names]
    require(not unknown, f"weights.classes: no item has the labels {unknown}; check their spelling")
    require(
        train.weights is None or settings.can_weigh,
        "sample_weight needs the scorers trees or softmax, with crf.learner: counts; "
        "leave svm.model and the chain's settings to be chosen",
    )
    if settings.is_vote:
        return
    if settings.crf.learner in ("m3n", "cgm"):
        require_kernel_learner_size(train)
    if settings.features.set in ("hoefel-56", "hoefel-1256") and settings.features.order:
        paired = settings.svm.scheme == "one-against-one" and not settings.discretize.pool
        scores = labels * (labels - 1) // 2 if paired else labels
        require(
            scores * labels**2 <= MAX_WEIGHTS,
            f"{labels:,} labels need over {MAX_WEIGHTS:,} weights in {settings.features.set}, "
            "which is the limit; use features.set: two-stage, with discretize.pool: true",
        )
