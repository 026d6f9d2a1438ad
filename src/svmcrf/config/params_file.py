"""Writes the text of parameter files: a new project's `params.yaml`, and `resolved.yaml`."""

import json
import re
from collections.abc import Mapping
from typing import Any

from svmcrf.config.schema import KEYS, MODEL_KEYS, TITLES, by_section
from svmcrf.settings.sections import Settings

_FULL_HEADING = """\
# What `snakemake --cores 8` and `dvc repro` run. A value that you write is what runs. `auto`, or
# leaving a key out, means "choose for me", and the run shows what it chose.
#
# As it is, this reads handwritten words by Hoefel and Elkan's method. Set data.path for your data.
# A model's key can list candidates, to be chosen on validation data:  sigma: {select: [0.3, 1, 3]}
"""
_SHORT_HEADING = """\
# What `snakemake --cores 8` and `dvc repro` run. A value that you write is what runs. A key at
# `auto` is chosen to suit the data, and results/resolved.yaml shows what was chosen.
# You can add any other key of svmcrf's docs/reference/parameters.md.
"""
_RESOLVED_HEADING = """\
# The settings of results/model.npz, with every choice written out. As params.yaml, this file
# fits the same model with no search. Its cross-validation is then optimistic if there was a
# search, because the settings were chosen on data that the folds test on.
"""

# The keys that a short file lists at `auto`. It has each section that `dvc.yaml` names.
_COMMON_KEYS = (
    *("data.test", "data.predict", "split.protocol", "split.folds", "split.count", "split.seed"),
    *("svm.model", "discretize.rule", "features.set", "crf.learner", "crf.sigma", "crf.tolerance"),
    *("choose.effort", "choose.metric", "evaluate.baselines"),
)
_KEYS_FOR_TEXT = ("features.text", "features.template", "encoder.name", "gazetteer.files")
_KEYS_FOR_NUMBERS = ("data.group", "data.ignore", "svm.kernel", "svm.C", "svm.window", "choose.lag")

# Text that YAML reads as itself without quotes, unless it is one of YAML's own words.
_PLAIN_TEXT = re.compile(r"([A-Za-z_/]|\.\./)[\w./*-]*", re.ASCII)
_YAML_WORDS = ("null", "true", "false", "yes", "no", "on", "off", "y", "n")


def full_params() -> str:
    """Return a `params.yaml` that lists every key at `auto`."""
    return _render(_FULL_HEADING, dict.fromkeys(KEYS, "auto"))


def short_params(explicit: Mapping[str, Any], is_text: bool) -> str:
    """Return a `params.yaml` with these dotted values, and the most useful other keys at `auto`."""
    keys = _COMMON_KEYS + (_KEYS_FOR_TEXT if is_text else _KEYS_FOR_NUMBERS)
    return _render(_SHORT_HEADING, {**dict.fromkeys(keys, "auto"), **explicit})


def resolved_params(
    settings: Settings, project: Mapping[str, Any], template_paths: Mapping[str, str]
) -> str:
    """Return a parameter file that fits the model of these settings with no search.

    `project` holds the dotted values that are not a model's, such as `data.path`. Settings hold a
    template's text where the file needs its path, so `template_paths` maps one to the other.
    """
    values, final = dict(project), settings.values()
    for name, key in MODEL_KEYS.items():
        if key.is_read(settings):
            values[name] = final[name]
            if final[name] is None and key.about.follows:
                values[name] = key.about.follows(settings)
    if template := values.get("features.template"):
        values["features.template"] = template_paths[template]
    values["choose.effort"] = "none"
    stated = {name: value for name, value in values.items() if value not in (None, "auto", ())}
    return _render(_RESOLVED_HEADING, stated)


def _render(heading: str, values: Mapping[str, Any]) -> str:
    """Lay out dotted values in the schema's order, each with its summary as a comment."""
    lines = [heading]
    for section, names in by_section(name for name in KEYS if name in values).items():
        indent = ""
        if section in TITLES:  # `preset` is a key outside any section
            lines.append(f"{section + ':':<23} # {TITLES[section]}")
            indent = "  "
        for name in names:
            entry = f"{indent}{name.rpartition('.')[2]}: {_yaml(values[name])}"
            lines.append(f"{entry:<23} # {KEYS[name].about.summary}")
        lines.append("")
    return "\n".join(lines)


def _yaml(value: Any) -> str:
    """Return a value as one line of YAML, of which JSON is a subset."""
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_yaml, value))}]"
    if isinstance(value, str) and _PLAIN_TEXT.fullmatch(value) and value.lower() not in _YAML_WORDS:
        return value
    return json.dumps(value, ensure_ascii=False)
