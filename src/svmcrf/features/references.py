"""What can be said of a token from the rest of its bibliographic reference.

A layout sees pieces: whole references or, through `_per_phrase`, their phrases.
"""

from collections.abc import Callable

import numpy as np

from svmcrf.arrays import Bools, Ints
from svmcrf.data.sequences import Column
from svmcrf.features.cues import cue
from svmcrf.features.tokens import closing, core, each, kind, opening, remembered

Layout = Callable[[Column, Ints], Column]
"""From all tokens and their pieces' offsets to a value for each token."""

Test = Callable[[str], bool]


@remembered
def _ends_phrase(token: str) -> bool:
    """Whether its punctuation may end a field: an initial's or an abbreviation's stop does not."""
    abbreviated = len(token) <= 5 and token[:1].isupper() and not token.isupper()
    if closing(token) == "." and (abbreviated or kind(token) in ("initials", "letter")):
        return False
    return any(mark in closing(token) for mark in '.,;)"')


def _ends_sentence(token: str) -> bool:
    return _ends_phrase(token) and any(mark in closing(token) for mark in '."')


def _word(token: str) -> str:
    return core(token).lower()


def _where(test: Test, tokens: Column) -> Bools:
    return np.fromiter(map(test, tokens.values), bool)[tokens.codes]


def _bounds(offsets: Ints) -> tuple[Ints, Ints]:
    """For each token, where its piece starts and ends."""
    lengths = np.diff(offsets)
    return np.repeat(offsets[:-1], lengths), np.repeat(offsets[1:], lengths)


def _before(marks: Bools, offsets: Ints) -> Ints:
    """For each token, the marks before it in its piece."""
    counts: Ints = np.cumsum(marks) - marks
    return counts - counts[_bounds(offsets)[0]]


def _capped(counts: Ints, most: int) -> Column:
    return Column(np.clip(counts, 0, most).astype(np.int32), tuple(map(str, range(most + 1))))


def _position(tokens: Column, offsets: Ints) -> Column:
    """Which eighth of its piece each token is in."""
    start, end = _bounds(offsets)
    return _capped(8 * (np.arange(len(tokens)) - start) // (end - start), 7)


def _length(tokens: Column, offsets: Ints) -> Column:
    start, end = _bounds(offsets)
    return _capped(end - start, 6)


def _latest_cue(tokens: Column, offsets: Ints) -> Column:
    """The last cue so far in each token's piece, its own included."""
    cues = each(cue, tokens)
    latest = np.maximum.accumulate(np.where(_where(bool, cues), np.arange(len(cues)), -1))
    codes = np.where(latest >= _bounds(offsets)[0], cues.codes[latest], len(cues.values))
    return Column(codes, (*cues.values, "none"))


def _first(function: Callable[[str], str]) -> Layout:
    return lambda tokens, offsets: each(function, tokens).take(_bounds(offsets)[0])


def _count_before(test: Test, most: int) -> Layout:
    return lambda tokens, offsets: _capped(_before(_where(test, tokens), offsets), most)


def _share_of(wanted: str) -> Layout:
    """How much of the piece is of the wanted kind, in thirds, rounded up."""

    def share(tokens: Column, offsets: Ints) -> Column:
        start, end = _bounds(offsets)
        counts = np.cumsum(np.append(False, _where(lambda token: kind(token) == wanted, tokens)))
        return _capped(np.ceil(3 * (counts[end] - counts[start]) / (end - start)), 3)

    return share


def _enclosed(opens: str, closes: str) -> Layout:
    """1 from a token that one of `opens` precedes to a token that one of `closes` follows."""

    def depth(tokens: Column, offsets: Ints) -> Column:
        opened = _where(lambda token: not set(opens).isdisjoint(opening(token)), tokens)
        closed = _where(lambda token: not set(closes).isdisjoint(closing(token)), tokens)
        return _capped(_before(opened, offsets) + opened - _before(closed, offsets), 1)

    return depth


def _backwards(layout: Layout) -> Layout:
    """`layout` read from the right: what it says of earlier tokens is said of later ones."""

    def backwards(tokens: Column, offsets: Ints) -> Column:
        reverse = slice(None, None, -1)
        return layout(tokens.take(reverse), len(tokens) - offsets[reverse]).take(reverse)

    return backwards


def _per_phrase(layout: Layout) -> Layout:
    def per_phrase(tokens: Column, offsets: Ints) -> Column:
        cuts = np.flatnonzero(_where(_ends_phrase, tokens)) + 1
        return layout(tokens, np.union1d(offsets, cuts))

    return per_phrase


LAYOUT_TRANSFORMS: dict[str, Layout] = {
    "cue": lambda tokens, _: each(cue, tokens),
    "position": _position,
    "quoted": _enclosed("\"`'“", "\"'”"),
    "bracketed": _enclosed("([", ")]"),
    "sentences_before": _count_before(_ends_sentence, 4),
    "phrases_ahead": _backwards(_count_before(_ends_phrase, 5)),
    "lower_before": _count_before(lambda token: kind(token) == "lower" and token != "and", 1),
    "editor_ahead": _backwards(_count_before(lambda token: cue(token) == "editor", 1)),
    "cue_before": _latest_cue,
    "cue_ahead": _backwards(_latest_cue),
    "phrase_cue_before": _per_phrase(_latest_cue),
    "phrase_cue_ahead": _per_phrase(_backwards(_latest_cue)),
    "phrase_first": _per_phrase(_first(_word)),
    "phrase_last": _per_phrase(_backwards(_first(_word))),
    "phrase_closing": _per_phrase(_backwards(_first(closing))),
    "phrase_length": _per_phrase(_length),
    "phrase_lower": _per_phrase(_share_of("lower")),
    "phrase_initials": _per_phrase(_share_of("initials")),
}
