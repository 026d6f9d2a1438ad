"""The layout of a chain's weight vector, and the encoders that give each block its attributes."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from svmcrf.arrays import Floats, Ints, offsets_of, require_array, require_indices, require_offsets
from svmcrf.chain.design import Design
from svmcrf.chain.patterns import Patterns
from svmcrf.data.scores import Scores
from svmcrf.data.sequences import Sequences, SparseRows, gather
from svmcrf.errors import require
from svmcrf.features.bins import Bins, dense_rows
from svmcrf.features.numbers import NumberEncoder
from svmcrf.features.presets import INPUT, PRESETS, SCORES, TRANSITION, Block, Scope
from svmcrf.features.text import TextEncoder, fit_text
from svmcrf.limits import MAX_LABELS, MAX_WEIGHTS, require_label_count
from svmcrf.settings.declare import Count
from svmcrf.settings.sections import FeatureSettings
from svmcrf.storage.schema import stored

MAX_STEP = 50


@stored("seen-entries")
@dataclass(frozen=True, eq=False)
class Entries:
    """The (attribute, labels) combinations that have weights, as compressed sparse rows.

    There is a row for each attribute of each block, with the blocks in order.
    """

    starts: Ints  # int64 (attributes + 1,)
    cells: Ints  # int32: b for a label, a * L + b for a pair


@stored("features")
@dataclass(frozen=True, eq=False)
class Features:
    """A fitted feature set: it turns sequences and their scores into a `Design` for learners."""

    settings: FeatureSettings
    labels: tuple[str, ...]
    numbers: NumberEncoder | None
    text: TextEncoder | None
    pair_text: TextEncoder | None  # from a template's B lines
    bins: Bins | None
    patterns: Patterns
    entries: Entries | None  # None if every attribute has a weight for every label or pair
    layout: tuple[Block, ...]  # in the order of their weights; a source may have no attributes
    min_count: Count  # bins that training saw fewer times have no weights

    def __post_init__(self) -> None:
        require(0 < len(self.labels) <= MAX_LABELS, "the labels are too many, or none")
        require(self.patterns.labels == len(self.labels), "the patterns have other labels")
        for block in self.layout:
            known = block.source in self.widths and abs(block.step) <= MAX_STEP
            require(known and (block.source != "constant" or not block.step), "a block is unknown")
        require(len(set(self.layout)) == len(self.layout), "a block is listed twice")
        if self.entries is not None:
            starts, cells = self.entries.starts, self.entries.cells
            require_array("the entries", cells, np.int32, None)
            require_offsets("the entries", starts, len(cells))
            require(len(starts) == self._bases[-1] + 1, "the entries do not fit the blocks")
            for block, span in self.spans():
                require_indices("the entries", cells[span], self.cells(block))

    @cached_property
    def widths(self) -> dict[str, int]:
        """The number of attributes that each source has."""
        return {
            "constant": 1,
            "numbers": self.numbers.size(self.min_count) if self.numbers else 0,
            "text": self.text.width if self.text else 0,
            "pair text": self.pair_text.width if self.pair_text else 0,
            "scores": self.bins.size(self.min_count) if self.bins else 0,
        }

    @cached_property
    def blocks(self) -> tuple[Block, ...]:
        """The blocks of the layout that have weights."""
        return tuple(block for block in self.layout if self.widths[block.source])

    def cells(self, block: Block) -> int:
        """Return the number of labels, or label pairs, that an attribute of `block` can weigh."""
        return len(self.labels) ** (2 if block.scope == Scope.PAIR else 1)

    @cached_property
    def _bases(self) -> Ints:
        """Each block's offset: among the attributes if there are `entries`, else the weights."""
        return offsets_of(
            [self.widths[b.source] * (1 if self.entries else self.cells(b)) for b in self.blocks]
        )

    def spans(self) -> Iterator[tuple[Block, slice]]:
        """Return each block with its slice of the weight vector."""
        bounds = (self.entries.starts[self._bases] if self.entries else self._bases).tolist()
        return zip(self.blocks, map(slice, bounds, bounds[1:]), strict=True)

    @property
    def size(self) -> int:
        """The length of the weight vector."""
        rows = len(self.entries.cells) if self.entries else int(self._bases[-1])
        return rows + len(self.patterns)

    def attributes(self, source: str, data: Sequences, scores: Scores | None) -> SparseRows:
        if source == "scores":
            assert self.bins and scores
            return self.bins.transform(scores, self.min_count)
        if source == "numbers":
            assert self.numbers
            return self.numbers.transform(data, self.min_count)
        if encoder := {"text": self.text, "pair text": self.pair_text}.get(source):
            return encoder.transform(data)
        return constant_rows(data.items)

    def attribute_names(self, source: str) -> list[str]:
        if source == "scores":
            assert self.bins
            return self.bins.names(self.labels, self.min_count)
        if source == "numbers":
            assert self.numbers
            return self.numbers.names(self.min_count)
        encoder = {"text": self.text, "pair text": self.pair_text}.get(source)
        return list(encoder.names()) if encoder else ["constant"]

    def design(self, data: Sequences, scores: Scores | None) -> Design:
        matrices = [self._matrix(source, data, scores) for source in self._sources]
        for source, matrix in zip(self._sources, matrices, strict=True):
            fits = matrix.shape == (data.items, self.widths[source])
            require(fits, f"the {source} attributes do not fit the model; retrain it")
        return self.empty_design.over(data.offsets, matrices)

    @cached_property
    def empty_design(self) -> Design:
        """The layout in the form that the compiled kernels take, with no data attached."""
        blocks = [
            (self._sources.index(block.source), block.scope, block.step, self.widths[block.source])
            for block in self.blocks
        ]
        entries = (self.entries.starts, self.entries.cells) if self.entries else None
        return Design.of(blocks, entries, self.patterns.automaton)

    @cached_property
    def _sources(self) -> list[str]:
        return list(dict.fromkeys(["constant"] + [block.source for block in self.blocks]))

    def _matrix(self, source: str, data: Sequences, scores: Scores | None) -> SparseRows | Floats:
        """Return a source's attributes. Numeric inputs that are mostly non-zero stay dense."""
        numbers = self.numbers if source == "numbers" else None
        if not numbers or numbers.grid or numbers.used is not None:
            return self.attributes(source, data, scores)
        if isinstance(data.numbers, SparseRows) and not numbers.scaling:
            return self.attributes(source, data, scores)
        values = numbers.dense(data)
        sample = values[:: 1 + len(values) // 1000]
        return values if 2 * np.count_nonzero(sample != 0) > sample.size else dense_rows(values)


def constant_rows(items: int) -> SparseRows:
    """Return the source that gives every item one attribute, with the value 1."""
    ones = np.ones(items, np.float32)
    return SparseRows(np.arange(items + 1), np.zeros(items, np.int32), ones, 1)


def fit_features(
    train: Sequences, scores: Scores | None, bins: Bins | None, settings: FeatureSettings
) -> Features:
    preset, labels = PRESETS[settings.set], train.truth.distinct()
    require_label_count(len(labels))
    codes = train.truth.coded_as(labels)
    sources = {block.source for block in preset.blocks}
    numbers = text = pair_text = None
    if "input" in sources and train.numbers.shape[1]:
        numbers = NumberEncoder.fit(train, settings.scale, preset.indicators)
    if sources & {"input", "text"} and train.text:
        text, pair_text = fit_text(train, settings, _min_count(settings))
    order = settings.order if preset.blocks else 0
    patterns = Patterns.occurring(codes, train.offsets, len(labels), order, _min_count(settings))
    bins = bins if "scores" in sources else None
    layout, min_count = _layout(settings, bins), _min_count(settings)
    features = Features(
        settings, labels, numbers, text, pair_text, bins, patterns, None, layout, min_count
    )
    if preset.seen_only:
        features = replace(features, entries=_seen_entries(features, train, scores, codes))
    require(
        features.size <= MAX_WEIGHTS,
        f"{len(labels):,} labels and {sum(features.widths.values()):,} attributes need "
        f"{features.size:,} weights ({features.size * 4 / 2**30:,.1f} GB) in {settings.set}, and "
        f"the limit is {MAX_WEIGHTS:,}; raise features.min_count, or use a set that keeps only the "
        "weights seen in training (keerthi-2) or has no inputs on label pairs (chain, two-stage)",
    )
    return features


def _layout(settings: FeatureSettings, bins: Bins | None) -> tuple[Block, ...]:
    """Return the feature set's blocks, repeated for each neighbour in the window.

    Blocks on pairs of labels are left out if the order is 0.
    """
    windows = {  # text templates read their own neighbours
        "numbers": settings.window,
        "scores": bins.settings.window if bins else 0,
    }
    blocks = [Block("pair text", Scope.PAIR)]
    for block in PRESETS[settings.set].blocks:
        for source in ("numbers", "text") if block.source == "input" else (block.source,):
            window = windows.get(source, 0) if block in (INPUT, SCORES) else 0
            steps = range(block.step - window, block.step + window + 1)
            blocks += [Block(source, block.scope, step) for step in steps]
    return tuple(block for block in blocks if settings.order > 0 or block.scope < Scope.PAIR)


def _min_count(settings: FeatureSettings) -> int:
    return settings.min_count or (3 if PRESETS[settings.set].indicators else 1)


def _seen_entries(features: Features, data: Sequences, scores: Scores | None, y: Ints) -> Entries:
    """Find the (attribute, labels) combinations that occur in the training data."""
    labels = len(features.labels)
    position = data.positions
    length = np.repeat(data.lengths, data.lengths)
    known = y >= 0
    applies = {
        Scope.LABEL: known,
        Scope.FIRST: known & (position == 0),
        Scope.LAST: known & (position == length - 1),
        Scope.PAIR: known & np.roll(known, 1) & (position > 0),
    }
    sources = {block.source for block in features.blocks}
    matrices = {source: features.attributes(source, data, scores) for source in sources}
    counts, cells = [np.empty(0, np.int64)], [np.empty(0, np.int64)]
    for block in features.blocks:
        inside = (position + block.step >= 0) & (position + block.step < length)
        items = np.flatnonzero(applies[block.scope] & inside)
        cell = y[items] + (labels * y[items - 1] if block.scope == Scope.PAIR else 0)
        matrix, size = matrices[block.source], features.cells(block)
        found, starts = gather(matrix.starts, items + block.step)
        keys = matrix.columns[found].astype(np.int64) * size + np.repeat(cell, np.diff(starts))
        keys = np.sort(keys[matrix.values[found] != 0])
        keys = keys[np.diff(keys, prepend=-1) > 0]
        if block == TRANSITION and not known.all():  # unlabelled items may hide any transition
            keys = np.arange(size)
        counts.append(np.bincount(keys // size, minlength=matrix.width))
        cells.append(keys % size)
    return Entries(offsets_of(np.concatenate(counts)), np.concatenate(cells).astype(np.int32))
