"""A model's predictions for each test item, by fold and pooled over the folds."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from svmcrf.arrays import Floats, Ints
from svmcrf.data.sequences import Column, Sequences, SparseRows, gather
from svmcrf.evaluation.item_times import time_scale_of
from svmcrf.evaluation.label_comparison import LabelComparison
from svmcrf.evaluation.origins import sequence_names, words

Image = tuple[int, int]  # height, width

_LONG = 200  # sequences with more items than this are taken for a signal, whatever their inputs


@dataclass(frozen=True, eq=False)
class Predictions:
    """One fold's predictions, with an entry for each item of its test sequences."""

    sequences: Ints  # the test sequences' positions in the whole data set
    predicted: Column
    first_stage: Column | None = None  # the first stage's own labels, in a two-stage model
    confidence: Floats | None = None
    commonest: str | None = None  # the commonest training label, if it is known
    fold: int = 0
    span_confidence: Floats | None = None  # of the span that starts at each item


@dataclass(frozen=True, eq=False)
class PooledPredictions:
    """The predictions of all folds, concatenated.

    A sequence that several folds test appears once for each.
    """

    data: Sequences  # the whole data set
    folds: Sequence[Predictions]
    span_mode: str = "conlleval"
    background: str | None = None  # these two are as in `LabelComparison`
    tolerance: float | None = None
    image: Image | None = None  # the shape of an item, if its numbers are pixels

    @cached_property
    def is_time_series(self) -> bool:
        """True if the labels are stretches of time, rather than tags of words or of images.

        This sets the layout of the results, so unlike `label_runs.is_signal` it goes by the
        inputs, and not by how long the labels last.
        """
        data = self.data
        if self.image or self.comparison.has_spans:
            return False
        is_dense = data.numbers.shape[1] > 0 and not isinstance(data.numbers, SparseRows)
        is_measured = words(data) is None and (is_dense or data.times is not None)
        return is_measured or bool(np.median(data.lengths) > _LONG)

    @cached_property
    def sequences(self) -> Ints:
        """The test sequences' positions in `data`."""
        return np.concatenate([fold.sequences for fold in self.folds])

    @cached_property
    def rows(self) -> Ints:
        """The test items' positions in `data`."""
        return self.data.rows(self.sequences)

    @cached_property
    def owner(self) -> Ints:
        """For each item, its sequence's position in `sequences`."""
        return np.repeat(np.arange(len(self.sequences)), self.data.lengths[self.sequences])

    @cached_property
    def fold_numbers(self) -> Ints:
        """The fold of each entry of `sequences`."""
        return np.concatenate([np.full(len(fold.sequences), fold.fold) for fold in self.folds])

    @cached_property
    def names(self) -> Column:
        return sequence_names(self.data).take(self.sequences)

    @cached_property
    def comparison(self) -> LabelComparison:
        """The true and predicted labels of all test items."""
        return LabelComparison(
            self.data.truth.take(self.rows),
            _joined([fold.predicted for fold in self.folds]),
            gather(self.data.offsets, self.sequences)[1],
            self.span_mode,
            _if_all([fold.confidence for fold in self.folds]),
            self.background,
            time_scale_of(self.data),
            self.tolerance,
            _if_all([fold.span_confidence for fold in self.folds]),
        )

    @cached_property
    def baselines(self) -> dict[str, LabelComparison]:
        """The same comparison for any first stage alone, and for always the commonest label."""
        guesses = {}
        firsts = [fold.first_stage for fold in self.folds if fold.first_stage is not None]
        if len(firsts) == len(self.folds):
            guesses["the first stage alone"] = _joined(firsts)
        fallback = commonest_label(self.comparison.truth)
        constants = [
            Column(np.zeros(len(fold.predicted), np.int32), (fold.commonest or fallback,))
            for fold in self.folds
        ]
        guesses["the commonest label"] = _joined(constants)
        return {
            name: replace(self.comparison, predicted=guess, confidence=None, span_confidence=None)
            for name, guess in guesses.items()
        }


def commonest_label(labels: Column) -> str:
    return labels.values[np.bincount(labels.codes[labels.known()], minlength=1).argmax()]


def _if_all(parts: list[Floats | None]) -> Floats | None:
    given = [part for part in parts if part is not None]
    return np.concatenate(given) if len(given) == len(parts) else None


def _joined(columns: Sequence[Column]) -> Column:
    labels = tuple(sorted({label for column in columns for label in column.values}))
    return Column(np.concatenate([column.coded_as(labels) for column in columns]), labels)
