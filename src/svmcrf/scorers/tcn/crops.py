"""How items are grouped into the network's positions, and the random crops that it trains on.

A position writes the scores of `stride` items. It reads those, and half as many on each side.
"""

from dataclasses import dataclass

import numpy as np

from svmcrf.arrays import Floats, Ints, owner_of

CROPS = 8  # in a batch
_SPEED_CHANGE = 0.15  # the most by which a crop is made faster or slower
_NOISE = 0.15  # the deviation of a crop's gain, and of its columns' offsets
_MANY_INPUTS, _DROPPED_INPUTS = 32, 0.2  # with more columns than that, a crop drops this share


def items_read(positions: int, stride: int) -> Ints:
    """Return the items that each position reads, counted from the first that any writes."""
    return stride * np.arange(positions)[:, None] + np.arange(-(stride // 2), 3 * stride // 2)


@dataclass(frozen=True, eq=False)
class Batch:
    """Some crops, with their rows in the order that `network.py` describes."""

    inputs: Floats  # a row for each position
    codes: Ints  # for each item that those positions write
    weights: Floats  # likewise, with 0 for an unlabelled item


class Crops:
    """Draws crops around labelled items, and varies their speed, gain and offsets.

    `values`, `codes` and `weights` have a row for each item: its inputs, its label, and its weight,
    which is 0 if it is not to be learnt from. `read` is `items_read` for one crop.
    """

    def __init__(
        self, offsets: Ints, values: Floats, codes: Ints, weights: Floats, read: Ints, stride: int
    ) -> None:
        self._offsets, self._values, self._codes, self._weights = offsets, values, codes, weights
        self._labelled, self._read, self._stride = np.flatnonzero(weights), read, stride

    def draw(self, rng: np.random.Generator) -> Batch:
        centres = rng.choice(self._labelled, CROPS)
        sequences = owner_of(self._offsets, centres)
        firsts, ends = self._offsets[sequences], self._offsets[sequences + 1]
        speeds = rng.uniform(1 - _SPEED_CHANGE, 1 + _SPEED_CHANGE, CROPS)
        lengths = len(self._read) * self._stride * speeds
        # Each crop holds its centre at a random place, and is then moved inside its sequence.
        starts = np.maximum(
            np.minimum(centres + 1 - lengths * rng.random(CROPS), ends - lengths), firsts
        )
        wanted = (starts[:, None] + self._read[:, None] * speeds[:, None]).astype(np.int64)
        items = wanted.clip(firsts[:, None], ends[:, None] - 1)  # (positions, crops, items read)

        written = slice(self._stride // 2, self._stride // 2 + self._stride)
        weights = (self._weights[items] * (wanted == items))[..., written]
        inputs = self._values.take(items, axis=0).reshape(*items.shape[:2], -1)
        gains, shifts = (np.tile(each, items.shape[2]) for each in self._distortions(rng))
        inputs *= gains
        inputs += shifts
        codes = self._codes[items[..., written]]
        return Batch(inputs.reshape(-1, inputs.shape[2]), codes.ravel(), weights.ravel())

    def _distortions(self, rng: np.random.Generator) -> tuple[Floats, Floats]:
        """Return a gain and an offset for each crop and column. A dropped column has the gain 0."""
        shape = CROPS, self._values.shape[1]
        gains = rng.normal(1, _NOISE, (CROPS, 1)) * np.ones(shape)
        if shape[1] > _MANY_INPUTS:
            gains *= dropout_mask(rng, _DROPPED_INPUTS, shape)
        return gains.astype(np.float32), rng.normal(0, _NOISE, shape).astype(np.float32)


def dropout_mask(rng: np.random.Generator, share: float, shape: tuple[int, ...]) -> Floats:
    """Return random factors with a mean of 1, of which about `share` are 0."""
    return (rng.random(shape) >= share) / np.float32(1 - share)
