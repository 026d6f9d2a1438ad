"""Fitted binary classifiers, linear or with a kernel, and their decision values."""

from dataclasses import dataclass

import numpy as np

from svmcrf.arrays import Floats, require_array
from svmcrf.data.matrices import Matrix, as_matrix, blocks
from svmcrf.data.sequences import SparseRows
from svmcrf.errors import require
from svmcrf.kernels import svm
from svmcrf.scorers.base import Decide, FittedItemScorer
from svmcrf.scorers.kernels import KernelFunction
from svmcrf.storage.schema import stored


@stored("linear-machines")
@dataclass(frozen=True, eq=False)
class LinearMachines(FittedItemScorer):
    """Linear classifiers, with the decision values f(x) = x @ weights + bias."""

    weights: Floats  # float32 (columns, machines)
    bias: Floats  # float32 (machines,)

    def __post_init__(self) -> None:
        require_array("the machines' biases", self.bias, np.float32, None)
        require_array("the machines' weights", self.weights, np.float32, None, len(self.bias))

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.weights), len(self.bias)

    def decider(self, inputs: Matrix) -> Decide:
        return lambda block: inputs[block] @ self.weights + self.bias


@stored("kernel-machines")
@dataclass(frozen=True, eq=False)
class KernelMachines(FittedItemScorer):
    """Kernel classifiers: f(x) = bias + the sum of coefficient(z) k(z, x) over vectors z.

    The classifiers share their support vectors, so each kernel value is computed once. The
    coefficients are sparse, as a vector serves few classifiers. Sums are kept in float64, because
    their terms almost cancel.
    """

    kernel: KernelFunction
    vectors: Floats | SparseRows  # float32 (vectors, columns)
    coefficients: SparseRows  # (vectors, machines)
    bias: Floats  # float32 (machines,)

    def __post_init__(self) -> None:
        if not isinstance(self.vectors, SparseRows):
            require_array("the support vectors", self.vectors, np.float32, None, None)
        require_array("the machines' biases", self.bias, np.float32, None)
        fits = self.coefficients.shape == (self.vectors.shape[0], len(self.bias))
        require(fits, "the support vectors and their coefficients differ in number")

    @property
    def shape(self) -> tuple[int, int]:
        return self.vectors.shape[1], len(self.bias)

    def decider(self, inputs: Matrix) -> Decide:
        gram, weights = self.kernel.between(as_matrix(self.vectors), inputs), self.coefficients

        def decide(block: slice) -> Floats:
            strip = gram[:, block]
            sums = np.zeros((len(self.bias), strip.right.shape[0]))
            for vectors in blocks(weights.shape[0]):
                starts = weights.starts[vectors.start : vectors.stop + 1]
                svm.add_weighted_rows(
                    sums, strip[vectors, :].values(), starts, weights.columns, weights.values
                )
            return sums.T + self.bias

        return decide
