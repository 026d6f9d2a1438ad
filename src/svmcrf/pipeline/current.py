"""Maintains `results/current`, where the current configuration's files have readable names.

DVC caches this folder and not the store. Its index records where in the store each file belongs, so
pulled files can be put back there.
"""

import json
import re
import shutil
from collections import defaultdict
from pathlib import Path, PurePosixPath

from svmcrf.pipeline.checksums import has_checksum, read_checksums, read_record, write_checksums
from svmcrf.pipeline.store import STAGES
from svmcrf.storage.atomic import replacing, write_text

Index = dict[str, list[str]]  # for each file: its place in the store, and its SHA-256

TAGGED = "tagged"  # the subfolder for the tagging jobs' files, which has its own index

_INDEX = "index.json"
_STORED = re.compile(rf"({'|'.join(STAGES)})/[0-9a-f]+/\w+\.\w+")


def index_of(files: dict[str, str], store: Path) -> Index:
    """Return the index for `files`, which maps new names to paths in the store.

    The files of jobs that have not finished are left out.
    """
    return {
        name: [path, hashes[(store / path).name]]
        for name, path in files.items()
        if (hashes := read_checksums((store / path).parent))
    }


def read_index(current: Path) -> Index:
    """Read a folder's index, leaving out any entry that does not name a place in the store."""
    return {
        name: entry
        for name, entry in read_record(current / _INDEX).items()
        if isinstance(entry, list) and len(entry) == 2 and _STORED.fullmatch(str(entry[0]))
    }


def read_all(current: Path) -> Index:
    """Read the index of `results/current`, together with that of its tagged files."""
    tagged = read_index(current / TAGGED)
    return read_index(current) | {f"{TAGGED}/{name}": entry for name, entry in tagged.items()}


def damaged(current: Path, index: Index) -> list[str]:
    """Return the names of the indexed files that are missing or have another checksum."""
    return [name for name, (_, sha256) in index.items() if not has_checksum(current / name, sha256)]


def show(current: Path, index: Index, store: Path) -> None:
    """Make the folder hold exactly the files of the index, as links into the store.

    If this is interrupted, the old index's checksums reveal which files were already replaced.
    """
    for path in sorted(current.rglob("*"), reverse=True):
        if path.is_relative_to(current / TAGGED):
            continue
        if not path.is_dir():
            if path.relative_to(current).as_posix() not in (*index, _INDEX):
                path.unlink()
        elif not any(path.iterdir()):
            path.rmdir()
    for name, (stored, sha256) in index.items():
        is_linked = (current / name).is_file() and (current / name).samefile(store / stored)
        if not is_linked and not has_checksum(current / name, sha256):
            _link(store / stored, current / name)
    write_text(current / _INDEX, json.dumps(index, indent=1, sort_keys=True) + "\n")


def adopt(current: Path, store: Path) -> None:
    """Link into the store any jobs that it lacks and that `dvc pull` or `dvc checkout` brought."""
    folders: dict[Path, Index] = defaultdict(dict)
    for name, entry in read_all(current).items():
        folders[store / PurePosixPath(entry[0]).parent][name] = entry
    for folder, index in folders.items():
        if not read_checksums(folder) and not damaged(current, index):
            for name, (path, _) in index.items():
                _link(current / name, store / path)
            write_checksums(folder, [PurePosixPath(path).name for path, _ in index.values()])


def _link(source: Path, target: Path) -> None:
    """Make a hard link, or a copy where the file system has no hard links."""
    with replacing(target) as temporary:
        try:
            temporary.hardlink_to(source.resolve())
        except OSError:
            shutil.copyfile(source, temporary)
