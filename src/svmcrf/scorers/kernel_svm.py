"""Training a kernel SVM by running a solver on a growing working set of the items.

Only items on or inside the margin shape an SVM. So the solver gets a few items, with their kernel
matrix from one matrix product; another product finds the items that its answer leaves inside the
margin, and those join the set. When none is left, the answer is the whole problem's.
"""

from importlib.util import find_spec
from typing import Protocol

import numpy as np

from svmcrf.arrays import Floats, Ints
from svmcrf.data.matrices import Matrix, sample_of_each_sign
from svmcrf.scorers.kernels import Dual, Gram, KernelFunction

TOLERANCE = 1e-3  # LIBSVM's default
LARGEST_GRAM = 800  # the most items that LIBSVM gets; more are solved sooner in blocks
_LARGEST_GUESS = 4000
_ROUGH_TOLERANCE = 0.2
_ROUGH_ROUNDS = 10
_FIRST_SAMPLE = 100  # items of each sign
_SETTLED = 0.3  # rough rounds end when the violators are this share of the support vectors
_NEAR = 0.1  # items this far outside the margin join the working set too, as the margin moves
_FAR = 0.5  # the same distance, where the margin is known only from a sample
_MAX_SHARE = 0.7  # a working set with more than this share of the items saves nothing


class Smo(Protocol):
    """A solver of one binary SVM by sequential minimal optimisation (SMO)."""

    def from_gram(self, gram: Gram, signs: Floats, cost: float, tolerance: float) -> Dual: ...


def has_binding() -> bool:
    """Return True if LIBSVM's own binding is installed. On macOS it cannot be built."""
    return find_spec("libsvm") is not None


class ScikitLearnSmo:
    """Solves with scikit-learn's copy of LIBSVM, where LIBSVM's own binding is missing."""

    def from_gram(self, gram: Gram, signs: Floats, cost: float, tolerance: float) -> Dual:
        from sklearn.svm import SVC

        machine = SVC(kernel="precomputed", C=cost, tol=tolerance, shrinking=False, random_state=0)
        machine.fit(gram.values(), signs)
        coefficients = np.zeros(len(signs))
        coefficients[machine.support_] = machine.dual_coef_[0]
        return coefficients, float(machine.intercept_[0])


class KernelSvms:
    """Fits binary kernel SVMs, each to a subset of the rows of one matrix."""

    def __init__(self, inputs: Matrix, kernel: KernelFunction, cost: float) -> None:
        self.gram, self.cost = kernel.between(inputs, inputs), cost
        self.smo: Smo = ScikitLearnSmo()
        if has_binding():
            from svmcrf.scorers.libsvm_binding import LibsvmSmo

            self.smo = LibsvmSmo(min(LARGEST_GRAM, inputs.shape[0]))

    def fit(self, rows: Ints, signs: Floats) -> Dual:
        """Return the solution that LIBSVM would find on all these rows, within its tolerance."""
        gram = self.gram[rows, rows]
        chosen = self._guess(gram, rows, signs)
        while True:  # the set only grows, so this ends
            if len(chosen) > _MAX_SHARE * len(rows):
                return self._solve(rows, signs, np.arange(len(rows)), TOLERANCE)
            machine = self._solve(rows, signs, chosen, TOLERANCE)
            margins = _margins(gram, signs, machine)
            if len(_inside(margins, 1 - TOLERANCE / 2, chosen)) == 0:
                return machine
            chosen = _by_margin(margins, np.append(chosen, _inside(margins, 1 + _NEAR, chosen)))

    def _guess(self, gram: Gram, rows: Ints, signs: Floats) -> Ints:
        """Estimate which items lie near the margin, as the first working set.

        Each round fits a rough SVM to the last one's support vectors and worst violators. Where the
        classes overlap widely this never settles, and the round with the least hinge loss is used.
        """
        chosen = sample_of_each_sign(signs, _FIRST_SAMPLE)
        least, fallback = np.inf, np.arange(len(rows))
        for _ in range(_ROUGH_ROUNDS):
            if len(chosen) > min(len(rows) / 2, _LARGEST_GUESS):
                break
            machine = self._solve(rows, signs, chosen, _ROUGH_TOLERANCE)
            margins, support = _margins(gram, signs, machine), np.flatnonzero(machine[0])
            if (margins < 1).mean() > _MAX_SHARE:
                return np.arange(len(rows))
            settled = len(_inside(margins, 1, chosen)) <= _SETTLED * len(support)
            joining = _inside(margins, 1 + _NEAR, support)[: len(support) + _FIRST_SAMPLE]
            chosen = _by_margin(margins, np.append(support, joining))
            if settled:
                return chosen
            if (loss := np.maximum(0, 1 - margins).sum()) < least:
                least, fallback = loss, np.union1d(support, np.flatnonzero(margins < 1 + _FAR))
        return fallback

    def _solve(self, rows: Ints, signs: Floats, chosen: Ints, tolerance: float) -> Dual:
        solve, items = self.smo.from_gram, rows[chosen]
        if len(items) > LARGEST_GRAM:
            from svmcrf.scorers.decomposition import solve_in_blocks as solve
        coefficients = np.zeros(len(rows))
        coefficients[chosen], bias = solve(
            self.gram[items, items], signs[chosen], self.cost, tolerance
        )
        return coefficients, bias


def _margins(gram: Gram, signs: Floats, machine: Dual) -> Floats:
    coefficients, bias = machine
    support = np.flatnonzero(coefficients)
    return signs * (gram[support, :].weighted(coefficients[support]) + bias)


def _inside(margins: Floats, bound: float, excluded: Ints) -> Ints:
    """Return the items with a margin below `bound`, the lowest first, except for `excluded`."""
    below = margins < bound
    below[excluded] = False
    return _by_margin(margins, np.flatnonzero(below))


def _by_margin(margins: Floats, items: Ints) -> Ints:
    """Sort items by margin. This also speeds up LIBSVM, whose branches become predictable."""
    return items[np.argsort(margins[items], kind="stable")]
