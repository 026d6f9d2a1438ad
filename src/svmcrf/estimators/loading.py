"""A model file as the estimator that would have trained it."""

import os

from svmcrf.estimators.chains import CRF, StructuredSVM
from svmcrf.estimators.two_stage import TwoStage
from svmcrf.tagging.tagger import Tagger


def load(path: str | os.PathLike[str]) -> CRF | StructuredSVM | TwoStage:
    """Return the fitted estimator in a file from `save`, `svmcrf train`, the pipeline or CRFsuite.

    `Tagger.load` opens the same files without importing scikit-learn, and so starts far sooner.
    """
    model = Tagger.load(path).model
    kind: type[CRF | StructuredSVM | TwoStage] = StructuredSVM
    if model.first_stage is not None:
        kind = TwoStage
    elif model.settings.crf.learner == "crf":
        kind = CRF
    return kind(**kind._arguments_for(model.settings))._adopt(model)
