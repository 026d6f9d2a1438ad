"""The spans that IOB and IOBES labels mark."""

import re
from collections.abc import Sequence

import numpy as np

from svmcrf.arrays import Ints
from svmcrf.errors import require

Span = tuple[int, int, int]  # first item, last item, type

MODES = ("conlleval", "strict")
_TYPED = re.compile(r"[BIES]-.+", re.DOTALL)


def are_span_labels(labels: Sequence[str]) -> bool:
    """Whether all are `O` or like `B-NP`, or else they are the untyped `B`, `I` and maybe `O`."""
    inside = set(labels) - {"O"}
    return inside == {"B", "I"} or (bool(inside) and all(map(_TYPED.fullmatch, inside)))


def spans(
    labels: Sequence[str], readings: Sequence[Ints], offsets: Ints, mode: str
) -> list[set[Span]]:
    """The spans in each reading, whose entries are positions in `labels`.

    A span is a longest run of one type in which no later item is a B or an S, and no earlier item
    an E or an S. `strict` keeps those that open with B or S and, under IOBES, close with E or S.
    """
    require(mode in MODES, f"there is no span mode {mode!r}; use {' or '.join(MODES)}")
    prefixes = np.array([label[0] for label in labels])
    types = np.unique([label[2:] for label in labels], return_inverse=True)[1]
    inside, opens, closes = (np.isin(prefixes, list(kinds)) for kinds in ("BIES", "BS", "ES"))
    found = []
    for codes in readings:
        before, after = codes[:-1], codes[1:]
        joined = np.zeros(len(codes) + 1, bool)  # joined[i]: item i continues item i - 1
        joined[1:-1] = (inside & ~closes)[before] & (inside & ~opens)[after]
        joined[1:-1] &= types[before] == types[after]
        joined[offsets] = False
        first = np.flatnonzero(inside[codes] & ~joined[:-1])
        last = np.flatnonzero(inside[codes] & ~joined[1:])
        if mode == "strict":
            whole = opens[codes[first]] & (closes[codes[last]] | ~closes.any())
            first, last = first[whole], last[whole]
        rows = zip(first.tolist(), last.tolist(), types[codes[first]].tolist(), strict=True)
        found.append(set(rows))
    return found
