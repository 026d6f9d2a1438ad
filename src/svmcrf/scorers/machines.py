"""Trained binary machines, and their decision values by blocked matrix products."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from svmcrf.arrays import Floats, Ints, require_array, require_indices
from svmcrf.data.sequences import SparseRows
from svmcrf.errors import require
from svmcrf.scorers.kernels import KernelFunction, Matrix

ITEMS_A_BLOCK = 512
VECTORS_A_BLOCK = 256  # with the items above, a block of kernel values fits the processor's cache

Decide = Callable[[Matrix], Floats]
"""From a block of items to their (items, machines) decision values."""


@dataclass(frozen=True, eq=False)
class LinearMachines:
    """f(x) = x @ weights + bias."""

    weights: Floats  # float32 (columns, machines)
    bias: Floats  # float32 (machines,)

    def __post_init__(self) -> None:
        require_array("the machines' biases", self.bias, np.float32, None)
        require_array("the machines' weights", self.weights, np.float32, None, len(self.bias))

    @property
    def width(self) -> int:
        return len(self.weights)

    def decider(self) -> Decide:
        return lambda items: items @ self.weights + self.bias


@dataclass(frozen=True, eq=False)
class VectorGroup:
    """Support vectors that serve the same machines: a label's, or all of them."""

    vectors: Floats | SparseRows  # float32 (vectors, columns)
    machines: Ints  # int32
    coefficients: Floats  # float32 (machines, vectors)

    def __post_init__(self) -> None:
        if not isinstance(self.vectors, SparseRows):
            require_array("the support vectors", self.vectors, np.float32, None, None)
        require_array("the support vectors' machines", self.machines, np.int32, None)
        shape = len(self.machines), self.vectors.shape[0]
        require_array("the support vectors' coefficients", self.coefficients, np.float32, *shape)


@dataclass(frozen=True, eq=False)
class KernelMachines:
    """f(x) = bias + the sum over support vectors z of coefficient(z) k(x, z).

    Of the L (L - 1) / 2 pairs of labels, a vector serves only its own label's L - 1. Grouping
    the vectors by label leaves all the other coefficients, which are zero, out of the products.
    """

    kernel: KernelFunction
    groups: tuple[VectorGroup, ...]
    bias: Floats  # float32 (machines,)

    def __post_init__(self) -> None:
        require_array("the machines' biases", self.bias, np.float32, None)
        widths = {group.vectors.shape[1] for group in self.groups}
        require(len(widths) == 1, "the support vectors differ in width")
        for group in self.groups:
            require_indices("the support vectors' machines", group.machines, len(self.bias))

    @property
    def width(self) -> int:
        return self.groups[0].vectors.shape[1]

    def decider(self) -> Decide:
        vectors = [self.kernel.right(as_matrix(group.vectors)) for group in self.groups]

        def decide(items: Matrix) -> Floats:
            left = self.kernel.left(items)
            values = np.zeros((len(self.bias), items.shape[0]))
            for group, right in zip(self.groups, vectors, strict=True):
                values[group.machines] += kernel_sums(self.kernel, left, right, group.coefficients)
            return values.T + self.bias

        return decide


def kernel_sums(
    kernel: KernelFunction, left: Matrix, right: Matrix, coefficients: Floats
) -> Floats:
    """coefficients @ k(right, left), in short float32 sums that are added up in float64."""
    sums = np.zeros((*coefficients.shape[:-1], left.shape[0]))
    for vectors in blocks(right.shape[0], VECTORS_A_BLOCK):
        sums += coefficients[..., vectors] @ kernel.between(right[vectors], left)
    return sums


def blocks(count: int, size: int = ITEMS_A_BLOCK) -> list[slice]:
    return [slice(start, start + size) for start in range(0, count, size)]


def as_matrix(rows: Floats | SparseRows) -> Matrix:
    return rows.scipy() if isinstance(rows, SparseRows) else rows
