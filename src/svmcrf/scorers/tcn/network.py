"""The network's layers, and their gradients by backpropagation.

    hidden = inputs @ first + first_bias
    for each block:
        hidden += dropout(relu(batch_norm(convolve(hidden)))) @ mixer + mixer_bias
    outputs = hidden @ last + last_bias

A batch is a matrix with a column for each channel, in which row `t * crops + c` is position t of
crop c. A shift in time is then a shift of whole rows, so a convolution is one matrix product for
each of its taps, with no copy. Positions outside a crop count as zeros.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields, replace

import numpy as np

from svmcrf.arrays import Floats, Ints, require_array
from svmcrf.storage.schema import stored

TAPS = 3
_EPSILON = 1e-5  # added to batch norm's variance


@stored("tcn-weights")
@dataclass(frozen=True, eq=False)
class Parameters:
    """The network's parameters, or a gradient with respect to them."""

    first: Floats  # (inputs, channels)
    first_bias: Floats  # (channels,)
    kernels: Floats  # (blocks, TAPS, channels, channels)
    gains: Floats  # (blocks, channels): batch norm multiplies by these
    shifts: Floats  # (blocks, channels): and adds these
    mixers: Floats  # (blocks, channels, channels)
    mixer_biases: Floats  # (blocks, channels)
    last: Floats  # (channels, outputs)
    last_bias: Floats  # (outputs,)

    @classmethod
    def random(
        cls, inputs: int, channels: int, blocks: int, outputs: int, rng: np.random.Generator
    ) -> "Parameters":
        """Draw each matrix uniformly from within 1 / sqrt(its inputs), as PyTorch does."""

        def uniform(fan_in: int, *shape: int) -> Floats:
            return (rng.uniform(-1, 1, shape) / np.sqrt(fan_in)).astype(np.float32)

        return cls(
            first=uniform(inputs, inputs, channels),
            first_bias=uniform(inputs, channels),
            kernels=uniform(TAPS * channels, blocks, TAPS, channels, channels),
            gains=np.ones((blocks, channels), np.float32),
            shifts=np.zeros((blocks, channels), np.float32),
            mixers=uniform(channels, blocks, channels, channels),
            mixer_biases=np.zeros((blocks, channels), np.float32),
            last=uniform(channels, channels, outputs),
            last_bias=np.zeros(outputs, np.float32),
        )

    def arrays(self) -> list[Floats]:
        return [getattr(self, each.name) for each in fields(self)]

    def check(self, inputs: int, blocks: int) -> None:
        """Raise an InputError unless the arrays fit each other and these sizes."""
        channels, outputs = self.first_bias.size, self.last_bias.size
        square, by_block = (channels, channels), (blocks, channels)
        shapes = (
            *((inputs, channels), (channels,)),
            *((blocks, TAPS, *square), by_block, by_block, (blocks, *square), by_block),
            *((channels, outputs), (outputs,)),
        )
        for array, shape in zip(self.arrays(), shapes, strict=True):
            require_array("the network's weights", array, np.float32, *shape)

    def with_fixed_norm(self, means: Floats, variances: Floats) -> "Parameters":
        """Fold these statistics, as (blocks, channels), into the gains and shifts for `predict`."""
        gains = self.gains / np.sqrt(variances + _EPSILON)
        return replace(self, gains=gains, shifts=self.shifts - means * gains)


def predict(weights: Parameters, taps: Ints, inputs: Floats) -> Floats:
    """Return the outputs for one sequence, given weights from `with_fixed_norm`.

    `taps` has a row for each block: the positions that it reads, relative to the one it writes.
    """
    hidden = inputs @ weights.first + weights.first_bias
    for block, offsets in enumerate(taps):
        active = _convolve(hidden, weights.kernels[block], offsets)
        active *= weights.gains[block]
        active += weights.shifts[block]
        hidden += np.maximum(active, 0, out=active) @ weights.mixers[block]
        hidden += weights.mixer_biases[block]
    return hidden @ weights.last + weights.last_bias


