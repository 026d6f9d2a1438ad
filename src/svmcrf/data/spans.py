"""Decode label sequences into spans (IOB, IOBES and similar schemes) or runs of one label."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from svmcrf.arrays import Bools, Floats, Ints
from svmcrf.data.sequences import UNKNOWN, Column
from svmcrf.errors import require

Scheme = Literal["IOB1", "IOB2", "IOBES", "BILOU", "BMES"]

MODES = ("conlleval", "strict")
_TYPED = re.compile(r"[BIESLUM]-.+", re.DOTALL)
_UNTYPED = [set(letters) for letters in ("BI", "BIES", "BILU", "BMES")]


@dataclass(frozen=True, eq=False)
class SpanArrays:
    """Sorted spans that do not overlap. Span i covers the items `first[i]:end[i]`."""

    first: Ints
    end: Ints
    types: Column

    def __len__(self) -> int:
        return len(self.first)

    @property
    def lengths(self) -> Ints:
        return self.end - self.first

    def take(self, which: Ints | Bools) -> "SpanArrays":
        return SpanArrays(
            self.first[which], self.end[which], Column(self.types.codes[which], self.types.values)
        )

    def means(self, values: Floats) -> Floats:
        """Return the mean of `values` over each span, for spans that leave no gap, as runs do."""
        return np.add.reduceat(values, self.first, dtype=float) / self.lengths

    def among(self, others: "SpanArrays") -> Bools:
        """Return a mask of the spans that match one of `others` in start, end and type."""
        if not len(others):
            return np.zeros(len(self), bool)
        nearest = np.searchsorted(others.first, self.first).clip(max=len(others) - 1)
        candidates = others.take(nearest)
        alike = candidates.types.coded_as(self.types.values) == self.types.codes
        return (candidates.first == self.first) & (candidates.end == self.end) & alike


@dataclass(frozen=True, eq=False)
class Tags:
    """The meaning of each label in a span scheme. Labels outside the scheme are treated as `O`."""

    inside: Bools  # every label of the scheme except O
    opens: Bools  # B, S, U
    closes: Bools  # E, L, S, U
    types: Column  # such as PER for B-PER, and empty for a label that has no type

    @classmethod
    def of(cls, labels: Sequence[str]) -> "Tags":
        span_tags = _span_tags(labels)
        tags = [label if label in span_tags else "O" for label in labels]
        flags = (
            np.array([tag[0] in prefixes for tag in tags], bool)
            for prefixes in ("BIMELSU", "BSU", "ELSU")
        )
        inside, opens, closes = flags
        return cls(inside, opens, closes, Column.of([tag[2:] for tag in tags]))

    def spans(self, codes: Ints, offsets: Ints, mode: str = "conlleval") -> SpanArrays:
        """Decode the spans of a label sequence, whose `codes` are positions in the label set.

        A span is a maximal run of one type in which only the first label may open a span, and only
        the last may close one. The mode `strict` keeps a span only if its first label does open it
        and, in a scheme that has closing labels, its last label does close it.
        """
        require(mode in MODES, f"there is no span mode {mode!r}; use {' or '.join(MODES)}")
        types, inside = self.types.codes[codes], self.inside[codes]
        joined = np.zeros(len(codes) + 1, bool)  # joined[i]: item i continues item i - 1
        joined[1:-1] = (inside & ~self.closes[codes])[:-1] & (inside & ~self.opens[codes])[1:]
        joined[1:-1] &= types[:-1] == types[1:]
        joined[offsets] = False
        first, last = np.flatnonzero(inside & ~joined[:-1]), np.flatnonzero(inside & ~joined[1:])
        found = SpanArrays(first, last + 1, Column(types[first], self.types.values))
        if mode == "conlleval":
            return found
        closed = self.closes[codes[last]] | ~self.closes.any()
        return found.take(self.opens[codes[first]] & closed)


def are_span_labels(labels: Sequence[str]) -> bool:
    return bool(_span_tags(labels))


def stray_labels(labels: Sequence[str]) -> list[str]:
    """Return the labels that do not belong to the span scheme that the other labels follow."""
    span_tags = _span_tags(labels)
    return sorted({*labels} - span_tags - {"O", UNKNOWN}) if span_tags else []


def spans(labelling: Column, offsets: Ints, mode: str = "conlleval") -> SpanArrays:
    """Decode the spans of a label sequence. Unlabelled items lie outside every span."""
    return Tags.of(labelling.values).spans(labelling.codes, offsets, mode)


def runs(labelling: Column, offsets: Ints) -> SpanArrays:
    """Return the maximal runs of one label within each sequence."""
    starts = np.ones(len(labelling) + 1, bool)
    starts[1:-1] = labelling.codes[1:] != labelling.codes[:-1]
    starts[offsets] = True
    edges = np.flatnonzero(starts)
    return SpanArrays(edges[:-1], edges[1:], labelling.take(edges[:-1]))


def scheme_of_labels(labels: Sequence[str]) -> Scheme | None:
    """Return the span scheme that a set of labels follows, or None if they mark no spans.

    IOB1 and IOB2 use the same labels, so the answer is IOB1 only if there is no B label.
    """
    prefixes = {label[0] for label in _span_tags(labels)}
    if not prefixes:
        return None
    if prefixes & {"L", "U"}:
        return "BILOU"
    if prefixes & {"M", "E", "S"}:
        return "BMES" if "M" in prefixes else "IOBES"
    return "IOB2" if "B" in prefixes else "IOB1"


def scheme(labelling: Column, offsets: Ints) -> Scheme | None:
    """Return the span scheme of a label sequence. It is IOB1 if most spans start with I."""
    named = scheme_of_labels(labelling.distinct())
    if named != "IOB2":
        return named
    tags = Tags.of(labelling.values)
    first = tags.spans(labelling.codes, offsets).first
    after_gap = ~np.isin(first, offsets) & ~labelling.known()[first - 1]
    opened = tags.opens[labelling.codes[first[~after_gap]]]
    return "IOB1" if 2 * opened.sum() < len(opened) else "IOB2"


def _span_tags(labels: Sequence[str]) -> set[str]:
    """Return the labels that put an item inside a span, or none if the set is no span scheme."""
    others = {*labels} - {"O", UNKNOWN}
    has_o = "O" in labels
    if others in _UNTYPED:
        return others
    if has_o and len(others) == 3 and others > {"B", "I"}:
        return {"B", "I"}
    typed = set(filter(_TYPED.fullmatch, others))
    prefixes, strays = {label[0] for label in typed}, len(others) - len(typed)
    if not strays and (has_o or prefixes & {"E", "S"}):
        return typed
    return typed if prefixes & {"B", "I"} and len(typed) + has_o > strays else set()
