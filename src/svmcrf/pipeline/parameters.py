"""Reads `params.yaml`, and applies the overrides in Snakemake's `config`."""

import difflib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML, YAMLError

from svmcrf.config.release_0_1 import KEEP, UPGRADE, upgraded
from svmcrf.config.schema import KEYS
from svmcrf.errors import InputError, require
from svmcrf.pipeline.process import tell
from svmcrf.settings.sections import section_of

PARAMETERS = Path("params.yaml")

_FILE = "params_file"
_SECTIONS = {*map(section_of, KEYS)}
_NULL = ("null", "Null", "NULL", "~")


def parameters_file(config: Mapping[str, Any]) -> Path | None:
    """Return the parameter file that `config` overrides, or None if `config` stands alone.

    A module's `config` stands alone if it names its data, or has our sections and no file exists.
    """
    if _FILE not in config and "data" in config:
        return None
    path = Path(config.get(_FILE, PARAMETERS))
    return None if path == PARAMETERS and not path.exists() and _SECTIONS & {*config} else path


def read_parameters(config: Mapping[str, Any]) -> dict[str, Any]:
    """Return the file's dotted values, overridden by `--config`, `--configfile` or a module."""
    path = parameters_file(config)
    try:
        file = dotted(_ours(read_yaml(path), str(path))) if path else {}
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    over = dotted(_with_nulls(_ours({k: config[k] for k in config if k != _FILE}, "config")))
    if KEEP in file | over:
        tell(UPGRADE)
    return upgraded(file | over) if KEEP in over else upgraded(file) | over


def dotted(sections: Mapping[str, Any]) -> dict[str, Any]:
    """Turn `{"svm": {"C": 1}}` into `{"svm.C": 1}`, and keep `preset`, which has no section."""
    values: dict[str, Any] = {}
    for name, keys in sections.items():
        if name in KEYS:
            values[name] = keys
            continue
        require(
            keys is None or isinstance(keys, Mapping),
            f"{name}: a section must hold keys, each on an indented line of its own",
        )
        values |= {f"{name}.{key}": value for key, value in (keys or {}).items()}
    return values


def read_yaml(path: Path) -> dict[str, Any]:
    """Read with DVC's own parser, so that both see the same values. A repeated key is refused."""
    try:
        content = YAML(typ="safe").load(path)
    except OSError as error:
        raise InputError(f"cannot be read ({error.strerror}); check the path") from error
    except YAMLError as error:
        raise InputError(f"not valid YAML: {error}") from error
    require(content is None or isinstance(content, dict), "must hold `key: value` lines")
    return content or {}


def _ours(sections: Mapping[str, Any], place: str) -> dict[str, Any]:
    """Leave out other workflows' keys. A likely misspelling of ours stays, to be refused later."""

    def is_ours(name: str, keys: Any) -> bool:
        if name in _SECTIONS or not isinstance(keys, Mapping):
            return name in _SECTIONS or bool(difflib.get_close_matches(name, ["preset"], 1, 0.8))
        alike = difflib.get_close_matches(name.lower(), _SECTIONS, cutoff=0.65)
        return bool(keys) and any(all(f"{each}.{k}" in KEYS for k in keys) for each in alike)

    others = [name for name, keys in sections.items() if not is_ours(str(name), keys)]
    if others:
        tell(f"{place}: not svmcrf's, and left alone: {', '.join(map(str, others))}")
    return {name: keys for name, keys in sections.items() if name not in others}


def _with_nulls(value: Any) -> Any:
    """Turn YAML's spellings of null into None, as `--config` gives nested values as text."""
    if isinstance(value, Mapping):
        return {key: _with_nulls(entry) for key, entry in value.items()}
    if isinstance(value, list):
        return list(map(_with_nulls, value))
    return None if value in _NULL else value
