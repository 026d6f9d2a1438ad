"""The small kernels against NumPy and SciPy, at sizes on either side of a whole vector."""

import numpy as np
import pytest
from scipy.sparse import csr_array

from svmcrf.data.matrices import summed_rows
from svmcrf.features.bins import dense_rows
from svmcrf.kernels import vectors
from svmcrf.scorers.kernels import KernelFunction

sizes = pytest.mark.parametrize("size", [0, 1, 31, 32, 33, 129])


@sizes
def test_sums_over_vectors(size):
    a, b = np.random.default_rng(0).normal(size=(2, size)).astype(np.float32)
    assert vectors.dot(a, b) == pytest.approx(a.astype(float) @ b, abs=1e-12)
    added, blended = a.copy(), a.copy()
    vectors.add_scaled(added, 0.5, b)
    vectors.blend(blended, b, 0.25)
    assert np.array_equal(added, a + 0.5 * b) and np.array_equal(blended, a + 0.25 * (b - a))


def test_an_array_that_is_written_is_never_silently_copied():
    for target in (np.zeros(4), np.zeros(8, np.float32)[::2]):
        with pytest.raises(TypeError):
            vectors.add_scaled(target, 1.0, np.ones(4, np.float32))


@sizes
def test_a_dense_matrix_as_sparse_rows(size):
    values = np.random.default_rng(0).integers(-1, 2, (5, size)).astype(np.float32)
    found, wanted = dense_rows(values), csr_array(values)
    assert found.starts.tolist() == wanted.indptr.tolist()
    assert found.columns.tolist() == wanted.indices.tolist()
    assert found.values.tolist() == wanted.data.tolist()


@sizes
def test_repeated_columns_are_added_up(size):
    rng = np.random.default_rng(0)
    starts = np.sort([0, size, *rng.integers(size + 1, size=6)])
    columns, values = rng.integers(4, size=size), rng.integers(1, 9, size).astype(float)
    found = summed_rows(starts, columns, values, 4).scipy()
    assert found.has_canonical_format
    assert np.array_equal(found.toarray(), csr_array((values, columns, starts), (7, 4)).toarray())


@pytest.mark.parametrize("size", [1, 127, 128, 129, 300])
def test_products_of_bits(size):
    bits = np.random.default_rng(0).integers(2, size=(40, size)).astype(np.float32)
    bits[0] = 1
    gram = KernelFunction("quadratic", 1.0).between(bits[:7], bits)
    assert gram.left.dtype == np.uint32
    assert np.array_equal(gram.values(), np.square(bits[:7] @ bits.T))
