"""Trials of scorers on one view of the inputs, which share their work."""

from dataclasses import replace
from functools import cache

from svmcrf.arrays import Floats
from svmcrf.data.scores import FoldScores, Scores
from svmcrf.scorers.average import Average, FittedAverage, averaged
from svmcrf.scorers.base import Scorer, TrainingSequences
from svmcrf.scorers.first_stage import (
    FirstStage,
    FirstStageParts,
    prepare_for_training,
    training_scores,
)
from svmcrf.selection.context import SearchContext
from svmcrf.selection.search import Candidate, Trial
from svmcrf.selection.smoothing import Smoother, Smoothing
from svmcrf.settings.sections import Settings
from svmcrf.views.preparation import PreparedSequences


class ViewTrials:
    """Tries scorers on the view of the candidate `first`.

    In each fold, a scorer is fitted and applied once, however many averages it is a member of.
    """

    def __init__(self, context: SearchContext, first: Candidate) -> None:
        self._context, self._folds = context, context.validation.folds
        self._view = self._settings(first)
        self._inputs = cache(self._prepare)
        self._fitted: dict[tuple[str, int], tuple[FirstStage, Scores]] = {}

    def trial(self, candidate: Candidate, folds: int) -> Trial[FoldScores]:
        settings, threads = self._settings(candidate), self._context.run.threads
        parts = FirstStageParts.of(settings)
        fitted = [self._fit(parts.scorer, fold) for fold in range(folds)]
        logs: list[Floats] = [judged.log_probabilities() for _, judged in fitted]
        smoother = Smoother(self._context.validation, logs)

        def fold_scores() -> FoldScores:
            training: list[Scores] = []
            held_out: list[Scores] = []
            for (stage, judged), fold in zip(fitted, self._folds, strict=True):
                training.append(training_scores(stage, fold.sample, settings.svm, threads, parts))
                all_judged = len(fold.rows) == fold.held_out.items
                held_out.append(judged if all_judged else stage.scores(fold.held_out, threads))
            return FoldScores(tuple(training), tuple(held_out))

        return Trial(candidate, smoother.predict(smoother.tune(Smoothing()))[0], fold_scores)

    def release(self) -> None:
        """Free the prepared inputs. The fitted stages stay, with their scores."""
        self._inputs.cache_clear()

    def _settings(self, candidate: Candidate) -> Settings:
        """Return a candidate's settings for a trial, which always has the budget's small size."""
        context = self._context
        return context.settings(candidate.values | context.size_values(context.effort.candidate))

    def _prepare(self, fold: int) -> tuple[TrainingSequences, PreparedSequences]:
        parts, labels = FirstStageParts.of(self._view), self._context.validation.labels
        train = prepare_for_training(self._folds[fold].fit, self._view.svm, parts, labels)
        held_out = PreparedSequences(train.inputs.preparation, self._folds[fold].held_out)
        return replace(train, threads=self._context.run.threads), held_out

    def _fit(self, scorer: Scorer, fold: int) -> tuple[FirstStage, Scores]:
        """Return the scorer's first stage in a fold, and its scores for the judged items."""
        if isinstance(scorer, Average):
            stages, scores = zip(*(self._fit(each, fold) for each in scorer.members), strict=True)
            forms = tuple((each.pairwise, each.probability) for each in stages)
            labels = stages[0].labels
            machines = tuple(each.machines for each in stages)
            average = FittedAverage(machines, forms, labels, scorer.weights)
            stage = FirstStage(stages[0].preparation, average, labels, False, False)
            return stage, Scores(averaged(scores, scorer.weights), labels, False, False)
        if (scorer.name, fold) not in self._fitted:
            train, held_out = self._inputs(fold)
            stage = FirstStage.fitted(train, scorer)
            judged = stage.scores_at(held_out, self._folds[fold].rows, train.threads)
            self._fitted[scorer.name, fold] = stage, judged
        return self._fitted[scorer.name, fold]
