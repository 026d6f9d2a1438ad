"""A name for the data in some files, for titles and tables."""

import re
from collections.abc import Sequence
from pathlib import Path

_SPLITS = ("train", "test", "dev", "valid", "validation")  # these name a part of the data
_SAYS_NOTHING = ("", "..", "data", "tmp")  # as the name of a folder


def data_name(paths: Sequence[str]) -> str:
    """Name one file by its stem, and several by their folder or by their shared first word."""
    if list(paths) == ["-"]:
        return "standard input"
    stems = [Path(path).name.partition(".")[0] for path in paths]
    if len(paths) == 1 and stems[0] not in ("", *_SPLITS):
        return stems[0]
    shared = (f for f in Path(paths[0]).parents if all(Path(p).is_relative_to(f) for p in paths))
    name = next((folder.name for folder in shared if folder.name not in _SPLITS), "")
    if name not in _SAYS_NOTHING:
        return name
    words = {re.split(r"[\W\d_]", stem)[0] for stem in stems}
    if len(words) == 1 and all(words):
        return words.pop()
    return paths[0] if len(paths) == 1 else f"{len(paths):,} files"
