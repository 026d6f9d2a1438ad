"""A model's predictions as a row for each span, or for each run of one label."""

from typing import NamedTuple

import numpy as np

from svmcrf.arrays import owner_of
from svmcrf.data.sequences import Sequences
from svmcrf.data.spans import SpanArrays, are_span_labels, runs, spans
from svmcrf.model.confidence import with_span_probabilities
from svmcrf.model.model import Model


class Segment(NamedTuple):
    sequence: int  # its position in the data
    start: float | str  # an item of the sequence, from 0, or its time where the data has times
    end: float | str  # excluded
    label: str  # for a span, its type
    confidence: float | None  # None from a model that gives no probabilities


def segments(model: Model, data: Sequences, threads: int = 1) -> list[Segment]:
    """Return the predicted spans or, if the labels mark no spans, the runs of one label.

    A span's confidence is its probability, and a run's is the mean of its items' marginals.
    """
    if not len(data):
        return []
    find = spans if are_span_labels(model.labels) else runs
    if not model.settings.gives_probabilities:
        found = find(model.predict(data, threads), data.offsets)
        return segment_rows(data, found, [None] * len(found))
    if find is spans:
        inputs = model.inputs(data, threads)
        predicted, confidence = with_span_probabilities(model.labeller, *inputs, threads)
        return segment_rows(data, spans(predicted, data.offsets), confidence.tolist())
    predicted, marginals = model.predict_with_confidence(data, threads)
    found = runs(predicted, data.offsets)
    return segment_rows(data, found, found.means(marginals).tolist())


def segment_rows(data: Sequences, found: SpanArrays, confidence: list) -> list[Segment]:
    """Return the spans or runs of the data as segments, in its times if it has any."""
    sequence = owner_of(data.offsets, found.first)
    origin, limit = data.offsets[sequence], data.offsets[sequence + 1]
    if data.times is None:
        starts, ends = (found.first - origin).tolist(), (found.end - origin).tolist()
    else:  # a segment lasts until the next item, and a sequence for one more step
        from svmcrf.evaluation.origins import one_step_on  # which brings in the readers of times

        starts = data.times.take(found.first).strings()
        ends = data.times.take(np.minimum(found.end, limit - 1)).strings()
        for row in np.flatnonzero((found.end == limit) & (limit - origin > 1)):
            ends[row] = one_step_on(*data.times.take(slice(limit[row] - 2, limit[row])).strings())
    return list(map(Segment, sequence.tolist(), starts, ends, found.types.strings(), confidence))