class TrainingPass:
    """A forward pass over one batch, which keeps what the backward pass needs.

    `dropout` multiplies each block's activations, and has the shape (blocks, crops, channels).
    `means` and `variances` are the statistics that batch norm found.
    """

    def __init__(self, weights: Parameters, taps: Ints, inputs: Floats, dropout: Floats) -> None:
        self._weights, self._inputs, self._dropout = weights, inputs, dropout
        self._taps = taps * dropout.shape[1]  # in rows
        self.means, self.variances = np.empty_like(weights.gains), np.empty_like(weights.gains)
        self._kept: list[tuple[Floats, Floats, Floats]] = []
        hidden: Floats = inputs @ weights.first + weights.first_bias
        for block in range(len(taps)):
            hidden = self._forward(block, hidden)
        self._hidden = hidden
        self.outputs = hidden @ weights.last + weights.last_bias

    def gradient(self, d_outputs: Floats) -> Parameters:
        """Return a loss's gradient, given its gradient with respect to `outputs`."""
        gradient = Parameters(*map(np.empty_like, self._weights.arrays()))
        gradient.last[:], gradient.last_bias[:] = self._hidden.T @ d_outputs, _sums(d_outputs)
        d_hidden = d_outputs @ self._weights.last.T
        for block in reversed(range(len(self._taps))):
            self._backward(block, d_hidden, gradient)
        gradient.first[:], gradient.first_bias[:] = self._inputs.T @ d_hidden, _sums(d_hidden)
        return gradient

    def _forward(self, block: int, hidden: Floats) -> Floats:
        weights = self._weights
        centred = _convolve(hidden, weights.kernels[block], self._taps[block])
        self.means[block] = _sums(centred) / len(hidden)
        centred -= self.means[block]
        self.variances[block] = _sums(centred * centred) / len(hidden)
        active = centred * self._scale(block)
        active += weights.shifts[block]
        np.maximum(active, 0, out=active)
        self._drop(block, active)
        self._kept.append((hidden, centred, active))
        result = active @ weights.mixers[block]
        result += weights.mixer_biases[block]
        result += hidden
        return result

    def _backward(self, block: int, d_hidden: Floats, gradient: Parameters) -> None:
        """Fill in one block's part of `gradient`, and add its share to `d_hidden`."""
        weights, (hidden, centred, active) = self._weights, self._kept[block]
        gradient.mixers[block], gradient.mixer_biases[block] = active.T @ d_hidden, _sums(d_hidden)
        d = d_hidden @ weights.mixers[block].T
        d *= active > 0
        self._drop(block, d)

        # Batch norm's mean and variance depend on its input too, so the parts of the gradient that
        # lie along a constant and along the centred input are removed.
        variance, along = self.variances[block] + _EPSILON, _sums(d * centred)
        gradient.shifts[block], gradient.gains[block] = _sums(d), along / np.sqrt(variance)
        d -= gradient.shifts[block] / len(d)
        d -= centred * (along / (variance * len(d)))
        d *= self._scale(block)

        for tap, (written, read) in enumerate(_overlaps(len(d), self._taps[block])):
            gradient.kernels[block, tap] = hidden[read].T @ d[written]
            d_hidden[read] += d[written] @ weights.kernels[block, tap].T

    def _scale(self, block: int) -> Floats:
        return self._weights.gains[block] / np.sqrt(self.variances[block] + _EPSILON)

    def _drop(self, block: int, values: Floats) -> None:
        by_position = values.reshape(-1, self._dropout[block].size)
        by_position *= self._dropout[block].ravel()


def cross_entropy_gradient(outputs: Floats, codes: Ints, weights: Floats) -> Floats:
    """Return the gradient of the weighted mean of -log softmax(outputs)[codes], over the rows."""
    by_label = np.ascontiguousarray(outputs.T)  # NumPy is slow to reduce short rows
    probabilities = np.exp(by_label - by_label.max(axis=0))
    probabilities /= probabilities.sum(axis=0)
    probabilities[codes, np.arange(len(codes))] -= 1
    return (probabilities * (weights / (weights.sum() or 1))).T


def _convolve(values: Floats, kernel: Floats, offsets: Ints) -> Floats:
    """Return the matrix whose row t is the sum over k of values[t + offsets[k]] @ kernel[k]."""
    result = np.zeros_like(values)
    for matrix, (written, read) in zip(kernel, _overlaps(len(values), offsets), strict=True):
        result[written] += values[read] @ matrix
    return result


def _overlaps(rows: int, offsets: Sequence[int] | Ints) -> Iterator[tuple[slice, slice]]:
    """For each offset, yield the rows t for which row t + offset exists, and those rows."""
    for offset in offsets:
        count, written, read = max(0, rows - abs(offset)), max(0, -offset), max(0, offset)
        yield slice(written, written + count), slice(read, read + count)


def _sums(values: Floats) -> Floats:
    """Sum each column. A product with ones is several times as quick as `sum`."""
    return np.ones(len(values), values.dtype) @ values
