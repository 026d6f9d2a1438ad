"""A model's labels with its confidence in them: in each item, and in each span."""

from itertools import product
from typing import NamedTuple

import numpy as np

from svmcrf.arrays import Floats, Ints, offsets_of
from svmcrf.chain.lattice import Lattice
from svmcrf.data.scores import Scores
from svmcrf.data.sequences import Column, Sequences
from svmcrf.data.spans import SpanArrays, Tags, are_span_labels, spans
from svmcrf.model.labeller import Labeller
from svmcrf.settings.sections import Settings


class LabelsWithConfidence(NamedTuple):
    """The predicted labels, and whichever kinds of confidence the model gives."""

    predicted: Column
    confidence: Floats | None = None  # the marginal probability of each item's label
    span_confidence: Floats | None = None  # the probability of the span that starts at each item


def label_with_confidence(
    labeller: Labeller, settings: Settings, data: Sequences, scores: Scores | None, threads: int
) -> LabelsWithConfidence:
    if not settings.gives_probabilities:
        return LabelsWithConfidence(labeller.predict(data, scores, threads))
    predicted, confidence = labeller.predict_with_confidence(data, scores, threads)
    if not are_span_labels(predicted.values):
        return LabelsWithConfidence(predicted, confidence)
    of_spans = np.zeros(data.items)
    _, probabilities = with_span_probabilities(labeller, data, scores, threads)
    of_spans[spans(predicted, data.offsets).first] = probabilities
    return LabelsWithConfidence(predicted, confidence, of_spans)


def with_span_probabilities(
    labeller: Labeller, data: Sequences, scores: Scores | None, threads: int
) -> tuple[Column, Floats]:
    """Return the best labels, and the probability of each span that they mark."""
    labels = labeller.features.labels
    tags = Tags.of(labels)

    def question(lattice: Lattice, _: slice) -> tuple[Ints, Floats]:
        best = labeller.decode(lattice)
        found = tags.spans(best, lattice.offsets)
        return best, span_probabilities(labeller.without_balance(lattice), tags, found)

    answers = labeller.map_lattices(question, data, scores, threads)
    codes, probabilities = map(np.concatenate, zip(*answers, strict=True))
    return Column(codes, labels), probabilities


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
