"""The layout of a saved file: an uncompressed zip of `header.json` and `.npy` arrays.

`numpy.load` can open it. Reading rejects anything ambiguous, such as duplicate members or trailing
bytes, so that another zip reader cannot see different contents.
"""

import json
import math
import os
import zipfile
from typing import Any, BinaryIO

import numpy as np

from svmcrf.errors import require
from svmcrf.storage.atomic import replacing

_HEADER = "header.json"
_END = b"PK\x05\x06"  # starts the last 22 bytes of a zip that has no comment


def write(path: str | os.PathLike[str], header: Any, arrays: dict[str, np.ndarray]) -> None:
    with replacing(path) as temporary, zipfile.ZipFile(temporary, "w") as archive:
        archive.writestr(zipfile.ZipInfo(_HEADER), json.dumps(header, separators=(",", ":")))
        for name, array in arrays.items():
            with archive.open(zipfile.ZipInfo(name), "w", force_zip64=True) as member:
                np.lib.format.write_array(member, np.ascontiguousarray(array), (1, 0), False)


class Members:
    """Reads a zip's members. Each is read once, and together they cannot exceed the file's size."""

    def __init__(self, file: BinaryIO) -> None:
        self._archive = zipfile.ZipFile(file)
        listed = self._archive.infolist()
        self._unread = {member.filename: member for member in listed}
        require(len(self._unread) == len(listed), "a member is listed twice")
        self._left = file.seek(-22, os.SEEK_END)
        require(file.read(4) == _END, "bytes follow its end")
        require(min(member.header_offset for member in listed) == 0, "bytes precede its start")

    def header(self) -> Any:
        return json.loads(
            self._archive.read(self._take(_HEADER)), object_pairs_hook=_without_duplicates
        )

    def array(self, name: str) -> np.ndarray:
        member = self._take(name)
        with self._archive.open(member) as stream:
            require(np.lib.format.read_magic(stream) == (1, 0), "an array has another version")
            shape, _, dtype = np.lib.format.read_array_header_1_0(stream)
            require(dtype.kind in "biuf", "an array is not numeric")
            size = math.prod(shape) * dtype.itemsize
            require(stream.tell() + size == member.file_size, "an array has the wrong size")
        # NumPy reads in pieces, straight into the array, and the zip's checksum is still tested.
        with self._archive.open(member) as stream:
            return np.asarray(np.lib.format.read_array(stream, allow_pickle=False), order="C")

    def require_all_read(self) -> None:
        require(not self._unread, f"the header does not list {next(iter(self._unread), '')!r}")

    def _take(self, name: str) -> zipfile.ZipInfo:
        require(name in self._unread, f"{name!r} is missing, or is named twice")
        member = self._unread.pop(name)
        self._left -= max(member.file_size, member.compress_size)
        require(member.compress_type == zipfile.ZIP_STORED, "a member is compressed")
        require(self._left >= 0, "members overlap")
        return member


def _without_duplicates(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    entries = dict(pairs)
    require(len(entries) == len(pairs), "the header has a key twice")
    return entries
