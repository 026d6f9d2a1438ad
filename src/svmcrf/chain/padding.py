"""Rows over labels are padded to whole vectors, so that kernels need no remainder loops.

`kernels/lanes.hpp` has the same constants.
"""

from typing import Any

import numpy as np

from svmcrf.arrays import Floats, Ints

LANES = 32
NARROW_LANES = 8  # for few labels, where most of a whole vector would be padding
HALF_LANES = 16  # one cache line of float32
CACHE_LINE = 64


def padded(labels: int) -> int:
    """K, the stored length of a row over L labels."""
    return -(-labels // LANES) * LANES


def aligned_zeros(size: int, dtype: Any = np.float32) -> Floats:
    """Zeros that start on a cache line, so that no vector load straddles two."""
    spare = np.zeros(size + CACHE_LINE, dtype)
    skip = -spare.ctypes.data % CACHE_LINE // spare.itemsize
    return spare[skip : skip + size]


def padded_cells(cells: Ints, labels: int) -> Ints:
    """The cells a * L + b as a * K + b."""
    before, label = np.divmod(cells, labels)
    return before * padded(labels) + label
