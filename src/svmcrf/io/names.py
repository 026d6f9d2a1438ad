"""A name for the data in some files, for titles and tables."""

import re
from collections.abc import Sequence
from pathlib import Path

_SAYS_NOTHING = ("", "..", "data")  # as the name of a folder


def data_name(paths: Sequence[str]) -> str:
    """Name one file by its stem, and several by their folder or by their shared first word."""
    stems = [Path(path).name.partition(".")[0] for path in paths]
    if len(paths) == 1:
        return "standard input" if paths[0] == "-" else stems[0] or Path(paths[0]).resolve().name
    for folder in Path(paths[0]).parents:
        if all(Path(path).is_relative_to(folder) for path in paths):
            if folder.name not in _SAYS_NOTHING:
                return folder.name
            break
    words = {re.split(r"[\W\d_]", stem)[0] for stem in stems}
    return words.pop() if len(words) == 1 and all(words) else f"{len(paths):,} files"
