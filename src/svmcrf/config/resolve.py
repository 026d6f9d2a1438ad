"""Resolves a user's explicit values into complete settings."""

import itertools
from collections.abc import Mapping
from dataclasses import dataclass, field
from statistics import median_low
from typing import Any

from svmcrf.config.checking import check_values
from svmcrf.config.parts import PARTS
from svmcrf.config.schema import MODEL_KEYS, PRESET, Key
from svmcrf.errors import require
from svmcrf.model.steps import SVM
from svmcrf.settings.compatible import check_compatible
from svmcrf.settings.declare import Part
from svmcrf.settings.sections import LINK, SECTIONS, Candidates, Settings, section_of

_DESCRIBE_DATA = ("svm.image",)  # these describe the data, so a preset does not override them


@dataclass(frozen=True)
class Resolved:
    """Complete settings. Two that give the same model are equal, however they were written."""

    values: dict[str, Any]  # every key's value, with one of any candidates
    candidates: Candidates
    explicit: tuple[str, ...]  # the user's model keys, which a search must keep; else empty
    automatic: dict[str, Any] = field(compare=False)  # the data's defaults that were used
    unread: tuple[str, ...] = field(compare=False)  # the user's keys that the model ignores

    def options(self, key: str) -> list[Any]:
        """Return a key's candidates, or its one value in a list."""
        return self.candidates.get(key, [self.values[key]])

    @property
    def settings(self) -> Settings:
        return Settings().updated({key: self.values[key] for key in MODEL_KEYS})


def resolve(
    explicit: Mapping[str, Any],
    data_defaults: Mapping[str, Any],
    keys: Mapping[str, Key] = PRESET | MODEL_KEYS,
) -> Resolved:
    """Give each key its explicit value, else the preset's, else the data's default, else its own.

    Both mappings have dotted keys. An explicit `auto` or None counts as no value.
    """
    given, candidates = check_values(explicit, keys)
    for key in candidates:
        selectable = key.partition(LINK)[0] in MODEL_KEYS and section_of(key) != "choose"
        require(selectable, f"{key}: cannot be selected; give one value, or compare in a study")
        require(
            section_of(key) != "calibration" or given.get("choose.metric") == "calibration_error",
            f"{key}: changes no label, so selecting it needs choose.metric: calibration_error",
        )
    given |= {key: each[0] for linked, each in candidates.items() for key in linked.split(LINK)}
    automatic = {k: v for k, v in check_values(data_defaults, keys)[0].items() if k not in given}
    if (automatic | given).get("preset") == "hoefel-elkan":
        automatic = {
            k: v for k, v in automatic.items() if k not in MODEL_KEYS or k in _DESCRIBE_DATA
        }
    if (lag := given.get("choose.lag")) is not None:
        within = {
            "scales.ahead": lag // 2,
            "tcn.ahead": lag // 2,
            "svm.changes": min(automatic.get("svm.changes", 0), lag // 8),
        }
        automatic |= {key: value for key, value in within.items() if key not in given}
    for name in sorted({*map(section_of, given)} - SECTIONS.keys()):
        automatic |= {k: v for k, v in PARTS.get(name, Part).implied().items() if k not in given}
    values = {name: key.default for name, key in keys.items()} | automatic | given
    final, lists, read = canonical(values, candidates)
    unread = MODEL_KEYS.keys() - read
    automatic = {key: value for key, value in automatic.items() if key not in unread}
    ignored = tuple(key for key in given if key in unread)
    if values["choose.effort"] == "none":
        return Resolved(final, lists, (), automatic, ignored)
    # A search will choose the model, and then warn of the keys that it ignores. Only a model with
    # no chain is already known to ignore the chain's keys.
    is_vote = final["features.set"] == "none"
    ignored = tuple(key for key in ignored if is_vote and not SVM.reads(key))
    lists = {key: list(dict.fromkeys(each)) for key, each in candidates.items() if len({*each}) > 1}
    # The search runs before candidates are tried, and uses the median of each numeric list.
    for linked, each in lists.items():
        if all(type(option) in (int, float) for option in each):
            values |= dict.fromkeys(linked.split(LINK), median_low(each))
    explicit_keys = tuple(sorted(given.keys() & MODEL_KEYS.keys()))
    return Resolved(values, lists, explicit_keys, automatic, ignored)


def canonical(
    values: Mapping[str, Any], candidates: Candidates
) -> tuple[dict[str, Any], Candidates, set[str]]:
    """Normalise settings, so that those which give the same model share cache keys.

    Return the values, the candidates, and the keys that the model reads. A key that nothing reads
    gets its default, and a default that depends on other keys is filled in. Each candidate, and
    each pair of candidates, is checked against the other settings.
    """
    candidates = {key: list(dict.fromkeys(each)) for key, each in candidates.items()}
    first = Settings().updated({key: values[key] for key in MODEL_KEYS})
    singles = [{key: value} for key, each in candidates.items() for value in each]
    pairs = (a | b for a, b in itertools.combinations(singles, 2))
    trials = [first, *map(first.updated, [*singles, *pairs])]
    for trial in trials:
        check_compatible(trial)

    values, read = dict(values), set()
    for name, key in MODEL_KEYS.items():
        readers = list(filter(key.is_read, trials))
        if not readers:
            values[name] = key.default
            continue
        read.add(name)
        if values[name] is None and key.about.follows:
            meanings = set(map(key.about.follows, readers))
            values[name] = meanings.pop() if len(meanings) == 1 else None
    lists = {k: v for k, v in candidates.items() if len(v) > 1 and read & {*k.split(LINK)}}
    return values, lists, read
