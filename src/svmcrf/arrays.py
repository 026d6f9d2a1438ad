"""Names for the array types that modules pass to each other, and checks on such arrays."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from svmcrf.errors import require

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]

_CACHE_LINE = 64


def require_array(name: str, array: NDArray[Any], dtype: type, *shape: int | None) -> None:
    """Check an array's type, shape (None is any size) and finiteness.

    Compiled kernels check nothing, so every stored class calls this when it is built.
    """
    fits = array.ndim == len(shape) and all(
        wanted in (None, size) for wanted, size in zip(shape, array.shape, strict=True)
    )
    require(fits and array.dtype == dtype, f"{name} has the wrong shape or type")
    require(array.dtype.kind != "f" or np.isfinite(array).all(), f"{name} is not finite")


def require_indices(name: str, indices: Ints, size: int) -> None:
    """Check that every index lies in [0, size)."""
    inside = indices.size == 0 or (indices.min() >= 0 and indices.max() < size)
    require(inside, f"{name} points outside its range")


def require_offsets(name: str, offsets: Ints, total: int) -> None:
    """Check that `offsets` rises from 0 to `total`."""
    require_array(name, offsets, np.int64, None)
    rises = len(offsets) > 0 and offsets[0] == 0 and (offsets[1:] >= offsets[:-1]).all()
    require(rises and offsets[-1] == total, f"{name} does not rise from 0 to {total}")


def aligned_zeros(size: int, dtype: Any = np.float32) -> Floats:
    """Return zeros that start on a cache line, so that no vector load straddles two."""
    spare = np.zeros(size + _CACHE_LINE, dtype)
    skip = -spare.ctypes.data % _CACHE_LINE // spare.itemsize
    return spare[skip : skip + size]


def offsets_of(lengths: Any) -> Ints:
    """Return the bounds of consecutive pieces of these lengths: [2, 3] gives [0, 2, 5]."""
    return np.concatenate(([0], np.cumsum(lengths, dtype=np.int64)))


def owner_of(offsets: Ints, indices: Any) -> Any:
    """Return the piece that holds each index: with the offsets [0, 2, 5], 3 lies in piece 1."""
    return np.searchsorted(offsets, indices, "right") - 1
