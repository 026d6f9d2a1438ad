"""The stretches that labels mark: spans under IOB and its relatives, and runs of one label."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from svmcrf.arrays import Bools, Ints
from svmcrf.data.sequences import UNKNOWN, Column
from svmcrf.errors import require

Scheme = Literal["IOB1", "IOB2", "IOBES", "BILOU", "BMES"]

MODES = ("conlleval", "strict")
_TYPED = re.compile(r"[BIESLUM]-.+", re.DOTALL)
_UNTYPED = [set(letters) for letters in ("BI", "BIES", "BILU", "BMES")]


@dataclass(frozen=True, eq=False)
class SpanArrays:
    """Span i holds the items `first[i]:end[i]`. They are in order, and do not overlap."""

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

    def among(self, others: "SpanArrays") -> Bools:
        """Which of these have the first item, the end and the type of one of the others."""
        if not len(others):
            return np.zeros(len(self), bool)
        nearest = np.searchsorted(others.first, self.first).clip(max=len(others) - 1)
        twin = others.take(nearest)
        alike = twin.types.coded_as(self.types.values) == self.types.codes
        return (twin.first == self.first) & (twin.end == self.end) & alike


@dataclass(frozen=True, eq=False)
class Tags:
    """What each label of a set says about spans. A stray label says what `O` does."""

    inside: Bools
    opens: Bools  # B, S, U
    closes: Bools  # E, L, S, U
    types: Column  # empty text for a label that has no type

    @classmethod
    def of(cls, labels: Sequence[str]) -> "Tags":
        marking = _marking(labels)
        tags = [label if label in marking else "O" for label in labels]
        flags = (
            np.array([tag[0] in prefixes for tag in tags], bool)
            for prefixes in ("BIMELSU", "BSU", "ELSU")
        )
        inside, opens, closes = flags
        return cls(inside, opens, closes, Column.of([tag[2:] for tag in tags]))

    def spans(self, codes: Ints, offsets: Ints, mode: str = "conlleval") -> SpanArrays:
        """The spans of a labelling, whose entries are positions in the label set.

        A span is a longest run of one type in which no later item opens and no earlier one closes.
        `strict` keeps those whose first item opens and, if any label closes, whose last one does.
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
    return bool(_marking(labels))


def stray_labels(labels: Sequence[str]) -> list[str]:
    """In a set that marks spans, the labels that are no part of its scheme."""
    marking = _marking(labels)
    return sorted({*labels} - marking - {"O", UNKNOWN}) if marking else []


def spans(labelling: Column, offsets: Ints, mode: str = "conlleval") -> SpanArrays:
    """The spans of a labelling, if `labelling.values` mark any. `UNKNOWN` lies outside them."""
    return Tags.of(labelling.values).spans(labelling.codes, offsets, mode)


def runs(labelling: Column, offsets: Ints) -> SpanArrays:
    """The longest stretches of one label."""
    starts = np.ones(len(labelling) + 1, bool)
    starts[1:-1] = labelling.codes[1:] != labelling.codes[:-1]
    starts[offsets] = True
    edges = np.flatnonzero(starts)
    return SpanArrays(edges[:-1], edges[1:], labelling.take(edges[:-1]))


def scheme_of_labels(labels: Sequence[str]) -> Scheme | None:
    """None for plain tags. A label set cannot tell IOB1 from IOB2, unless it has no B at all."""
    prefixes = {label[0] for label in _marking(labels)}
    if not prefixes:
        return None
    if prefixes & {"L", "U"}:
        return "BILOU"
    if prefixes & {"M", "E", "S"}:
        return "BMES" if "M" in prefixes else "IOBES"
    return "IOB2" if "B" in prefixes else "IOB1"


def scheme(labelling: Column, offsets: Ints) -> Scheme | None:
    """Like `scheme_of_labels`, and IOB1 where most spans open with I."""
    named = scheme_of_labels(labelling.distinct())
    if named != "IOB2":
        return named
    tags = Tags.of(labelling.values)
    first = tags.spans(labelling.codes, offsets).first
    after_gap = ~np.isin(first, offsets) & ~labelling.known()[first - 1]
    opened = tags.opens[labelling.codes[first[~after_gap]]]
    return "IOB1" if 2 * opened.sum() < len(opened) else "IOB2"


def _marking(labels: Sequence[str]) -> set[str]:
    """The labels that put an item inside a span: none if these are plain tags."""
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
