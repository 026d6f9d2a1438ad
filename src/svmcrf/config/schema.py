"""The schema: every key of `params.yaml`, gathered from its declaration.

A new project's `params.yaml`, the reference page, `--set` and the estimators' arguments are all
made from it.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, Literal, get_type_hints

from svmcrf.config.parts import PARTS
from svmcrf.config.project import DataSection, EvaluateSection, SplitSection, SvmJobs
from svmcrf.evaluation.blend import CRITERIA
from svmcrf.io.readers.options import ReadOptions
from svmcrf.scorers.registry import SCORERS, VIEWS
from svmcrf.settings.declare import About, declared
from svmcrf.settings.sections import SECTIONS, Settings, section_of

Condition = Callable[[Settings], object]


@dataclass(frozen=True)
class Key:
    """A setting's type, default and documentation, and the conditions for a model to read it."""

    hint: Any
    default: Any
    about: About
    conditions: tuple[Condition, ...] = ()

    def is_read(self, settings: Settings) -> bool:
        """Whether the key's value can change the model that these settings give."""
        return all(condition(settings) for condition in self.conditions)


def _keys(name: str, cls: type, condition: Condition | None = None) -> dict[str, Key]:
    hints, keys = get_type_hints(cls, include_extras=True), {}
    for each in declared(cls):
        key, about = f"{name}.{each.name}", each.metadata["about"]
        hint = Literal[tuple(_ALLOWED_NAMES[key])] if key in _ALLOWED_NAMES else hints[each.name]
        keys[key] = Key(hint, each.default, about, tuple(filter(None, (condition, about.when))))
    return keys


def by_section(names: Iterable[str]) -> dict[str, list[str]]:
    """Group dotted keys by their section, in the order in which the sections first occur."""
    sections: dict[str, list[str]] = {}
    for name in names:
        sections.setdefault(section_of(name), []).append(name)
    return sections


def _joined(*groups: dict[str, Key]) -> dict[str, Key]:
    """Merge the groups into one mapping, in which each section's keys are adjacent."""
    keys = {name: key for group in groups for name, key in group.items()}
    return {name: keys[name] for names in by_section(keys).values() for name in names}


_ALLOWED_NAMES: dict[str, Any] = {
    "svm.model": SCORERS,
    "svm.view": ("plain", *VIEWS),
    "choose.metric": [name for name, metric in CRITERIA.items() if metric.selects],
}
_SECTION_IS_READ: dict[str, Condition] = {
    "svm": lambda settings: settings.reads_scores,
    "discretize": lambda settings: settings.reads_scores and settings.trains_chain,
    "crf": lambda settings: not settings.is_vote,
}
_PRESET = About(
    "hoefel-elkan gives the paper's values to the keys left at auto; none does not",
    "Auto: `hoefel-elkan` for the data set `ocr`, else `none`",
    argument="preset",
)

MODEL_KEYS = _joined(
    *(_keys(name, cls, _SECTION_IS_READ.get(name)) for name, cls in SECTIONS.items()),
    *(_keys(name, part, part.is_used) for name, part in PARTS.items()),
)
PRESET = {"preset": Key(Literal["hoefel-elkan", "none"], "none", _PRESET)}
KEYS = _joined(
    PRESET,
    _keys("data", DataSection),
    _keys("data", ReadOptions),
    _keys("split", SplitSection),
    MODEL_KEYS,
    _keys("svm", SvmJobs),
    _keys("evaluate", EvaluateSection),
)
TITLES = {
    name: (cls.__doc__ or "").partition("\n")[0]
    for name, cls in (
        {"data": DataSection, "split": SplitSection, "evaluate": EvaluateSection, **PARTS}
        | SECTIONS
    ).items()
}
