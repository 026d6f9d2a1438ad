"""The steps that fit a model, in order, with what each needs and makes.

`selection/plan.py` adds the steps that choose settings, and arranges them all into the training
plan. The pipeline makes a job and a cache key from each step.
"""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, replace
from importlib import import_module
from typing import TYPE_CHECKING, Any, TypedDict, cast

from svmcrf.settings.sections import LINK, SECTIONS, Candidates, Settings, section_of

if TYPE_CHECKING:  # importing these would bring every step's code into every step's job
    from svmcrf.data.scores import FoldScores, Scores
    from svmcrf.data.sequences import Sequences
    from svmcrf.features.bins import Bins
    from svmcrf.features.layout import Features
    from svmcrf.model.labeller import Labeller
    from svmcrf.scorers.first_stage import FirstStage
    from svmcrf.selection.search import Choice
    from svmcrf.views.base import FittedView


class StepOutputs(TypedDict, total=False):
    """The values that steps pass to each other. One is absent if its step has not run."""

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
    out_of_fold: "FoldScores"
    # The choices are named as their files are in the pipeline's store.
    method_choice: "Choice"  # of the first stage, by the automatic search
    chain_choice: "Choice"  # of the chain, by the automatic search
    svm_choice: "Choice"  # among the `select` lists of the first stage
    crf_choice: "Choice"  # among the other `select` lists


# Groups of the settings' sections. `parts` stands for those of the scorers and their views.
VIEW_SECTIONS = ("encoder", "gazetteer")
FIRST_STAGE_SECTIONS = ("svm", "parts")
CHAIN_SECTIONS = ("features", "crf", "counts", "boundaries", "calibration", "spans")
_NAMED_SECTIONS = (*SECTIONS, *VIEW_SECTIONS, *CHAIN_SECTIONS)


@dataclass(frozen=True)
class Run:
    """The settings and options that every step is given."""

    settings: Settings
    threads: int = 1
    progress: bool = False
    scorer: Any = None  # in place of the one that the settings name
    start: Callable[[Any], Any] | None = None  # from the features, the weights to go on from
    # Only the steps that choose settings read these.
    explicit: Collection[str] = ()  # the keys that the user set
    candidates: Candidates = field(default_factory=dict)  # the `select` lists to choose among
    is_text: bool = False  # whether the data is running text
    needs_first_stage: bool = False  # whether a chain on the inputs alone is ruled out

    def updated(self, values: Mapping[str, Any]) -> "Run":
        return replace(self, settings=self.settings.updated(values))


@dataclass(frozen=True, eq=False)
class Step:
    """One step of training, which is one kind of job in the pipeline.

    Its function takes a `Run` and the values named in `needs`, and returns those named in `makes`.
    A value that it needs is None if the step that makes it does not run.
    """

    name: str
    stage: str  # the one of the pipeline's eight stages that it belongs to
    module: str
    sections: tuple[str, ...]  # the settings that it reads
    needs: tuple[str, ...]
    makes: tuple[str, ...]
    function: str = "run"
    runs: Callable[[Settings], bool] = lambda _: True
    ignores: tuple[str, ...] = ()  # keys in its sections that it does not read
    chooses: tuple[str, ...] = ()  # the sections in which it chooses the values left open
    repeats: tuple["Step", ...] = ()  # the steps that it runs for each candidate

    def reads(self, linked: str) -> bool:
        """Whether a setting can change what the step makes. `linked` may join keys with +."""
        keys = linked.split(LINK)
        return any(key not in self.ignores and _group(key) in self.sections for key in keys)

    def load(self) -> Callable[..., tuple[Any, ...]]:
        """Import and return the step's function."""
        return getattr(import_module(self.module), self.function)

    def make(self, run: Run, made: Mapping[str, Any]) -> StepOutputs:
        values = self.load()(run, *(made.get(name) for name in self.needs))
        return cast(StepOutputs, dict(zip(self.makes, values, strict=True)))


def _group(key: str) -> str:
    return section_of(key) if section_of(key) in _NAMED_SECTIONS else "parts"


VIEW = Step(  # it runs once, on all the data, before that is split
    "view",
    stage="split",
    module="svmcrf.model.stages.view",
    sections=VIEW_SECTIONS,
    needs=("data",),
    makes=("viewed", "viewers"),
)
SVM = Step(
    "svm",
    stage="svm",
    module="svmcrf.model.stages.svm",
    sections=FIRST_STAGE_SECTIONS,
    ignores=("svm.cross_fit",),
    needs=("fit",),
    makes=("first_stage",),
    runs=lambda settings: settings.reads_scores,
)
SCORES = Step(
    "scores",
    stage="scores",
    module="svmcrf.model.stages.svm",
    function="score",
    sections=FIRST_STAGE_SECTIONS,
    needs=("fit", "apply", "first_stage"),
    makes=("fit_scores", "apply_scores"),
    runs=lambda settings: settings.reads_scores,
)
DISCRETIZE = Step(
    "discretize",
    stage="discretize",
    module="svmcrf.model.stages.discretize",
    sections=("discretize",),
    needs=("fit_scores",),
    makes=("bins",),
    runs=lambda settings: settings.reads_scores and settings.trains_chain,
)
FEATURES = Step(
    "features",
    stage="features",
    module="svmcrf.model.stages.features",
    sections=("features",),
    needs=("fit", "fit_scores", "bins"),
    makes=("features",),
)
CRF = Step(
    "crf",
    stage="crf",
    module="svmcrf.model.stages.crf",
    sections=CHAIN_SECTIONS,
    needs=("fit", "fit_scores", "features"),
    makes=("labeller",),
)
FITTING = (SVM, SCORES, DISCRETIZE, FEATURES, CRF)


def unused_outputs(settings: Settings) -> set[str]:
    """Return the names of the values that a model with these settings does without."""
    return {name for step in FITTING if not step.runs(settings) for name in step.makes}


class StepCache:
    """Fits candidates in memory, and repeats only the steps that a change of settings affects.

    A step does not run at all if `given` already holds what it makes.
    """

    def __init__(self, given: StepOutputs) -> None:
        self._given = given
        self._last: dict[Step, tuple[list[Any], StepOutputs]] = {}

    def make(self, run: Run, steps: tuple[Step, ...] = FITTING) -> StepOutputs:
        """Run those of `steps` that the settings need, and return all that is given or made."""
        unused = unused_outputs(run.settings)
        made = cast(StepOutputs, {k: value for k, value in self._given.items() if k not in unused})
        key: list[Any] = []
        for step in steps:
            if step.runs(run.settings) and step.makes[0] not in self._given:
                key = key + [item for item in run.settings.values().items() if step.reads(item[0])]
                if self._last.get(step, ([], {}))[0] != key:
                    self._last.pop(step, None)  # frees its memory first
                    self._last[step] = key, step.make(run, made)
                made.update(self._last[step][1])
        return made
