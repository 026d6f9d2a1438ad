"""LIBSVM's kernels, with coef0 = 0, each as one matrix product and one map over its entries."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from svmcrf.arrays import Floats
from svmcrf.errors import require
from svmcrf.settings import Kernel

Matrix = Any
"""A row an item: a float32 array, or a SciPy sparse array in compressed rows."""

DEGREES = {"linear": 1, "quadratic": 2, "cubic": 3}
_SINGLE_PRECISION_EXPONENT = 100.0  # past this gamma |x|^2, float32 loses distances to cancellation


@dataclass(frozen=True)
class KernelFunction:
    """k(x, z) = (gamma x.z)^degree, or exp(-gamma |x - z|^2) for `rbf`.

    The matrix of k(x, z) is `between(left(x), right(z))`, so that rows are prepared only once.
    """

    name: Kernel
    gamma: float

    def __post_init__(self) -> None:
        require(0 < self.gamma < np.inf, "the kernel's gamma is not a positive number")

    def left(self, rows: Matrix) -> Matrix:
        if self.name != "rbf":
            return rows
        rows, squares = self._with_squares(rows)
        return _beside(rows, squares, np.ones_like(squares))

    def right(self, rows: Matrix) -> Matrix:
        if self.name != "rbf":
            return rows * self.gamma
        rows, squares = self._with_squares(rows)
        return _beside(2 * rows, -np.ones_like(squares), -squares) * self.gamma

    def between(self, left: Matrix, right: Matrix) -> Floats:
        products = dense(left @ right.T)
        if self.name == "rbf":
            np.exp(products, out=products)
        elif self.name == "quadratic":
            np.square(products, out=products)
        elif self.name == "cubic":
            products *= np.square(products)
        return products

    def _with_squares(self, rows: Matrix) -> tuple[Matrix, Floats]:
        squares = squared_lengths(rows)
        if self.gamma * squares.max(initial=0) > _SINGLE_PRECISION_EXPONENT:
            rows = rows.astype(np.float64)
            squares = squared_lengths(rows)
        return rows, squares


def is_dense(rows: Matrix) -> bool:
    return isinstance(rows, np.ndarray)


def dense(rows: Matrix) -> Floats:
    return rows if is_dense(rows) else rows.toarray()


def squared_lengths(rows: Matrix) -> Floats:
    return np.einsum("ij,ij->i", rows, rows) if is_dense(rows) else (rows * rows).sum(axis=1)


def _beside(rows: Matrix, *columns: Floats) -> Matrix:
    if is_dense(rows):
        return np.column_stack((rows, *columns))
    from scipy import sparse

    return sparse.hstack((rows, sparse.csr_array(np.column_stack(columns))), format="csr")
