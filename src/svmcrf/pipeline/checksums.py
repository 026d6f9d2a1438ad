"""Hashes of files and of plain values."""

import hashlib
import json
from pathlib import Path
from typing import Any

from svmcrf.errors import InputError

KEY_LENGTH = 16


def checksum(path: str) -> str:
    try:
        with Path(path).open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror}); check the path") from error


def digest(value: Any) -> str:
    """A short hash of anything that JSON can hold. The order of a mapping does not count."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:KEY_LENGTH]
