"""The held-out data on which candidates are compared, and the measure of their predictions."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from svmcrf.arrays import Floats, Ints, offsets_of
from svmcrf.data.label_runs import longest_stride
from svmcrf.data.sequences import UNKNOWN, Column, Sequences
from svmcrf.data.spans import are_span_labels
from svmcrf.evaluation.blend import BLEND, CRITERIA, blended
from svmcrf.evaluation.label_comparison import LabelComparison
from svmcrf.evaluation.metrics import label_counts, tally
from svmcrf.evaluation.tally import Count, Tally, share
from svmcrf.scorers.class_weights import ClassWeights
from svmcrf.selection.effort import EFFORTS
from svmcrf.selection.folds import assign_folds, in_blocks, sample_for_folds, some_of
from svmcrf.settings.sections import Settings

_TEXT_FOLDS = 5
_JACKKNIFE_BLOCKS = 20
_STANDARD_ERRORS = 1.645  # a gain of more than this many is significant, at the one-sided 5% level
_MEANS_OVER_SEQUENCES = ("accuracy_per_word", "average_loss")
_ERROR_RATES = ("accuracy", "accuracy_per_char", *_MEANS_OVER_SEQUENCES)


@dataclass(frozen=True, eq=False)
class Fold:
    """One fold's training and held-out parts."""

    fit: Sequences
    held_out: Sequences
    sample: Sequences  # as much of `fit` as a candidate's chain is trained on
    rows: Ints  # the items of `held_out` that are judged


@dataclass(frozen=True, eq=False)
class HeldOutLabels:
    """A candidate's labels for the judged items of the first few folds, end to end."""

    codes: Ints  # indices into `Validation.labels`
    confidence: Floats | None = None


class LabelFigures(NamedTuple):
    """How well one label is found in the held-out data."""

    recall: float
    predicted_segments: int
    true_segments: int


