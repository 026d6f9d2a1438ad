"""A model's predictions as a row for each span, or for each run of one label."""

from itertools import product
from typing import NamedTuple

import numpy as np

from svmcrf.arrays import Floats, Ints, offsets_of
from svmcrf.chain.lattice import Lattice
from svmcrf.data.sequences import Column, Sequences
from svmcrf.data.spans import SpanArrays, Tags, are_span_labels, runs, spans
from svmcrf.model.model import Model


class Segment(NamedTuple):
    sequence: int  # its position in the data
    start: int | str  # an item of the sequence, from 0, or its time where the data has times
    end: int | str  # excluded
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
        return _rows(data, found, [None] * len(found))
    if find is spans:
        predicted, confidence = _with_span_probabilities(model, data, threads)
        return _rows(data, spans(predicted, data.offsets), confidence.tolist())
    predicted, marginals = model.predict_with_confidence(data, threads)
    found = runs(predicted, data.offsets)
    means = np.add.reduceat(marginals, found.first, dtype=float) / found.lengths
    return _rows(data, found, means.tolist())


def _with_span_probabilities(model: Model, data: Sequences, threads: int) -> tuple[Column, Floats]:
    tags = Tags.of(model.labels)

    def question(lattice: Lattice, _: slice) -> tuple[Ints, Floats]:
        best = model.labeller.decode(lattice)
        if rules := model.labeller.spans:
            lattice = rules.without_balance(lattice, model.labels)
        return best, span_probabilities(lattice, tags, tags.spans(best, lattice.offsets))

    answers = model.map_lattices(question, data, threads)
    codes, probabilities = map(np.concatenate, zip(*answers, strict=True))
    return Column(codes, model.labels), probabilities


def span_probabilities(lattice: Lattice, tags: Tags, found: SpanArrays) -> Floats:
    """Return the total probability of the labellings that hold each span, with exactly its extent.

    A span starts at a label that opens one, or at any other label of its type if the item before
    does not lead into it. It ends likewise. That makes four cases, and no labelling is in two.
    """
    total = np.zeros(len(found))
    if not len(found):
        return total
    of_type = tags.inside & (tags.types.codes == found.types.codes[:, None])  # (spans, L)
    leads_on, continues = of_type & ~tags.closes, of_type & ~tags.opens
    bounds = offsets_of(found.lengths)
    firsts, lasts = bounds[:-1], bounds[1:] - 1
    within = np.repeat(leads_on & continues, found.lengths, axis=0)
    within[firsts], within[lasts] = leads_on, continues
    within[firsts[firsts == lasts]] = of_type[firsts == lasts]
    for opened, closed in product((True, False), (True, False) if tags.closes.any() else (False,)):
        allowed = within.copy()
        allowed[firsts] &= tags.opens == opened
        allowed[lasts] &= tags.closes == closed
        before, after = None if opened else ~leads_on, None if closed else ~continues
        total += lattice.span_probabilities(found.first, found.end, allowed, before, after)
    return total.clip(max=1)


def _rows(data: Sequences, found: SpanArrays, confidence: list) -> list[Segment]:
    sequence = np.searchsorted(data.offsets, found.first, "right") - 1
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
