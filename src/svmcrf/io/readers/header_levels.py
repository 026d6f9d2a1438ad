"""Give one name to each column of a header that has several levels, in a file or a data frame."""

from collections import Counter
from collections.abc import Collection, Sequence
from itertools import pairwise

_COORDINATES = ("x", "y", "z", "likelihood")


def joined_names(
    levels: Sequence[Sequence[str]], expected: Collection[str] = ()
) -> tuple[str, ...]:
    """Join each column's cells with `_`, unless one of them is an expected name of it alone.

    The first column may be an index. A level that is the same for all the others is left out. In
    DeepLabCut's files only the tracked points are compared, so an added column renames none.
    """
    compared = _tracked_columns(levels) or range(1, len(levels[0]))
    differing = [row for row in levels if len({row[at] for at in compared}) > 1 or len(row) < 3]
    telling = list(map(list, differing or levels))
    for upper, lower in reversed(list(pairwise(telling))):  # a name holds until the next one
        for place in range(1, len(upper)):
            upper[place] = upper[place] or (upper[place - 1] if lower[place] and place > 1 else "")
    columns = [
        _parts(telling, at) or (_parts(levels, at) if at else []) for at in range(len(levels[0]))
    ]
    counts = Counter(part for parts in columns for part in parts)
    return tuple(
        next((p for p in parts if counts[p] == 1 and p.casefold() in expected), "_".join(parts))
        for parts in columns
    )


def _tracked_columns(levels: Sequence[Sequence[str]]) -> list[int]:
    """Return the positions of DeepLabCut's coordinates, or none if the header is not its."""
    coordinates = next((row for row in levels if "coords" in row), ())
    return [at for at, cell in enumerate(coordinates) if cell in _COORDINATES]


def _parts(levels: Sequence[Sequence[str]], column: int) -> list[str]:
    return list(dict.fromkeys(row[column] for row in levels if row[column]))
