"""Choose among the values that a user listed under `select`, by their loss on validation data."""

import itertools
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from svmcrf.convergence import without_convergence_warnings
from svmcrf.errors import require
from svmcrf.evaluation.metrics import METRICS, loss
from svmcrf.model.order import STAGES, Run, Stage, StageCache, StageOutputs
from svmcrf.settings.compatible import check_compatible, require_probabilities
from svmcrf.settings.sections import LINK, Candidates

FULL_GRID = 16  # with more combinations than this, the lists are searched one at a time


@dataclass(frozen=True)
class Choice:
    """The outcome of a search: the selected values, their loss, and everything that was tried."""

    values: dict[str, Any]
    loss: float | None  # None: there was nothing to try
    trials: list[tuple[dict[str, Any], float]]  # a candidate's values, or just its `name`
    notes: tuple[str, ...] = ()  # sentences on how they were judged, and why the winner won

    def text(self, metric: str) -> str:
        """Format a line for each trial, and then the notes or else the selected values."""
        names = [values.get("name") or _spelt(values) for values, _ in self.trials]
        as_is = METRICS[metric].lower_is_better
        width = max(map(len, names), default=0)
        lines = [f"  {'tried':<{width}}  {metric}"] if names else []
        for name, (_, figure) in zip(names, self.trials, strict=True):
            lines.append(f"  {name:<{width}}  {figure if as_is else 1 - figure:.4f}")
        selected = [f"Selected {_spelt(self.values)}."] if self.values else []
        return "\n".join([*lines, *(self.notes or selected)])


def _spelt(values: dict[str, Any]) -> str:
    return ", ".join(f"{key}={value}" for key, value in values.items())


@dataclass(frozen=True)
class Round:
    """One round of selection, whose values hold for later rounds and for the final model."""

    name: str
    last: Stage  # the stage whose labels are judged

    def candidates(self, candidates: Candidates) -> Candidates:
        """Return this round's lists. The first has those that only the first stage reads."""
        first = STAGES[0]
        return {
            linked: options
            for linked, options in candidates.items()
            if all(map(first.reads, linked.split(LINK))) == (self.last == first)
        }

    def choose(self, run: Run, candidates: Candidates, given: StageOutputs) -> Choice:
        """Search this round's lists, and return the choice.

        `given` holds the training part as `fit`, the validation part as `apply`, and any stages'
        outputs that are already made. It must hold no output of a stage that reads a candidate, or
        of a later stage.
        """
        require(len(given["apply"]), "selecting needs two training sequences; give single values")
        cache, quiet = StageCache(given), replace(run, progress=False, start=None)
        with without_convergence_warnings():
            return search(
                self.candidates(candidates), lambda values: self._loss(cache, quiet.updated(values))
            )

    def _loss(self, cache: StageCache, run: Run) -> float:
        metric, settings = run.settings.choose.metric, run.settings
        if self.last == STAGES[0]:
            made = cache.make(run.updated({"features.set": "none"}), self.last.name)
            scores = made["first_stage"].scores(made["apply"], run.threads)
            predicted, confidence = scores.vote(), scores.confidence()
        else:
            check_compatible(settings)
            made = cache.make(run.updated({"crf.decoding": "viterbi"}))  # one fit serves both
            labeller = replace(made["labeller"], decoding=settings.crf.decoding)
            question = made["apply"], made.get("apply_scores"), run.threads
            if METRICS[metric].needs_confidence:
                require_probabilities(settings)
                predicted, confidence = labeller.predict_with_confidence(*question)
            else:
                predicted, confidence = labeller.predict(*question), None
        return loss(metric, made["apply"].truth, predicted, made["apply"].offsets, confidence)


ROUNDS = (Round("svm_choice", STAGES[0]), Round("crf_choice", STAGES[-1]))


def search(candidates: Candidates, loss: Callable[[dict[str, Any]], float]) -> Choice:
    """Return the combination of values with the least loss. A tie goes to the earlier one.

    A small grid is tried in full. A large one is searched one list at a time, in their order.
    """
    losses: dict[tuple[Any, ...], float] = {}

    def best(lists: list[list[Any]]) -> tuple[Any, ...]:
        for values in itertools.product(*lists):
            if values not in losses:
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
