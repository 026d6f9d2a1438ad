"""Find the files that a path, a folder or a glob stands for, and name the recordings in them."""

import glob
import os
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

_BRAT_SUFFIXES = (".ann", ".txt")


def matching_files(pattern: str, base: Path = Path()) -> list[str]:
    """Return the file at this path from `base`, the files in this folder, or a glob's matches."""
    if (base / pattern).is_file():
        return [pattern]
    if (base / pattern).is_dir():
        return _data_files(_globbed(os.path.join(glob.escape(pattern), "**"), base))  # noqa: PTH118
    return _globbed(pattern, base)


def _globbed(pattern: str, base: Path) -> list[str]:
    found = glob.glob(pattern, root_dir=base, recursive=True)  # noqa: PTH207 (it may be absolute)
    return sorted(path for path in found if (base / path).is_file())


def _data_files(paths: list[str]) -> list[str]:
    """Leave out what brat and the writers of Parquet keep in a folder beside the data."""
    for suffixes in (_BRAT_SUFFIXES, (".parquet",)):
        if any(path.endswith(suffixes[0]) for path in paths):
            return [path for path in paths if path.endswith(suffixes)]
    return paths


def with_companions(paths: Iterable[str], base: Path = Path()) -> list[str]:
    """Return the paths, and the other file of each brat pair of which they name only one."""
    found = dict.fromkeys(paths)
    for path in list(found):
        if path.endswith(_BRAT_SUFFIXES) and all((base / p).is_file() for p in brat_pair(path)):
            found |= dict.fromkeys(brat_pair(path))
    return list(found)


def item_files(paths: Iterable[str]) -> list[str]:
    """Return the files that hold the items. Of a brat pair, that is the text."""
    paths = list(paths)
    if not any(path.endswith(".ann") for path in paths):
        return paths
    return list(dict.fromkeys(brat_pair(p)[1] if p.endswith(".ann") else p for p in paths))


def brat_pair(path: str) -> tuple[str, str]:
    """Return the paths of the annotations and the text that share this file's name."""
    stem = path.removesuffix(Path(path).suffix)
    return f"{stem}.ann", f"{stem}.txt"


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
