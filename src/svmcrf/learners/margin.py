"""The structured SVM with Hamming loss, trained in the dual until the duality gap is small.

`kernels/frank_wolfe.hpp` derives the dual and takes its steps.
Memory: three weight vectors, and a few label pairs an item.
"""

from collections.abc import Iterator
from itertools import repeat
from typing import NamedTuple

import numpy as np

from svmcrf.arrays import Floats, Ints
from svmcrf.chain.design import Design, short_calls
from svmcrf.kernels import frank_wolfe, vectors
from svmcrf.learners.memory import require_memory

TOLERANCE = 0.02
MAX_ITERATIONS = 500
# On few items that gap can cost over .01 of accuracy, and iterations are cheap. So for a while,
# a smaller one is asked for.
_FEW_ITEMS, _FEW_ITERATIONS, _FINE_TOLERANCE = 2000, 100, 0.004
_PASSES = 4  # an iteration


class PairMasses(NamedTuple):
    """The dual's marginals on pairs of labels.

    Item i gives `mass[i, m]` to the labels `before[i, m], label[i, m]`, for each m < `used[i]`.
    """

    before: Ints  # int32; 0 at a sequence's first item
    label: Ints  # int32
    mass: Ints  # int64
    used: Ints  # int32

    @classmethod
    def on_truth(cls, y: Ints, offsets: Ints) -> "PairMasses":
        before = np.roll(y, 1)
        before[offsets[:-1]] = 0
        mass = np.full((len(y), 1), frank_wolfe.WHOLE_MASS)
        return cls(before[:, None], y[:, None].copy(), mass, np.ones(len(y), np.int32))

    def with_room(self) -> "PairMasses":
        """Make room for one more pair at each item, which is the most that a pass can add."""
        if self.used.max() < self.mass.shape[1]:
            return self
        before, label, mass = (np.pad(table, ((0, 0), (0, 4))) for table in self[:3])
        return PairMasses(before, label, mass, self.used)


class KernelBlock(NamedTuple):
    """Label weights in a kernel's space, sum_i beta[y, i] phi(x_i), over a batch of B items."""

    rows: Ints  # (sequences,) each sequence's first row in the batch
    gram: Floats  # (B, B); empty for a linear model
    beta: Floats  # (L, B)
    scores: Floats  # (L, B) the label potentials that these weights give

    @classmethod
    def none(cls, sequences: int) -> "KernelBlock":
        empty = np.empty((0, 0), np.float32)
        return cls(np.zeros(sequences, np.int64), empty, empty, empty)


class Dual:
    """The dual solver's state. It starts with all mass on the true labels, and weights of 0."""

    def __init__(self, design: Design, y: Ints, sigma: float, seed: int) -> None:
        require_memory(design, 2, 1, "the structured SVM", "raise features.min_count")
        self.design, self.y, self.w, self.variance = design, y, design.zeros(), sigma**2
        self.work = design.work()
        self.mu = PairMasses.on_truth(y, design.offsets)
        self.gaps = np.ones(len(design.offsets) - 1)
        self.scratch = design.zeros()
        self.rng = np.random.default_rng(seed)

    def improve(self, sequences: Ints, block: KernelBlock) -> None:
        """Make one pass over the sequences, and then a few over those with the largest gaps."""
        for _ in range(_PASSES):
            self.mu = self.mu.with_room()
            self._visit(self.rng.permutation(sequences), block, self.variance)
            gaps = self.gaps[sequences]
            sequences = sequences[gaps >= 0.2 * min(gaps.mean(), gaps.max())]
            if not len(sequences):
                break

    def losses(self, sequences: Ints, block: KernelBlock) -> tuple[float, float]:
        """Return the sequences' hinge loss, and the Hamming loss that the dual expects of them."""
        return self._visit(sequences, block, 0.0)

    def relative_gap(self, hinge: float, expected: float, kernel_norm: float = 0.0) -> float:
        """Return the duality gap, a bound on the distance from the optimum, over the primal.

        Under a strong penalty the primal stays near its value at w = 0, which is 1 for each item,
        whichever way w points. The gap is then relative to what can be gained from there.
        """
        penalty = (vectors.dot(self.w, self.w) + kernel_norm) / (2 * self.variance)
        primal, dual = hinge + penalty, expected - penalty
        scale = min(primal, 4 * (len(self.y) - dual) + 0.01 * len(self.y))
        return (primal - dual) / scale if scale > 0 else 0.0

    def _visit(self, sequences: Ints, block: KernelBlock, variance: float) -> tuple[float, float]:
        losses = [
            frank_wolfe.dual_pass(self, block, call, variance)
            for call in short_calls(sequences, self.work)
        ]
        hinge, expected = map(sum, zip(*losses, strict=True))
        return hinge, expected


def tolerances(written: float | None, items: int) -> Iterator[float]:
    """Yield, for each iteration in turn, the gap below which the solver has converged."""
    if written is None and items <= _FEW_ITEMS:
        yield from repeat(_FINE_TOLERANCE, _FEW_ITERATIONS)
    yield from repeat(written or TOLERANCE)


def max_margin(
    design: Design, y: Ints, w: Floats, sigma: float, tolerance: float | None, seed: int
) -> Iterator[tuple[float, bool]]:
    """Train `w` in place, and yield (relative duality gap, converged) after each iteration."""
    dual = Dual(design, y, sigma, seed)
    sequences = np.arange(len(design.offsets) - 1)
    linear = KernelBlock.none(len(sequences))
    for wanted in tolerances(tolerance, design.items):
        dual.improve(sequences, linear)
        gap = dual.relative_gap(*dual.losses(sequences, linear))
        w[:] = design.plain(dual.w)
        yield gap, gap <= wanted
