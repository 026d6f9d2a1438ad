"""The two loops for which a matrix product wastes most of its work."""

from typing import Any

import numpy as np
from numba.extending import intrinsic

from svmcrf.arrays import Floats, Ints
from svmcrf.compiled import kernel


def _count_ones(_typing: Any, word: Any) -> Any:
    """The number of set bits: one instruction, which numba has no name for."""
    return word(word), lambda _context, builder, _signature, words: builder.ctpop(words[0])


_ones: Any = intrinsic(_count_ones)


@kernel
def common_bits(left: Ints, right: Ints, scale: float) -> Floats:
    """scale * left @ right.T, for rows of 0 and 1 packed into a multiple of four uint32 words."""
    products = np.zeros((len(left), len(right)), np.float32)
    words = np.ascontiguousarray(right.T)
    for first in range(0, len(words), 4):
        a, b, c, d = words[first], words[first + 1], words[first + 2], words[first + 3]
        for i in range(len(left)):
            p, q, r, s = left[i, first : first + 4]
            row = products[i]
            for j in range(len(row)):
                count = _ones(np.uint32(p & a[j])) + _ones(np.uint32(q & b[j]))
                count += _ones(np.uint32(r & c[j])) + _ones(np.uint32(s & d[j]))
                row[j] += np.float32(np.int32(count)) * np.float32(scale)
    return products


@kernel
def add_weighted(sums: Floats, rows: Floats, starts: Ints, targets: Ints, weights: Floats) -> None:
    """sums[targets[k]] += weights[k] * rows[i], for each k from starts[i] up to starts[i + 1]."""
    for i in range(len(rows)):
        row = rows[i]
        for k in range(starts[i], starts[i + 1]):
            total, weight = sums[targets[k]], np.float64(weights[k])
            for j in range(len(row)):
                total[j] += weight * row[j]
