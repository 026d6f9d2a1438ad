"""The search for the first stage: a view of the inputs, and a scorer that reads it.

Every candidate is judged with HMM smoothing, which is cheap to tune. No setting of the later stages
has any effect here, so changing one never changes the first stage or refits it.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache, partial
from typing import Any

import numpy as np

from svmcrf.convergence import without_convergence_warnings
from svmcrf.data.scores import FoldScores, Scores
from svmcrf.data.sequences import Sequences
from svmcrf.model.defaults import scorer_title
from svmcrf.model.steps import Run
from svmcrf.progress import counting
from svmcrf.scorers.average import Average, FittedAverage
from svmcrf.scorers.base import Scorer, TrainingSequences
from svmcrf.scorers.first_stage import (
    FirstStage,
    FirstStageParts,
    prepare_for_training,
    training_scores,
)
from svmcrf.selection.context import SearchContext
from svmcrf.selection.effort import ScorerSize
from svmcrf.selection.plan import FIRST_STAGE_SEARCH
from svmcrf.selection.search import Candidate, Choice, Search, Trial
from svmcrf.selection.smoothing import SMOOTHED, Smoother, Smoothing
from svmcrf.settings.compatible import warn_of_unread
from svmcrf.settings.sections import Settings
from svmcrf.views.preparation import PreparedSequences
from svmcrf.views.scales import default_reaches

_MANY_LABELS = 30  # with more, boosted trees are too slow for what they gain
_DRIFT = 8  # the running mean that counts as drift spans this many times the longest window
_WHOLE_RECORDINGS = (
    "It measures each sequence against its own mean, so new sequences must be whole recordings "
    "with a mix of labels like that of the training recordings. To rule it out, set "
    "svm.normalise and svm.centre to false."
)


def run(run: Run, fit: Sequences) -> tuple[Choice, FoldScores]:
    """Choose the first stage's open settings, and return the winner's out-of-fold scores too."""
    context = SearchContext(_for_first_stage(run), fit)
    if not (groups := _candidates(context)):
        warn_of_unread(context.ignored_keys(context.run.settings), context.run.settings)
        groups = [[Candidate(scorer_title(context.run.settings), {})]]

    def final_values(candidate: Candidate) -> dict[str, Any]:
        """Size the winner by the budget, unless it names a size, as the SVMs do for all items."""
        return context.values_to_record(
            _size_values(context, context.effort.winner) | candidate.values
        )

    svms = context.compatible(_default_svms(context))
    default = Choice(final_values((svms or groups[0])[0]))
    if svms and not (context.effort.compares or context.is_signal):
        return default, FoldScores()  # a trained chain will follow, with nothing to tune
    if obstacle := context.why_cannot_validate():
        return replace(default, notes=(obstacle,)), FoldScores()

    search: Search[FoldScores] = Search(context.validation)
    progress = counting("choosing the first stage", "views", run.progress, len(groups))
    with without_convergence_warnings(), progress as advance:
        for first, *members in groups:
            view = _ViewTrials(context, first)
            if search.add(partial(view.trial, first), context.is_costly(first)):
                for member in members:
                    search.add(partial(view.trial, member))
            view.release()
            advance("")
        winner = search.winner()
        choice = search.choice(
            "the first stage, judged with HMM smoothing", winner, final_values(winner.candidate)
        )
        return choice, winner.finish()


def _for_first_stage(run: Run) -> Run:
    """Return the run with HMM smoothing in place of all that it says about the later stages."""
    reads = FIRST_STAGE_SEARCH.reads
    own = {key: value for key, value in run.settings.values().items() if reads(key)}
    # Smoothing would not read `svm.cross_fit`, which is no reason to rule out a candidate.
    explicit = [key for key in run.explicit if reads(key) and key != "svm.cross_fit"]
    return Run(Settings().updated(own | SMOOTHED), run.threads, explicit=explicit)


def _size_values(context: SearchContext, size: ScorerSize) -> dict[str, Any]:
    keeps_boosting = not (context.is_free("trees.rounds") and context.is_free("trees.rate"))
    return size.values(len(context.data.truth.distinct()), keeps_boosting)


def _candidates(context: SearchContext) -> list[list[Candidate]]:
    """Return the candidates in order of preference, in groups that read the same view.

    The default SVMs come first, unless they would be slow, or the data is a signal or mostly
    categories. Candidates that assume something of new data come last.
    """
    smoothed = [_scorers_on(view, context) for view in _views(context)]
    svms = [[each] for each in context.compatible(_default_svms(context))]
    is_costly = any(context.is_costly(each) for (each,) in svms)
    is_unlikely = is_costly or context.is_mostly_categories
    svms_first = not context.is_signal and not (is_unlikely and context.effort.compares)
    groups = list(filter(None, svms + smoothed if svms_first else smoothed + svms))
    if not context.effort.compares:
        return [group[:1] for group in groups[:1]]
    return sorted(groups, key=lambda group: bool(group[0].assumption))


def _default_svms(context: SearchContext) -> Iterator[Candidate]:
    """Yield the first stage that is used when there is no search, and then its variants."""
    columns, settings = context.data.numbers.shape[1], context.run.settings
    if not columns or not (settings.svm.model in ("svm", "logistic") or context.is_sparse):
        return
    values = {"svm.examples": 0, "svm.categories": False}  # a trained chain reads those itself
    yield (rules := Candidate(scorer_title(settings), context.without_explicit(values)))
    if not (context.is_mostly_categories or context.is_sparse or context.is_signal):
        unscaled = {"svm.scale": False, "svm.relative_gamma": 1.0}
        yield rules + Candidate("in the columns' own units", unscaled)
        yield rules + Candidate("with neighbours", {"svm.window": 1}, ahead=1)


def _views(context: SearchContext) -> Iterator[Candidate]:
    """Yield the inputs that the other scorers may read."""
    if context.is_sparse:
        return
    plain = context.without_explicit({"svm.categories": True, "svm.changes": 0, "svm.scale": True})
    items = Candidate("on the raw items", plain)
    if (
        context.settings({"svm.view": "scales" if context.is_signal else "plain"}).svm.view
        != "scales"
    ):
        yield items
        yield items + Candidate("and their neighbours", {"svm.window": 1}, ahead=1)
        return
    windows = context.without_explicit({"scales.reaches": default_reaches(context.data)})
    yield (rolling := Candidate("on rolling statistics", plain | windows | {"svm.view": "scales"}))
    if context.data.numbers.shape[1]:
        longest = max(context.settings(windows).section("scales")["reaches"])
        yield rolling + Candidate("minus their slow drift", {"scales.baseline": _DRIFT * longest})
        if context.is_free("svm.centre"):  # normalising centres too
            normalised = {"svm.normalise": True}
            yield rolling + Candidate(
                "normalised by sequence", normalised, np.inf, _WHOLE_RECORDINGS
            )
        if context.effort.exhaustive:
            centred = {"svm.centre": True}
            yield rolling + Candidate("centred by sequence", centred, np.inf, _WHOLE_RECORDINGS)
    if context.is_free("svm.view"):
        yield items


def _scorers_on(view: Candidate, context: SearchContext) -> list[Candidate]:
    """Return the scorers to try on a view. If there are several, the first averages the others."""
    names = ["average", "trees", "softmax"]
    if len(context.data.truth.distinct()) > _MANY_LABELS:
        names = ["softmax"]
    elif not context.effort.compares:
        names = ["trees"]

    def candidate(name: str) -> Candidate:
        values = {"svm.model": name}
        return Candidate(scorer_title(context.run.settings.updated(values)), values) + view

    # If the user's settings rule all of them out, those settings name or imply a scorer.
    users = [candidate(context.run.settings.svm.model)]
    return context.compatible(map(candidate, names)) or context.compatible(users)


class _ViewTrials:
    """Tries scorers on one view. In each fold, the inputs are prepared and a scorer fitted once."""

    def __init__(self, context: SearchContext, first: Candidate) -> None:
        self._context, self._folds = context, context.validation.folds
        self._view = self._settings(first)
        self._inputs = cache(self._prepare)
        self._stages: dict[tuple[str, int], FirstStage] = {}

    def trial(self, candidate: Candidate, folds: int) -> Trial[FoldScores]:
        settings, threads = self._settings(candidate), self._context.run.threads
        parts = FirstStageParts.of(settings)
        stages = [self._fit(parts.scorer, fold) for fold in range(folds)]
        logs = [
            stage.scores_at(
                self._inputs(fold)[1], self._folds[fold].rows, threads
            ).log_probabilities()
            for fold, stage in enumerate(stages)
        ]
        smoother = Smoother(self._context.validation, logs)

        def fold_scores() -> FoldScores:
            training: list[Scores] = []
            held_out: list[Scores] = []
            for stage, fold in zip(stages, self._folds, strict=True):
                training.append(training_scores(stage, fold.sample, settings.svm, threads, parts))
                held_out.append(stage.scores(fold.held_out, threads))
            return FoldScores(tuple(training), tuple(held_out))

        return Trial(candidate, smoother.predict(smoother.tune(Smoothing()))[0], fold_scores)

    def release(self) -> None:
        """Free the prepared inputs. The trials keep their fitted stages."""
        self._inputs.cache_clear()

    def _settings(self, candidate: Candidate) -> Settings:
        """Return a candidate's settings for a trial, which always has the budget's small size."""
        context = self._context
        return context.settings(candidate.values | _size_values(context, context.effort.candidate))

    def _prepare(self, fold: int) -> tuple[TrainingSequences, PreparedSequences]:
        parts, labels = FirstStageParts.of(self._view), self._context.validation.labels
        train = prepare_for_training(self._folds[fold].fit, self._view.svm, parts, labels)
        held_out = PreparedSequences(train.inputs.preparation, self._folds[fold].held_out)
        return replace(train, threads=self._context.run.threads), held_out

    def _fit(self, scorer: Scorer, fold: int) -> FirstStage:
        train = self._inputs(fold)[0]
        if isinstance(scorer, Average):  # it shares its members with their own trials
            members = [self._fit(member, fold) for member in scorer.members]
            forms = tuple((each.pairwise, each.probability) for each in members)
            average = FittedAverage(tuple(each.machines for each in members), forms, train.labels)
            return FirstStage(train.inputs.preparation, average, train.labels, False, False)
        if (scorer.name, fold) not in self._stages:
            self._stages[scorer.name, fold] = FirstStage.fitted(train, scorer)
        return self._stages[scorer.name, fold]
