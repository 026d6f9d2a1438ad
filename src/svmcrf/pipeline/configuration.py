"""From the values that a user wrote to a configuration in which nothing is left open."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from svmcrf.data.splits import VALIDATION
from svmcrf.errors import InputError, require
from svmcrf.model.defaults import is_text
from svmcrf.model.order import VIEW
from svmcrf.model.preflight import check_class_weights
from svmcrf.pipeline.folders import Folders, origin
from svmcrf.pipeline.sources import (
    DataSource,
    Survey,
    ViewFiles,
    locate,
    survey,
    training_outline,
    view_files,
)
from svmcrf.selection.choosing import ROUNDS
from svmcrf.settings.checking import check_values
from svmcrf.settings.project import SplitSection
from svmcrf.settings.resolve import canonical, resolve
from svmcrf.settings.schema import KEYS, MODEL_KEYS
from svmcrf.settings.sections import Candidates, Settings, dotted, section, section_of

_FOLDS = {"small": 10, "large": 10, "unseen": 10, "k-fold": 5, "random": 10, "given": 1}
_SETTLED = ("split", "choose")  # an open choice may yet change the others
_TEMPLATE = "features.template"


@dataclass(frozen=True)
class Configuration:
    """One method on one data set. Two that are equal have the same jobs."""

    data: DataSource
    split: SplitSection
    values: dict[str, Any]  # every model setting, by dotted key; of candidates, the first
    candidates: Candidates
    span_mode: str
    image: tuple[int, int] | None  # for the report, which draws items whatever the model is
    choosing: dict[str, Any] | None  # while `auto` leaves the model open: what that choice is told
    views: ViewFiles | None
    written: dict[str, Any] = field(compare=False)  # all but `auto`, whether read or not
    survey: Survey = field(compare=False)
    svm_jobs: int = field(default=1, compare=False)
    resolved: dict[str, Any] = field(default_factory=dict, compare=False)  # what auto gave
    files: tuple[str, ...] = field(default=(), compare=False)  # a user's data and templates
    unread: tuple[str, ...] = field(default=(), compare=False)  # written, and without effect
    template_paths: dict[str, str] = field(default_factory=dict, compare=False)  # by their text

    @property
    def folds(self) -> tuple[int, ...]:
        return self.split.folds or ()

    @property
    def final_split(self) -> str:
        """The split that the final model is fitted on: all a user's files, or the first fold."""
        return "all" if self.data.train else f"fold-{self.folds[0]}"

    @property
    def project_values(self) -> dict[str, Any]:
        """The dotted values that say which data the model is fitted on, and how it is measured."""
        data = section(self.written, "data")
        for name in ("predict", "source"):  # these change no model, so they must change no key
            data.pop(name, None)
        if not self.data.train:
            data["name"] = self.data.name
        sections = {"data": data, "split": asdict(self.split)}
        preset = (self.survey.suited | self.written).get("preset")
        return dotted(sections) | {"preset": preset, "evaluate.span_mode": self.span_mode}

    @cached_property
    def trials(self) -> list[Settings]:
        """The settings, and the same with each candidate in turn."""
        first = Settings().updated(self.values)
        singles = ({key: value} for key, each in self.candidates.items() for value in each)
        possible = [first, *map(first.updated, singles)]
        written = self.choosing["written"] if self.choosing else ["features.set"]
        if not (
            self.is_vote or "features.set" in written or is_text(first, written, self.survey.wordy)
        ):
            possible.append(first.updated({"features.set": "two-stage", "crf.learner": "crf"}))
        return possible

    @property
    def reads_scores(self) -> bool:
        return any(trial.reads_scores for trial in self.trials)

    @property
    def is_vote(self) -> bool:
        """Whether this is the first stage alone."""
        return self.options("features.set") == ["none"]

    def options(self, key: str) -> list[Any]:
        return self.candidates.get(key, [self.values[key]])

    def fixing(self, values: dict[str, Any]) -> "Configuration":
        """A copy with these values. Only the first stage alone keeps to an open choice."""
        if self.choosing and values == {"features.set": "none"}:
            lists = ROUNDS[0].candidates(self.candidates)
            return replace(self, values=self.values | values, candidates=lists)
        candidates = {key: each for key, each in self.candidates.items() if key not in values}
        values, candidates, _ = canonical(
            self.values | values | {"choose.effort": "none"}, candidates
        )
        return replace(self, values=values, candidates=candidates, choosing=None)


def configure(written: Mapping[str, Any], folders: Folders) -> Configuration:
    """Check and resolve dotted values."""
    given, lists = check_values(written, KEYS)
    data = locate(section(given, "data"), templated=_TEMPLATE in given | lists)
    found = survey(data, given.get("preset"), folders)
    resolved = resolve(written, found.suited, KEYS)
    values, candidates = dict(resolved.values), dict(resolved.candidates)

    templates = [path for path in resolved.options(_TEMPLATE) if path]
    values[_TEMPLATE] = _template(values[_TEMPLATE])
    if _TEMPLATE in candidates:
        candidates[_TEMPLATE] = list(map(_template, candidates[_TEMPLATE]))

    jobs = values.pop("svm.jobs")
    model = {key: values[key] for key in MODEL_KEYS}
    views = view_files(model)
    for key in filter(VIEW.reads, candidates):
        require(False, f"{key}: cannot be selected; give one value, or compare in a study")
    if model["weights.classes"]:  # no job checks these, as a fold may lack a label
        check_class_weights(training_outline(data, folders), resolved.settings)
    is_open = values["choose.effort"] != "none"
    return Configuration(
        data,
        _split(SplitSection(**section(values, "split")), data, found),
        model,
        candidates,
        values["evaluate.span_mode"],
        (found.suited | given).get("svm.image"),
        {"settings": model, "written": resolved.written} if is_open else None,
        views,
        given | {key: {"select": each} for key, each in lists.items()},
        found,
        jobs,
        {k: v for k, v in resolved.automatic.items() if not is_open or section_of(k) in _SETTLED},
        (
            *dict(data.train + data.test + data.intervals),
            *data.predict,
            *templates,
            *dict(views.files if views else ()),
        ),
        resolved.unread,
        {_template(path) or "": path for path in templates},
    )


def _split(split: SplitSection, data: DataSource, found: Survey) -> SplitSection:
    count = split.count or _FOLDS[split.protocol]
    if split.protocol == "given":
        require(data.test or not data.train, "split.protocol: given needs test files in data.test")
    else:
        require(not data.test, f"data.test: {split.protocol} has no use for it; use protocol given")
    if split.protocol in ("small", "large", "k-fold", "unseen"):
        require(count > 1, f"split.count: {split.protocol} needs at least 2 folds")
        if found.units and split.protocol != "unseen":
            by = split.by or ("group" if found.units["group"] > 1 else "sequence")
            require(
                found.units[by] > 1,
                f"split.by: cross-validation needs at least two {by}s; "
                f"name their column in data.{by}, or name test files in data.test",
            )
            count = min(count, found.units[by])
    folds = tuple(range(count) if split.folds is None else sorted(set(split.folds)))
    require(
        folds and folds[-1] < count,
        f"split.folds: {list(folds)} is not allowed; use null, or folds from 0 to {count - 1}",
    )
    return replace(split, count=count, folds=folds, validation=split.validation or VALIDATION)


def _template(path: str | None) -> str | None:
    if path is None:
        return None
    try:
        return (Path(path) if Path(path).exists() else origin() / path).read_text("utf-8-sig")
    except (OSError, UnicodeError) as error:
        raise InputError(f"{_TEMPLATE}: {error}; name a CRF++ template file in UTF-8") from error
