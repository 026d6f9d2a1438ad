"""L-BFGS on the penalised likelihood; with an L1 penalty, its orthant-wise form (OWL-QN).

Memory: 2 * MEMORY + 6 weight vectors, and one for each shard.
"""

from collections.abc import Callable, Iterator

import numpy as np

from svmcrf.arrays import Floats, Ints
from svmcrf.chain.padding import aligned_zeros, padded
from svmcrf.features.design import Design
from svmcrf.features.presets import Scope
from svmcrf.learners.likelihood import add_gradients
from svmcrf.learners.memory import require_memory
from svmcrf.learners.vectors import add_scaled, dot
from svmcrf.parallel import map_threads

TOLERANCE = 1e-4
MAX_ITERATIONS = 1000
MEMORY = 10  # steps remembered
PERIOD = 10  # iterations over which progress is judged
_NEGLIGIBLE = 1e-7
_MAX_SHARDS = 8
_SAMPLE = 5000  # items from which a block's mean is estimated

Objective = Callable[[Floats], tuple[float, Floats]]
Preconditioner = Callable[[Floats], Floats]


def penalised_likelihood(design: Design, y: Ints, sigma: float, threads: int) -> Objective:
    """loss + |w|^2 / (2 sigma^2), and its gradient.

    Sequences are cut into shards by the data alone and the shards are summed in order, so the
    result does not depend on `threads`.
    """
    # A shard must do enough work to pay for clearing and adding its own gradient.
    work = len(design.columns) + 64 * len(y)
    count = 2 ** int(np.log2(np.clip(work / (design.size + 100_000), 1, _MAX_SHARDS)))
    cuts = np.searchsorted(design.offsets, np.arange(1, count) * len(y) / count)
    shards = np.split(np.arange(len(design.offsets) - 1), cuts)
    require_memory(design, 2 * MEMORY + 6 + count, "L-BFGS", "use crf.optimizer: sgd")

    def objective(w: Floats) -> tuple[float, Floats]:
        def run(shard: Ints) -> tuple[float, Floats]:
            part = aligned_zeros(len(w), w.dtype)
            return add_gradients(design, y, w, shard, part, 1.0, _NEGLIGIBLE), part

        losses, (gradient, *others) = zip(*map_threads(run, shards, threads), strict=True)
        for part in others:
            gradient += part
        add_scaled(gradient, sigma**-2, w)
        return sum(losses) + dot(w, w) / (2 * sigma**2), gradient

    return objective


def centring(design: Design) -> Preconditioner:
    """Shorten steps along each label block's mean attribute vector.

    Where items have much in common, as indicators of pixels or bins do, the objective curves far
    more sharply that way than any other, which would cost two or three times the iterations.
    """
    row, items = padded(design.chain.labels), min(_SAMPLE, int(design.offsets[-1]))
    sharp = []
    for source, scope, _, base in () if design.seen_only else design.blocks:
        entries = slice(design.starts[source], design.starts[source + items])
        values = design.values[entries]
        mean = (np.bincount(design.columns[entries], values) / items).astype(np.float32)
        curvature = dot(mean, mean)
        # The next sharpest direction holds about an eighth of the attributes' variance.
        others = max(dot(values, values) / items - curvature, 1.0) / 8
        if scope == Scope.LABEL and source > 0 and curvature > others:
            span = slice(base, base + len(mean) * row)
            sharp.append((span, mean, (1 - others / curvature) / curvature))

    def precondition(vector: Floats) -> Floats:
        vector = vector.copy()
        for span, mean, shrink in sharp:
            rows = vector[span].reshape(-1, row)
            rows -= mean[:, None] * (shrink * np.einsum("a,ak->k", mean, rows))
        return vector

    return precondition


def lbfgs(
    objective: Objective, precondition: Preconditioner, w: Floats, l1: float, tolerance: float
) -> Iterator[tuple[float, bool]]:
    """Minimise objective + l1 |w|_1 in place, yielding the value after each iteration.

    Converged: the value fell by less than `tolerance` of itself over PERIOD iterations.
    """
    value, gradient = objective(w)
    values = [value + l1 * _absolute(w, l1)]
    remembered: list[tuple[Floats, Floats, float]] = []
    while True:
        slope = _steepest_slope(w, gradient, l1) if l1 else gradient
        direction = _direction(slope, remembered, np.copy if l1 else precondition)
        if l1:
            direction *= direction * slope < 0
        before, previous = w.copy(), gradient
        for halving in range(30):
            w[:] = before
            add_scaled(w, 0.5**halving, direction)
            if l1:  # a weight stops at 0 rather than change its sign
                w *= w * before >= 0
            value, gradient = objective(w)
            value += l1 * _absolute(w, l1)
            step = w - before
            if value <= values[-1] + 1e-4 * dot(slope, step):
                break
        else:  # no step helps: rounding has the last word, or the inputs are badly scaled
            w[:] = before
            yield values[-1], len(values) > 1 or dot(slope, slope) <= tolerance**2
            return
        values.append(value)
        change = gradient - previous
        if (curvature := dot(step, change)) > 0:
            remembered = [*remembered[1 - MEMORY :], (step, change, curvature)]
        yield value, len(values) > PERIOD and values[-1 - PERIOD] - value <= tolerance * value


def _direction(
    slope: Floats, remembered: list[tuple[Floats, Floats, float]], precondition: Preconditioner
) -> Floats:
    """Minus the slope times the estimated inverse Hessian: the two-loop recursion."""
    direction = -slope
    if not remembered:
        direction = precondition(direction)
        return direction / max(1.0, dot(direction, direction) ** 0.5)
    shares = []
    for step, change, curvature in reversed(remembered):
        shares.append(dot(step, direction) / curvature)
        add_scaled(direction, -shares[-1], change)
    _, change, curvature = remembered[-1]
    direction = precondition(direction)
    direction *= curvature / dot(change, precondition(change))
    for step, change, curvature in remembered:
        add_scaled(direction, shares.pop() - dot(change, direction) / curvature, step)
    return direction


def _steepest_slope(w: Floats, gradient: Floats, l1: float) -> Floats:
    """The subgradient of least length: at 0, the penalty absorbs up to l1 of the gradient."""
    return np.where(w == 0, gradient - gradient.clip(-l1, l1), gradient + l1 * np.sign(w))


def _absolute(w: Floats, l1: float) -> float:
    return float(np.abs(w).sum(dtype=np.float64)) if l1 else 0.0
