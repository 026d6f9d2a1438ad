"""Checks a user's parameters, and resolves them into a complete configuration."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from svmcrf.config.checking import check_values
from svmcrf.config.project import EvaluateSection, SplitSection
from svmcrf.config.resolve import canonical, resolve
from svmcrf.config.schema import KEYS, MODEL_KEYS
from svmcrf.data.splits import VALIDATION
from svmcrf.errors import InputError, require
from svmcrf.model.defaults import is_text
from svmcrf.model.preflight import check_named_labels
from svmcrf.model.steps import VIEW
from svmcrf.pipeline.location import Folders, project_root
from svmcrf.pipeline.sources import DataSource, ViewFiles, locate, view_files
from svmcrf.pipeline.survey import Survey, survey, training_outline
from svmcrf.selection.plan import FIRST_STAGE_GRID, TrainingPlan
from svmcrf.settings.sections import Candidates, Settings, dotted, section, section_of

_DEFAULT_FOLD_COUNTS = {
    "small": 10,
    "large": 10,
    "unseen": 10,
    "k-fold": 5,
    "random": 10,
    "given": 1,
}
_NEVER_SEARCHED = ("split", "choose")  # the search may override the defaults of other sections
_TEMPLATE = "features.template"


@dataclass(frozen=True)
class Configuration:
    """One method on one data set, with every setting resolved. Equal ones have the same jobs."""

    data: DataSource
    split: SplitSection
    values: dict[str, Any]  # every model setting by dotted key, with one of any candidates
    candidates: Candidates
    measuring: EvaluateSection
    image: tuple[int, int] | None  # the shape in which the report draws items, whatever the model
    kept_keys: tuple[str, ...]  # the user's model keys, if there is a search that must keep them
    views: ViewFiles | None

    # The rest describe how the configuration was written, and do not make it another one.
    explicit: dict[str, Any] = field(compare=False)  # the user's values, other than `auto`
    survey: Survey = field(compare=False)
    svm_jobs: int = field(compare=False)
    data_defaults: dict[str, Any] = field(compare=False)  # the values that suited the data
    files: tuple[str, ...] = field(compare=False)  # every file of the user's that is read
    unread: tuple[str, ...] = field(compare=False)  # explicit keys that the model ignores
    template_paths: dict[str, str] = field(compare=False)  # by the templates' text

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
        data = section(self.explicit, "data")
        for name in ("predict", "predict_as", "source"):  # these change no model, and so no key
            data.pop(name, None)
        if not self.data.train:
            data["name"] = self.data.name
        sections = {"data": data, "split": asdict(self.split)}
        preset = (self.survey.data_defaults | self.explicit).get("preset")
        return dotted(sections | {"evaluate": asdict(self.measuring)}) | {"preset": preset}

    @property
    def scoring(self) -> dict[str, Any]:
        """The values that say how predictions are compared with the labels."""
        return {
            "span_mode": self.measuring.span_mode,
            "tolerance": self.measuring.tolerance,
            "background": self.data.reading.get("background"),
        }

    @property
    def aim(self) -> str | None:
        """The metric by which the user asked for the model to be chosen, if anything is chosen."""
        return self.explicit.get("choose.metric") if self.plan.searches or self.candidates else None

    @cached_property
    def plan(self) -> TrainingPlan:
        settings = Settings().updated(self.values)
        running_text = is_text(settings, self.kept_keys, self.survey.may_be_words)
        return TrainingPlan(settings, self.candidates, self.kept_keys, running_text)

    def options(self, key: str) -> list[Any]:
        """Return a key's candidates, or its one value in a list."""
        return self.candidates.get(key, [self.values[key]])

    def with_values(self, values: dict[str, Any]) -> "Configuration":
        """Return a copy with these dotted values, for a baseline to compare with.

        The first stage alone keeps the search, so that it is the first stage that the search chose.
        Any other copy has no search.
        """
        if self.plan.searches and values == {"features.set": "none"}:
            lists, kept = self.plan.lists(FIRST_STAGE_GRID), (*self.kept_keys, *values)
            return replace(self, values=self.values | values, candidates=lists, kept_keys=kept)
        candidates = {key: each for key, each in self.candidates.items() if key not in values}
        values, candidates, _ = canonical(
            self.values | values | {"choose.effort": "none"}, candidates
        )
        return replace(self, values=values, candidates=candidates, kept_keys=())


def configure(explicit: Mapping[str, Any], folders: Folders) -> Configuration:
    """Check dotted parameters, find the data, and fill in the keys that are left at `auto`."""
    given, lists = check_values(explicit, KEYS)
    data = locate(section(given, "data"), templated=_TEMPLATE in given | lists)
    found = survey(data, given.get("preset"), folders)
    resolved = resolve(explicit, found.data_defaults, KEYS)
    values, candidates = dict(resolved.values), dict(resolved.candidates)

    templates = [path for path in resolved.options(_TEMPLATE) if path]
    values[_TEMPLATE] = _template(values[_TEMPLATE])
    if _TEMPLATE in candidates:
        candidates[_TEMPLATE] = list(map(_template, candidates[_TEMPLATE]))

    jobs = values.pop("svm.jobs")
    model = {key: values[key] for key in MODEL_KEYS}
    views = view_files(model)
    for key in candidates:
        message = f"{key}: cannot be selected; give one value, or compare in a study"
        require(not VIEW.reads(key), message)
    # No job checks these, as a fold may lack a label.
    if model["weights.classes"] or model["counts.min_duration"]:
        check_named_labels(training_outline(data, folders), resolved.settings)
    data_defaults = resolved.automatic
    if values["choose.effort"] != "none":
        data_defaults = {k: v for k, v in data_defaults.items() if section_of(k) in _NEVER_SEARCHED}
    hashed = data.train + data.test + data.intervals + (views.files if views else ())
    return Configuration(
        data=data,
        split=_split(SplitSection(**section(values, "split")), data, found),
        values=model,
        candidates=candidates,
        measuring=EvaluateSection(**section(values, "evaluate")),
        image=(found.data_defaults | given).get("svm.image"),
        kept_keys=resolved.explicit,
        views=views,
        explicit=given | {key: {"select": each} for key, each in lists.items()},
        survey=found,
        svm_jobs=jobs,
        data_defaults=data_defaults,
        files=(*dict(hashed), *data.predict, *templates),
        unread=resolved.unread,
        template_paths={_template(path) or "": path for path in templates},
    )


def _split(split: SplitSection, data: DataSource, found: Survey) -> SplitSection:
    """Check the section `split` against the data, and fill in its counts."""
    count = split.count or _DEFAULT_FOLD_COUNTS[split.protocol]
    if split.protocol == "given":
        require(data.test or not data.train, "split.protocol: given needs test files in data.test")
    else:
        require(
            not data.test,
            f"data.test: the protocol {split.protocol} reads no test files; "
            "use split.protocol: given",
        )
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
    """Return the text of a CRF++ template file, which is what the settings hold."""
    if path is None:
        return None
    try:
        return (Path(path) if Path(path).exists() else project_root() / path).read_text("utf-8-sig")
    except (OSError, UnicodeError) as error:
        raise InputError(f"{_TEMPLATE}: {error}; name a CRF++ template file in UTF-8") from error
