"""Choosing the solver for a binary classifier. Each solver is imported only if it is needed."""

from collections.abc import Callable
from typing import Any

import numpy as np

from svmcrf.arrays import Floats, Ints
from svmcrf.data.matrices import Matrix, is_dense, rows_of, squared_lengths, with_int32_indices
from svmcrf.scorers.kernels import KernelFunction
from svmcrf.settings.sections import SvmSettings

Solver = Callable[[Ints, Floats], tuple[Floats, float]]
"""A function from the indices of input rows, and their signs (1 or -1), to weights and a bias.

A kernel SVM has a weight for each of the rows. Any other classifier has one for each column.
"""

_SINGLE_PRECISION_SIZE = 200  # up to this C |x|^2, float32 finds the same weights in half the time
LIBSVM_ITEMS = 4000  # a linear machine on many columns and more items than this goes to LIBLINEAR
_NEWTON_COLUMNS = 1000  # a Newton step costs items times the square of the columns


def is_kernel_svm(settings: SvmSettings) -> bool:
    return settings.model == "svm" and settings.kernel != "linear" and not settings.landmarks


def choose_solver(settings: SvmSettings, kernel: KernelFunction, inputs: Matrix) -> Solver:
    narrow = is_dense(inputs) and inputs.shape[1] <= _NEWTON_COLUMNS
    if settings.model == "logistic":
        return _logistic_solver(inputs, settings.cost, narrow)
    cost = settings.cost
    if is_kernel_svm(settings):
        from svmcrf.scorers.kernel_svm import KernelSvms

        return KernelSvms(inputs, kernel, cost).fit
    if settings.landmarks or narrow:
        from svmcrf.scorers.linear_svm import LinearSvms

        machines = LinearSvms(inputs, cost)
        return machines.squared_hinge if settings.landmarks else machines.hinge
    return _wide_linear_solver(inputs, kernel, cost)


def logistic_regression(cost: float, **arguments: Any) -> Any:
    """Return scikit-learn's `LogisticRegression`, with `cost` as the inverse of its L2 penalty.

    From version 1.10 on, scikit-learn takes the penalty itself as `alpha`, and deprecates `C`.
    """
    from sklearn.linear_model import LogisticRegression

    model = LogisticRegression(**arguments)
    if "alpha" in model.get_params():
        return model.set_params(alpha=1 / cost)
    return model.set_params(C=cost)


def _logistic_solver(inputs: Matrix, cost: float, narrow: bool) -> Solver:
    method = "newton-cholesky" if narrow else "newton-cg"
    well_conditioned = narrow and cost * squared_lengths(inputs).max() <= _SINGLE_PRECISION_SIZE
    inputs = inputs if well_conditioned else inputs.astype(np.float64)

    def solve(rows: Ints, signs: Floats) -> tuple[Floats, float]:
        model = logistic_regression(cost, solver=method, tol=1e-6)
        model.fit(rows_of(inputs, rows), signs)
        return model.coef_[0], model.intercept_[0]

    return solve


def _wide_linear_solver(inputs: Matrix, kernel: KernelFunction, cost: float) -> Solver:
    from sklearn.svm import LinearSVC

    from svmcrf.scorers.kernel_svm import KernelSvms

    exact = KernelSvms(inputs, kernel, cost)

    def solve(rows: Ints, signs: Floats) -> tuple[Floats, float]:
        items = inputs[rows]
        if len(rows) <= LIBSVM_ITEMS:
            coefficients, bias = exact.fit(rows, signs)
            return coefficients @ items, bias
        # The primal method: the dual one draws on a random generator that all threads share.
        model = LinearSVC(C=cost, dual=False, tol=1e-6).fit(with_int32_indices(items), signs)
        return model.coef_[0], model.intercept_[0]

    return solve
