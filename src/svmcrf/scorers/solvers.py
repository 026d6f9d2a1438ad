"""Which solver trains a binary machine. Each is imported only if it is needed."""

from collections.abc import Callable
from functools import partial

import numpy as np

from svmcrf.arrays import Floats, Ints
from svmcrf.scorers.kernels import KernelFunction, Matrix, is_dense, narrowly_indexed
from svmcrf.settings import SvmSettings

Solver = Callable[[Ints, Floats], tuple[Floats, float]]
"""From some of the inputs' rows, and their signs, to weights and a bias.

The weights are one a row for a kernel SVM, and one a column for every other machine.
"""

_DEFAULT_COSTS = {"linear": 150.0, "quadratic": 250.0, "cubic": 450.0, "rbf": 5.0}
_NEWTON_COLUMNS = 1000  # a Newton step costs items times the square of the columns


def is_kernel_svm(settings: SvmSettings) -> bool:
    return settings.model == "svm" and settings.kernel != "linear" and not settings.landmarks


def choose_solver(settings: SvmSettings, kernel: KernelFunction, inputs: Matrix) -> Solver:
    narrow = is_dense(inputs) and inputs.shape[1] <= _NEWTON_COLUMNS
    if settings.model == "logistic":
        return _logistic_solver(inputs, settings.C or 1.0, narrow)
    cost = settings.C or _DEFAULT_COSTS[settings.kernel]
    if is_kernel_svm(settings):
        from svmcrf.scorers.kernel_svm import fit_kernel_svm

        return partial(fit_kernel_svm, inputs, kernel.between(inputs, inputs), cost=cost)
    if settings.landmarks or narrow:
        from svmcrf.scorers.linear_svm import fit_hinge, fit_squared_hinge

        fit = fit_squared_hinge if settings.landmarks else fit_hinge
        return lambda rows, signs: fit(_taken(inputs, rows), signs, cost)
    return _wide_linear_solver(inputs, kernel, cost)


def _logistic_solver(inputs: Matrix, cost: float, narrow: bool) -> Solver:
    from sklearn.linear_model import LogisticRegression

    method = "newton-cholesky" if narrow else "newton-cg"

    def solve(rows: Ints, signs: Floats) -> tuple[Floats, float]:
        model = LogisticRegression(C=cost, solver=method, tol=1e-6)
        model.fit(_taken(inputs, rows).astype(np.float64), signs)
        return model.coef_[0], model.intercept_[0]

    return solve


def _wide_linear_solver(inputs: Matrix, kernel: KernelFunction, cost: float) -> Solver:
    """LIBSVM while the items' kernel matrix fits in memory, and LIBLINEAR beyond that."""
    from sklearn.svm import LinearSVC

    from svmcrf.scorers.kernel_svm import LARGEST_GRAM, fit_kernel_svm

    gram = kernel.between(inputs, inputs)

    def solve(rows: Ints, signs: Floats) -> tuple[Floats, float]:
        items = inputs[rows]
        if len(rows) <= LARGEST_GRAM:
            coefficients, bias = fit_kernel_svm(inputs, gram, rows, signs, cost)
            return coefficients @ items, bias
        # The primal method: the dual one draws on a random generator that all threads share.
        model = LinearSVC(C=cost, dual=False).fit(narrowly_indexed(items), signs)
        return model.coef_[0], model.intercept_[0]

    return solve


def _taken(inputs: Matrix, rows: Ints) -> Matrix:
    """The rows, which are in order, with no copy if they are all."""
    return inputs if len(rows) == inputs.shape[0] else inputs[rows]
