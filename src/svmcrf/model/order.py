"""The stages that fit a model, in order, with what each needs and makes.

`train` runs this table in memory. The pipeline makes a job and a cache key from each of its rows.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from importlib import import_module
from typing import TYPE_CHECKING, Any, TypedDict, cast

from svmcrf.settings.sections import LINK, SECTIONS, Settings, section_of

if TYPE_CHECKING:  # importing these would bring every stage's code into every stage's job
    from svmcrf.data.scores import Scores
    from svmcrf.data.sequences import Sequences
    from svmcrf.features.bins import Bins
    from svmcrf.features.layout import Features
    from svmcrf.model.labeller import Labeller
    from svmcrf.scorers.first_stage import FirstStage
    from svmcrf.views.base import FittedView


class StageOutputs(TypedDict, total=False):
    """The values that stages pass to each other. One is absent if its stage has not run."""

    data: "Sequences"  # as they were read
    viewed: "Sequences"  # the same, with the columns that an encoder or a gazetteer adds
    viewers: tuple["FittedView", ...]
    fit: "Sequences"  # those to train on
    apply: "Sequences"  # those to label afterwards, such as a validation part
    first_stage: "FirstStage"
    fit_scores: "Scores"
    apply_scores: "Scores"
    bins: "Bins"
    features: "Features"
    labeller: "Labeller"


PARTS = "parts"  # stands for the sections of scorers, and of the views that only they read
_SHARED_VIEWS = ("encoder", "gazetteer")
_CHAINS = ("counts", "boundaries", "calibration", "spans")
_NAMED = (*SECTIONS, *_SHARED_VIEWS, *_CHAINS)


@dataclass(frozen=True)
class Run:
    """The settings and options that every stage is given. Only the settings are in a cache key."""

    settings: Settings
    threads: int = 1
    progress: bool = False
    scorer: Any = None  # in place of the one that the settings name
    start: Callable[[Any], Any] | None = None  # from the features, the weights to go on from

    def updated(self, values: Mapping[str, Any]) -> "Run":
        return replace(self, settings=self.settings.updated(values))


@dataclass(frozen=True)
class Stage:
    """One stage of training.

    The function `run` of its `module` takes a `Run` and the values named in `needs`, and returns
    those named in `makes`.
    """

    name: str
    sections: tuple[str, ...]
    needs: tuple[str, ...]  # each is None if the stage that makes it does not run
    makes: tuple[str, ...]
    runs: Callable[[Settings], bool] = field(default=lambda _: True, compare=False)
    ignores: tuple[str, ...] = ()

    @property
    def module(self) -> str:
        return f"svmcrf.model.stages.{self.name}"

    def reads(self, linked: str) -> bool:
        """Whether a setting can change what the stage makes. `linked` may join keys with +."""
        return any(
            key not in self.ignores
            and (section_of(key) if section_of(key) in _NAMED else PARTS) in self.sections
            for key in linked.split(LINK)
        )

    def values(self, settings: Settings) -> dict[str, Any]:
        return {key: value for key, value in settings.values().items() if self.reads(key)}

    def make(self, run: Run, made: Mapping[str, Any]) -> StageOutputs:
        needed = (made.get(name) for name in self.needs)
        values = import_module(self.module).run(run, *needed)
        return cast(StageOutputs, dict(zip(self.makes, values, strict=True)))


def _scored(settings: Settings) -> bool:
    return settings.reads_scores


def _binned(settings: Settings) -> bool:
    return settings.reads_scores and settings.trains_chain


# It runs once, on all the data, before that is split.
VIEW = Stage("view", _SHARED_VIEWS, ("data",), ("viewed", "viewers"))
STAGES = (
    Stage("svm", ("svm", PARTS), ("fit",), ("first_stage",), _scored, ignores=("svm.cross_fit",)),
    Stage(
        "scores",
        ("svm", PARTS),
        ("fit", "apply", "first_stage"),
        ("fit_scores", "apply_scores"),
        _scored,
    ),
    Stage("discretize", ("discretize",), ("fit_scores",), ("bins",), _binned),
    Stage("features", ("features",), ("fit", "fit_scores", "bins"), ("features",)),
    Stage("crf", ("features", "crf", *_CHAINS), ("fit", "fit_scores", "features"), ("labeller",)),
)


class StageCache:
    """Runs the stages in memory and, like the pipeline, repeats only those that a change affects.

    A stage does not run at all if `given` already holds what it makes.
    """

    def __init__(self, given: StageOutputs) -> None:
        self._given = given
        self._last: dict[str, tuple[list[Any], StageOutputs]] = {}

    def make(self, run: Run, until: str = STAGES[-1].name) -> StageOutputs:
        """Run the stages as far as `until`, and return all that is given or has been made."""
        idle = {name for each in STAGES if not each.runs(run.settings) for name in each.makes}
        made = cast(StageOutputs, {k: value for k, value in self._given.items() if k not in idle})
        key: list[Any] = []
        for stage in STAGES:
            if stage.runs(run.settings) and stage.makes[0] not in self._given:
                key = [*key, stage.values(run.settings)]
                if self._last.get(stage.name, ([], {}))[0] != key:
                    self._last.pop(stage.name, None)  # frees its memory first
                    self._last[stage.name] = key, stage.make(run, made)
                made.update(self._last[stage.name][1])
            if stage.name == until:
                break
        return made
