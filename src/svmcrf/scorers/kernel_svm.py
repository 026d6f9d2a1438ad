"""A kernel SVM, from LIBSVM runs on a working set of the items.

Only items on or inside the margin shape an SVM. So LIBSVM gets a few items, with their kernel
matrix from one matrix product; another product finds the items that its answer leaves inside the
margin, and those join the set. When none is left, the answer is the whole problem's.
"""

import numpy as np

from svmcrf.arrays import Floats, Ints
from svmcrf.scorers import smo
from svmcrf.scorers.kernels import KernelFunction, Matrix
from svmcrf.scorers.machines import blocks, kernel_sums

TOLERANCE = 1e-3  # LIBSVM's default
LARGEST_GRAM = 5000  # items; LIBSVM's form of their kernel matrix takes 400 MB
_ROUGH_TOLERANCE = 0.2
_ROUGH_ROUNDS = 8
_FIRST_SAMPLE = 100  # items of each sign
_SETTLED = 0.3  # rough rounds end when the violators are this share of the support vectors
_NEAR = 0.2  # items this far outside the margin join too, as the margin still moves


def fit_kernel_svm(items: Matrix, signs: Floats, kernel: KernelFunction, cost: float) -> smo.Dual:
    """The machine that LIBSVM would find on all the items, to its tolerance."""
    left, right = kernel.left(items), kernel.right(items)

    def solve(chosen: Ints, tolerance: float) -> smo.Dual:
        if len(chosen) > LARGEST_GRAM:
            found, bias = smo.solve_rows(items[chosen], kernel, signs[chosen], cost, tolerance)
        else:
            gram = kernel.between(left[chosen], right[chosen])
            found, bias = smo.solve_gram(gram, signs[chosen], cost, tolerance)
        coefficients = np.zeros(len(signs))
        coefficients[chosen] = found
        return coefficients, bias

    def margins_of(coefficients: Floats, bias: float) -> Floats:
        support = np.flatnonzero(coefficients)
        vectors, weights = right[support], coefficients[support].astype(np.float32)
        sums = [kernel_sums(kernel, left[block], vectors, weights) for block in blocks(len(signs))]
        return signs * (np.concatenate(sums) + bias)

    chosen = _spread_sample(signs)
    for _ in range(_ROUGH_ROUNDS):
        if len(chosen) > len(signs) / 2:
            chosen = np.arange(len(signs))
            break
        coefficients, bias = solve(chosen, _ROUGH_TOLERANCE)
        margins = margins_of(coefficients, bias)
        support = np.flatnonzero(coefficients)
        settled = len(_inside(margins, 1, chosen)) <= _SETTLED * len(support)
        joining = _inside(margins, 1 + _NEAR, support)[: 2 * len(support) + _FIRST_SAMPLE]
        chosen = np.union1d(support, joining)
        if settled:
            break

    while True:  # the set only grows now, so this ends
        coefficients, bias = solve(chosen, TOLERANCE)
        if len(chosen) == len(signs):
            return coefficients, bias
        margins = margins_of(coefficients, bias)
        if len(_inside(margins, 1 - TOLERANCE / 2, chosen)) == 0:
            return coefficients, bias
        chosen = np.union1d(chosen, _inside(margins, 1 + _NEAR / 2, chosen))


def _spread_sample(signs: Floats) -> Ints:
    sides = np.flatnonzero(signs > 0), np.flatnonzero(signs < 0)
    return np.sort(np.concatenate([side[:: -(-len(side) // _FIRST_SAMPLE)] for side in sides]))


def _inside(margins: Floats, bound: float, excluded: Ints) -> Ints:
    """The items with a margin below `bound`, the lowest first."""
    below = margins < bound
    below[excluded] = False
    found = np.flatnonzero(below)
    return found[np.argsort(margins[found], kind="stable")]
