"""Kernel functions, their Gram matrices, and the Nystroem approximation.

The kernels are LIBSVM's, with coef0 = 0. Each is computed as one matrix product, followed by a
function of each entry.
"""

from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from svmcrf.arrays import Floats, Ints
from svmcrf.data.matrices import Matrix, blocks, dense, is_dense, require_room, squared_lengths
from svmcrf.errors import require
from svmcrf.kernels import svm
from svmcrf.settings.declare import Kernel
from svmcrf.storage.schema import stored

DEGREES = {"linear": 1, "quadratic": 2, "cubic": 3}
_SINGLE_PRECISION_EXPONENT = 100.0  # past this gamma |x|^2, float32 loses distances to cancellation
_MAX_LANDMARKS = 10_000
_RANK_FLOOR = 1e-6  # eigenvalues below this share of the largest are float32 rounding noise

Dual = tuple[Floats, float]
"""A kernel SVM's solution: each item's coefficient (its sign times its alpha), and the bias."""


@stored("kernel")
@dataclass(frozen=True)
class KernelFunction:
    """k(x, z) = (gamma x.z)^degree, or exp(-gamma |x - z|^2) for `rbf`."""

    name: Kernel
    gamma: float

    def __post_init__(self) -> None:
        require(0 < self.gamma < np.inf, "the kernel's gamma is not a positive number")

    def between(self, left: Matrix, right: Matrix) -> "Gram":
        """Return the lazy matrix of kernel values between the rows of `left` and of `right`."""
        if self.name == "rbf":
            # -|x - z|^2 = (x, |x|^2, 1) . (2 z, -1, -|z|^2)
            (left, x2), (right, z2) = self._with_squares(left), self._with_squares(right)
            left = _beside(left, x2, np.ones_like(x2))
            right = _beside(2 * right, -np.ones_like(z2), -z2)
        elif _all_bits(left) and _all_bits(right):
            return Gram(self, _packed(left), _packed(right))
        return Gram(self, left * self.gamma, right)

    def _with_squares(self, rows: Matrix) -> tuple[Matrix, Floats]:
        if self.gamma * squared_lengths(rows).max(initial=0) > _SINGLE_PRECISION_EXPONENT:
            rows = rows.astype(np.float64)
        return rows, squared_lengths(rows)


@dataclass(frozen=True, eq=False)
class Gram:
    """A lazy matrix of kernel values. Index it like an array, and `values` computes that part."""

    kernel: KernelFunction
    left: Matrix
    right: Matrix

    def __getitem__(self, part: tuple[Ints | slice, Ints | slice]) -> "Gram":
        return replace(self, left=self.left[part[0]], right=self.right[part[1]])

    def values(self) -> Floats:
        if self.left.dtype == np.uint32:
            products = np.zeros((len(self.left), len(self.right)), np.float32)
            words = np.ascontiguousarray(self.right.T)
            svm.count_common_bits(self.left, words, self.kernel.gamma, products)
        else:
            products = np.ascontiguousarray(dense(self.left @ self.right.T))
        if self.kernel.name == "rbf":
            np.exp(products, out=products)
        elif self.kernel.name == "quadratic":
            np.square(products, out=products)
        elif self.kernel.name == "cubic":
            products *= np.square(products)
        return products

    def weighted(self, weights: Floats) -> Floats:
        """Return `weights @ self.values()`, computed in blocks to bound the memory."""
        sums, narrow = np.zeros(self.right.shape[0]), weights.astype(np.float32)
        for items, part in product(blocks(len(sums), 1024), blocks(len(weights))):
            sums[items] += narrow[part] @ self[part, items].values()
        return sums


def _all_bits(rows: Matrix) -> bool:
    return is_dense(rows) and rows.dtype == np.float32 and bool(((rows == 0) | (rows == 1)).all())


def _packed(bits: Floats) -> Ints:
    """Pack rows of 0 and 1 into 32-bit words, so that dot products become bit counts."""
    padded = np.pad(bits == 1, ((0, 0), (0, -bits.shape[1] % 128)))
    return np.ascontiguousarray(np.packbits(padded, axis=1)).view(np.uint32)


def _beside(rows: Matrix, *columns: Floats) -> Matrix:
    if is_dense(rows):
        return np.column_stack((rows, *columns))
    from scipy import sparse

    return sparse.hstack((rows, sparse.csr_array(np.column_stack(columns))), format="csr")


@dataclass(frozen=True, eq=False)
class Landmarks:
    """The Nystroem approximation: coordinates in which a linear model acts as a kernel model.

    An item's coordinates are k(item, vectors) @ whitening.
    """

    kernel: KernelFunction
    vectors: Matrix
    whitening: Floats  # (vectors, coordinates)

    @classmethod
    def fit(cls, inputs: Matrix, kernel: KernelFunction, count: int, seed: int) -> "Landmarks":
        items = inputs.shape[0]
        require(
            min(count, items) <= _MAX_LANDMARKS, f"svm.landmarks is over {_MAX_LANDMARKS}; lower it"
        )
        require_room(items, min(count, items), "coordinates", "lower svm.landmarks")
        vectors = inputs[np.random.default_rng(seed).permutation(items)[:count]]
        exact = vectors.astype(np.float64)
        sizes, axes = np.linalg.eigh(kernel.between(exact, exact).values())
        kept = sizes > _RANK_FLOOR * sizes[-1]
        return cls(kernel, vectors, (axes[:, kept] / np.sqrt(sizes[kept])).astype(np.float32))

    def coordinates(self, inputs: Matrix) -> Floats:
        result = np.empty((inputs.shape[0], self.whitening.shape[1]), np.float32)
        for block in blocks(len(result), 2048):
            gram = self.kernel.between(inputs[block], self.vectors)
            result[block] = gram.values() @ self.whitening
        return result
