"""Trials of a chain that is trained, with the tuning of its penalty and its decoding."""

from dataclasses import replace
from typing import Any

import numpy as np

from svmcrf.arrays import Floats, Ints
from svmcrf.chain.lattice import Lattice
from svmcrf.data.scores import FoldScores
from svmcrf.data.sequences import Column
from svmcrf.data.spans import are_span_labels
from svmcrf.learners.linear import Weights
from svmcrf.model.calibration import Calibration
from svmcrf.model.labeller import Labeller
from svmcrf.model.steps import StepCache, StepOutputs
from svmcrf.selection.context import SearchContext
from svmcrf.selection.plan import CHAIN_SEARCH
from svmcrf.selection.search import Candidate, Trial
from svmcrf.selection.span_tuning import SpanTuner
from svmcrf.selection.validation import HeldOutLabels

_SIGMA_FACTOR, _MOST_STEPS = 3.0, 3
_TOLERANCE = 1e-3  # a candidate's labels settle long before its weights do


class TrainedChainTrials:
    """Trains one candidate in each fold, and tunes its penalty on the first."""

    def __init__(
        self, context: SearchContext, candidate: Candidate, scores: FoldScores | None
    ) -> None:
        self._context, self._candidate, self._validation = context, candidate, context.validation
        self._settings = context.settings(candidate.values)
        self._scores = scores if self._settings.reads_scores else None
        self._start, self._first_fold = self._settings.crf.sigma, self._cache(0)
        self._first = self._fit(self._first_fold, self._start)
        self._untuned = self._judge([self._first], self._start)

    def trial(self, folds: int) -> Trial[dict[str, Any]]:
        """Validate the candidate on the first `folds` folds. Only a trial on all is tuned."""
        if folds < len(self._validation.folds):
            return self._untuned
        sigma, labeller, tuned = self._tune_penalty()
        others = [self._fit(self._cache(fold), sigma) for fold in range(1, folds)]
        return self._judge([labeller, *others], sigma) if others else tuned

    def _tune_penalty(self) -> tuple[float, Labeller, Trial]:
        """Step `crf.sigma` up for as long as that clearly helps, or else down."""
        sigma, labeller, trial = self._start, self._first, self._untuned
        is_open = self._context.is_free("crf.sigma") and self._settings.crf.can.has_penalty
        if not (is_open and self._context.effort.compares):
            return sigma, labeller, trial
        for factor in (_SIGMA_FACTOR, 1 / _SIGMA_FACTOR):
            for _ in range(_MOST_STEPS):
                new_sigma = float(f"{sigma * factor:.2g}")
                new_labeller = self._fit(self._first_fold, new_sigma, labeller)
                new = self._judge([new_labeller], new_sigma)
                if not self._validation.is_better(new.predictions, trial.predictions):
                    break
                sigma, labeller, trial = new_sigma, new_labeller, new
            losses = [self._validation.loss(each.predictions) for each in (new, self._untuned)]
            if sigma != self._start or losses[0] <= losses[1]:  # the other way will not help
                break
        return sigma, labeller, trial

    def _cache(self, fold: int) -> StepCache:
        given = StepOutputs(fit=self._validation.folds[fold].sample)
        if self._scores:
            given["fit_scores"] = self._scores.training[fold]
        return StepCache(given)

    def _fit(self, cache: StepCache, sigma: float, near: Labeller | None = None) -> Labeller:
        """Train with this penalty, starting from the weights of `near` if it is given."""
        values: dict[str, Any] = {"crf.sigma": sigma}
        if self._settings.crf.can.maximises_likelihood:
            values["crf.tolerance"] = self._settings.crf.tolerance or _TOLERANCE
        run = replace(self._context.run, settings=self._settings.updated(values), progress=False)
        if near and isinstance(weights := near.decoder, Weights):
            run = replace(run, start=lambda _: weights.vector)
        return cache.make(run, CHAIN_SEARCH.repeats)["labeller"]

    def _judge(self, labellers: list[Labeller], sigma: float) -> Trial[dict[str, Any]]:
        """Predict the held-out parts, and tune what needs no new fit."""
        context, settings, validation = self._context, self._settings, self._validation
        candidate = self._candidate
        if settings.crf.can.has_penalty:
            candidate += Candidate(f"(sigma {sigma:g})", {"crf.sigma": sigma})
        scores = self._scores.held_out if self._scores else [None] * len(labellers)
        if are_span_labels(validation.labels) and settings.crf.can.has_lattice:
            tuner = SpanTuner.of(context, labellers, scores)
            if context.is_free("spans.balance"):
                tuner = tuner.balanced()
                candidate += Candidate("", {"spans.balance": tuner.rules.balance})
            finish = tuner.temperature if settings.gives_probabilities else dict
            return Trial(candidate, tuner.predictions(), finish)

        answers = [self._predict(each, fold, scores[fold]) for fold, each in enumerate(labellers)]
        codes, marginals = map(np.concatenate, zip(*answers, strict=True))
        if not settings.gives_probabilities:
            return Trial(candidate, HeldOutLabels(codes), dict)
        predictions = HeldOutLabels(codes, marginals[np.arange(len(codes)), codes])
        by_item = HeldOutLabels(marginals.argmax(axis=1), marginals.max(axis=1))
        if context.is_free("crf.decoding") and validation.is_better(by_item, predictions):
            candidate, predictions = (
                candidate + Candidate("", {"crf.decoding": "marginal"}),
                by_item,
            )
        truth = validation.judged.truth.coded_as(validation.labels)
        return Trial(candidate, predictions, lambda: Calibration.fit(marginals, truth).written())

    def _predict(self, labeller: Labeller, place: int, scores: Any) -> tuple[Ints, Floats]:
        """Return one fold's held-out labels, and their marginals, which are 0 if there are none."""
        fold, labels = self._validation.folds[place], self._validation.labels
        question = fold.held_out, scores, self._context.run.threads
        table = np.zeros((fold.held_out.items, len(labels)), np.float32)
        if not self._settings.gives_probabilities:
            return labeller.predict(*question).coded_as(labels), table

        def decode(lattice: Lattice, _: slice) -> tuple[Ints, Floats]:
            return labeller.decode(lattice), lattice.marginals()[0]

        answers = labeller.map_lattices(decode, *question)
        codes, marginals = map(np.concatenate, zip(*answers, strict=True))
        table[:, list(map(labels.index, labeller.features.labels))] = marginals
        return Column(codes, labeller.features.labels).coded_as(labels), table
