"""Running a model on labelled data, so that it can be evaluated."""

import warnings
from contextlib import suppress

import numpy as np

from svmcrf.data.sequences import Sequences
from svmcrf.errors import InputError
from svmcrf.evaluation.importance import Reliance
from svmcrf.evaluation.predictions import PooledPredictions, Predictions
from svmcrf.model.confidence import label_with_confidence
from svmcrf.model.importance import input_importance
from svmcrf.model.inspection import columns_of, strongest_text_features
from svmcrf.model.model import Model

_WORK = 300_000  # items predicted for a report's importances
_FEATURES, _KINDS = 8, 20  # how many features a report lists, for how many types or labels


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


def reliance(model: Model, test: Sequences, is_signal: bool, threads: int) -> Reliance:
    """Return as much of `svmcrf explain` as a report can afford.

    That is the importance of a signal's inputs on a sample, or the strongest features of text.
    """
    width, _, text = columns_of(model)
    if is_signal and width + len(text) > 1 and not (model.views or model.feature_dicts):
        # Evaluating has given the warnings already, and too little data gives no interval.
        with suppress(InputError), warnings.catch_warnings(action="ignore"):
            return Reliance(input_importance(model, test, threads=threads, work=_WORK))
    strongest = list(strongest_text_features(model.labeller, _FEATURES).items())[:_KINDS]
    return Reliance(features={kind: [each.attribute for each in own] for kind, own in strongest})
