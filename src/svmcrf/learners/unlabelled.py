"""The check that a learner can train on data in which some items have no label."""

from svmcrf.data.sequences import Sequences
from svmcrf.errors import require
from svmcrf.settings.sections import CrfSettings, FeatureSettings


def require_learnable_labels(train: Sequences, features: FeatureSettings, crf: CrfSettings) -> None:
    """Refuse unlabelled items unless the learner is our own CRF, which sums over their labels."""
    if features.set == "none" or (crf.can.maximises_likelihood and crf.backend == "native"):
        return
    unlabelled = train.items - int(train.truth.known().sum())
    chosen = (
        "crf.backend: crfsuite" if crf.can.maximises_likelihood else f"crf.learner: {crf.learner}"
    )
    require(
        not unlabelled,
        f"{chosen} needs a label on every training item, and {unlabelled:,} of {train.items:,} "
        "are unlabelled; use crf.learner: crf with crf.backend: native, or label those items",
    )
