"""Choose among the values that a user listed under `select`, by their loss on validation data."""

import itertools
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from svmcrf.convergence import without_convergence_warnings
from svmcrf.data.scores import Scores
from svmcrf.data.sequences import Sequences
from svmcrf.errors import require
from svmcrf.evaluation.blend import CRITERIA
from svmcrf.model.steps import SVM, Run, StepCache, StepOutputs
from svmcrf.scorers.first_stage import FirstStage
from svmcrf.selection.search import Choice
from svmcrf.selection.validation import HeldOutLabels, Validation
from svmcrf.settings.compatible import check_compatible, require_probabilities
from svmcrf.settings.sections import Candidates

FULL_GRID = 16  # with more combinations than this, the lists are searched one at a time


def choose_first_stage(run: Run, fit: Sequences, apply: Sequences) -> tuple[Choice]:
    """Choose among lists that only the first stage reads, by its own labels."""
    validation, cache = _validation(run, fit, apply), StepCache({"fit": fit})

    def loss(values: dict[str, Any]) -> float:
        made = cache.make(run.updated(values | {"features.set": "none"}), (SVM,))
        scores = made["first_stage"].scores(apply, run.threads)
        codes = scores.vote().coded_as(validation.labels)
        return validation.loss(HeldOutLabels(codes, scores.confidence()))

    return (grid_search(run.candidates, loss),)


def choose_model(
    run: Run,
    fit: Sequences,
    apply: Sequences,
    first_stage: FirstStage | None,
    fit_scores: Scores | None,
    apply_scores: Scores | None,
) -> tuple[Choice]:
    """Choose among the other lists, by the labels of the whole model.

    The first stage and its scores are given if no candidate changes them.
    """
    validation, given = _validation(run, fit, apply), StepOutputs(fit=fit, apply=apply)
    if first_stage:
        given["first_stage"] = first_stage
    if fit_scores and apply_scores:
        given["fit_scores"], given["apply_scores"] = fit_scores, apply_scores
    cache = StepCache(given)

    def loss(values: dict[str, Any]) -> float:
        settings = run.settings.updated(values)
        check_compatible(settings)
        one_fit_for_both = settings.updated({"crf.decoding": "viterbi"})
        made = cache.make(replace(run, settings=one_fit_for_both, start=None))
        labeller = replace(made["labeller"], decoding=settings.crf.decoding)
        question = apply, made.get("apply_scores"), run.threads
        if CRITERIA[validation.metric].needs_confidence:
            require_probabilities(settings)
            predicted, confidence = labeller.predict_with_confidence(*question)
        else:
            predicted, confidence = labeller.predict(*question), None
        return validation.loss(HeldOutLabels(predicted.coded_as(validation.labels), confidence))

    return (grid_search(run.candidates, loss),)


def _validation(run: Run, fit: Sequences, apply: Sequences) -> Validation:
    require(len(apply), "selecting needs two training sequences; give single values")
    return Validation(run.settings, [(fit, apply)])


def grid_search(candidates: Candidates, loss: Callable[[dict[str, Any]], float]) -> Choice:
    """Return the combination of values with the least loss. A tie goes to the earlier one.

    A small grid is tried in full. A large one is searched one list at a time, in their order.
    """
    losses: dict[tuple[Any, ...], float] = {}

    def best(lists: list[list[Any]]) -> tuple[Any, ...]:
        for values in itertools.product(*lists):
            if values not in losses:
                with without_convergence_warnings():
                    losses[values] = loss(dict(zip(candidates, values, strict=True)))
        return min(losses, key=losses.__getitem__)

    lists = list(candidates.values())
    if len(list(itertools.islice(itertools.product(*lists), FULL_GRID + 1))) <= FULL_GRID:
        chosen = best(lists)
    else:
        chosen = tuple(options[0] for options in lists)
        for i, options in enumerate(lists):
            chosen = best([options if j == i else [value] for j, value in enumerate(chosen)])
    trials = [(dict(zip(candidates, values, strict=True)), v) for values, v in losses.items()]
    return Choice(dict(zip(candidates, chosen, strict=True)), losses[chosen], trials)
