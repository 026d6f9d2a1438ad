"""Fitting the first stage, whole or in shards, and scoring sequences with it."""

from dataclasses import dataclass, field, replace

import numpy as np

from svmcrf.arrays import Ints
from svmcrf.blas import one_blas_thread
from svmcrf.data.matrices import BLOCK, blocks, require_room
from svmcrf.data.scores import Scores, as_scores
from svmcrf.data.sequences import Sequences
from svmcrf.data.splits import k_folds, natural_unit
from svmcrf.errors import require
from svmcrf.limits import require_label_count
from svmcrf.scorers.base import FittedScorer, Scorer, TrainingSequences
from svmcrf.scorers.class_weights import ClassWeights
from svmcrf.scorers.registry import make_scorer, make_view
from svmcrf.scorers.svms import Shard, Svms
from svmcrf.settings.sections import Settings, SvmSettings
from svmcrf.storage.schema import stored
from svmcrf.views.base import ItemView
from svmcrf.views.preparation import Preparation, PreparedSequences

_VALUES_AT_ONCE = 2**23  # prepared input values that are held in memory together


@stored("first-stage")
@dataclass(frozen=True, eq=False)
class FirstStage:
    """A fitted first stage: the preparation of the inputs, and the scorer that reads them.

    It gives a score for each pair of the sorted labels, or for each label, in the order of
    `Scores`.
    """

    preparation: Preparation
    machines: FittedScorer
    labels: tuple[str, ...]
    pairwise: bool
    probability: bool  # decision values are log-odds, and scores their probabilities

    def __post_init__(self) -> None:
        require(self.labels, "the first stage has no labels")
        require(self.labels == tuple(sorted(set(self.labels))), "the labels are not sorted")
        require(self.machines.fits(self.preparation), "the machines' columns differ")
        no_items = np.empty((0, self.machines.shape[1]), np.float32)
        Scores(no_items, self.labels, self.pairwise, self.probability)  # checks the machines' count

    @classmethod
    def fitted(cls, train: TrainingSequences, scorer: Scorer) -> "FirstStage":
        machines, form = scorer.fit(train), scorer.form(train.settings)
        return cls(train.inputs.preparation, machines, train.labels, *form)

    @property
    def context(self) -> tuple[int, int]:
        """The most earlier and later items that an item's scores depend on, apart from centring."""
        inputs, scorer = self.preparation.context, self.machines.context
        return inputs[0] + scorer[0], inputs[1] + scorer[1]

    def scores(self, data: Sequences, threads: int = 1, first: int = 0) -> Scores:
        """Score the items of `data`, from the item at index `first` on."""
        inputs = PreparedSequences(self.preparation, data)
        return self.scores_at(inputs, np.arange(first, data.items), threads)

    def scores_at(self, inputs: PreparedSequences, rows: Ints, threads: int = 1) -> Scores:
        """Score the items `rows` of sequences that have this stage's preparation."""
        require_room(len(rows), self.machines.shape[1], "scores", "score fewer items at a time")
        values = np.empty((len(rows), self.machines.shape[1]), np.float32)
        width = 1 if self.preparation.sparse else self.preparation.width
        with one_blas_thread():
            for part in blocks(len(rows), BLOCK * max(1, _VALUES_AT_ONCE // (BLOCK * width))):
                values[part] = self.machines.decisions(inputs, rows[part], threads)
        return as_scores(values, self.labels, self.pairwise, self.probability)


@dataclass(frozen=True)
class FirstStageParts:
    """The scorer, the view and the class weights, whose settings lie outside the section `svm`."""

    scorer: Scorer
    view: ItemView | None = None
    weights: ClassWeights = field(default_factory=ClassWeights)

    @classmethod
    def of(cls, settings: Settings, scorer: Scorer | None = None) -> "FirstStageParts":
        return cls(scorer or make_scorer(settings), make_view(settings), ClassWeights.of(settings))


def fit_first_stage(
    train: Sequences,
    settings: SvmSettings,
    threads: int = 1,
    progress: bool = False,
    parts: FirstStageParts | None = None,
    labels: tuple[str, ...] = (),
) -> FirstStage:
    """Fit the preparation and the scorer. `labels` may include some that `train` lacks."""
    parts = parts or FirstStageParts.of(Settings(settings))
    prepared = prepare_for_training(train, settings, parts, labels)
    return FirstStage.fitted(replace(prepared, threads=threads, progress=progress), parts.scorer)


def fit_shard(
    train: Sequences,
    settings: SvmSettings,
    shard: int,
    shards: int,
    threads: int = 1,
    parts: FirstStageParts | None = None,
) -> Shard:
    """Train every `shards`-th binary classifier, starting at index `shard`.

    Only the scorers `svm` and `logistic` can be split in this way. Any other gives an empty shard,
    and is fitted by `join_shards`.
    """
    require(0 <= shard < shards, f"there is no shard {shard} among {shards}, counting from 0")
    parts = parts or FirstStageParts.of(Settings(settings))
    if not isinstance(parts.scorer, Svms):
        return Shard.empty(shard, shards)
    prepared = replace(prepare_for_training(train, settings, parts), threads=threads)
    return parts.scorer.problems(prepared).solve(shard, shards)


def join_shards(
    train: Sequences,
    settings: SvmSettings,
    shards: list[Shard],
    parts: FirstStageParts | None = None,
) -> FirstStage:
    """Combine shards into exactly the first stage that `fit_first_stage` would give."""
    parts = parts or FirstStageParts.of(Settings(settings))
    if not isinstance(parts.scorer, Svms):
        return fit_first_stage(train, settings, parts=parts)
    prepared = prepare_for_training(train, settings, parts)
    machines, form = parts.scorer.problems(prepared).join(shards), parts.scorer.form(settings)
    return FirstStage(prepared.inputs.preparation, machines, prepared.labels, *form)


def training_scores(
    first_stage: FirstStage,
    train: Sequences,
    settings: SvmSettings,
    threads: int = 1,
    parts: FirstStageParts | None = None,
) -> Scores:
    """Return the scores of the training items, which the second stage learns from.

    A first stage is far more confident on its own training items than on new ones. With
    `cross_fit`, each fold is therefore scored by a first stage that was trained on the other folds.
    """
    if settings.cross_fit < 2:
        return first_stage.scores(train, threads)
    folds = k_folds(train, settings.cross_fit, natural_unit(train), settings.seed)
    values = np.empty((train.items, first_stage.machines.shape[1]), np.float32)
    for fold in np.unique(folds):
        held, kept = np.flatnonzero(folds == fold), np.flatnonzero(folds != fold)
        stage = fit_first_stage(
            train.take(kept), settings, threads, False, parts, first_stage.labels
        )
        values[train.rows(held)] = stage.scores(train.take(held), threads).values
    return Scores(values, first_stage.labels, first_stage.pairwise, first_stage.probability)


def prepare_for_training(
    train: Sequences, settings: SvmSettings, parts: FirstStageParts, labels: tuple[str, ...] = ()
) -> TrainingSequences:
    """Fit the preparation of the inputs, and choose the items to fit a scorer on.

    Unlabelled items are left out, but still serve as context for their neighbours.
    """
    require(train.items > 0, "there are no training items; give at least one sequence")
    labels = labels or train.truth.distinct()
    codes, weights = train.truth.coded_as(labels), parts.weights.of_items(train)
    require_label_count(len(labels) if (codes >= 0).any() else 0)
    usable = codes if weights is None else np.where(weights > 0, codes, -1)
    rows = _sample(usable, settings.examples or len(codes))
    with one_blas_thread():
        inputs = Preparation.fit(train, settings, rows, parts.view)
    sampled = None if weights is None else weights[rows]
    return TrainingSequences(
        inputs, rows, codes[rows], labels, settings, sampled, item_weights=weights
    )


def _sample(codes: Ints, size: int) -> Ints:
    """Return the indices of about `size` labelled items, evenly spaced within each label.

    Each label keeps its share, or a third of an equal share if that is more.
    """
    counts = np.bincount(codes[codes >= 0])
    if counts.sum() <= size:
        return np.flatnonzero(codes >= 0)
    wanted = np.maximum(counts * size / counts.sum(), size / (3 * np.count_nonzero(counts)))
    by_label = np.split(np.argsort(codes, kind="stable")[-counts.sum() :], np.cumsum(counts)[:-1])
    kept = [
        rows[np.linspace(0, len(rows) - 1, min(len(rows), int(np.ceil(most)))).astype(np.int64)]
        for rows, most in zip(by_label, wanted, strict=True)
    ]
    return np.sort(np.concatenate(kept))