class Validation:
    """Folds, and the loss of predictions on them under `choose.metric`.

    Where every label lasts for many items, it may do to judge only each `stride`-th held-out item.
    """

    def __init__(
        self,
        settings: Settings,
        splits: list[tuple[Sequences, Sequences]],
        sample_size: int | None = None,
        stride: int = 1,
        cuts_sequences: bool = False,
    ) -> None:
        self.metric = settings.choose.criterion
        self.stride, self.cuts_sequences = stride, cuts_sequences
        self.folds = [
            Fold(fit, held_out, some_of(fit, sample_size or fit.items), self._rows(held_out))
            for fit, held_out in splits
        ]
        every = (label for split in splits for side in split for label in side.truth.distinct())
        self.labels = tuple(sorted(set(every)))
        self._class_weights = ClassWeights.of(settings)

    @classmethod
    def for_non_text(
        cls, data: Sequences, settings: Settings, may_subsample: bool = False
    ) -> "Validation":
        """Make the folds for any data that is not running text.

        With `may_subsample`, only every k-th held-out item may be judged. The folds are the same.
        """
        budget, data = EFFORTS[settings.choose.effort], _without_zero_weights(data, settings)
        longest, count = longest_stride(data), max(budget.folds, 3)
        sample = sample_for_folds(
            data, min(budget.max_items, budget.max_judged_items * longest), count
        )
        stride = min(longest, -(-sample.items // budget.max_judged_items)) if may_subsample else 1
        cut, folds = assign_folds(sample, count, settings.svm.seed)
        splits = _usable_splits(cut, folds, budget.folds)
        cuts_sequences = len(cut) > len(sample) or not np.isin(sample.lengths, data.lengths).all()
        return cls(settings, splits, budget.candidate.examples, stride, cuts_sequences)

    @classmethod
    def for_text(cls, data: Sequences, settings: Settings) -> "Validation":
        """Make the folds for running text: as many as hold out the budget's number of tokens."""
        budget = EFFORTS[settings.choose.effort]
        count = min(budget.folds, -(-budget.tokens * _TEXT_FOLDS // data.items))
        data, folds = assign_folds(in_blocks(data), _TEXT_FOLDS, settings.crf.seed)
        return cls(settings, _usable_splits(data, folds, count))

    def loss(self, predictions: HeldOutLabels, metric: str | None = None) -> float:
        """Return the metric as a loss: its value if lower is better, and otherwise 1 minus that."""
        metric = metric or self.metric
        value = self._tally(predictions, self._offsets(predictions), metric).value()
        return CRITERIA[metric].as_loss(value)

    def is_better(self, new: HeldOutLabels, old: HeldOutLabels, metric: str | None = None) -> bool:
        """Whether `new` has a lower loss than `old` by more than the noise of the held-out data.

        Neighbouring items share their errors, so the standard error of the difference comes from a
        jackknife over long blocks of items.
        """
        metric = metric or self.metric
        if (gain := self.loss(old, metric) - self.loss(new, metric)) <= 0:
            return False
        offsets = _at_least(_JACKKNIFE_BLOCKS, self._offsets(new))
        pieces = len(offsets) - 1
        count = min(pieces, _JACKKNIFE_BLOCKS)
        block = np.repeat(np.arange(pieces) * count // pieces, np.diff(offsets))
        ours, theirs = (
            self._tally(p, offsets, metric).without_each(block, count) for p in (new, old)
        )
        standard_error = np.sqrt((count - 1) * np.nan_to_num(ours - theirs).var())
        return bool(gain > _STANDARD_ERRORS * standard_error)

    def by_label(self, predictions: HeldOutLabels) -> dict[str, LabelFigures]:
        """Return the figures of each label that the judged items have."""
        comparison = self._comparison(predictions, self._offsets(predictions))
        right, true, _ = (count.total() for count in label_counts(comparison))
        segments = [
            np.bincount(side.types.coded_as(comparison.labels), minlength=len(true)).tolist()
            for side in (comparison.segments.predicted, comparison.segments.true)
        ]
        return {
            label: LabelFigures(float(right[k] / true[k]), segments[0][k], segments[1][k])
            for k, label in enumerate(comparison.labels)
            if true[k]
        }

    @property
    def is_weighted(self) -> bool:
        """Whether some items count for more than others."""
        return self._weights is not None

    def most_frequent_label(self) -> HeldOutLabels:
        """Return the predictions of a model that has learnt only which label is commonest."""
        parts = []
        for fold in self.folds:
            codes = fold.fit.truth.coded_as(self.labels)
            parts.append(np.full(len(fold.rows), np.bincount(codes[codes >= 0]).argmax()))
        codes = np.concatenate(parts)
        return HeldOutLabels(codes, np.ones(len(codes), np.float32))

    def thinned(self, data: Sequences) -> Sequences:
        """Return the labels and the weights of every `stride`-th item, with no inputs."""
        rows = self._rows(data)
        return Sequences(
            offsets_of(-(-data.lengths // self.stride)),
            np.empty((len(rows), 0), np.float32),
            labels=data.truth.take(rows),
            weights=None if data.weights is None else data.weights[rows],
        )

    @cached_property
    def judged(self) -> Sequences:
        """The labels and the weights of all the folds' judged items, end to end."""
        parts = [self.thinned(fold.held_out) for fold in self.folds]
        codes = np.concatenate([part.truth.codes for part in parts])
        weights = [part.weights for part in parts if part.weights is not None]
        return Sequences(
            offsets_of(np.concatenate([part.lengths for part in parts])),
            np.empty((len(codes), 0), np.float32),
            labels=Column(codes, parts[0].truth.values),
            weights=np.concatenate(weights) if weights else None,
        )

    def _rows(self, data: Sequences) -> Ints:
        return np.flatnonzero(data.positions % self.stride == 0)

    def _offsets(self, predictions: HeldOutLabels) -> Ints:
        return self.judged.offsets[self.judged.offsets <= len(predictions.codes)]

    def _tally(self, predictions: HeldOutLabels, offsets: Ints, metric: str) -> Tally:
        if self.cuts_sequences and metric in _MEANS_OVER_SEQUENCES:
            # A sliver that the cuts left must not count as much as a long stretch.
            offsets = np.arange(len(predictions.codes) + 1)
        comparison = self._comparison(predictions, offsets)

        def tally_of(name: str) -> Tally:
            if self._weights is None or name not in _ERROR_RATES:
                return tally(name, comparison)
            right = comparison.truth.coded_as(self.labels) == predictions.codes
            counted = np.flatnonzero(right != CRITERIA[name].lower_is_better)
            every = np.arange(len(right))
            return share(*(Count(items, self._weights[items]) for items in (counted, every)))

        return blended(tally_of) if metric == BLEND else tally_of(metric)

    def _comparison(self, predictions: HeldOutLabels, offsets: Ints) -> LabelComparison:
        truth = self.judged.truth.take(slice(len(predictions.codes)))
        predicted = Column(predictions.codes.astype(np.int32), self.labels)
        return LabelComparison(truth, predicted, offsets, confidence=predictions.confidence)

    @cached_property
    def _weights(self) -> Floats | None:
        return self._class_weights.of_items(self.judged)


def _usable_splits(data: Sequences, folds: Ints, count: int) -> list[tuple[Sequences, Sequences]]:
    """Return the two parts of up to `count` folds, in which both have labels of the data's kind."""
    splits, marks_spans = [], are_span_labels(data.truth.distinct())
    for fold in range(folds.max() + 1):
        fit, held_out = (data.take(np.flatnonzero(side)) for side in (folds != fold, folds == fold))
        labels = fit.truth.distinct(), held_out.truth.distinct()
        if all(each and are_span_labels(each) == marks_spans for each in labels):
            splits.append((fit, held_out))
        if len(splits) == count:
            break
    return splits


def _without_zero_weights(data: Sequences, settings: Settings) -> Sequences:
    """Mark the items of weight 0 as unlabelled, so that the folds do not count them."""
    weights = ClassWeights.of(settings).of_items(data)
    if weights is None:
        return data
    values = (*(value for value in data.truth.values if value != UNKNOWN), UNKNOWN)
    codes = np.where(weights > 0, data.truth.coded_as(values), len(values) - 1).astype(np.int32)
    return replace(data, labels=Column(codes, values))


def _at_least(pieces: int, offsets: Ints) -> Ints:
    """Cut each sequence into equal parts, if that is needed to have so many pieces."""
    parts = -(-pieces // (len(offsets) - 1))
    starts = offsets[:-1, None] + np.diff(offsets)[:, None] * np.arange(parts) // parts
    return np.union1d(starts, offsets)
