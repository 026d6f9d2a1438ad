"""Operations on matrices that have one row for each item, and may be dense or sparse."""

from typing import Any

import numpy as np

from svmcrf.arrays import Floats, Ints
from svmcrf.data.sequences import SparseRows
from svmcrf.errors import require
from svmcrf.kernels import sparse as sparse_kernels

Matrix = Any
"""A float32 NumPy array, or a SciPy sparse array in CSR format."""

BLOCK = 256  # rows processed at a time, so that a block of kernel values fits the CPU's cache
_LARGEST_ARRAY = 2**31  # float32 entries: 8 GB


def is_dense(rows: Matrix) -> bool:
    return isinstance(rows, np.ndarray)


def dense(rows: Matrix) -> Floats:
    return rows if is_dense(rows) else rows.toarray()


def as_matrix(rows: Floats | SparseRows) -> Matrix:
    return rows.scipy() if isinstance(rows, SparseRows) else rows


def summed_rows(starts: Ints, columns: Ints, values: Floats, width: int) -> SparseRows:
    """Build a CSR matrix with each row's columns sorted, and duplicate entries added up."""
    starts, columns = starts.astype(np.int64), columns.astype(np.int32)
    values = values.astype(np.float32)
    sparse_kernels.sum_duplicates(starts, columns, values)
    return SparseRows(starts, columns[: starts[-1]], values[: starts[-1]], width)


def as_storable(rows: Matrix) -> Floats | SparseRows:
    return rows if is_dense(rows) else SparseRows.of(rows)


def with_int32_indices(rows: Matrix) -> Matrix:
    """Give a sparse matrix 32-bit indices, which many of scikit-learn's solvers require."""
    if is_dense(rows):
        return rows
    indices = rows.indices.astype(np.int32), rows.indptr.astype(np.int32)
    return type(rows)((rows.data, *indices), shape=rows.shape)


def squared_lengths(rows: Matrix) -> Floats:
    """Return the squared Euclidean norm of each row."""
    return np.einsum("ij,ij->i", rows, rows) if is_dense(rows) else (rows * rows).sum(axis=1)


def total_variance(inputs: Matrix) -> float:
    """Return the mean squared distance of the rows from their mean."""
    centre = inputs.mean(axis=0, dtype=np.float64)
    if is_dense(inputs):
        return float(squared_lengths(inputs - centre.astype(np.float32)).mean(dtype=np.float64))
    return max(0.0, float(squared_lengths(inputs).mean(dtype=np.float64) - centre @ centre))


def rows_of(matrix: Matrix, rows: Ints) -> Matrix:
    """Select `rows`, which are sorted and distinct. Selecting all of them makes no copy."""
    return matrix if len(rows) == matrix.shape[0] else matrix[rows]


def side_by_side(parts: list[Matrix]) -> Matrix:
    """Stack matrices horizontally. They are all dense or all sparse."""
    if is_dense(parts[0]):
        return np.hstack(parts)
    from scipy import sparse

    return sparse.hstack(parts, format="csr")


def blocks(count: int, size: int = BLOCK) -> list[slice]:
    """Split `range(count)` into consecutive slices of at most `size`."""
    return [slice(start, start + size) for start in range(0, count, size)]


def sample_of_each_sign(signs: Floats, most: int) -> Ints:
    """Return up to `most` evenly spaced rows of positive sign, and as many of negative sign."""
    sides = np.flatnonzero(signs > 0), np.flatnonzero(signs < 0)
    return np.sort(np.concatenate([side[:: -(-len(side) // most)] for side in sides]))


def require_room(rows: int, columns: int, what: str, remedy: str) -> None:
    """Raise an InputError, before allocation, if a float32 array of this shape is too large."""
    require(
        rows * columns <= _LARGEST_ARRAY,
        f"the first stage's {what} ({rows:,} x {columns:,}) would take "
        f"{rows * columns * 4 / 2**30:.0f} GB, over the limit of "
        f"{_LARGEST_ARRAY * 4 // 2**30} GB; {remedy}",
    )
