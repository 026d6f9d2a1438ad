"""Refuses settings that do not go together, and warns of those that a model ignores."""

import warnings
from collections.abc import Sequence

from svmcrf.errors import require
from svmcrf.settings.sections import Settings

CRFSUITE_SETS = ("transitions", "chain", "two-stage", "hoefel-134", "hoefel-345", "keerthi-2")
# These keys never count as ignored. A flag or an argument sets them for both stages, or for any
# model, and is satisfied by whichever stage the model has.
ALWAYS_MET = (
    *("svm.window", "svm.scale", "features.window", "features.scale"),
    *("svm.seed", "crf.seed", "svm.image"),
)


def warn_of_unread(keys: Sequence[str], settings: Settings) -> None:
    """Warn that these keys, which the user set, have no effect on the model of `settings`."""
    if keys:
        warnings.warn(
            f"{', '.join(keys)}: written, and without effect on a model with features.set: "
            f"{settings.features.set}, svm.model: {settings.svm.model} and crf.learner: "
            f"{settings.crf.learner}; change the model, or write auto",
            stacklevel=2,
        )


def check_compatible(settings: Settings) -> None:
    """Refuse combinations of settings that no learner can honour."""
    features, crf = settings.features, settings.crf
    if settings.is_vote:
        return
    require(
        crf.can.maximises_likelihood or features.order <= 1,
        f"features.order: {features.order} needs crf.learner: crf, not {crf.learner}",
    )
    require(
        crf.l1 == 0 or (crf.can.maximises_likelihood and crf.optimizer != "sgd"),
        "crf.l1 needs crf.learner: crf, with crf.optimizer: lbfgs or auto",
    )
    require(
        crf.decoding == "viterbi" or settings.gives_probabilities,
        f"crf.decoding: marginal needs the probabilities of crf.learner: crf, not {crf.learner}",
    )
    require(
        not crf.can.needs_scores or settings.reads_scores,
        f"crf.learner: {crf.learner} reads the first stage's scores, "
        f"which {features.set} leaves out; use features.set: two-stage",
    )
    require(
        crf.can.learns_features or features.set == "two-stage",
        f"crf.learner: counts has no weights for {features.set}; use features.set: two-stage",
    )
    require(
        settings.choose.metric != "calibration_error" or settings.gives_probabilities,
        f"choose.metric: calibration_error needs probabilities, which {crf.learner} does not give",
    )
    if crf.backend == "crfsuite":
        require(
            features.set in CRFSUITE_SETS,
            f"crf.backend: crfsuite cannot express {features.set}, as it has only label weights "
            f"and constant transitions; use crf.backend: native, or one of "
            f"{', '.join(CRFSUITE_SETS)}",
        )
        require(
            crf.can.maximises_likelihood and features.order == 1,
            "crf.backend: crfsuite needs crf.learner: crf and features.order: 1",
        )


def require_probabilities(settings: Settings) -> None:
    """Refuse to go on with a model that gives no probabilities."""
    require(
        settings.gives_probabilities,
        "only a CRF gives probabilities; train with crf.learner: crf and a feature set",
    )
