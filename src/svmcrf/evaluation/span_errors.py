"""Errors in spans by kind, each kind with a few sentences that show it."""

from dataclasses import dataclass

import numpy as np

from svmcrf.arrays import Bools, Ints
from svmcrf.data.spans import SpanArrays
from svmcrf.evaluation.examples import evenly, tokens, whereabouts
from svmcrf.evaluation.predictions import Pooled
from svmcrf.evaluation.readings import Matching

_WORDS = 30  # of a sentence


@dataclass(frozen=True)
class Phrase:
    text: str
    type: str | None = None  # None outside spans
    matched: bool = True  # the other reading has the same span
    shown: bool = False  # it is part of what the sentence is an example of


@dataclass(frozen=True)
class Sentence:
    place: str
    readings: dict[str, list[Phrase]]


@dataclass(frozen=True)
class Kind:
    title: str
    meaning: str
    count: int
    sentences: list[Sentence]


def kinds_of_spans(both: Matching) -> dict[tuple[str, str], SpanArrays]:
    """By title and meaning. Each true span is of one kind, and only the spurious are predicted."""
    true, predicted = both.true, both.predicted
    extents = [spans.first * (1 << 32) + spans.end for spans in (true, predicted)]
    same_extent, touched = np.isin(extents[0], extents[1]), _overlapping(true, predicted)
    return {
        ("Missed", "no predicted span overlaps it"): true.take(~touched),
        ("Spurious", "it overlaps no true span"): predicted.take(~_overlapping(predicted, true)),
        ("Wrong type", "the same words, as another type"): true.take(same_extent & ~both.found),
        ("Wrong boundary", "predicted in part, or with more"): true.take(touched & ~same_extent),
        ("Right", "the same words and type"): true.take(both.found),
    }


def span_errors(tested: Pooled, each: int) -> list[Kind]:
    def shown(spans: SpanArrays) -> list[Sentence]:
        chosen = evenly(np.arange(len(spans)), each)
        return [_sentence(tested, spans.first[at], spans.end[at]) for at in chosen]

    kinds = kinds_of_spans(tested.readings.spans)
    return [Kind(*words, len(spans), shown(spans)) for words, spans in kinds.items()]


def _overlapping(spans: SpanArrays, others: SpanArrays) -> Bools:
    return np.searchsorted(others.first, spans.end) > _ended_by(others, spans.first)


def _ended_by(spans: SpanArrays, items: Ints | int) -> Ints:
    return np.searchsorted(spans.end, items, "right")


def _sentence(tested: Pooled, first: int, end: int) -> Sentence:
    """The words around the items `first:end`."""
    both, owner = tested.readings.spans, tested.owner[first]
    origin, limit = tested.readings.offsets[owner : owner + 2]
    start = max(origin, min(first - _WORDS // 3, limit - _WORDS))
    stop = min(start + _WORDS, limit)
    words = tokens(tested.data, tested.rows[start:stop], start - origin)

    def phrases(spans: SpanArrays, matched: Bools) -> list[Phrase]:
        found, done = [Phrase("…" * bool(start > origin))], 0
        for at in range(int(_ended_by(spans, start)), np.searchsorted(spans.first, stop)):
            left, right = max(spans.first[at] - start, 0), spans.end[at] - start
            kind = spans.types.values[spans.types.codes[at]]
            shown = spans.first[at] < end and first < spans.end[at]
            found.append(Phrase(" ".join(words[done:left])))
            found.append(Phrase(" ".join(words[left:right]), kind, matched[at], shown))
            done = right
        found += [Phrase(" ".join(words[done:])), Phrase("…" * bool(stop < limit))]
        return [phrase for phrase in found if phrase.text]

    return Sentence(
        whereabouts(tested.data, tested.sequences[owner], tested.rows[first]),
        {"true": phrases(both.true, both.found), "predicted": phrases(both.predicted, both.right)},
    )
