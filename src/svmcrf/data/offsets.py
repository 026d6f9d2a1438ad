"""The ways in which annotation tools count a span's offsets, and their conversion to characters."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any

from svmcrf.arrays import offsets_of


@dataclass(frozen=True)
class Counting:
    """One way to count. `phrase` completes "offsets that ..."."""

    phrase: str
    # For a text: how many units each character adds, or None if each adds one.
    units: Callable[[str], list[int] | None]
    end_included: bool = False

    def places(self, text: str) -> dict[int, int] | None:
        """Return the character at which each offset falls, or None if the two are the same."""
        if (units := self.units(text)) is None:
            return None
        starts = offsets_of(units).tolist()
        return {start: at for at, start in enumerate(starts) if at == len(text) or units[at]}


def _characters(text: str) -> None:
    return None


def _utf16(text: str) -> list[int] | None:
    if text.isascii() or max(text) <= "\uffff":
        return None
    return [1 + (character > "\uffff") for character in text]


def _crlf_as_one(text: str) -> list[int] | None:
    if "\r\n" not in text:
        return None
    return [int(before + each != "\r\n") for before, each in zip(f" {text}", text, strict=False)]


def _utf16_and_crlf(text: str) -> list[int] | None:
    wide, kept = _utf16(text), _crlf_as_one(text)
    return [a * b for a, b in zip(wide, kept, strict=True)] if wide and kept else wide or kept


def _graphemes(text: str) -> list[int] | None:
    if text.isascii() or max(text) < "\u0300":  # the first combining mark
        return _crlf_as_one(text)
    clusters = _grapheme().findall(text)
    if len(clusters) == len(text):
        return None
    return [int(not at) for cluster in clusters for at in range(len(cluster))]


def _without_mark(text: str) -> list[int] | None:
    return [0, *(_crlf_as_one(text[1:]) or [1] * (len(text) - 1))] if text[:1] == "\ufeff" else None


@cache
def _grapheme() -> Any:
    import regex

    return regex.compile(r"\X")


COUNTINGS = (  # of several that fit equally well, the first is taken
    Counting("count characters", _characters),
    Counting("count an emoji as two, as JavaScript does", _utf16),
    Counting("count a Windows line end as one character", _crlf_as_one),
    Counting("count an emoji as two, and a Windows line end as one", _utf16_and_crlf),
    Counting("count a letter with its marks as one (grapheme clusters)", _graphemes),
    Counting("start after the byte-order mark", _without_mark),
    Counting("include the span's last character", _characters, end_included=True),
)
