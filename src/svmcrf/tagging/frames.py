"""Read the columns of data frames, without importing pandas."""

from collections.abc import Collection
from itertools import count
from typing import Any

import numpy as np

from svmcrf.errors import InputError, require
from svmcrf.io.readers.header_levels import joined_names
from svmcrf.tagging.argument_checks import is_missing


def column_names(frame: Any, known: Collection[str] = ()) -> list[str]:
    """Return a frame's column names. Those of several levels are joined, as they are in a file.

    Models from releases 0.1 and 0.2 know such a column by its tuple's text, and still get that.
    """
    columns = frame.columns
    labels = columns.tolist() if hasattr(columns, "tolist") else columns
    names = list(map(str, labels))
    if getattr(columns, "nlevels", 1) == 1 or not set(names).isdisjoint(known):
        return names
    levels = zip(columns.names, *labels, strict=True)
    joined = joined_names([[str(title or ""), *map(str, cells)] for title, *cells in levels])[1:]
    return list(joined) if len(set(joined)) == len(joined) else names


def is_text_column(dtype: Any, cells: Any) -> bool:
    """Whether a column holds strings or categories, by its type or its first present cell."""
    first = next((cell for cell in cells if not is_missing(cell)), None)
    return isinstance(first, str) or str(dtype).lower().startswith(("categor", "str"))


def frame_cells(
    frame: Any, place: int, wanted: list[str], exactly: bool, mixed: bool
) -> np.ndarray:
    """Return a frame's `wanted` columns as one array, which is far quicker than taking each.

    With `exactly`, any other column is an error. `mixed` says that some of the columns hold text.
    """
    names = column_names(frame, wanted)
    cells = frame.to_numpy(object) if mixed and hasattr(frame, "iloc") else frame.to_numpy()
    index = dict(zip(names, count()))
    require(len(index) == len(names), f"X[{place}] has two columns of one name; rename one")
    if names == wanted:
        return cells
    missing = [name for name in wanted if name not in index]
    require(not missing, f"X[{place}] lacks the columns {missing[:5]}; add them")
    if exactly and len(names) > len(wanted):
        extra = sorted(set(names) - set(wanted))
        raise InputError(
            f"X[{place}] has columns that the first frame lacks, {extra[:5]}; drop them"
        )
    return cells[:, [index[name] for name in wanted]]
