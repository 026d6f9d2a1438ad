"""The likelihood of many short sequences with few labels, computed in batches of like length.

This is the case of names in text, where it takes a third of the time that one sequence after
another does. `kernels/batched_likelihood.hpp` has the loops.
"""

from typing import Any

import numpy as np

from svmcrf.arrays import Floats, Ints, aligned_zeros
from svmcrf.chain.design import LABEL, PAIR, Design
from svmcrf.chain.padding import HALF_LANES, LANES, NARROW_LANES
from svmcrf.kernels import batched_likelihood, inference
from svmcrf.parallel import map_threads

_BATCH = batched_likelihood.BATCH  # sequences side by side
_MAX_CELLS = 2**25  # in the table of all attributes' rows, which then takes 128 MB
_MAX_LENGTH = 2**13
_MAX_SHARDS = 8


def suits_batches(design: Design, y: Ints) -> bool:
    """Whether this is a plain chain on sparse inputs, fully labelled, with batches half full."""
    longest = np.sort(np.diff(design.offsets))[::-_BATCH]
    return bool(
        design.chain.labels <= LANES
        and design.chain.order == 1
        and design.shared_edge
        and design.dense_source < 0
        and set(design.blocks[:, 1]) == {LABEL, PAIR}
        and design.blocks[:, 3].sum() * _row_length(design.chain.labels) <= _MAX_CELLS
        and design.sequences >= 4 * _BATCH
        and longest[0] <= _MAX_LENGTH
        and longest.sum() * _BATCH <= 2 * design.items
        and y.min() >= 0
    )


def _row_length(labels: int) -> int:
    return next(row for row in (NARROW_LANES, HALF_LANES, LANES) if labels <= row)


class BatchedLikelihood:
    """The loss and gradient for a design that `suits_batches`.

    The kernel's weights are a padded row for each attribute, and then the L * L transitions.
    """

    def __init__(self, design: Design, y: Ints, threads: int) -> None:
        self._labels = labels = design.chain.labels
        self._row = row = _row_length(labels)
        attributes, places = int(design.blocks[:, 3].sum()), []
        for block in design.placed_blocks():
            keys = design.keys(block)
            own = (block.first + keys // labels) * row + keys % labels
            places.append(own if block.scope == LABEL else attributes * row + keys)
        self._places = np.concatenate(places)  # of the plain weights among the kernel's
        order = np.argsort(-np.diff(design.offsets), kind="stable")
        batches = np.pad(order, (0, -len(order) % _BATCH), constant_values=-1).reshape(-1, _BATCH)
        # As elsewhere, shards depend on the data alone, and each pays for its own gradient.
        read = (block.source for block in design.placed_blocks() if block.scope == LABEL)
        entries = sum(len(design.source_values(source)) for source in read)
        count = 2 ** int(np.log2(np.clip(entries / (8 * attributes + 1e5), 1, _MAX_SHARDS)))
        self._w = aligned_zeros(attributes * row + labels**2)

        def shard(first: int) -> tuple[Any, Floats]:
            packed = batched_likelihood.PackedBatches(design, y, batches[first::count].copy())
            return packed, aligned_zeros(len(self._w))

        self._shards, self._threads = map_threads(shard, range(count), threads), threads

    def loss(self, w: Floats) -> tuple[float, Floats] | None:
        """Return the loss and its gradient, or None if the transitions are too large to scale."""
        self._w[self._places] = w
        if np.abs(self._w[-(self._labels**2) :]).max() > inference.SAFE_STEP:
            return None

        def run(shard: tuple[Any, Floats]) -> tuple[float, Floats]:
            batches, gradient = shard
            gradient.fill(0)
            loss = batched_likelihood.add_gradients(batches, self._row, self._w, gradient)
            return loss, gradient.take(self._places)

        losses, gradients = zip(*map_threads(run, self._shards, self._threads), strict=True)
        return sum(losses), sum(gradients[1:], gradients[0])
