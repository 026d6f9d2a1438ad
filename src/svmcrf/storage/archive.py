"""Dataclasses of arrays in one versioned file, with no pickle.

The file is an uncompressed zip, which `numpy.load` opens: `header.json` holds the plain values
and names the `.npy` members. Loading follows the *expected* class's type hints, so a file cannot
name a class of its own, and each class checks itself in `__post_init__`.
"""

import dataclasses
import functools
import io
import json
import math
import operator
import os
import tokenize
import types
import zipfile
from typing import Annotated, Any, Literal, TypeVar, Union, get_args, get_origin, get_type_hints

import numpy as np

from svmcrf.errors import InputError, require
from svmcrf.storage.atomic import replacing

FORMAT = "svmcrf"
VERSION = 1
_HEADER = "header.json"
_DAMAGE = (
    zipfile.BadZipFile,
    ValueError,
    TypeError,
    LookupError,
    AttributeError,
    ArithmeticError,
    EOFError,
    RuntimeError,
    OSError,
    SyntaxError,
    tokenize.TokenError,
)

Stored = TypeVar("Stored")


class _Unreadable(Exception):
    """A sound file, but not one that was asked for."""


class _Members:
    """Reads no more bytes in all than the file has, so a small file cannot ask for much memory."""

    def __init__(self, archive: zipfile.ZipFile, size: int) -> None:
        self._archive, self._left = archive, size

    def read(self, name: str) -> bytes:
        member = self._archive.getinfo(name)
        self._left -= max(member.file_size, member.compress_size)
        require(member.compress_type == zipfile.ZIP_STORED, "compressed members")
        require(self._left >= 0, "members overlap")
        return self._archive.read(member)


def save(path: str | os.PathLike[str], value: Any) -> None:
    """Write a dataclass. Equal values give equal bytes."""
    arrays: dict[str, np.ndarray] = {}
    header = {"format": FORMAT, "version": VERSION, "content": _encode(value, "", arrays)}
    with replacing(path) as temporary, zipfile.ZipFile(temporary, "w") as archive:
        archive.writestr(zipfile.ZipInfo(_HEADER), json.dumps(header))
        for name, array in arrays.items():
            with archive.open(zipfile.ZipInfo(name), "w", force_zip64=True) as member:
                np.lib.format.write_array(member, np.ascontiguousarray(array), (1, 0), False)


def load(path: str | os.PathLike[str], expected: type[Stored] | Any) -> Stored:
    """Read what `save` wrote, as the dataclass, or union of dataclasses, `expected`."""
    try:
        file = open(path, "rb")  # noqa: PTH123, SIM115
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror}); check the path") from error
    try:
        with file, zipfile.ZipFile(file) as archive:
            members = _Members(archive, os.fstat(file.fileno()).st_size)
            return _decode(_content(members, expected), expected, members)
    except _Unreadable as error:
        raise InputError(f"{path}: {error}") from error
    except _DAMAGE as error:
        raise InputError(
            f"{path}: damaged, cut short or not an svmcrf file ({error}); restore or remake it"
        ) from error


def _content(members: _Members, expected: Any) -> Any:
    header = json.loads(members.read(_HEADER))
    require(header["format"] == FORMAT, "another format")
    if header["version"] > VERSION:
        raise _Unreadable(
            f"has format version {header['version']}, and this svmcrf reads up to {VERSION}; "
            "upgrade svmcrf"
        )
    found = header["content"]["class"]
    wanted = [option.__name__ for option in get_args(expected) or [expected]]
    if found not in wanted:
        raise _Unreadable(f"holds {found!r} where {' or '.join(wanted)} is needed; check the path")
    return header["content"]


def _encode(value: Any, place: str, arrays: dict[str, np.ndarray]) -> Any:
    if dataclasses.is_dataclass(value):
        fields = {
            field.name: _encode(getattr(value, field.name), f"{place}{field.name}.", arrays)
            for field in dataclasses.fields(value)
        }
        return {"class": type(value).__name__, "fields": fields}
    if isinstance(value, np.ndarray):
        arrays[f"{place}npy"] = value
        return {"array": f"{place}npy"}
    if isinstance(value, dict):
        entries = enumerate(value.items())
        return {"entries": {k: _encode(v, f"{place}{i}.", arrays) for i, (k, v) in entries}}
    if isinstance(value, tuple | list):
        if set(map(type, value)) <= {str, int, float}:
            return value
        return [_encode(entry, f"{place}{i}.", arrays) for i, entry in enumerate(value)]
    return value.item() if isinstance(value, np.generic) else value


def _decode(value: Any, hint: Any, members: _Members) -> Any:
    options = get_args(hint) if get_origin(hint) in (Union, types.UnionType) else (hint,)
    hint = next((option for option in options if _matches(value, _bare(option))), ...)
    require(hint is not ..., "a value has the wrong type")
    require(_within_bounds(value, hint), "a setting is out of range")
    hint = _bare(hint)
    origin, args = get_origin(hint) or hint, get_args(hint)
    if dataclasses.is_dataclass(hint) and isinstance(hint, type):
        hints = _field_hints(hint)
        return hint(**{k: _decode(v, hints[k], members) for k, v in value["fields"].items()})
    if origin is np.ndarray:
        return _array(members.read(value["array"]))
    if origin is dict:
        return {k: _decode(v, args[1], members) for k, v in value["entries"].items()}
    if origin is tuple and ... not in args:
        return tuple(_decode(v, arg, members) for v, arg in zip(value, args, strict=True))
    if origin in (tuple, list):
        if set(map(type, value)) == {str} and args[0] is str:
            return origin(value)
        return origin(_decode(entry, args[0], members) for entry in value)
    return value


def _bare(hint: Any) -> Any:
    """A hint without its annotations or alias."""
    hint = getattr(hint, "__value__", hint)
    return get_args(hint)[0] if get_origin(hint) is Annotated else hint


def _matches(value: Any, hint: Any) -> bool:
    origin = get_origin(hint) or hint
    if origin is Literal:
        return value in get_args(hint)
    if dataclasses.is_dataclass(origin) and isinstance(origin, type):
        return isinstance(value, dict) and value.get("class") == origin.__name__
    if origin in (np.ndarray, dict):
        return isinstance(value, dict) and ("entries" if origin is dict else "array") in value
    if origin is float:
        return type(value) in (int, float) and math.isfinite(value)
    return type(value) is (list if origin is tuple else origin)


def _within_bounds(value: Any, hint: Any) -> bool:
    """Whether `value` meets a hint's annotations, such as `Ge(1)`."""
    return all(
        getattr(operator, relation)(value, getattr(bound, relation))
        for bound in (get_args(hint)[1:] if get_origin(hint) is Annotated else ())
        for relation in ("gt", "ge", "lt", "le")
        if hasattr(bound, relation)
    )


@functools.cache
def _field_hints(cls: type) -> dict[str, Any]:
    return get_type_hints(cls, include_extras=True)


def _array(data: bytes) -> np.ndarray:
    stream = io.BytesIO(data)
    np.lib.format.read_magic(stream)
    shape, _, dtype = np.lib.format.read_array_header_1_0(stream)
    require(dtype.kind in "biuf", "an array is not numeric")
    return np.frombuffer(data, dtype, offset=stream.tell()).reshape(shape).copy()
