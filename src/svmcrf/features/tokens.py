"""Transforms of a single token, such as its shape or suffix. An empty result gives no attribute."""

import re
from collections.abc import Callable
from functools import lru_cache
from itertools import groupby

from svmcrf.data.sequences import Column

_NUMBER = re.compile(r"\d+")
_YEAR = re.compile(r"(1[89]|20)\d\d[a-z]?")
_RANGE = re.compile(r"\d+-+\d+")
_INITIALS = re.compile(r"(Xx?\.-?)*X\.")
_CORE = re.compile(r"[^\W_](.*[^\W_])?", re.DOTALL)

cached = lru_cache(2**15)  # for the functions that several transforms call on the same token


def map_tokens(function: Callable[[str], str], tokens: Column) -> Column:
    """Apply `function` to every token, with one call for each distinct token."""
    return Column(tokens.codes, tuple(map(function, tokens.values)))


def shape(token: str) -> str:
    """Replace capitals, other letters and digits by X, x and 9: `McCoy-2` gives `XxXxx-9`."""
    return "".join(
        "X" if c.isupper() else "x" if c.isalpha() else "9" if c.isdigit() else c for c in token
    )


def outline(token: str) -> str:
    """Return the shape without repeats: `McCoy-22` gives `XxXx-9`."""
    return "".join(letter for letter, _ in groupby(shape(token)))


@cached
def core(token: str) -> str:
    """Return the token from its first letter or digit to its last: `(Eds.),` gives `Eds`."""
    found = _CORE.search(token)
    return found[0] if found else ""


def opening(token: str) -> str:
    """Return the punctuation before the core."""
    return token[: token.find(core(token))]


@cached
def closing(token: str) -> str:
    """Return the punctuation after the core, or the whole token if it has no core."""
    return token[len(opening(token)) + len(core(token)) :]


@cached
def kind(token: str) -> str:
    """Return the token's broad class, such as `year`, `initials` or `capitalised`."""
    text = core(token)
    if not text:
        return "punctuation"
    if _YEAR.fullmatch(text):
        return "year"
    if _RANGE.fullmatch(text):
        return "range"
    if text.isdigit():
        return "number"
    if _NUMBER.search(text):
        return "code" if any(map(str.isalpha, text)) else "numbers"
    if _INITIALS.fullmatch(shape(text) + closing(token)[:1]):
        return "initials"
    if text.isupper():
        return "capitals" if len(text) > 1 else "letter"
    return "capitalised" if text[0].isupper() else "lower"


def _prefix(length: int) -> Callable[[str], str]:
    return lambda token: token[:length].lower() if len(token) >= length else ""


def _suffix(length: int) -> Callable[[str], str]:
    return lambda token: token[-length:].lower() if len(token) >= length else ""


TOKEN_TRANSFORMS: dict[str, Callable[[str], str]] = {
    "lower": str.lower,
    "core": lambda token: _NUMBER.sub(lambda digits: "9" * len(digits[0]), core(token).lower()),
    "stem": lambda token: core(token).lower()[:4],
    "ending": lambda token: core(token).lower()[-3:],
    "shape": lambda token: shape(token[:8]),
    "outline": outline,
    "kind": kind,
    "opening": opening,
    "closing": lambda token: closing(token) or "none",
    "hyphen": lambda token: "yes" if "-" in token[1:-1] else "",
    **{f"prefix{length}": _prefix(length) for length in range(1, 5)},
    **{f"suffix{length}": _suffix(length) for length in range(1, 6)},
}
