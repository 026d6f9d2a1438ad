"""Tokenisers for raw text. Models store a tokeniser's name, so its pattern must never change."""

from collections import Counter
from collections.abc import Iterable
from functools import cache
from itertools import islice
from typing import Any, Literal

Tokeniser = Literal["fine", "words", "spaces", "characters"]
LineBreaks = Literal["space", "token", "end"]
"""Whether a line break is only white space, is a token of its own, or ends a sequence."""
Bounds = list[tuple[int, int]]

# Scripts that put no spaces between words, or that attach particles to names, as Korean does.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Line_Break=Complex_Context}ー"
_GAP = r"\s\p{Cc}\u200b\ufeff"
_ALPHANUMERIC = rf"(?:(?=[[\p{{L}}\p{{N}}]--[{_UNSPACED}]])\X)++"
_GRAPHEME = rf"(?![{_GAP}])\X"  # one visible character, with its combining marks
_URL = r"(?:https?://|www\.)[!-~]*[\w/]"
_JOINER = r"(?:[-_.&@'\u2019]|(?<=\d)[,:/](?=\d))"  # punctuation that may occur inside a word
_PATTERNS: dict[Tokeniser, str] = {  # from the finest to the coarsest
    "characters": _GRAPHEME,
    "fine": f"{_ALPHANUMERIC}|{_GRAPHEME}",
    "words": rf"{_URL}|[@#]?{_ALPHANUMERIC}(?:{_JOINER}{_ALPHANUMERIC})*|{_GRAPHEME}",
    "spaces": f"(?:{_GRAPHEME})++",
}
_MIN_UNSPLIT = 0.99  # the share of words that a matching tokeniser must leave unsplit
_SAMPLE_WORDS = 20_000


def token_bounds(text: str, tokeniser: Tokeniser) -> Bounds:
    """Return each token's start and end. Only white space and control characters are skipped."""
    return [match.span() for match in _compiled(tokeniser).finditer(text)]


def tokens(text: str, tokeniser: Tokeniser) -> list[str]:
    return _compiled(tokeniser).findall(text)


def tokeniser_like(words: Iterable[str]) -> Tokeniser:
    """Return the finest tokeniser that leaves nearly all of these words unsplit."""
    counts = Counter(islice(words, _SAMPLE_WORDS))
    for name in ("characters", "fine"):
        whole = sum(count for word, count in counts.items() if _compiled(name).fullmatch(word))
        if whole >= _MIN_UNSPLIT * counts.total():
            return name
    return "words"


@cache
def _compiled(tokeniser: Tokeniser) -> Any:
    import regex

    return regex.compile(_PATTERNS[tokeniser], regex.VERSION1)
