"""Give one name to each column of a header that has several levels, in a file or a data frame."""

from collections import Counter
from collections.abc import Collection, Sequence
from itertools import pairwise

_COORDINATES = ("x", "y", "z", "likelihood")


def joined_names(
    levels: Sequence[Sequence[str]], expected: Collection[str] = ()
) -> tuple[str, ...]:
    """Return a name for each column, made by joining its cells in the header's rows with `_`.

    If one of those cells is an `expected` name that no other column has, it is the name on its own.
    """
    kept = _filled_rightwards(_distinguishing_levels(levels))
    columns = []
    for place in range(len(levels[0])):
        parts = _parts(kept, place)
        # A column may be named only in a level that was left out. The index then stays unnamed.
        columns.append(_parts(levels, place) if place and not parts else parts)
    counts = Counter(part for parts in columns for part in parts)

    def name(parts: list[str]) -> str:
        own = (part for part in parts if counts[part] == 1 and part.casefold() in expected)
        return next(own, "_".join(parts))

    return tuple(map(name, columns))


def _distinguishing_levels(levels: Sequence[Sequence[str]]) -> Sequence[Sequence[str]]:
    """Leave out each level that is the same for all columns but the first, which may be an index.

    In DeepLabCut's files only the tracked points are compared, so an added column renames none.
    """
    compared = _tracked_columns(levels) or range(1, len(levels[0]))
    differing = [row for row in levels if len(row) < 3 or len({row[at] for at in compared}) > 1]
    return differing or levels


def _filled_rightwards(levels: Sequence[Sequence[str]]) -> list[list[str]]:
    """Carry a name into the empty cells to its right, where the level below has a name.

    That is how a merged cell is saved. The first column's name stays, as it may be an index's.
    """
    filled = [list(row) for row in levels]
    for upper, lower in reversed(list(pairwise(filled))):
        for place in range(2, len(upper)):
            if lower[place] and not upper[place]:
                upper[place] = upper[place - 1]
    return filled


def _tracked_columns(levels: Sequence[Sequence[str]]) -> list[int]:
    """Return the positions of DeepLabCut's coordinates, or none if the header is not its."""
    coordinates = next((row for row in levels if "coords" in row), ())
    return [at for at, cell in enumerate(coordinates) if cell in _COORDINATES]


def _parts(levels: Sequence[Sequence[str]], column: int) -> list[str]:
    """Return a column's distinct cells from the top down, without the empty ones."""
    return list(dict.fromkeys(row[column] for row in levels if row[column]))
