"""Names that are made from paths: of recordings, of their label files, and of a data set."""

import os
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

_SPLITS = ("train", "test", "dev", "valid", "validation")  # these name only a part of the data
_GENERIC_FOLDERS = ("", "..", "data", "tmp")


def recording_names(paths: Sequence[str]) -> dict[str, str]:
    """Name each file without its suffix, adding as many folders as tell it from the others."""
    parts = {}
    for path in paths:
        whole = Path(os.path.abspath(str(path).removesuffix(".gz")))  # noqa: PTH100 (keeps links)
        parts[path] = (*whole.parent.parts[1:], whole.stem)
    distinct, names = set(parts.values()), {}
    for depth in range(1, max(map(len, distinct), default=0) + 1):
        counts = Counter(each[-depth:] for each in distinct)
        for each in distinct:
            if each not in names and counts[each[-depth:]] == 1:
                names[each] = "/".join(each[-depth:])
    return {path: names[each] for path, each in parts.items()}


def as_file_name(name: str) -> str:
    """Return a recording's name without the characters that a file's name cannot have."""
    return re.sub(r'[\x00-\x1f/\\:*?"<>|]|^\.', "_", name)


def part_of_name(pattern: str, name: str) -> str | None:
    """Return what a regular expression finds in a name: its first group, or else all its match."""
    found = re.search(pattern, name)
    return (found and found[1 if found.re.groups else 0]) or None


def data_name(paths: Sequence[str]) -> str:
    """Return a title for the data: one file's stem, or the folder or first word of several."""
    if list(paths) == ["-"]:
        return "standard input"
    stems = [Path(path).name.partition(".")[0] for path in paths]
    if len(paths) == 1 and stems[0] not in ("", *_SPLITS):
        return stems[0]
    shared = (f for f in Path(paths[0]).parents if all(Path(p).is_relative_to(f) for p in paths))
    name = next((folder.name for folder in shared if folder.name not in _SPLITS), "")
    if name not in _GENERIC_FOLDERS:
        return name
    words = {re.split(r"[\W\d_]", stem)[0] for stem in stems}
    if len(words) == 1 and all(words):
        return words.pop()
    return paths[0] if len(paths) == 1 else f"{len(paths):,} files"
