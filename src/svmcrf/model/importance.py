"""What a trained model relies on: the importance of its inputs, and its strongest features."""

import warnings
from contextlib import suppress
from dataclasses import asdict, replace
from itertools import accumulate, pairwise
from typing import Any

import numpy as np

from svmcrf.data.columns import aligned_numbers
from svmcrf.data.sequences import Column, Sequences
from svmcrf.errors import InputError, require
from svmcrf.evaluation.importance import WORK, Importances, Reliance, permutation_importance
from svmcrf.model.inspection import columns_of, strongest_text_features
from svmcrf.model.model import Model

_FEATURES = 10  # listed for each span type or label
_REPORT_WORK = 300_000  # items predicted for a report's importances
_REPORT_FEATURES, _REPORT_KINDS = 8, 20  # features that a report lists, for so many types or labels


def input_importance(
    model: Model,
    data: Sequences,
    metric: str | None = None,
    threads: int = 1,
    work: int = WORK,
    **scoring: Any,
) -> Importances:
    """Return the permutation importance of each column that the model reads, on labelled data."""
    require(
        not model.feature_dicts,
        "the model reads feature dicts, which have no columns to shuffle; use strongest_weights",
    )
    require(data.truth.known().any(), "no item has a label to compare with; add some")
    model.warn_if_unlike(data)  # shuffled data would draw warnings of its own

    def predict(shuffled: Sequences) -> Column:
        return model.labeller.predict(*model.unchecked_inputs(shuffled, threads), threads)

    data = _columns_in_use(model, data)
    return permutation_importance(predict, data, metric, work, _channels(model), **scoring)


def explanation(model: Model, found: Importances) -> dict[str, Any]:
    """Return the importances, and the model's strongest features of text, as plain values."""
    features = {
        kind: [{"feature": name, "label": label, "weight": value} for name, (label,), value in own]
        for kind, own in strongest_text_features(model.labeller, _FEATURES).items()
    }
    importance = [each._asdict() for each in found.importance]
    return asdict(found) | {"importance": importance, "features": features}


def reliance(model: Model, test: Sequences, is_time_series: bool, threads: int) -> Reliance:
    """Return as much of `svmcrf explain` as a report can afford.

    That is the importance of a signal's inputs on a sample, or the strongest features of text.
    """
    width, _, text = columns_of(model)
    if is_time_series and width + len(text) > 1 and not (model.views or model.feature_dicts):
        # Evaluating has given the warnings already, and too little data gives no interval.
        with suppress(InputError), warnings.catch_warnings(action="ignore"):
            return Reliance(input_importance(model, test, threads=threads, work=_REPORT_WORK))
    strongest = list(strongest_text_features(model.labeller, _REPORT_FEATURES).items())[
        :_REPORT_KINDS
    ]
    return Reliance(features={kind: [each.attribute for each in own] for kind, own in strongest})


def _channels(model: Model) -> dict[str, slice]:
    """Return the columns of each channel's spectrum, if there are several channels.

    Neighbouring bands stand in for each other, so a channel may matter though no one band does.
    """
    framing = model.framing
    if not (framing and framing.has_frames and len(framing.channels) > 1):
        return {}
    widths = [len(framing.columns_of(channel)) for channel in framing.channels]
    bounds = pairwise(accumulate(widths, initial=0))
    pairs = zip(framing.channels, bounds, strict=True)
    return {f"{channel.name}, all bands": slice(*own) for channel, own in pairs}


def _columns_in_use(model: Model, data: Sequences) -> Sequences:
    width, names, text = columns_of(model)
    require(width or text, "the model reads no input, so there is nothing to shuffle")
    numbers = (
        aligned_numbers(data, names, width) if width else np.empty((data.items, 0), np.float32)
    )
    in_use = {name: column for name, column in data.text.items() if name in text}
    return replace(data, numbers=numbers, number_names=names, text=in_use)
