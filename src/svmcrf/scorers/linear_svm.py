"""Linear SVMs on few columns, by Newton steps whose cost is linear in the items.

With a large C, LIBSVM's steps on two items at a time need millions of iterations here.
Below, a row of A is an item's sign times (x, 1), and v is (w, bias), so that A v holds the margins.
"""

import warnings

import numpy as np
from scipy.linalg import lapack

from svmcrf.arrays import Floats
from svmcrf.errors import ConvergenceWarning
from svmcrf.scorers.machines import blocks

_GAP = 1e-7  # of the objective
_STEPS = 200
_GUESS_STEPS = 6
_NEAR = 0.5  # items this far outside the margin are kept in the working set


def fit_hinge(items: Floats, signs: Floats, cost: float) -> tuple[Floats, float]:
    """LIBSVM's problem: minimise |w|^2 / 2 + C sum(max(0, 1 - margin)), with a free bias.

    It is solved on the items near a guessed margin, and again if that leaves any other inside.
    """
    A, centre = _signed(items, signs, np.float64)
    chosen = np.ones(len(signs), bool)
    if len(signs) > 3 * A.shape[1]:
        chosen = A @ _newton(A, cost, _GUESS_STEPS)[0] < 1 + _NEAR
        chosen[[signs.argmax(), signs.argmin()]] = True
    while True:
        v = _interior_point(A[chosen], cost)
        margins = A @ v
        if (chosen | (margins >= 1)).all():
            return _unsigned(v, centre)
        chosen |= margins < 1 + _NEAR


def fit_squared_hinge(items: Floats, signs: Floats, cost: float) -> tuple[Floats, float]:
    """Minimise |w|^2 / 2 + C sum(max(0, 1 - margin)^2), with a free bias: several times quicker."""
    A, centre = _signed(items, signs, np.float32)
    v, converged = _newton(A, cost, _STEPS)
    if not converged:
        _warn()
    return _unsigned(v, centre)


def _signed(items: Floats, signs: Floats, dtype: type) -> tuple[Floats, Floats]:
    """A, of centred items: the free bias makes up for the shift, and the systems are sounder."""
    centre = items.mean(axis=0)
    A: Floats = np.ones((len(items), items.shape[1] + 1), dtype)
    np.subtract(items, centre, out=A[:, :-1], dtype=dtype)
    A *= signs[:, None]
    return A, centre


def _unsigned(v: Floats, centre: Floats) -> tuple[Floats, float]:
    return v[:-1], float(v[-1] - v[:-1] @ centre)


def _newton(A: Floats, cost: float, steps: int) -> tuple[Floats, bool]:
    """The squared hinge (Keerthi and DeCoste 2005): ridge regression on the items inside the
    margin, and a line search towards its answer, until those items stay the same.
    """

    def objective(v: Floats, margins: Floats) -> float:
        return v[:-1] @ v[:-1] / 2 + cost * np.square(np.maximum(0, 1 - margins)).sum()

    v, margins = np.zeros(A.shape[1]), np.zeros(len(A))
    value = objective(v, margins)
    for _ in range(steps):
        inside = np.flatnonzero(margins < 1)
        normal, gradient = np.zeros((len(v), len(v))), np.append(v[:-1], 0)
        for block in blocks(len(inside), 4096):
            rows = A[inside[block]]
            normal += 2 * cost * (rows.T @ rows)
            gradient -= 2 * cost * ((1 - margins[inside[block]]).astype(A.dtype) @ rows)
        dv = -lapack.dpotrs(_factor(normal), gradient)[0]
        change = A @ dv.astype(A.dtype)
        step, before = 1.0, value
        while (value := objective(v + step * dv, margins + step * change)) > before and step > 1e-9:
            step /= 2
        v, margins = v + step * dv, margins + step * change
        if before - value <= 1e-5 * value:
            return v, True
    return v, False


def _interior_point(A: Floats, cost: float) -> Floats:
    """The hinge, by Mehrotra's predictor-corrector method.

    With losses xi and slacks s = A v + xi - 1, their multipliers beta = C - alpha and alpha, and
    R the identity but for the bias, the optimum has R v = A' alpha and alpha s = beta xi = 0.
    A Newton step that changes those two products by c1 and c2 solves
        (R + A' D A) dv = A' (alpha + D g) - R v,    d alpha = D (g - A dv),
    where D = 1 / (s / alpha + xi / beta) and g = c1 / alpha - c2 / beta - (A v + xi - 1 - s).
    """
    count = len(A)
    v = np.zeros(A.shape[1])
    point = np.ones((4, count))
    point[:2] = cost / 2
    alpha, beta, s, xi = point  # views
    unmet = 1.0  # the share of the linear conditions' first residual that is left

    def direction(c1: Floats, c2: Floats) -> tuple[Floats, Floats, float]:
        g = c1 / alpha - c2 / beta - residual
        dv = lapack.dpotrs(factor, (alpha + D * g) @ A - np.append(v[:-1], 0))[0]
        da = D * (g - A @ dv)
        change = np.array([da, -da, (c1 - s * da) / alpha, (c2 + xi * da) / beta])
        return dv, change, 1 / max(1.0, -(change / point).min() / 0.995)

    for _ in range(_STEPS):
        products = point[:2] * point[2:]
        gap = products.sum()
        if unmet < _GAP and gap <= _GAP * (v[:-1] @ v[:-1] / 2 + cost * xi.sum()):
            return v
        residual = A @ v + xi - 1 - s
        D = 1 / (s / alpha + xi / beta)
        weighted = A * np.sqrt(D)[:, None]
        factor = _factor(weighted.T @ weighted)
        _, change, step = direction(*-products)
        ahead = point + step * change
        target = ((ahead[:2] * ahead[2:]).sum() / gap) ** 3 * gap / (2 * count)
        dv, change, step = direction(*(target - products - change[:2] * change[2:]))
        v += step * dv
        point += step * change
        unmet *= 1 - step
    _warn()
    return v


def _factor(normal: Floats) -> Floats:
    """Cholesky's factor of R + normal, damped as far as rounding makes that necessary."""
    diagonal = normal.diagonal() + np.append(np.ones(len(normal) - 1), 1e-12)
    for damping in (0, 1e-12, 1e-9, 1e-6, 1e-3):
        np.fill_diagonal(normal, diagonal * (1 + damping))
        factor, failed = lapack.dpotrf(normal.T, clean=False)
        if not failed:
            break
    return factor


def _warn() -> None:
    message = "a linear SVM did not converge; set svm.scale, or lower svm.C"
    warnings.warn(message, ConvergenceWarning, stacklevel=2)
