"""Discretizing scores and numeric inputs into bins, each of which becomes an attribute."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from svmcrf.arrays import Floats, Ints, require_array
from svmcrf.data.columns import Scaling
from svmcrf.data.scores import Scores
from svmcrf.data.sequences import SparseRows
from svmcrf.errors import require
from svmcrf.kernels import sparse
from svmcrf.settings.sections import DiscretizeSettings
from svmcrf.storage.schema import stored

# A free support vector scores +-1, the very edge of a bin, give or take LIBSVM's tolerance of
# 0.001. Widening the bins by this share puts them all on the inner side, where new items fall too.
MARGIN_SLACK = 3e-3
MAX_BINS = 2**26
_CELLS = 2**16  # values binned at a time, to stay in the processor's cache


@stored("grid")
@dataclass(frozen=True, eq=False)
class Grid:
    """Bins for each column of a matrix, with the number of training items in each.

    With no `edges`, value g falls in bin ceil(g / width) - lowest; otherwise in the bin
    that counts the edges below it. Bins 0 and `span - 1` take whatever lies beyond.
    """

    width: float
    lowest: Floats  # (columns,)
    edges: Floats  # (edges, columns)
    counts: Ints  # (columns, span) training items in each bin

    def __post_init__(self) -> None:
        require_array("the bins' origins", self.lowest, np.float32, None)
        require_array("the bins' edges", self.edges, np.float32, None, len(self.lowest))
        require_array("the bins' counts", self.counts, np.int64, len(self.lowest), None)
        require(self.width > 0 and self.counts.shape[1] > len(self.edges), "the bins are empty")

    @classmethod
    def by_ceiling(cls, values: Floats, width: float) -> "Grid":
        columns = values.shape[1]
        lowest = _ceiling(values.min(axis=0), width) - 1
        span = (_ceiling(values.max(axis=0), width) - lowest).max(initial=0) + 2
        require(
            float(span) * columns <= MAX_BINS,
            f"values from {values.min(initial=0):g} to {values.max(initial=0):g} make too many "
            f"bins of width {width:g}; scale them, or use a wider bin or another feature set",
        )
        edges, counts = np.empty((0, columns), np.float32), np.zeros((columns, int(span)), np.int64)
        return cls(width, lowest, edges, counts)._counted(values)

    @classmethod
    def by_quantiles(cls, values: Floats, bins: int) -> "Grid":
        columns = values.shape[1]
        edges = np.quantile(values, np.arange(1, bins) / bins, axis=0).astype(np.float32)
        lowest, counts = np.zeros(columns, np.float32), np.zeros((columns, bins), np.int64)
        return cls(1.0, lowest, edges, counts)._counted(values)

    def size(self, min_count: int) -> int:
        return int((self.counts >= min_count).sum())

    def indicators(self, values: Floats, min_count: int) -> SparseRows:
        """Return an indicator for each bin that training saw at least `min_count` times."""
        kept = self.counts.ravel() >= min_count
        attribute = np.where(kept, np.cumsum(kept) - 1, -1).astype(np.int32)
        columns = np.empty(values.shape, np.int32)
        for rows, cells in self._cells(values):
            attribute.take(cells, out=columns[rows], mode="clip")
        present = columns >= 0
        starts = np.concatenate(([0], np.cumsum(np.count_nonzero(present, axis=1))))
        return SparseRows(
            starts, columns[present], np.ones(starts[-1], np.float32), int(kept.sum())
        )

    def names(self, columns: list[str], min_count: int) -> list[str]:
        """Name the bins: `x3=2` if x3 rounds up to 2 widths, and `x3:q2` for its quantile 2."""
        return [
            f"{columns[c]}:q{b + 1}" if len(self.edges) else f"{columns[c]}={self.lowest[c] + b:g}"
            for c, b in np.argwhere(self.counts >= min_count)
        ]

    def _counted(self, values: Floats) -> "Grid":
        counts = self.counts.ravel().copy()
        for _, cells in self._cells(values):
            np.add.at(counts, cells.ravel(), 1)
        return replace(self, counts=counts.reshape(self.counts.shape))

    def _cells(self, values: Floats) -> Iterator[tuple[slice, Ints]]:
        """Yield blocks of rows, with each value's bin as an index into the flattened `counts`."""
        columns, span = self.counts.shape
        step = max(1, _CELLS // max(1, columns))
        for start in range(0, len(values), step):
            block = values[start : start + step]
            if len(self.edges):
                bins = (block[:, None] > self.edges).sum(axis=1)
            else:
                bins = (_ceiling(block, self.width) - self.lowest).clip(0, span - 1)
            yield slice(start, start + step), bins.astype(np.intp) + np.arange(columns) * span


def _ceiling(values: Floats, width: float) -> Floats:
    return np.ceil(values * np.float32(1 / width))


@stored("bins")
@dataclass(frozen=True, eq=False)
class Bins:
    """How first-stage scores become attributes: by bin, or as standardised real values."""

    settings: DiscretizeSettings
    pairwise: bool  # whether the scores have a column for each pair of labels
    rule: Grid | Scaling

    def size(self, min_count: int) -> int:
        return self.rule.size(min_count) if isinstance(self.rule, Grid) else len(self.rule.mean)

    def transform(self, scores: Scores, min_count: int) -> SparseRows:
        values = _values(scores, self.settings)
        fitted = self.rule.lowest if isinstance(self.rule, Grid) else self.rule.mean
        require(values.shape[1] == len(fitted), "the scores do not fit their bins; retrain")
        if isinstance(self.rule, Grid):
            return self.rule.indicators(values, min_count)
        return dense_rows(self.rule.apply(values))

    def names(self, labels: tuple[str, ...], min_count: int) -> list[str]:
        columns = [f"score({label})" for label in labels]
        if self.pairwise and not self.settings.pool:
            pairs = zip(*np.triu_indices(len(labels), 1), strict=True)
            columns = [f"score({labels[a]}:{labels[b]})" for a, b in pairs]
        if isinstance(self.rule, Grid):
            return self.rule.names(columns, min_count)
        return columns + [f"p({label})" for label in labels if self.settings.pool]


def fit_bins(scores: Scores, settings: DiscretizeSettings) -> Bins:
    values = _values(scores, settings)
    rule: Grid | Scaling
    if settings.rule == "real":
        # Scale the scores to the total variance of one attribute, or they would swamp the others.
        rule = Scaling.fit(values)
        rule = replace(rule, spread=rule.spread * np.float32(values.shape[1] ** 0.5))
    elif settings.rule == "quantile":
        rule = Grid.by_quantiles(values, settings.quantiles)
    elif scores.probability and not settings.pool:
        rule = Grid.by_ceiling(values, settings.width or 0.1)
    else:
        rule = Grid.by_ceiling(values, (settings.width or 1.0) * (1 + MARGIN_SLACK))
    return Bins(settings, scores.pairwise, rule)


def dense_rows(values: Floats) -> SparseRows:
    """Convert a dense matrix to sparse rows of its non-zero entries."""
    values, starts = np.ascontiguousarray(values, np.float32), np.empty(len(values) + 1, np.int64)
    sparse.count_entries(values, starts)
    columns, entries = np.empty(starts[-1], np.int32), np.empty(starts[-1], np.float32)
    sparse.list_entries(values, columns, entries)
    return SparseRows(starts, columns, entries, values.shape[1])


def _values(scores: Scores, settings: DiscretizeSettings) -> Floats:
    """Return the values that become attributes: the scores, pooled by label if that is set."""
    if not settings.pool:
        return scores.values
    pooled = scores.pooled()
    if settings.rule != "real":
        return pooled
    # Log-probabilities best predict an item's own label, and probabilities a neighbour's.
    odds = np.exp(pooled - pooled.max(axis=1, keepdims=True))
    return np.hstack([pooled, odds / odds.sum(axis=1, keepdims=True)])
