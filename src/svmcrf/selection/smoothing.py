"""Tune HMM smoothing on a scorer's out-of-fold probabilities."""

from typing import Any

import numpy as np

from svmcrf.arrays import Floats
from svmcrf.chain.patterns import Patterns
from svmcrf.learners.counts import Counts, log_frequencies
from svmcrf.selection.held_out import HeldOut, HeldOutPredictions

WEIGHTS = (4.0, 1.0, 0.25, 0.06, 0.015)
PRIORS = (0.0, 1.0, 0.5, -0.5)
_MIN_GAIN = 0.001  # what a step away from the plainer value must gain


class Smoothing:
    """Searches the HMM's weight, prior and decoding.

    Each fold's transitions are counted in the other folds, at the stride of the judged items.
    """

    def __init__(self, held: HeldOut) -> None:
        self._held, self._context = held, held.context
        self._counts = [
            log_frequencies(held.thinned(fold.fit)[1], held.labels) for fold in held.folds
        ]
        self._automaton = Patterns(len(held.labels), np.empty((0, 0), np.int32)).automaton

    def best(
        self, logs: list[Floats], order: int
    ) -> tuple[dict[str, Any], float, HeldOutPredictions]:
        """Return the best settings, their loss and predictions. Order 0 has no transitions."""
        context, found = self._context, {}

        def tried(values: dict[str, Any]) -> float:
            key = tuple(values.values())
            if key not in found:
                outcome = self._outcome(logs, values)
                found[key] = self._held.loss(outcome), outcome
            return found[key][0]

        weighed = context.data.weights is not None or any(
            context.run.settings.section("weights").values()
        )
        plain = weighed or context.run.settings.is_vote  # or the prior would undo what was asked
        values: dict[str, Any] = {
            "features.order": order,
            "counts.weight": 1.0,
            "counts.prior": 0.0,
        }
        values["crf.decoding"] = "marginal"

        def improve(*options: dict[str, Any]) -> None:
            start = dict(values)
            for option in map(context.free, options):
                if tried(start | option) < tried(values) - _MIN_GAIN:
                    values.update(start | option)

        weights, priors = WEIGHTS if order else (1.0,), (0.0,) if plain else PRIORS
        improve(*({"counts.prior": p, "counts.weight": w} for p in priors[:2] for w in weights))
        improve(*({"counts.prior": prior} for prior in priors))
        if order:
            improve(*({"counts.weight": values["counts.weight"] * by} for by in (0.5, 2)))
            improve({"crf.decoding": "viterbi"})
        return values, tried(values), found[tuple(values.values())][1]

    def _outcome(self, logs: list[Floats], values: dict[str, Any]) -> HeldOutPredictions:
        settings = self._context.settings(values)
        order, given = settings.features.order, Counts.of(settings)
        counts = Counts((given.weight or 1.0) * (self._held.stride if order else 1), given.prior)
        outcomes = []
        for fold, log, (frequencies, steps) in zip(
            self._held.folds, logs, self._counts, strict=False
        ):
            chain = counts.chain(frequencies, steps * order)
            lattice = chain.over(fold.thinned.offsets, log, self._automaton)
            marginals = lattice.marginals()[0]
            by_item = settings.crf.decoding == "marginal"
            outcomes.append(
                HeldOutPredictions(
                    marginals.argmax(axis=1) if by_item else lattice.best(), marginals
                )
            )
        return HeldOutPredictions.joined(outcomes)
