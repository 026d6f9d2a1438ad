"""Executes the training plan in memory, for the command line and the estimators."""

import warnings
from collections.abc import Callable, Collection
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from svmcrf.data.sequences import Sequences
from svmcrf.data.splits import VALIDATION, cut_if_single, natural_unit, validation_split
from svmcrf.model.defaults import is_text, may_be_words
from svmcrf.model.live import what_is_lost
from svmcrf.model.model import Model
from svmcrf.model.preflight import check_limits
from svmcrf.model.profile import Profile
from svmcrf.model.steps import VIEW, Run, Step
from svmcrf.scorers.base import Scorer
from svmcrf.selection.plan import CHOOSING, SplitName, TrainingPlan
from svmcrf.selection.search import Choice
from svmcrf.settings.compatible import check_compatible
from svmcrf.settings.sections import Candidates, Settings


def train(
    data: Sequences,
    settings: Settings,
    candidates: Candidates | None = None,
    threads: int = 1,
    progress: bool = False,
    *,
    scorer: Scorer | None = None,
    start: Callable[[Any], Any] | None = None,
    explicit: Collection[str] = (),
    needs_first_stage: bool = False,
    show: Callable[[Choice], None] = lambda _: None,
    announce: Callable[[Settings], None] = lambda _: None,
) -> Model:
    """Choose any open settings, then fit on all the data. `Run` describes most arguments.

    `show` is called with each choice, and `announce` with the final settings before the model is
    fitted.
    """
    check_limits(data, settings)
    running_text = is_text(settings, explicit, may_be_words(data))
    plan = TrainingPlan(settings, candidates or {}, tuple(explicit), running_text)
    run = Run(settings, threads, progress, scorer, start, explicit)
    run = replace(run, is_text=running_text, needs_first_stage=needs_first_stage)
    viewed = VIEW.make(run, {"data": data})
    if settings.features.text != "categories" and not viewed["viewed"].text:
        message = f"the data has no text column, so the text features {settings.features.text}"
        warnings.warn(f"{message} do nothing; leave them out, or give the words", stacklevel=2)

    driver = _InMemory(plan, run, viewed["viewed"], show)
    chosen = plan.choose(driver)
    settings = driver.run.settings
    check_compatible(settings)
    announce(settings)
    made = plan.fit(driver, chosen)
    stages = made.get("first_stage"), made["labeller"]
    model = Model(settings, *stages, views=viewed["viewers"], profile=Profile.of(data))
    if settings.choose.lag is not None and (loss := what_is_lost(model, settings.choose.lag)):
        warnings.warn(f"{loss}; that follows from a setting that you wrote", stacklevel=2)
    return model


class _InMemory:
    """The driver that runs each step at once. `run` has the settings as chosen so far."""

    def __init__(
        self, plan: TrainingPlan, run: Run, data: Sequences, show: Callable[[Choice], None]
    ) -> None:
        self._plan, self.run, self._data, self._show = plan, run, data, show

    def __call__(self, step: Step, split: SplitName, inputs: dict[str, Any]) -> dict[str, Any]:
        if not step.runs(self.run.settings):
            return {}
        run, sides = replace(self.run, candidates=self._plan.lists(step)), {"fit": self._data}
        if split == "validation":
            run, sides = replace(run, progress=False), self._validation_split
        made: dict[str, Any] = dict(step.make(run, inputs | sides))
        if step in CHOOSING:
            self._show(made[step.name])
            self.run = self.run.updated(made[step.name].values)
        return made

    @cached_property
    def _validation_split(self) -> dict[str, Sequences]:
        data, everything = cut_if_single(self._data, np.arange(len(self._data)))
        seed = self._plan.settings.crf.seed
        fit, held_out = validation_split(data, everything, VALIDATION, natural_unit(data), seed)
        return {"fit": data.take(fit), "apply": data.take(held_out)}
