"""Translation between the estimators' constructor arguments and the dotted keys of settings."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import numpy as np

from svmcrf.config.checking import is_auto
from svmcrf.config.schema import KEYS
from svmcrf.errors import InputError, require
from svmcrf.settings.declare import Part
from svmcrf.settings.sections import LINK, Settings

Keys = dict[str, tuple[str, ...]]
"""The keys that each argument sets. If two arguments set a key, the one with fewer keys wins."""

ARGUMENTS: Keys = {each.about.argument: (key,) for key, each in KEYS.items() if each.about.argument}


def explicit_settings(arguments: Mapping[str, Any], keys: Keys) -> dict[str, Any]:
    """Return the settings, by dotted key, of the arguments that are neither None nor "auto".

    An argument that sets two keys gives one linked key, such as `features.window+svm.window`, so
    that `{"select": [...]}` chooses one value for both.
    """
    values: dict[str, Any] = {}
    taken: set[str] = set()
    for name in sorted(keys, key=lambda name: len(keys[name])):
        free = [key for key in keys[name] if key not in taken]
        if free and not is_auto(arguments[name]):
            values[LINK.join(free)] = without_numpy(arguments[name])
            taken.update(free)
    return values


def part_settings(parts: Any) -> dict[str, Any]:
    """Return the settings, by dotted key, that the argument `parts` stands for."""
    require(
        parts is None
        or (isinstance(parts, list | tuple) and all(isinstance(p, Part) for p in parts)),
        f"parts: {parts!r} is not allowed; use a list such as [Choose(effort='fast')]",
    )
    sections = [type(part).name for part in parts or ()]  # an Encoder's own `name` is its model's
    for section in sections:
        require(sections.count(section) == 1, f"parts: {section} is there twice; give each once")
    return {
        key: without_numpy(value) for part in parts or () for key, value in part.written().items()
    }


def arguments_of(settings: Settings, keys: Keys) -> dict[str, Any]:
    """Return the value that each argument has in `settings`."""
    values = settings.values()
    return {name: values.get(dotted[0]) for name, dotted in keys.items()}


@contextmanager
def errors_naming_arguments(keys: Keys, arguments: Mapping[str, Any]) -> Iterator[None]:
    """Reword an InputError, so that it names arguments rather than keys of `params.yaml`."""
    order = sorted(keys, key=lambda name: (not is_auto(arguments[name]), -len(keys[name])))
    names = {key: name for name in order for key in keys[name]}
    try:
        yield
    except InputError as error:
        message = re.sub(r"\b[a-z]+\.\w+", lambda key: names.get(key[0], key[0]), str(error))
        error.args = (message.replace(", or auto", ", or None"),)
        raise


def without_numpy(value: Any) -> Any:
    """Convert NumPy's arrays and scalars, which parameter grids often hold, to Python's types."""
    if isinstance(value, Mapping):
        return {key: without_numpy(entry) for key, entry in value.items()}
    if isinstance(value, list | tuple | range):
        return list(map(without_numpy, value))
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else value
