"""A kernel SVM, from LIBSVM runs on a working set of the items.

Only items on or inside the margin shape an SVM. So LIBSVM gets a few items, with their kernel
matrix from one matrix product; another product finds the items that its answer leaves inside the
margin, and those join the set. When none is left, the answer is the whole problem's.
"""

from itertools import product

import numpy as np

from svmcrf.arrays import Floats, Ints
from svmcrf.scorers import smo
from svmcrf.scorers.kernels import Gram, Matrix
from svmcrf.scorers.machines import blocks

TOLERANCE = 1e-3  # LIBSVM's default
LARGEST_GRAM = 5000  # items; LIBSVM's form of their kernel matrix takes 400 MB
_ROUGH_TOLERANCE = 0.2
_ROUGH_ROUNDS = 8
_FIRST_SAMPLE = 100  # items of each sign
_SETTLED = 0.3  # rough rounds end when the violators are this share of the support vectors
_NEAR = 0.1  # items this far outside the margin join too, as the margin still moves


def fit_kernel_svm(inputs: Matrix, whole: Gram, rows: Ints, signs: Floats, cost: float) -> smo.Dual:
    """What LIBSVM finds for the inputs' `rows`, to its tolerance. `whole` is all inputs' matrix."""
    gram = whole[rows, rows]

    def solve(chosen: Ints, tolerance: float) -> smo.Dual:
        problem = signs[chosen], cost, tolerance
        coefficients = np.zeros(len(signs))
        if len(chosen) > LARGEST_GRAM:
            coefficients[chosen], bias = smo.solve_rows(inputs[rows[chosen]], gram.kernel, *problem)
        else:
            coefficients[chosen], bias = smo.solve_gram(gram[chosen, chosen], *problem)
        return coefficients, bias

    def margins_of(coefficients: Floats, bias: float) -> Floats:
        support = np.flatnonzero(coefficients)
        vectors, weights = gram[support, :], coefficients[support].astype(np.float32)
        sums = np.full(len(signs), bias)
        for items, part in product(blocks(len(signs), 1024), blocks(len(support))):
            sums[items] += weights[part] @ vectors[part, items].values()
        return signs * sums

    chosen = _spread_sample(signs)
    for _ in range(_ROUGH_ROUNDS):
        if len(chosen) > len(signs) / 2:
            chosen = np.arange(len(signs))
            break
        coefficients, bias = solve(chosen, _ROUGH_TOLERANCE)
        margins = margins_of(coefficients, bias)
        support = np.flatnonzero(coefficients)
        settled = len(_inside(margins, 1, chosen)) <= _SETTLED * len(support)
        joining = _inside(margins, 1 + _NEAR, support)[: len(support) + _FIRST_SAMPLE]
        chosen = _by_margin(margins, np.append(support, joining))
        if settled:
            break

    while True:  # the set only grows now, so this ends
        coefficients, bias = solve(chosen, TOLERANCE)
        if len(chosen) == len(signs):
            return coefficients, bias
        margins = margins_of(coefficients, bias)
        if len(_inside(margins, 1 - TOLERANCE / 2, chosen)) == 0:
            return coefficients, bias
        chosen = _by_margin(margins, np.append(chosen, _inside(margins, 1 + _NEAR, chosen)))


def _spread_sample(signs: Floats) -> Ints:
    sides = np.flatnonzero(signs > 0), np.flatnonzero(signs < 0)
    return np.sort(np.concatenate([side[:: -(-len(side) // _FIRST_SAMPLE)] for side in sides]))


def _inside(margins: Floats, bound: float, excluded: Ints) -> Ints:
    """The items with a margin below `bound`, the lowest first."""
    below = margins < bound
    below[excluded] = False
    return _by_margin(margins, np.flatnonzero(below))


def _by_margin(margins: Floats, items: Ints) -> Ints:
    """In this order LIBSVM is quicker, too: its loops branch alike for neighbouring items."""
    return items[np.argsort(margins[items], kind="stable")]
