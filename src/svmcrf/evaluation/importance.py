"""Permutation importance: how much worse the predictions get when one input is shuffled.

An input is shuffled in blocks of neighbouring items, so that a signal stays a signal. Shuffled item
by item it would become noise, and the drop would measure the harm of that noise.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from itertools import starmap
from typing import Any, NamedTuple

import numpy as np

from svmcrf.arrays import Floats, Ints, offsets_of
from svmcrf.data.sequences import Column, Sequences, SparseRows, gather
from svmcrf.data.spans import runs
from svmcrf.errors import require
from svmcrf.evaluation.headline import headline_metric
from svmcrf.evaluation.metrics import metric_named
from svmcrf.evaluation.model_comparison import compare
from svmcrf.evaluation.predictions import PooledPredictions, Predictions
from svmcrf.evaluation.tables import Table, signed

WORK = 2_000_000  # items predicted in all; larger data is sampled
MOST_INPUTS = 256  # beyond this many numeric columns, neighbours are shuffled together
_MOST_REPEATS = 5
_RUNS_A_BLOCK = 2  # a block is as long as this many runs of one label, on average
_FEWEST_BLOCKS = 20
_FEWEST_PIECES = 20  # into which long sequences are cut for a sample

Predict = Callable[[Sequences], Column]


class Importance(NamedTuple):
    """How much worse the metric gets when `input` is shuffled, with a 95% interval."""

    input: str
    drop: float
    low: float
    high: float


@dataclass(frozen=True)
class Importances:
    """The importance of each input, the largest first, and how it was measured."""

    importance: list[Importance]
    metric: str
    value: float  # of the metric, with nothing shuffled
    items: int  # how many were used
    block: int  # items that were moved together
    unit: str  # what the intervals resample: group, sequence or block
    units: int

    def table(self, rows: int | None = None) -> Table:
        cells = [[name, *map(signed, figures)] for name, *figures in self.importance[:rows]]
        return Table(["input", "drop", "low", "high"], cells)

    def sentence(self) -> str:
        return (
            f"With nothing shuffled, {metric_named(self.metric).title} is {self.value:.4f} on "
            f"{self.items:,} items. Each input is shuffled in blocks of {self.block:,}, and the "
            f"95% intervals are over {self.units:,} {self.unit}s."
        )


@dataclass(frozen=True)
class Reliance:
    """What a report shows of the inputs that a model relies on. Either part may be missing."""

    importances: Importances | None = None
    features: dict[str, list[str]] = field(default_factory=dict)  # the strongest, by type or label


class _Input(NamedTuple):
    name: str
    columns: slice | None  # of the numbers; None for the text column of that name


def permutation_importance(
    predict: Predict,
    data: Sequences,
    metric: str | None = None,
    work: int = WORK,
    together: Mapping[str, slice] | None = None,
    **scoring: Any,
) -> Importances:
    """Shuffle each column of the labelled `data` in turn, and compare what `predict` then gives.

    About `work` items are predicted in all: small data is shuffled several times, and large data is
    sampled. The default metric is span F1 for spans, and otherwise accuracy. `together` names
    ranges of numeric columns that are also to be shuffled as one. `scoring` holds the
    options of `PooledPredictions`, such as `span_mode`.
    """
    require(
        not (metric and metric_named(metric).needs_confidence),
        f"{metric} measures confidence, and importance compares labels; use another metric",
    )
    rng = np.random.default_rng(0)
    inputs = [*starmap(_Input, (together or {}).items()), *_inputs(data)]
    data = _sample(data, work // (len(inputs) + 1), rng)
    repeats = int(np.clip(work // (data.items * len(inputs)), 1, _MOST_REPEATS))
    block = _block_length(data)
    orders = [_block_order(data.items, block, rng) for _ in range(repeats)]

    def pooled(predicted: list[Column]) -> PooledPredictions:
        """Treat the repeats as folds, so that the interval counts each sequence only once."""
        everything = np.arange(len(data))
        return PooledPredictions(data, [Predictions(everything, p) for p in predicted], **scoring)

    intact = pooled([predict(data)] * repeats)
    metric = metric or headline_metric(intact.comparison)
    lower_is_better = metric_named(metric).lower_is_better
    found = []
    for each in inputs:
        shuffled = pooled([predict(_shuffled(data, each, order)) for order in orders])
        pair = (intact, shuffled) if lower_is_better else (shuffled, intact)
        change = compare(metric, pair[0].comparison, pair[1].comparison, intact)
        found.append(Importance(each.name, change.difference, change.low, change.high))
    found.sort(key=lambda each: -each.drop)
    value = change.a if lower_is_better else change.b
    return Importances(found, metric, value, data.items, block, change.unit, change.units)


def _inputs(data: Sequences) -> list[_Input]:
    """List the text columns, and the numeric columns or, if those are many, bands of them."""
    width = data.numbers.shape[1]
    size = max(1, -(-width // MOST_INPUTS))
    inputs = [_Input(name, None) for name in data.text]
    for first in range(0, width, size):
        ends = sorted({first, min(first + size, width) - 1})
        names = (data.number_names[end] if data.number_names else str(end) for end in ends)
        inputs.append(_Input(" to ".join(names), slice(first, first + size)))
    return inputs


def _sample(data: Sequences, items: int, rng: np.random.Generator) -> Sequences:
    """Return random sequences that have labels, with about `items` items in all.

    Sequences are cut only if otherwise too few would fit. The pieces of one then form a group.
    """
    if data.items > items and data.lengths.max() > (longest := max(items // _FEWEST_PIECES, 1)):
        groups = data.groups or Column.of(list(map(str, range(len(data)))))
        data = replace(data, groups=groups).cut(np.flatnonzero(data.positions % longest == 0))
    labelled = np.flatnonzero(np.logical_or.reduceat(data.truth.known(), data.offsets[:-1]))
    order = rng.permutation(labelled)
    return data.take(np.sort(order[offsets_of(data.lengths[order])[:-1] < items]))


def _block_length(data: Sequences) -> int:
    found = runs(data.truth, data.offsets)
    usual = found.lengths[found.types.known()].mean()
    return max(1, min(round(_RUNS_A_BLOCK * usual), data.items // _FEWEST_BLOCKS))


def _block_order(items: int, block: int, rng: np.random.Generator) -> Ints:
    """Return a permutation of the items that keeps blocks of them together.

    The result is rotated by a random step, so that every item is as likely to land anywhere.
    Otherwise labels that recur with the blocks' own period would keep their inputs.
    """
    offsets = np.append(np.arange(0, items, block), items)
    return np.roll(gather(offsets, rng.permutation(len(offsets) - 1))[0], rng.integers(items))


def _shuffled(data: Sequences, which: _Input, order: Ints) -> Sequences:
    if which.columns is None:
        return replace(data, text=data.text | {which.name: data.text[which.name].take(order)})
    numbers: Floats | SparseRows
    if isinstance(data.numbers, SparseRows):
        matrix, chosen = data.numbers.scipy(), np.zeros(data.numbers.width, np.float32)
        chosen[which.columns] = 1
        moved = matrix * chosen
        numbers = SparseRows.of(matrix - moved + moved.tocsr()[order])
    else:
        numbers = data.numbers.copy()
        numbers[:, which.columns] = data.numbers[order, which.columns]
    return replace(data, numbers=numbers)
