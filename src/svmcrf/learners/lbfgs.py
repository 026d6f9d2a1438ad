"""L-BFGS on the penalised likelihood; with an L1 penalty, its orthant-wise form (OWL-QN).

Memory: 2 * MEMORY + 8 plain weight vectors, a working one, and another for each shard.
"""

from collections.abc import Callable, Iterator
from itertools import zip_longest

import numpy as np

from svmcrf.arrays import Floats, Ints
from svmcrf.chain.batched import BatchedLikelihood, suits_batches
from svmcrf.chain.design import Design, short_calls
from svmcrf.kernels import likelihood, vectors
from svmcrf.learners.curvature import Preconditioner, inverse_hessian
from svmcrf.learners.memory import require_memory
from svmcrf.parallel import map_threads

TOLERANCE = 1e-4
MAX_ITERATIONS = 1000
MEMORY = 10  # steps remembered
PERIOD = 10  # iterations over which progress is judged
_NEGLIGIBLE = 1e-7
_UNSCALED = np.empty(0, np.float32)  # no attribute has a step scale of its own
_MAX_SHARDS = 8
_SHORTENINGS = 20  # of one step

Objective = Callable[[Floats], tuple[float, Floats]]


def penalised_likelihood(design: Design, y: Ints, sigma: float, threads: int) -> Objective:
    """Return the function that gives loss + |w|^2 / (2 sigma^2), and its gradient."""
    one_by_one = _likelihood(design, y, threads)
    batched = BatchedLikelihood(design, y, threads) if suits_batches(design, y) else None

    def objective(w: Floats) -> tuple[float, Floats]:
        loss, gradient = (batched and batched.loss(w)) or one_by_one(w)
        vectors.add_scaled(gradient, sigma**-2, w)
        return loss + vectors.dot(w, w) / (2 * sigma**2), gradient

    return objective


def _likelihood(design: Design, y: Ints, threads: int) -> Objective:
    """Return the function that gives the loss and its gradient, one sequence at a time.

    How the sequences are cut into shards depends on the data alone, and the shards are summed in
    order. So the result does not depend on `threads`.
    """
    # A shard must do enough work to pay for clearing and adding its own gradient.
    values = len(design.values) + design.dense.size + 64 * len(y)
    count = 2 ** int(np.log2(np.clip(values / (design.working_size + 100_000), 1, _MAX_SHARDS)))
    require_memory(design, 1 + count, 2 * MEMORY + 8, "L-BFGS", "use crf.optimizer: sgd")
    cuts, work = (
        np.searchsorted(design.offsets, np.arange(1, count) * len(y) / count),
        design.work(),
    )
    shards = [short_calls(shard, work) for shard in np.split(np.arange(design.sequences), cuts)]
    working, parts = design.zeros(), [design.zeros() for _ in shards]

    def run(task: tuple[Floats, Ints]) -> float:
        gradient, sequences = task
        return likelihood.add_gradients(
            design, y, working, sequences, gradient, 1.0, _UNSCALED, _NEGLIGIBLE
        )

    def objective(w: Floats) -> tuple[float, Floats]:
        design.working(w, working)
        loss = 0.0
        for part in parts:
            part.fill(0)
        for calls in zip_longest(*shards, fillvalue=np.arange(0)):
            loss += sum(map_threads(run, zip(parts, calls, strict=True), threads))
        for part in parts[1:]:
            parts[0] += part
        return loss, design.plain(parts[0])

    return objective


def lbfgs(
    design: Design, y: Ints, w: Floats, sigma: float, l1: float, tolerance: float, threads: int
) -> Iterator[tuple[float, bool]]:
    """Train `w` in place, and yield (objective, converged) at the start and after each iteration.

    It has converged if the objective fell by less than `tolerance` of itself over PERIOD
    iterations, or if no step helps and the slope promises little.
    """
    objective = penalised_likelihood(design, y, sigma, threads)
    value, gradient = objective(w)
    values = [value + l1 * _l1_norm(w, l1)]
    yield values[0], False
    precondition = inverse_hessian(design, sigma)
    remembered: list[tuple[Floats, Floats, float]] = []
    while True:
        slope = _steepest_slope(w, gradient, l1) if l1 else gradient
        direction = _direction(slope, remembered, precondition)
        if l1:  # a weight leaves 0 only downhill
            direction *= (w != 0) | (direction * slope < 0)
        before, previous, length = w.copy(), gradient, 1.0
        for _ in range(_SHORTENINGS):
            vectors.add_scaled(w, length, direction)
            if l1:  # a weight stops at 0 rather than change its sign
                w *= w * before >= 0
            # A step so long that the penalty alone rules it out is not worth a pass over the data,
            # least of all the slow one that such large weights need.
            value = np.inf
            if vectors.dot(w, w) / (2 * sigma**2) <= values[-1]:
                value, gradient = objective(w)
                value += l1 * _l1_norm(w, l1)
            step = w - before
            promised = vectors.dot(slope, step)
            if value < values[-1] + 1e-4 * min(promised, 0.0):
                break
            w[:] = before
            if 0 <= -promised <= 1e-10 * values[-1]:  # rounding would hide any gain
                value = np.inf
                break
            excess = value - values[-1] - promised  # the parabola's lowest point, within reason
            length *= float(np.clip(-promised / (2 * excess), 0.1, 0.5)) if excess > 0 else 0.1
        if np.array_equal(w, before):
            gradient = previous
            if remembered:
                remembered = []
                continue
            yield (
                values[-1],
                -vectors.dot(slope, direction) <= max(tolerance, 1e-3) * max(values[-1], 1.0),
            )
            return
        values.append(value)
        change = gradient - previous
        if l1:  # what stays at 0 takes no part, and would blur the curvature of the rest
            change *= step != 0
        if (curvature := vectors.dot(step, change)) > 0:
            remembered = [*remembered[1 - MEMORY :], (step, change, curvature)]
        slow = len(values) > PERIOD and values[-1 - PERIOD] - value <= tolerance * max(value, 1.0)
        yield value, slow


def _direction(
    slope: Floats, remembered: list[tuple[Floats, Floats, float]], precondition: Preconditioner
) -> Floats:
    """Return minus the slope times the estimated inverse Hessian, by the two-loop recursion."""
    direction = -slope
    if not remembered:
        return precondition(direction)
    shares = []
    for step, change, curvature in reversed(remembered):
        shares.append(vectors.dot(step, direction) / curvature)
        vectors.add_scaled(direction, -shares[-1], change)
    _, change, curvature = remembered[-1]
    direction = precondition(direction)
    direction *= curvature / vectors.dot(change, precondition(change))
    for step, change, curvature in remembered:
        vectors.add_scaled(
            direction, shares.pop() - vectors.dot(change, direction) / curvature, step
        )
    return direction


def _steepest_slope(w: Floats, gradient: Floats, l1: float) -> Floats:
    """Return the shortest subgradient. At a weight of 0, the penalty absorbs up to l1."""
    return gradient + l1 * np.sign(w) - gradient.clip(-l1, l1) * (w == 0)


def _l1_norm(w: Floats, l1: float) -> float:
    return float(np.abs(w).sum(dtype=np.float64)) if l1 else 0.0
