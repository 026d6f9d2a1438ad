"""All the training stages in one call, in memory."""

import warnings
from collections.abc import Callable, Collection
from typing import Any

import numpy as np

from svmcrf.data.sequences import Sequences
from svmcrf.data.splits import VALIDATION, cut_if_single, natural_unit, validation_split
from svmcrf.model.live import what_is_lost
from svmcrf.model.model import Model
from svmcrf.model.order import VIEW, Run, StageCache
from svmcrf.model.preflight import check_limits
from svmcrf.scorers.base import Scorer
from svmcrf.selection.choosing import ROUNDS, Choice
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
    show: Callable[[Choice], None] = lambda _: None,
    announce: Callable[[Settings], None] = lambda _: None,
) -> Model:
    """Choose any open settings, then fit on all the data. `Run` describes most arguments.

    `explicit` names the keys that the user set, which the search keeps. `show` is called with each
    choice, and `announce` with the final settings before the model is fitted.
    """
    check_limits(data, settings)
    run = Run(settings, threads, progress, scorer, start)
    viewed = VIEW.make(run, {"data": data})
    data = viewed["viewed"]
    if settings.features.text != "categories" and not data.text:
        message = f"the data has no text column, so the text features {settings.features.text}"
        warnings.warn(f"{message} do nothing; leave them out, or give the words", stacklevel=2)
    if settings.choose.effort != "none":
        from svmcrf.selection.method import choose_method

        show(choice := choose_method(run, data, explicit))
        run = run.updated(choice.values)
    for each in ROUNDS:
        if lists := each.candidates(candidates or {}):
            fit, validation = _for_validation(data, settings.crf.seed)
            show(choice := each.choose(run, lists, {"fit": fit, "apply": validation}))
            run = run.updated(choice.values)
    check_compatible(run.settings)
    announce(run.settings)
    made = StageCache({"fit": data}).make(run)
    model = Model(run.settings, made.get("first_stage"), made["labeller"], views=viewed["viewers"])
    if settings.choose.lag is not None and (loss := what_is_lost(model, settings.choose.lag)):
        warnings.warn(f"{loss}; that follows from a setting that you wrote", stacklevel=2)
    return model


def _for_validation(data: Sequences, seed: int) -> tuple[Sequences, Sequences]:
    """Return the sequences to fit candidates on, and those to judge them on."""
    data, everything = cut_if_single(data, np.arange(len(data)))
    fit, validation = validation_split(data, everything, VALIDATION, natural_unit(data), seed)
    return data.take(fit), data.take(validation)
