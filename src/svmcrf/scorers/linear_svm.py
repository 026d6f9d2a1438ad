"""Linear SVMs on few columns, by Newton steps whose cost is linear in the items.

With a large C, LIBSVM's steps on two items at a time need millions of iterations here.
Below, a row of X is (x, 1), a row of A is that times the item's sign, and v is (w, bias),
so that A v holds the margins. The bias is not penalised.
"""

import numpy as np
from scipy.linalg import lapack

from svmcrf.arrays import Floats, Ints
from svmcrf.convergence import warn_not_converged
from svmcrf.data.matrices import blocks, rows_of, sample_of_each_sign

_GAP = (
    1e-7  # the duality gap, as a share of the objective, at which the interior-point method stops
)
_GAIN = 1e-5  # the gain, as a share of the objective, at which Newton's method stops
_STEPS = 200
_GUESS_STEPS = 6
_NEAR = 0.5  # items this far outside the margin are kept in the working set


class LinearSvms:
    """Fits binary linear SVMs, as (w, bias), each to a subset of the rows of one matrix."""

    def __init__(self, inputs: Floats, cost: float) -> None:
        # Centring improves the Newton systems' conditioning, and only shifts the unpenalised bias.
        self.centre = inputs.mean(axis=0, dtype=np.float64).astype(np.float32)
        self.design = np.ones((len(inputs), inputs.shape[1] + 1), np.float32)
        np.subtract(inputs, self.centre, out=self.design[:, :-1])
        self.cost = cost

    def hinge(self, rows: Ints, signs: Floats) -> tuple[Floats, float]:
        """Minimise |w|^2 / 2 + C sum(max(0, 1 - margin)), as LIBSVM does.

        The problem is solved on the items near an estimated margin, and solved again with more
        items if any other then lies inside the margin.
        """
        X = rows_of(self.design, rows)
        chosen = np.ones(len(signs), bool)
        if len(signs) > 3 * X.shape[1]:
            guess, _ = _newton(X, signs, self.cost, _GUESS_STEPS)
            chosen = _margins(X, signs, guess) < 1 + _NEAR
            chosen[[signs.argmax(), signs.argmin()]] = True
        while True:
            v = _interior_point(np.multiply(X[chosen], signs[chosen, None], dtype=float), self.cost)
            margins = _margins(X, signs, v)
            if not (margins[~chosen] < 1).any():
                return self._uncentred(v)
            chosen |= margins < 1 + _NEAR

    def squared_hinge(self, rows: Ints, signs: Floats) -> tuple[Floats, float]:
        """Minimise |w|^2 / 2 + C sum(max(0, 1 - margin)^2), which is several times quicker."""
        v, converged = _newton(rows_of(self.design, rows), signs, self.cost, _STEPS)
        if not converged:
            _warn()
        return self._uncentred(v)

    def _uncentred(self, v: Floats) -> tuple[Floats, float]:
        return v[:-1], float(v[-1] - v[:-1] @ self.centre)


def _margins(X: Floats, signs: Floats, v: Floats) -> Floats:
    return (signs * (X @ v.astype(np.float32))).astype(np.float64)


def _newton(X: Floats, signs: Floats, cost: float, steps: int) -> tuple[Floats, bool]:
    """Minimise the squared hinge loss, and return v and whether it converged.

    Each step is a ridge regression on the items inside the margin, followed by a line search
    towards its solution. A large problem starts from the solution for a sample.
    """

    def objective(v: Floats, margins: Floats) -> float:
        return v[:-1] @ v[:-1] / 2 + cost * np.square(np.maximum(0, 1 - margins)).sum()

    width = X.shape[1]
    v: Floats = np.zeros(width)
    if len(X) > 30 * width:
        sample = sample_of_each_sign(signs, 5 * width)
        v, _ = _newton(X[sample], signs[sample], cost, _GUESS_STEPS)
    margins = _margins(X, signs, v)
    value = objective(v, margins)
    inside = np.zeros(len(X), bool)
    normal, pull = np.zeros((width, width)), np.zeros(width)  # A'A and A'1, of the items inside
    for _ in range(steps):
        moved = (margins < 1) != inside
        if moved.sum() > (margins < 1).sum():  # quicker to sum afresh
            normal[:], pull[:], moved = 0, 0, margins < 1
        inside = margins < 1
        for weight, members in ((2 * cost, moved & inside), (-2 * cost, moved & ~inside)):
            rows = np.flatnonzero(members)
            for block in blocks(len(rows), 2048):
                part = X[rows[block]].astype(np.float64)
                normal += weight * (part.T @ part)
                pull += weight * (signs[rows[block]] @ part)
        dv = lapack.dpotrs(_factor(normal.copy()), pull)[0] - v
        change = _margins(X, signs, dv)
        step, before = 1.0, value
        while (value := objective(v + step * dv, margins + step * change)) > before and step > 1e-9:
            step /= 2
        v, margins = v + step * dv, margins + step * change
        if before - value <= _GAIN * value:
            return v, True
    return v, False


def _interior_point(A: Floats, cost: float) -> Floats:
    """Minimise the hinge loss by Mehrotra's predictor-corrector method.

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
    """Return the Cholesky factor of R + normal, damped as far as rounding makes necessary."""
    diagonal = normal.diagonal() + np.append(np.ones(len(normal) - 1), 1e-12)
    for damping in (0, 1e-12, 1e-9, 1e-6, 1e-3):
        np.fill_diagonal(normal, diagonal * (1 + damping))
        factor, failed = lapack.dpotrf(normal.T, clean=False)
        if not failed:
            break
    return factor


def _warn() -> None:
    message = "a linear SVM did not converge; set svm.scale, or lower svm.C"
    warn_not_converged(message)
