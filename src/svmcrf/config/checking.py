"""Checks a user's values against the schema, with messages that say what is allowed."""

import difflib
import types
from collections.abc import Mapping
from functools import cache
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from annotated_types import Ge, Gt, Le, Lt
from pydantic import ConfigDict, TypeAdapter, ValidationError

from svmcrf.config.schema import KEYS, MODEL_KEYS, PRESET, Key
from svmcrf.errors import InputError, require
from svmcrf.settings.sections import LINK, Candidates

_NOUNS = {
    int: "a whole number",
    float: "a number",
    bool: "true or false",
    str: "text",
}
_BOUNDS = {Gt: "above", Ge: "at least", Lt: "below", Le: "at most"}
_BY_LABEL = ("weights.classes", "counts.min_duration")  # these may be given as mappings
_LENIENCY = ConfigDict(allow_inf_nan=False, coerce_numbers_to_str=True)


def check_values(
    values: Mapping[str, Any], keys: Mapping[str, Key] = PRESET | MODEL_KEYS
) -> tuple[dict[str, Any], Candidates]:
    """Check and convert dotted values, and return the plain ones and the `{select: [...]}` lists.

    Values at `auto` are left out. Numbers may be given as text, which is how some YAML parsers read
    `1e-05`.
    """
    plain: dict[str, Any] = {}
    candidates: Candidates = {}
    for linked, value in values.items():
        for name in linked.split(LINK):
            if name not in keys:
                raise InputError(_unknown(name, list(keys)))
        key = keys[name]
        if name in _BY_LABEL and isinstance(value, Mapping):
            value = [f"{label}={number}" for label, number in value.items()]
        if isinstance(value, Mapping):
            options = value.get("select")
            require(
                len(value) == 1 and isinstance(options, list) and options,
                f"{name}: write candidates as {{select: [first, second, ...]}}",
            )
            candidates[linked] = [
                key.default if is_auto(option) else _convert_for_each(linked, option, keys)
                for option in value["select"]
            ]
        elif not is_auto(value):
            plain |= dict.fromkeys(linked.split(LINK), _convert_for_each(linked, value, keys))
    return plain, candidates


def check_section(section: str, arguments: Mapping[str, Any]) -> dict[str, Any]:
    """Check and convert a function's arguments, which stand for the keys of one section."""
    return {
        name: _convert(name, value, KEYS[f"{section}.{name}"].hint)
        for name, value in arguments.items()
        if not is_auto(value)
    }


def _convert_for_each(linked: str, value: Any, keys: Mapping[str, Key]) -> Any:
    """Convert a value that keys joined by + share, and check it against the range of each."""
    return [_convert(name, value, keys[name].hint) for name in linked.split(LINK)][-1]


def is_auto(value: Any) -> bool:
    return value is None or (isinstance(value, str) and value == "auto")


def allowed(hint: Any) -> str:
    """Describe a type hint in words, such as `a number above 0`."""
    origin, args = get_origin(hint), get_args(hint)
    if origin is Literal:
        return "one of " + ", ".join(arg for arg in args if arg != "auto")
    if origin is Annotated:
        bounds = (
            f"{_BOUNDS[type(bound)]} {getattr(bound, type(bound).__name__.lower()):.10g}"
            for bound in args[1:]
        )
        return f"{allowed(args[0])} {' and '.join(bounds)}"
    if origin in (Union, types.UnionType):
        return ", or ".join(allowed(arg) for arg in args if arg is not type(None))
    if origin in (tuple, list):
        count = "" if origin is list or ... in args else f" of {len(args)}"
        return f"a list{count}, each {allowed(args[0])}"
    return _NOUNS[hint]


def _convert(key: str, value: Any, hint: Any) -> Any:
    try:
        converted = _adapter(hint).validate_python(value)
        # YAML reads `yes` and `on` as true, which must not pass for the number 1.
        if isinstance(converted, bool) or not isinstance(value, bool):
            return converted
    except ValidationError:
        pass
    raise InputError(f"{key}: {value!r} is not allowed; use {allowed(hint)}, or auto")


@cache
def _adapter(hint: Any) -> TypeAdapter:
    return TypeAdapter(hint, config=_LENIENCY)


def _unknown(key: str, known: list[str]) -> str:
    """Return the message for an unknown key, with the closest known one."""
    section = key.partition(".")[0]
    siblings = [name for name in known if name.startswith(f"{section}.")]
    lowered = {name.lower(): name for name in known}
    close = difflib.get_close_matches(key.lower(), lowered, n=1)
    guess = f" Did you mean {lowered[close[0]]}?" if close else ""
    names = siblings or dict.fromkeys(name.partition(".")[0] for name in known)
    return f"{key}: unknown key.{guess} Allowed: {', '.join(names)}"
