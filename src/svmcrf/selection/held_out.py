"""Cross-validation for data that is not running text: its folds, predictions and loss."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from svmcrf.arrays import Floats, Ints, offsets_of
from svmcrf.chain.lattice import Lattice
from svmcrf.data.scores import Scores
from svmcrf.data.sequences import Column, Sequences
from svmcrf.evaluation.metrics import loss
from svmcrf.model.order import StageCache
from svmcrf.scorers.class_weights import ClassWeights
from svmcrf.scorers.first_stage import FirstStage, FirstStageParts, prepared
from svmcrf.selection.context import SearchContext
from svmcrf.selection.effort import SignalBudget
from svmcrf.selection.folds import out_of_fold, sample_for_folds, some_of
from svmcrf.settings.sections import Settings
from svmcrf.views.scales import label_runs

_A_RUN = 8  # items of the briefest label's usual run that thinning must leave
_MEANS = ("accuracy", "accuracy_per_char", "accuracy_per_word", "average_loss")


@dataclass(frozen=True, eq=False)
class ValidationFold:
    """One fold's training and held-out parts."""

    fit: Sequences
    held: Sequences
    rows: Ints  # those of `held` that are judged
    thinned: Sequences  # only their labels and weights


@dataclass(frozen=True, eq=False)
class HeldOutPredictions:
    """A candidate's labels, and any marginals, for the judged items of the first few folds."""

    codes: Ints
    marginals: Floats | None

    @classmethod
    def joined(cls, outcomes: list["HeldOutPredictions"]) -> "HeldOutPredictions":
        marginals = [each.marginals for each in outcomes if each.marginals is not None]
        codes = np.concatenate([each.codes for each in outcomes])
        return cls(codes, np.concatenate(marginals) if marginals else None)


class HeldOut:
    """The folds on which all candidates are compared.

    Where every label lasts for many items, only each `stride`-th item is scored and judged.
    """

    def __init__(self, context: SearchContext, effort: SignalBudget) -> None:
        self.context, self.effort, self.labels = context, effort, context.data.truth.distinct()
        runs, _, codes = label_runs(context.data)
        briefest = min(np.median(runs[codes == code]) for code in np.unique(codes))
        longest_stride = max(1, int(briefest // _A_RUN))
        count, most_items = (
            max(effort.folds, 3),
            min(effort.searched, effort.judged * longest_stride),
        )
        data = sample_for_folds(context.data, most_items, count)
        self.stride = min(longest_stride, -(-data.items // effort.judged))
        seed = context.run.settings.crf.seed
        sequences = len(data)
        data, folds = out_of_fold(data, count, seed)
        self.cuts_sequences = len(data) > sequences
        parts = [
            (data.take(np.flatnonzero(folds != fold)), data.take(np.flatnonzero(folds == fold)))
            for fold in range(folds.max() + 1)
        ]
        usable = [pair for pair in parts if all(side.truth.distinct() for side in pair)]
        self.folds = [
            ValidationFold(fit, held, *self.thinned(held)) for fit, held in usable[: effort.folds]
        ]

    def thinned(self, data: Sequences) -> tuple[Ints, Sequences]:
        """Return the positions of every `stride`-th item, and those items' labels and weights."""
        position = np.arange(data.items) - np.repeat(data.offsets[:-1], data.lengths)
        rows, offsets = np.flatnonzero(position % self.stride == 0), -(-data.lengths // self.stride)
        weights = None if data.weights is None else data.weights[rows]
        nothing = np.empty((len(rows), 0), np.float32)
        return rows, Sequences(
            offsets_of(offsets), nothing, labels=data.truth.take(rows), weights=weights
        )

    def scores(self, fold: ValidationFold, settings: list[Settings]) -> list[Scores]:
        """Fit several first stages on one fold, and return each one's held-out scores.

        Their settings differ only in the scorer, so they share their prepared inputs.
        """
        threads, parts = self.context.run.threads, list(map(FirstStageParts.of, settings))
        preparation, examples = prepared(fold.fit, settings[0].svm, parts[0], self.labels)
        inputs = preparation.reader(fold.held)(fold.rows)
        stages = [
            FirstStage.fitted(preparation, replace(examples, threads=threads), each.scorer)
            for each in parts
        ]
        return [stage.scores_of(inputs, threads) for stage in stages]

    def labelled(self, fold: ValidationFold, values: dict[str, Any]) -> HeldOutPredictions:
        """Train a whole model on the items that the budget allows, and predict those held out."""
        run = replace(self.context.run, settings=self.context.settings(values), progress=False)
        fit = some_of(fold.fit, self.effort.candidate.examples)
        made = StageCache({"fit": fit, "apply": fold.held}).make(run)
        labeller, question = made["labeller"], (fold.held, made.get("apply_scores"), run.threads)
        codes = labeller.predict(*question).coded_as(self.labels)[fold.rows]
        if not run.settings.gives_probabilities:
            return HeldOutPredictions(codes, None)

        def marginals(lattice: Lattice, _: slice) -> Floats:
            return lattice.marginals()[0]

        table = np.zeros((len(codes), len(self.labels)), np.float32)
        columns = [self.labels.index(label) for label in labeller.features.labels]
        table[:, columns] = np.concatenate(labeller.map_lattices(marginals, *question))[fold.rows]
        return HeldOutPredictions(codes, table)

    def loss(self, outcome: HeldOutPredictions) -> float:
        """Return the loss under `choose.metric`, over the folds that the predictions cover."""
        items, metric = len(outcome.codes), self.context.run.settings.choose.metric
        truth, offsets = self.judged.truth.take(slice(items)), self.judged.offsets
        predicted = Column(outcome.codes.astype(np.int32), self.labels)
        if self._weights is not None and metric in _MEANS:
            wrong = truth.coded_as(self.labels) != outcome.codes
            return float(self._weights[:items] @ wrong / max(self._weights[:items].sum(), 1e-300))
        confidence = None
        if outcome.marginals is not None:
            confidence = outcome.marginals[np.arange(items), outcome.codes]
        return loss(metric, truth, predicted, offsets[offsets <= items], confidence)

    @cached_property
    def judged(self) -> Sequences:
        """The folds' judged items, end to end."""
        parts = [fold.thinned for fold in self.folds]
        codes = np.concatenate([part.truth.codes for part in parts])
        weights = [part.weights for part in parts if part.weights is not None]
        return Sequences(
            offsets_of(np.concatenate([part.lengths for part in parts])),
            np.empty((len(codes), 0), np.float32),
            labels=Column(codes, parts[0].truth.values),
            weights=np.concatenate(weights) if weights else None,
        )

    @cached_property
    def _weights(self) -> Floats | None:
        return ClassWeights.of(self.context.run.settings).of_items(self.judged)
