"""Sorting spans by outcome, such as missed or spurious, with example sentences for the report."""

from dataclasses import dataclass

import numpy as np

from svmcrf.arrays import Bools, Ints
from svmcrf.data.spans import SpanArrays
from svmcrf.evaluation.examples import evenly_spaced, location, tokens
from svmcrf.evaluation.label_comparison import Matching
from svmcrf.evaluation.predictions import PooledPredictions

_WORDS = 30  # the most words of a sentence that are shown


@dataclass(frozen=True)
class Phrase:
    """Consecutive words of an example sentence: one span, or the text between spans."""

    text: str
    type: str | None = None  # None outside spans
    matched: bool = True  # the other labelling has the same span
    shown: bool = False  # it overlaps the span that the sentence was chosen to show


@dataclass(frozen=True)
class Sentence:
    """An example sentence, with its true and its predicted spans."""

    place: str
    labellings: dict[str, list[Phrase]]


@dataclass(frozen=True)
class SpanOutcome:
    """One outcome for a span, with how many spans have it and some examples."""

    title: str
    meaning: str
    count: int
    sentences: list[Sentence]


def kinds_of_spans(both: Matching) -> dict[tuple[str, str], SpanArrays]:
    """Return the spans with each outcome, keyed by its (title, meaning).

    Each true span has exactly one outcome. "Spurious" holds predicted spans instead.
    """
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


def span_errors(tested: PooledPredictions, each: int) -> list[SpanOutcome]:
    def shown(spans: SpanArrays) -> list[Sentence]:
        chosen = evenly_spaced(np.arange(len(spans)), each)
        return [_sentence(tested, spans.first[at], spans.end[at]) for at in chosen]

    kinds = kinds_of_spans(tested.comparison.spans)
    return [SpanOutcome(*words, len(spans), shown(spans)) for words, spans in kinds.items()]


def _overlapping(spans: SpanArrays, others: SpanArrays) -> Bools:
    return np.searchsorted(others.first, spans.end) > _ended_by(others, spans.first)


def _ended_by(spans: SpanArrays, items: Ints | int) -> Ints:
    return np.searchsorted(spans.end, items, "right")


def _sentence(tested: PooledPredictions, first: int, end: int) -> Sentence:
    """Return the words around the items `first:end`, with their true and predicted spans."""
    both, owner = tested.comparison.spans, tested.owner[first]
    origin, limit = tested.comparison.offsets[owner : owner + 2]
    start = max(origin, min(first - _WORDS // 3, limit - _WORDS))
    stop = min(start + _WORDS, limit)
    words = tokens(tested.data, tested.rows[start:stop], start - origin)

    def phrases(spans: SpanArrays, matched: Bools) -> list[Phrase]:
        found, done = [Phrase("…")] if start > origin else [], 0
        for at in range(int(_ended_by(spans, start)), np.searchsorted(spans.first, stop)):
            left, right = max(spans.first[at] - start, 0), spans.end[at] - start
            kind = spans.types.values[spans.types.codes[at]]
            shown = spans.first[at] < end and first < spans.end[at]
            found.append(Phrase(" ".join(words[done:left])))
            found.append(Phrase(" ".join(words[left:right]), kind, matched[at], shown))
            done = right
        found.append(Phrase(" ".join(words[done:])))
        if stop < limit:
            found.append(Phrase("…"))
        return [phrase for phrase in found if phrase.text]

    return Sentence(
        location(tested.data, tested.sequences[owner], tested.rows[first]),
        {"true": phrases(both.true, both.found), "predicted": phrases(both.predicted, both.right)},
    )
