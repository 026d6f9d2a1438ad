"""Opening a model file as a fitted estimator."""

import os

from svmcrf.estimators.chains import CRF, StructuredSVM
from svmcrf.estimators.two_stage import TwoStage
from svmcrf.tagging.tagger import Tagger


def load(path: str | os.PathLike[str]) -> CRF | StructuredSVM | TwoStage:
    """Open a model file as a fitted estimator.

    Parameters
    ----------
    path : str or path-like
        A file from an estimator's `save`, `svmcrf train`, the pipeline or CRFsuite.

    Returns
    -------
    CRF, StructuredSVM or TwoStage
        The estimator whose arguments are the settings that the model was trained with.

    Raises
    ------
    InputError
        If the file is not a model, or is damaged.

    See Also
    --------
    Tagger.load : Opens the same files without importing scikit-learn, and so starts far sooner.
    """
    model = Tagger.load(path).model
    kind: type[CRF | StructuredSVM | TwoStage] = StructuredSVM
    if model.first_stage is not None:
        kind = TwoStage
    elif model.settings.crf.can.maximises_likelihood:
        kind = CRF
    return kind(**kind._arguments_for(model.settings))._set_model(model)
