"""Save and load dataclasses that hold NumPy arrays, in one versioned file without pickle.

Loading follows the type hints of the class that the caller expects. A file can therefore create
only the classes that those hints allow, and each class validates its own fields in `__post_init__`.
"""

import dataclasses
import functools
import math
import operator
import os
import tokenize
import types
import zipfile
from enum import Enum
from typing import Annotated, Any, Literal, TypeVar, Union, get_args, get_origin, get_type_hints

import numpy as np

from svmcrf.errors import InputError, require
from svmcrf.storage import container, format1
from svmcrf.storage.schema import CLASSES, KINDS

FORMAT = "svmcrf"
VERSION = 2
_MIGRATIONS = {1: format1.upgraded}  # each converts its version's content to the next version
_DAMAGED_FILE_ERRORS = (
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


class _WrongFile(Exception):
    """The file is intact, but has a newer version or holds another kind of object."""


def save(path: str | os.PathLike[str], value: Any) -> None:
    """Write an instance of a `stored` class. Equal values give equal bytes."""
    arrays: dict[str, np.ndarray] = {}
    header = {"format": FORMAT, "version": VERSION, "content": _encode(value, "", arrays)}
    container.write(path, header, arrays)


def load(path: str | os.PathLike[str], expected: type[Stored] | Any) -> Stored:
    """Read a file that `save` wrote. `expected` is the class, or union of classes, to accept."""
    try:
        file = open(path, "rb")  # noqa: PTH123, SIM115
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror}); check the path") from error
    try:
        with file:
            members = container.Members(file)
            value = _decode(_content(members.header(), expected), expected, members)
            members.require_all_read()
            return value
    except _WrongFile as error:
        raise InputError(f"{path}: {error}") from error
    except _DAMAGED_FILE_ERRORS as error:
        raise InputError(
            f"{path}: damaged, cut short or not an svmcrf file ({error}); restore or remake it"
        ) from error


def _content(header: Any, expected: Any) -> Any:
    """Check the header, and return its content upgraded to the current version."""
    require(header["format"] == FORMAT, "its header names another format")
    if header["version"] > VERSION:
        raise _WrongFile(
            f"has format version {header['version']}, and this svmcrf reads up to {VERSION}; "
            "upgrade svmcrf"
        )
    require(header.keys() == {"format", "version", "content"}, "the header has other keys")
    content = header["content"]
    for version in range(header["version"], VERSION):
        content = _MIGRATIONS[version](content)
    options = get_args(expected) or [expected]
    if not any(_matches(content, option) for option in options):
        wanted = " or ".join(repr(KINDS.get(option, option.__name__)) for option in options)
        raise _WrongFile(f"holds {content['kind']!r} where {wanted} is needed; check the path")
    return content


def _encode(value: Any, place: str, arrays: dict[str, np.ndarray]) -> Any:
    """Return `value` as JSON data. Its arrays are put in `arrays`, under names from `place`."""
    if dataclasses.is_dataclass(value):
        fields = {
            field.name: _encode(getattr(value, field.name), f"{place}{field.name}.", arrays)
            for field in dataclasses.fields(value)
        }
        return {"kind": KINDS[type(value)], "fields": fields}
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
    if isinstance(value, Enum):
        return value.name.lower()
    return value.item() if isinstance(value, np.generic) else value


def _decode(value: Any, hint: Any, members: container.Members) -> Any:
    """Rebuild a value from its JSON data, checking it against the type `hint`."""
    options = get_args(hint) if get_origin(hint) in (Union, types.UnionType) else (hint,)
    hint = next((option for option in options if _matches(value, _plain_type(option))), ...)
    require(hint is not ..., "a value has the wrong type")
    require(_within_bounds(value, hint), "a setting is out of range")
    hint = _plain_type(hint)
    origin, args = get_origin(hint) or hint, get_args(hint)
    if origin is np.ndarray:
        return members.array(value["array"])
    if origin is dict:
        return {k: _decode(v, args[1], members) for k, v in value["entries"].items()}
    if isinstance(value, dict):
        cls = CLASSES[value["kind"]]
        hints = _field_hints(cls)
        return cls(**{k: _decode(v, hints[k], members) for k, v in value["fields"].items()})
    if origin is tuple and ... not in args:
        return tuple(_decode(v, arg, members) for v, arg in zip(value, args, strict=True))
    if origin in (tuple, list):
        if set(map(type, value)) == {str} and args[0] is str:
            return origin(value)
        return origin(_decode(entry, args[0], members) for entry in value)
    return hint[value.upper()] if isinstance(hint, type(Enum)) else value


def _plain_type(hint: Any) -> Any:
    """Return the type behind a type alias or an `Annotated` hint."""
    hint = getattr(hint, "__value__", hint)
    return get_args(hint)[0] if get_origin(hint) is Annotated else hint


def _matches(value: Any, hint: Any) -> bool:
    """Return whether JSON data has the hinted type. A base class admits its subclasses."""
    origin = get_origin(hint) or hint
    if origin is Literal:
        return value in get_args(hint)
    if origin in (np.ndarray, dict):
        return type(value) is dict and value.keys() == {"entries" if origin is dict else "array"}
    if type(value) is dict:
        found = CLASSES.get(value["kind"]) if value.keys() == {"kind", "fields"} else None
        return found is not None and issubclass(found, origin)
    if origin is float:
        return type(value) in (int, float) and math.isfinite(value)
    if isinstance(origin, type(Enum)):
        return type(value) is str
    return type(value) is (list if origin is tuple else origin)


def _within_bounds(value: Any, hint: Any) -> bool:
    """Return whether `value` meets the bounds in an `Annotated` hint, such as `Ge(1)`."""
    return all(
        getattr(operator, relation)(value, getattr(bound, relation))
        for bound in (get_args(hint)[1:] if get_origin(hint) is Annotated else ())
        for relation in ("gt", "ge", "lt", "le")
        if hasattr(bound, relation)
    )


@functools.cache
def _field_hints(cls: type) -> dict[str, Any]:
    return get_type_hints(cls, include_extras=True)
