"""Running a model on labelled data, so that it can be evaluated."""

import numpy as np

from svmcrf.data.sequences import Sequences
from svmcrf.evaluation.predictions import PooledPredictions, Predictions
from svmcrf.model.confidence import label_with_confidence
from svmcrf.model.model import Model


def predictions_on(
    model: Model,
    data: Sequences,
    span_mode: str,
    background: str | None,
    tolerance: float | None,
    threads: int,
) -> PooledPredictions:
    """Return the model's predictions, with those of its first stage alone, beside the labels."""
    viewed, scores = model.inputs(data, threads)
    found = label_with_confidence(model.labeller, model.settings, viewed, scores, threads)
    alone = scores.vote() if scores and model.labeller.decoder is not None else None
    fold = Predictions(np.arange(len(data)), first_stage=alone, **found._asdict())
    image = model.settings.svm.image
    return PooledPredictions(data, [fold], span_mode, background, tolerance, image)
