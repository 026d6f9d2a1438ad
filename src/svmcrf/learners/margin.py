"""The structured SVM with Hamming loss, trained in the dual until the duality gap is small.

Memory: two weight vectors, and a few label pairs an item.
"""

from collections.abc import Iterator

import numpy as np

from svmcrf.arrays import Floats, Ints
from svmcrf.features.design import Design
from svmcrf.learners.dual import KernelBlock, Marginals, dual_pass, scratch_for
from svmcrf.learners.memory import require_memory
from svmcrf.learners.vectors import dot

TOLERANCE = 0.02
MAX_ITERATIONS = 500
_PASSES = 4  # an iteration


class Dual:
    """The solver's state. It starts with all mass on the truth, where the weights are 0."""

    def __init__(self, design: Design, y: Ints, w: Floats, sigma: float, seed: int) -> None:
        require_memory(design, 2, "the structured SVM", "raise features.min_count")
        w[:] = 0
        self.design, self.y, self.w, self.variance = design, y, w, sigma**2
        self.mu = Marginals.on_truth(y, design.offsets)
        self.gaps = np.ones(len(design.offsets) - 1)
        self.scratch = scratch_for(design)
        self.rng = np.random.default_rng(seed)

    def improve(self, sequences: Ints, block: KernelBlock) -> None:
        """One pass over the sequences, then a few over those that hold most of the gap."""
        for _ in range(_PASSES):
            self.mu = self.mu.with_room(1)
            self._visit(self.rng.permutation(sequences), block, self.variance)
            gaps = self.gaps[sequences]
            sequences = sequences[gaps >= 0.2 * min(gaps.mean(), gaps.max())]
            if not len(sequences):
                break

    def losses(self, sequences: Ints, block: KernelBlock) -> tuple[float, float]:
        """The hinge loss, and the Hamming loss that the dual expects."""
        return self._visit(sequences, block, 0.0)

    def relative_gap(self, hinge: float, expected: float, kernel_norm: float = 0.0) -> float:
        """(primal - dual) / primal: a bound on the objective's distance from its optimum."""
        penalty = (dot(self.w, self.w) + kernel_norm) / (2 * self.variance)
        primal, dual = hinge + penalty, expected - penalty
        return (primal - dual) / primal if primal > 0 else 0.0

    def _visit(self, sequences: Ints, block: KernelBlock, variance: float) -> tuple[float, float]:
        state = (self.design, self.y, self.w, self.mu, block)
        return dual_pass(*state, sequences, variance, self.scratch, self.gaps)


def max_margin(
    design: Design, y: Ints, w: Floats, sigma: float, tolerance: float, seed: int
) -> Iterator[tuple[float, bool]]:
    """Train `w` in place, yielding the relative duality gap. Converged: within `tolerance`."""
    dual = Dual(design, y, w, sigma, seed)
    sequences = np.arange(len(design.offsets) - 1)
    linear = KernelBlock.none(len(sequences))
    while True:
        dual.improve(sequences, linear)
        gap = dual.relative_gap(*dual.losses(sequences, linear))
        yield gap, gap <= tolerance
