"""Find the files that a path, a folder or a glob stands for."""

import glob
import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Literal

_BRAT_SUFFIXES = (".ann", ".txt")
# What Spark, Dask and Arrow keep in a folder beside the Parquet files that they write.
_WRITERS_FILE = re.compile(r"_SUCCESS|_(common_)?metadata|_(started|committed)_\w+|.*\.crc")
RECORDING_SUFFIXES: dict[str, Literal["audio", "edf", "wfdb"]] = {
    ".wav": "audio", ".flac": "audio", ".edf": "edf", ".bdf": "edf", ".hea": "wfdb",
}  # fmt: skip
DVC_LINKS = Path("data/linked")  # where a project links the outside files that DVC should watch


def matching_files(pattern: str, base: Path = Path()) -> list[str]:
    """Return the file at this path from `base`, the files in this folder, or a glob's matches."""
    if (base / pattern).is_file():
        return [pattern]
    if (base / pattern).is_dir():
        return _without_extras(_globbed(os.path.join(glob.escape(pattern), "**"), base))  # noqa: PTH118
    return _globbed(pattern, base)


def data_files(pattern: str, base: Path = Path()) -> list[str]:
    """Return the matching files, but of a folder that has recordings, only those."""
    found = matching_files(pattern, base)
    return (list(filter(recording_kind, found)) if (base / pattern).is_dir() else []) or found


def recording_kind(path: str) -> str | None:
    """Return "audio", "edf" or "wfdb" if the file is named like such a recording."""
    return RECORDING_SUFFIXES.get(Path(path.lower().removesuffix(".gz")).suffix)


def _globbed(pattern: str, base: Path) -> list[str]:
    found = glob.glob(pattern, root_dir=base, recursive=True)  # noqa: PTH207 (it may be absolute)
    return sorted(p for p in found if (base / p).is_file() and not is_dvc_link(base / p))


def is_dvc_link(path: Path) -> bool:
    """Return whether this is a link that the pipeline made for DVC, named by a path's hash."""
    is_named = path.parent.name == DVC_LINKS.name and re.fullmatch("[0-9a-f]{16}", path.name)
    return bool(is_named) and path.is_symlink()


def _without_extras(paths: list[str]) -> list[str]:
    """Leave out what brat and the writers of Parquet keep in a folder beside the data."""
    if any(map(is_brat_annotation, paths)):
        return [path for path in paths if path.lower().endswith(_BRAT_SUFFIXES)]
    return [path for path in paths if not _WRITERS_FILE.fullmatch(Path(path).name)]


def with_companions(paths: Iterable[str], base: Path = Path()) -> list[str]:
    """Return the paths, with the rest of each brat pair or WFDB record that they name a part of."""
    found = dict.fromkeys(paths)
    for header in dict.fromkeys(_as_wfdb_header(path, base) for path in list(found)):
        if header.endswith(".hea"):
            found |= dict.fromkeys(_wfdb_files(header, base))
    for path in [path for path in found if path.lower().endswith(_BRAT_SUFFIXES)]:
        pair = brat_pair(path, base)
        if all((base / each).is_file() for each in pair):
            found |= dict.fromkeys(pair)
    return list(found)


def item_files(paths: Iterable[str], base: Path = Path()) -> list[str]:
    """Return the files that hold the items. Of a brat pair, that is the text.

    Of a WFDB record, it is the header.
    """
    paths = list(paths)
    named = dict.fromkeys(_as_wfdb_header(path, base) for path in paths)
    if headers := [path for path in named if path.endswith(".hea")]:
        parts = {part for header in headers for part in _wfdb_files(header, base)[1:]}
        return [path for path in named if path not in parts]
    if not any(map(is_brat_annotation, paths)):
        return paths
    return list(dict.fromkeys(brat_pair(p, base)[1] if is_brat_annotation(p) else p for p in paths))


def _as_wfdb_header(path: str, base: Path) -> str:
    """Return the header of the WFDB record with this name or signal file, or else the path."""
    header = re.sub(r"\.(dat|mat)$", "", path) + ".hea"
    is_another_file = header == f"{path}.hea" and (base / path).exists()
    return header if not is_another_file and (base / header).is_file() else path


def _wfdb_files(header: str, base: Path) -> list[str]:
    """Return a WFDB header and the files that it names: signals, or the records of its segments."""
    found = [header]
    for path in found:  # the list grows
        if path.endswith(".hea") and (base / path).is_file():
            names = re.findall(r"^[-\w.]+", (base / path).read_text("latin-1"), re.MULTILINE)[1:]
            for name in dict.fromkeys(names):
                each = os.path.join(os.path.dirname(path), name)  # noqa: PTH118, PTH120 (keeps ./)
                each += "" if (base / each).is_file() else ".hea"
                if each not in found and (base / each).is_file():
                    found.append(each)
    return found


def is_brat_annotation(path: str) -> bool:
    return path.lower().endswith(".ann")


def brat_pair(path: str, base: Path = Path()) -> tuple[str, str]:
    """Return the paths of the annotations and the text that share this file's name.

    Either suffix may be in capitals.
    """
    stem = path.removesuffix(Path(path).suffix)

    def with_suffix(suffix: str) -> str:
        if path.lower().endswith(suffix):
            return path
        spellings = stem + suffix, stem + suffix.upper()
        return next((each for each in spellings if (base / each).is_file()), spellings[0])

    return with_suffix(".ann"), with_suffix(".txt")
