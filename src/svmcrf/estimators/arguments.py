"""Constructor arguments, made from the settings' schema, and the keys that they stand for."""

import inspect
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

from svmcrf.errors import InputError, require
from svmcrf.settings.checking import is_auto
from svmcrf.settings.declare import Part
from svmcrf.settings.schema import KEYS
from svmcrf.settings.sections import LINK, Settings

Keys = dict[str, tuple[str, ...]]
"""Each argument's settings. Where two arguments share a setting, the one with fewer wins."""

Estimator = TypeVar("Estimator", bound=type)

ARGUMENTS: Keys = {each.about.argument: (key,) for key, each in KEYS.items() if each.about.argument}


def taking(keys: Keys, defaults: Mapping[str, Any]) -> Callable[[Estimator], Estimator]:
    """Give an estimator a keyword for each argument, which is None unless it is in `defaults`."""

    def decorate(cls: Any) -> Any:
        cls._keys = keys
        cls.__annotations__ = dict.fromkeys(keys, Any) | inspect.get_annotations(cls)
        for name in keys:
            setattr(cls, name, defaults.get(name))
        return dataclass(eq=False, repr=False, kw_only=True)(cls)

    return decorate


def written(arguments: Mapping[str, Any], keys: Keys) -> dict[str, Any]:
    """The dotted values of the arguments that are not left to us.

    An argument for two settings is one choice, and so links their keys.
    """
    values: dict[str, Any] = {}
    taken: set[str] = set()
    for name in sorted(keys, key=lambda name: len(keys[name])):
        free = [key for key in keys[name] if key not in taken]
        if free and not is_auto(arguments[name]):
            values[LINK.join(free)] = plain(arguments[name])
            taken.update(free)
    return values


def of_parts(parts: Any) -> dict[str, Any]:
    """The dotted values of the argument `parts`."""
    require(
        parts is None
        or (isinstance(parts, list | tuple) and all(isinstance(p, Part) for p in parts)),
        f"parts: {parts!r} is not allowed; use a list such as [Choose(effort='fast')]",
    )
    names = [part.name for part in parts or ()]
    require(len(set(names)) == len(names), "parts: one kind is there twice; give each once")
    return {key: plain(value) for part in parts or () for key, value in part.written().items()}


def arguments_of(settings: Settings, keys: Keys) -> dict[str, Any]:
    values = settings.values()
    return {name: values.get(dotted[0]) for name, dotted in keys.items()}


@contextmanager
def in_terms_of(keys: Keys, arguments: Mapping[str, Any]) -> Iterator[None]:
    """Reword an InputError, so that it names arguments rather than keys of `params.yaml`."""
    order = sorted(keys, key=lambda name: (not is_auto(arguments[name]), -len(keys[name])))
    names = {key: name for name in order for key in keys[name]}
    try:
        yield
    except InputError as error:
        message = re.sub(r"\b[a-z]+\.\w+", lambda key: names.get(key[0], key[0]), str(error))
        error.args = (message.replace(", or auto", ", or None"),)
        raise


def plain(value: Any) -> Any:
    """Without NumPy's types, which grids of parameters are often made of."""
    if isinstance(value, Mapping):
        return {key: plain(entry) for key, entry in value.items()}
    if isinstance(value, list | tuple | range):
        return list(map(plain, value))
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else value
