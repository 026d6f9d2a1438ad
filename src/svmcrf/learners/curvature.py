"""A preconditioner for L-BFGS, which estimates the likelihood's curvature from the inputs alone.

For each cell of a block, the Hessian is roughly the inputs' matrix of products. A solver that
ignores this crawls where columns differ in scale, share an offset or are correlated, and then takes
its slow progress for convergence.
"""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np

from svmcrf.arrays import Floats, Ints, owner_of
from svmcrf.chain.design import FIRST, LAST, Design, PlacedBlock
from svmcrf.data.sequences import gather

# The variance of an item's labels near the optimum, summed over them. Both were chosen by the
# iterations that training took. A rare attribute tends to lie on doubtful items, so in wide, full
# rows the counts overstate how much the curvatures differ.
_LABEL_VARIANCE, _WIDE_LABEL_VARIANCE = 0.01, 0.001
_ONE_ITEM = 0.04  # that variance at the item which gave a weight its place, chosen likewise
_JOINT = 2048  # the most attributes whose products are all worked out
_PRODUCTS = 2**33  # multiply-adds to spend on that
_PIECE = 2**22  # values summed at a time

Preconditioner = Callable[[Floats], Floats]


class Moments(NamedTuple):
    """Sums over all items, with an entry for each attribute of a source."""

    counts: Floats  # of values that are stored
    sums: Floats
    squares: Floats


def moments(design: Design, source: int, width: int) -> Moments:
    counts, sums, squares = np.zeros((3, width))
    if source == design.dense_source:
        step = 1 + _PIECE // width
        for start in range(0, design.items, step):
            rows = design.dense[start : start + step]
            sums += rows.sum(axis=0, dtype=np.float64)
            squares += np.einsum("ij,ij->j", rows, rows, dtype=np.float64)
        return Moments(counts + design.items, sums, squares)
    first, end = design.source_starts(source)[[0, -1]]
    for start in range(first, end, _PIECE):
        piece = slice(start, min(start + _PIECE, end))
        columns, values = design.columns[piece].astype(np.intp), design.values[piece].astype(float)
        counts += np.bincount(columns, minlength=width)
        sums += np.bincount(columns, values, width)
        squares += np.bincount(columns, values * values, width)
    return Moments(counts, sums, squares)


