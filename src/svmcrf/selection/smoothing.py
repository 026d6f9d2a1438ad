"""HMM smoothing of held-out scores, which needs no training and so is cheap to try and to tune."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np

from svmcrf.arrays import Floats
from svmcrf.chain.durations import without_brief_segments
from svmcrf.chain.hmm import HmmSmoothing, log_frequencies
from svmcrf.chain.patterns import Patterns
from svmcrf.evaluation.blend import BLEND
from svmcrf.selection.validation import HeldOutLabels, Validation

SMOOTHED = {"features.set": "two-stage", "crf.learner": "counts"}  # the settings that turn it on
_WEIGHTS = (4.0, 1.0, 0.25, 0.06, 0.015)  # from hardly any smoothing to a great deal
_PRIORS = (0.0, 1.0, 0.5, -0.5)
_MIN_GAIN = 0.001  # in loss, for a step away from the plainer value
_MIN_SHARE_OF_BLEND = 0.02  # likewise, as a share of the blend's loss, which is noisier


@dataclass(frozen=True)
class Smoothing:
    """One way to smooth: `counts.weight`, `counts.prior`, `features.order` and so on."""

    weight: float = 1.0
    prior: float = 0.0
    order: int = 1
    decoding: str = "marginal"
    min_durations: tuple[int, ...] = ()  # in judged items, for each label; or empty


class Smoother:
    """Smooths a scorer's log-probabilities for the judged items of the first few folds.

    Each fold's transitions are counted in its training part, at the stride of the judged items.
    """

    def __init__(self, validation: Validation, log_probabilities: list[Floats]) -> None:
        self._validation, labels = validation, validation.labels
        self._automaton = Patterns(len(labels), np.empty((0, 0), np.int32)).automaton
        self._folds = [
            (
                log_frequencies(validation.thinned(fold.fit), labels),
                validation.thinned(fold.held_out).offsets,
                logs,
            )
            for fold, logs in zip(validation.folds, log_probabilities, strict=False)
        ]
        self._loss = cache(lambda smoothing: validation.loss(self.predict(smoothing)[0]))

    def tune(
        self,
        start: Smoothing,
        fixed: Collection[str] = (),
        min_durations: Sequence[tuple[int, ...]] = (),
    ) -> Smoothing:
        """Return the best smoothing that keeps `start`'s order, and its fields named in `fixed`.

        `min_durations` are the values to try for that field.
        """
        best = start

        def improve(*options: dict[str, Any]) -> Smoothing:
            found = best
            for values in options:
                option = replace(best, **{k: v for k, v in values.items() if k not in fixed})
                if self._loss(option) < self._to_beat(found):
                    found = option
            return found

        if self._validation.is_weighted:  # a prior would undo the weights
            fixed = (*fixed, "prior")
        weights = _WEIGHTS if start.order else (1.0,)
        best = improve(*({"prior": prior, "weight": w} for prior in _PRIORS[:2] for w in weights))
        best = improve(*({"prior": prior} for prior in _PRIORS))
        if start.order:
            best = improve({"weight": best.weight / 2}, {"weight": best.weight * 2})
            # Viterbi and minimum durations smooth too, so each may do best with a higher weight.
            higher = best.weight, best.weight * 2
            best = improve(*({"decoding": "viterbi", "weight": w} for w in higher))
            higher = best.weight, best.weight * 2
            limited = improve(
                *({"min_durations": d, "weight": w} for w in higher for d in min_durations)
            )
            # A minimum erases even a segment that is certain, so it needs a gain beyond noise.
            if limited != best and self._is_clearly_better(limited, best):
                return limited
        return best

    def predict(self, smoothing: Smoothing) -> tuple[HeldOutLabels, Floats]:
        """Return the predictions, and the marginals as (items, labels)."""
        # A judged item stands for the `stride` items around it.
        weight = smoothing.weight * (self._validation.stride if smoothing.order else 1)
        paths, tables = [], []
        for counted, offsets, logs in self._folds:
            hmm = HmmSmoothing.of(counted, weight, smoothing.prior, smoothing.order)
            lattice = hmm.over(offsets, logs, self._automaton)
            tables.append(lattice.marginals()[0])
            if smoothing.decoding == "marginal":
                path = tables[-1].argmax(axis=1)
            else:
                path = self._for_viterbi(hmm, smoothing).over(offsets, logs, self._automaton).best()
            if smoothing.min_durations:
                path = without_brief_segments(path, lattice, np.array(smoothing.min_durations))
            paths.append(path)
        codes, marginals = np.concatenate(paths), np.concatenate(tables)
        return HeldOutLabels(codes, marginals[np.arange(len(codes)), codes]), marginals

    def _is_clearly_better(self, new: Smoothing, old: Smoothing) -> bool:
        return self._validation.is_better(self.predict(new)[0], self.predict(old)[0])

    def _to_beat(self, smoothing: Smoothing) -> float:
        loss, is_blend = self._loss(smoothing), self._validation.metric == BLEND
        return loss - max(_MIN_GAIN, _MIN_SHARE_OF_BLEND * loss if is_blend else 0)

    def _for_viterbi(self, hmm: HmmSmoothing, smoothing: Smoothing) -> HmmSmoothing:
        """Make a change of label cost as much as it will when every item is decoded.

        A change between two judged items has the summed probability of the `stride` places where it
        may lie. Marginals add those up too, but Viterbi's one path gets that of only one.
        """
        changes = 1 - np.eye(len(hmm.bias), dtype=np.float32)
        cost = np.float32(smoothing.order * np.log(self._validation.stride))
        return replace(hmm, transitions=hmm.transitions - cost * changes)
