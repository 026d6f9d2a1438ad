"""The list of the user's files that a command or the pipeline reads.

The command line refuses to write over any of them, and the pipeline waits for each to be made.
"""

import os
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

# The keys whose values are paths or globs. A new setting that names a file belongs here.
FILE_KEYS = (
    *("data.path", "data.test", "data.predict", "data.intervals"),
    *("features.template", "gazetteer.files"),
)


def file_patterns(values: Mapping[str, Any]) -> list[str]:
    """Return the paths and globs among dotted values, with those of every candidate."""
    return [pattern for key in FILE_KEYS for pattern in as_patterns(values.get(key))]


def as_patterns(value: Any) -> list[str]:
    """Return the paths in a setting's value, which is None, one path, or lists of them."""
    if isinstance(value, str):
        return [value] if value else []
    return [pattern for each in value or () for pattern in as_patterns(each)]


def file_identity(path: str | Path) -> tuple[int, int] | None:
    """Return a value that is equal for every spelling of a file's path, and every link to it.

    The path `-` is standard input. A file that does not exist gives None.
    """
    try:
        status = os.fstat(sys.stdin.fileno()) if path == "-" else Path(path).stat()
    except OSError:
        return None
    return status.st_dev, status.st_ino
