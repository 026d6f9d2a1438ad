"""Rows over labels are padded to whole vectors, so that kernels need no remainder loops.

`kernels/lanes.hpp` has the same constants.
"""

import numpy as np

from svmcrf.arrays import Ints

LANES = 32
NARROW_LANES = 8  # for few labels, where most of a whole vector would be padding
HALF_LANES = 16  # one cache line of float32


def padded(labels: int) -> int:
    """Return K, the stored length of a row over L labels."""
    return -(-labels // LANES) * LANES


def padded_cells(cells: Ints, labels: int) -> Ints:
    """Convert the cells of label pairs from a * L + b to a * K + b."""
    before, label = np.divmod(cells, labels)
    return before * padded(labels) + label
