"""A decomposition solver for kernel SVMs with very many support vectors.

With c the items' coefficients and K their kernel matrix, each item has the error K c - sign. An SMO
step moves some of c from an item with a large error to one with a small error, as far as the bounds
on c allow. LIBSVM makes one such move at a time, each with two new rows of K. Here many are made
within a block of items, and one matrix product then updates all the other errors. The stopping rule
is LIBSVM's.
"""

import numpy as np

from svmcrf.arrays import Floats, Ints
from svmcrf.convergence import warn_not_converged
from svmcrf.kernels import svm
from svmcrf.scorers.kernels import Dual, Gram

_BLOCK = 1024
_MOVES = 100  # the limit on moves in a block, for each of its items
_MOST_MOVES = 10_000_000  # the limit on all moves, as in LIBSVM; large problems get more
_BLOCK_GAP_SHARE = 0.1  # a block is left once its gap is this share of the whole problem's


def solve_in_blocks(gram: Gram, signs: Floats, cost: float, tolerance: float) -> Dual:
    coefficients, errors = np.zeros(len(signs)), -signs.astype(np.float64)
    low, high = np.sort([coefficients, -cost * errors], axis=0)
    block: Ints = np.arange(0)
    moves_left = _MOST_MOVES + 1000 * len(signs)
    while True:
        rising = np.where(coefficients < high, errors, np.inf)
        falling = np.where(coefficients > low, errors, -np.inf)
        gap = falling.max() - rising.min()
        if gap >= tolerance and moves_left <= 0:
            message = "an SVM stopped short of its optimum; lower svm.C, or set svm.scale"
            warn_not_converged(message)
        if gap < tolerance or moves_left <= 0:
            return coefficients, -float(falling.max() + rising.min()) / 2
        is_free = np.isfinite(rising) & np.isfinite(falling)
        block = _next_block(block[is_free[block]], rising, falling)
        moved, own = coefficients[block], errors[block]
        values = gram[block, block].values().astype(np.float32, copy=False)
        enough = max(tolerance / 2, _BLOCK_GAP_SHARE * gap)
        moves = svm.smo(values, moved, own, low[block], high[block], enough, _MOVES * len(block))
        moves_left -= len(block) + moves
        changes = moved - coefficients[block]
        errors += gram[block[changes != 0], :].weighted(changes[changes != 0])
        coefficients[block], errors[block] = moved, own


def _next_block(kept: Ints, rising: Floats, falling: Floats) -> Ints:
    """Return the worst violators, and the last block's free items, which prevent zigzagging."""
    kept = kept[: _BLOCK * 3 // 4]
    count = min((_BLOCK - len(kept)) // 2, len(rising) - 1)
    worst = [np.argpartition(each, count)[:count] for each in (rising, -falling)]
    both = np.concatenate([*worst, kept])
    return both[np.sort(np.unique(both, return_index=True)[1])]
