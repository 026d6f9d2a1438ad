"""The training plan: which steps make a model, on which split, and from which inputs.

Two drivers execute it. `training.py` runs each step in memory, and `pipeline/keys.py` makes a
cached job of each. A step gets only the settings and the choices that it reads, so in the pipeline
a change reruns that step and those after it.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile
from typing import Any, Literal, TypeVar

from svmcrf.model.steps import (
    CHAIN_SECTIONS,
    CRF,
    DISCRETIZE,
    FEATURES,
    FIRST_STAGE_SECTIONS,
    FITTING,
    SCORES,
    SVM,
    Step,
)
from svmcrf.settings.sections import LINK, Candidates, Settings

_ALL_SECTIONS = ("choose", *FIRST_STAGE_SECTIONS, "discretize", *CHAIN_SECTIONS)

# Two steps search for the settings left at `auto`, and two try the grid of `select` lists. A step
# has the name of the file that holds its choice in the pipeline.
FIRST_STAGE_SEARCH = Step(
    "method_choice",
    stage="svm",
    module="svmcrf.selection.first_stage",
    sections=("choose", *FIRST_STAGE_SECTIONS),
    needs=("fit",),
    makes=("method_choice", "out_of_fold"),
    chooses=FIRST_STAGE_SECTIONS,
)
CHAIN_SEARCH = Step(
    "chain_choice",
    stage="crf",
    module="svmcrf.selection.chain",
    sections=_ALL_SECTIONS,
    needs=("fit", "out_of_fold"),
    makes=("chain_choice",),
    chooses=CHAIN_SECTIONS,
    repeats=(DISCRETIZE, FEATURES, CRF),
)
FIRST_STAGE_GRID = Step(
    "svm_choice",
    stage="svm",
    module="svmcrf.selection.listed",
    function="choose_first_stage",
    sections=("choose", *FIRST_STAGE_SECTIONS),
    ignores=SVM.ignores,
    needs=("fit", "apply"),
    makes=("svm_choice",),
    repeats=(SVM,),
)
MODEL_GRID = Step(
    "crf_choice",
    stage="crf",
    module="svmcrf.selection.listed",
    function="choose_model",
    sections=_ALL_SECTIONS,
    needs=("fit", "apply", "first_stage", "fit_scores", "apply_scores"),
    makes=("crf_choice",),
    repeats=FITTING,
)
CHOOSING = (FIRST_STAGE_SEARCH, CHAIN_SEARCH, FIRST_STAGE_GRID, MODEL_GRID)

Value = TypeVar("Value")  # an output itself in memory, or the path of its file in the pipeline
SplitName = Literal["training", "validation"]
Driver = Callable[[Step, SplitName, dict[str, Value]], Mapping[str, Value]]
"""Runs a step on the `fit` and `apply` sides of a split, given its other inputs by name."""


@dataclass(frozen=True)
class TrainingPlan:
    """The steps that train one model. A driver calls `choose`, and then `fit`."""

    settings: Settings  # with the default of each open key, and one value of each list
    candidates: Candidates
    explicit: tuple[str, ...]  # the keys that the user set, which the search must keep
    is_text: bool

    def choose(self, driver: Driver[Value]) -> dict[str, Value]:
        """Run the steps that choose settings, and return their outputs."""
        chosen: dict[str, Value] = {}
        if self.searches and self.may_read_scores:
            chosen |= driver(FIRST_STAGE_SEARCH, "training", {})
        if self.searches and self._has_one_kind_of_chain:
            chosen |= driver(CHAIN_SEARCH, "training", self._inputs(CHAIN_SEARCH, chosen))
        if self.lists(FIRST_STAGE_GRID):
            inputs = self._inputs(FIRST_STAGE_GRID, chosen)
            chosen |= driver(FIRST_STAGE_GRID, "validation", inputs)
        if lists := self.lists(MODEL_GRID):
            # A first stage that no candidate changes is a step of its own, so that it stays cached.
            settled = takewhile(lambda step: not any(map(step.reads, lists)), (SVM, SCORES))
            made = self._run(driver, settled, "validation", chosen)
            chosen |= driver(MODEL_GRID, "validation", self._inputs(MODEL_GRID, made))
        return chosen

    def fit(self, driver: Driver[Value], chosen: Mapping[str, Value]) -> dict[str, Value]:
        """Run the steps that fit the model, and return their outputs with the `chosen` ones."""
        return self._run(driver, FITTING, "training", chosen)

    def job_values(self, step: Step) -> dict[str, Any]:
        """Return all that a step reads of this plan, under the names that `Run` has for it."""
        settings = self.settings.values().items()
        values: dict[str, Any] = {"settings": {k: v for k, v in settings if step.reads(k)}}
        if step.chooses:
            values["explicit"] = [key for key in self.explicit if step.reads(key)]
        if step is CHAIN_SEARCH:
            values["is_text"] = self.is_text
        if lists := self.lists(step):
            values["candidates"] = list(lists.items())
        return values

    def lists(self, step: Step) -> Candidates:
        """Return the `select` lists that a step chooses among."""

        def chooser(linked: str) -> Step:
            return FIRST_STAGE_GRID if all(map(SVM.reads, linked.split(LINK))) else MODEL_GRID

        return {key: values for key, values in self.candidates.items() if chooser(key) is step}

    @property
    def searches(self) -> bool:
        return self.settings.choose.effort != "none"

    @property
    def is_vote(self) -> bool:
        """True if the first stage's prediction is final, whatever is chosen."""
        return all(each.is_vote for each in self._possible_settings)

    @property
    def may_read_scores(self) -> bool:
        """True if any model that may be chosen has a first stage."""
        return any(each.reads_scores for each in self._possible_settings)

    @property
    def _has_one_kind_of_chain(self) -> bool:
        """False for a vote, and for a list of learners: what suits one may not run with another."""
        has_vote = any(each.is_vote for each in self._possible_settings)
        return not has_vote and "crf.learner" not in self.candidates

    @cached_property
    def _possible_settings(self) -> list[Settings]:
        """Settings that between them need every step that the chosen model may need."""
        singles = [{key: value} for key, values in self.candidates.items() for value in values]
        if self.searches and not self.is_text and "features.set" not in self.explicit:
            singles.append({"features.set": "two-stage", "crf.learner": "crf"})
        return [self.settings, *map(self.settings.updated, singles)]

    def _run(
        self,
        driver: Driver[Value],
        steps: Iterable[Step],
        split: SplitName,
        given: Mapping[str, Value],
    ) -> dict[str, Value]:
        made = dict(given)
        for step in steps:
            if any(map(step.runs, self._possible_settings)):
                made |= driver(step, split, self._inputs(step, made))
        return made

    def _inputs(self, step: Step, made: Mapping[str, Value]) -> dict[str, Value]:
        """Return the values that a step needs, and the choices that may set a key that it reads."""
        choices = [
            each.name
            for each in CHOOSING
            if {*each.chooses} & {*step.sections} or any(map(step.reads, self.lists(each)))
        ]
        return {name: made[name] for name in (*step.needs, *choices) if name in made}