def per_weight(design: Design, block: PlacedBlock, values: Floats) -> Floats:
    """Expand a value for each of the block's attributes into a value for each of its weights."""
    if design.seen_only:
        return values[design.keys(block) // block.cells]
    return np.repeat(values, block.cells)


def inverse_hessian(design: Design, sigma: float) -> Preconditioner:
    """Return a function that multiplies a plain vector by an estimate of the inverse Hessian.

    The narrow blocks of a scope are whitened together. In a wide block, steps are scaled for each
    attribute, and shortened along the mean input, which all items have in common.
    """
    prior, labels, items = sigma**-2, design.chain.labels, design.items
    measured = cache(lambda source, width: moments(design, source, width))
    diagonal = np.empty(design.size, np.float32)
    patterns = len(design.chain.shorter)
    diagonal[design.size - patterns :] = 1 / (
        prior + _LABEL_VARIANCE * items / max(patterns, labels**2)
    )
    whitened: list[tuple[Ints, Ints, int, Floats]] = []
    centred: list[tuple[slice, Floats]] = []

    def least(block: PlacedBlock) -> Floats:
        """Return each attribute's least curvature, which for a seen weight is one item's."""
        counts, _, squares = measured(block.source, block.width)
        return np.maximum(prior, design.seen_only * _ONE_ITEM * squares / counts.clip(min=1))

    for scope in np.unique(design.blocks[:, 1]):
        blocks = [block for block in design.placed_blocks() if block.scope == scope]
        share = design.sequences / items if scope in (FIRST, LAST) else 1.0
        share, narrow = share / blocks[0].cells, _narrow(design, blocks)
        for block in blocks:
            _, sums, squares = measured(block.source, block.width)
            variance = (
                _LABEL_VARIANCE if block in narrow or design.seen_only else _WIDE_LABEL_VARIANCE
            )
            steps = 1 / (least(block) + share * variance * squares)
            diagonal[block.span] = per_weight(design, block, steps)
            # The next sharpest direction holds about an eighth of the attributes' variance.
            along = (steps * sums**2).sum() / items
            others = max((steps * squares).sum() - along, 1e-4 * along) / 8
            if block not in narrow and not design.seen_only and along > others:
                scale = (1 - others / along) / along / items
                centred.append((block.span, (steps * sums * scale**0.5).astype(np.float32)))
        if sum(block.width for block in narrow) > 1:
            squares = np.concatenate([measured(b.source, b.width).squares for b in narrow])
            hessian = share * _LABEL_VARIANCE * _products(design, narrow, squares)
            hessian += np.diag(np.concatenate(list(map(least, narrow))))
            whitened.append((*_table_places(design, narrow), blocks[0].cells, _inverse(hessian)))

    def precondition(vector: Floats) -> Floats:
        result = vector * diagonal
        for span, mean in centred:
            along = mean @ vector[span].reshape(len(mean), -1)
            result[span] -= np.outer(mean, along).ravel()
        for weights, spots, cells, inverse in whitened:
            table = np.zeros(len(inverse) * cells)
            table[spots] = vector[weights]
            result[weights] = (inverse @ table.reshape(-1, cells)).ravel()[spots]
        return result

    return precondition


def _narrow(design: Design, blocks: list[PlacedBlock]) -> list[PlacedBlock]:
    """Return the narrowest blocks, as many as cost one pass over the data to whiten."""
    chosen, width, values = [], 0, 0
    for block in sorted(blocks, key=lambda block: block.width):
        width, values = width + block.width, values + len(design.source_values(block.source))
        if width <= _JOINT and width**2 <= max(values, 2**16):
            chosen.append(block)
    return chosen


def _products(design: Design, blocks: list[PlacedBlock], squares: Floats) -> Floats:
    """Estimate the sum of x x' over items from a sample, where x is what the blocks read."""
    width = len(squares)
    count = min(design.items, max(3 * width, min(_PRODUCTS // width**2, _PIECE // 4 // width)))
    items = np.sort(np.random.default_rng(0).choice(design.items, count, replace=False))
    sequence = owner_of(design.offsets, items)
    sample, column = np.zeros((count, width)), 0
    for block in blocks:
        read = items + block.step
        inside = (design.offsets[sequence] <= read) & (read < design.offsets[sequence + 1])
        rows, read = np.flatnonzero(inside), read[inside]
        if block.source == design.dense_source:
            sample[rows, column : column + block.width] = design.dense[read]
        else:
            entries, starts = gather(design.source_starts(block.source), read)
            spots = np.repeat(rows, np.diff(starts)), column + design.columns[entries]
            sample[spots] = design.values[entries]
        column += block.width
    products = sample.T @ sample * (design.items / count)
    np.fill_diagonal(products, np.maximum(products.diagonal(), squares / 2))  # for rare attributes
    return products


def _inverse(matrix: Floats) -> Floats:
    """Invert a positive definite matrix, but for directions that float32 weights cannot resolve."""
    scales = np.outer(*[matrix.diagonal() ** -0.5] * 2)
    return np.linalg.inv(matrix * scales + 1e-9 * np.eye(len(matrix))) * scales


def _table_places(design: Design, blocks: list[PlacedBlock]) -> tuple[Ints, Ints]:
    """Return the blocks' weights, and where each lies in a table of attributes by cells."""
    weights, spots, first = [], [], 0
    for block in blocks:
        weights.append(np.arange(block.span.start, block.span.stop))
        spots.append(first + design.keys(block))
        first += block.width * block.cells
    return np.concatenate(weights), np.concatenate(spots)
