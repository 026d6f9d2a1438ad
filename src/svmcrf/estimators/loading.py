"""A model file as the estimator that would have trained it."""

import os

from svmcrf.estimators.chains import CRF, StructuredSVM
from svmcrf.estimators.two_stage import TwoStage
from svmcrf.model.model import Model
from svmcrf.storage import archive


def load(path: str | os.PathLike[str]) -> CRF | StructuredSVM | TwoStage:
    """The fitted estimator in a file from `save`, `svmcrf train` or the pipeline."""
    model: Model = archive.load(path, Model)
    kind: type[CRF | StructuredSVM | TwoStage] = TwoStage
    if model.first_stage is None:
        kind = CRF if model.settings.crf.learner == "crf" else StructuredSVM
    return kind(**kind._arguments_for(model.settings))._adopt(model)
