"""Hashes of files and of plain values, and the record of a finished job's checksums."""

import hashlib
import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from svmcrf.errors import InputError, require
from svmcrf.storage.atomic import write_text

KEY_LENGTH = 16
CHECKSUMS = "sha256.json"  # written last in a job's folder, so it also marks the job as finished

_known: dict[tuple[int, ...], str] = {}


def checksum(path: str | Path) -> str:
    """Return a file's SHA-256, which is computed once in a process unless the file changes."""
    try:
        now = Path(path).stat()
        version = now.st_dev, now.st_ino, now.st_size, now.st_mtime_ns, now.st_ctime_ns
        if version not in _known:
            with Path(path).open("rb") as file:
                _known[version] = hashlib.file_digest(file, "sha256").hexdigest()
        return _known[version]
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror}); check the path") from error


def has_checksum(path: Path, expected: str) -> bool:
    return path.is_file() and checksum(path) == expected


def digest(value: Any) -> str:
    """Return a short hash of any value that JSON can hold, whatever the order of its mappings."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:KEY_LENGTH]


def write_checksums(folder: Path, names: Iterable[str]) -> None:
    """Record the SHA-256 of each of a job's outputs, and thereby that the job has finished."""
    write_text(folder / CHECKSUMS, json.dumps({name: checksum(folder / name) for name in names}))


def read_checksums(folder: Path) -> dict[str, str]:
    """Return the SHA-256 of each output by its name, or nothing if the job has not finished."""
    return read_record(folder / CHECKSUMS)


def is_intact(folder: Path) -> bool:
    """Whether a job finished, and each of its outputs still has the bytes that it wrote."""
    hashes = read_checksums(folder)
    return bool(hashes) and all(has_checksum(folder / name, hashes[name]) for name in hashes)


def read_record(path: Path) -> dict[str, Any]:
    """Read a JSON object from a file. One that is missing or damaged counts as empty."""
    try:
        record = json.loads(path.read_bytes())
    except (FileNotFoundError, ValueError):
        return {}
    return record if isinstance(record, dict) else {}


def require_unchanged(files: Iterable[tuple[str, str]]) -> None:
    """Refuse a job's result if one of its user's files no longer has the hash in the job's key."""
    for path, expected in files:
        require(checksum(path) == expected, f"{path}: changed while it was read; run again")
