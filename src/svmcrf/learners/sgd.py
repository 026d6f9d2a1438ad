"""Averaged stochastic gradient on the penalised likelihood, one sequence a step.

Memory: two working weight vectors and the plain one, and two more if steps are scaled.
"""

from collections.abc import Callable, Generator

import numpy as np

from svmcrf.arrays import Floats, Ints
from svmcrf.chain.design import Design, short_calls
from svmcrf.kernels import likelihood, vectors
from svmcrf.learners.curvature import moments, per_weight
from svmcrf.learners.memory import require_memory

TOLERANCE = 1e-3
MAX_ITERATIONS = 50
_SLICES = 8  # times an epoch that the penalty shrinks the weights and the average takes them in
_NEGLIGIBLE = 1e-3
_SAMPLE = 3000  # items on which rates are tried
_SOURCE_WEIGHT = 16  # an item's real values together step no faster than so many indicators


def sgd(
    design: Design, y: Ints, w: Floats, sigma: float, tolerance: float, seed: int
) -> Generator[tuple[float, bool], None, None]:
    """Train by averaged SGD, and yield (objective, converged) after each epoch.

    The objective is the sum of the losses met during the epoch, plus the penalty. It has converged
    if an epoch lowered that by less than `tolerance` for each labelled item. `w` is written when
    the generator is closed.
    """
    scales, weight_scales, energy = _step_scales(design, sigma)
    copies = 4 if len(scales) else 2
    require_memory(design, copies, 1, "stochastic gradient", "raise features.min_count")
    rng, work = np.random.default_rng(seed), design.work()
    count, labelled = design.sequences, int(np.count_nonzero(y >= 0))
    average, current = design.working(w) if w.any() else design.zeros(), design.zeros()

    def descend(sequences: Ints, rate: float) -> float:
        return sum(
            likelihood.add_gradients(design, y, current, call, current, -rate, scales, _NEGLIGIBLE)
            for call in short_calls(sequences, work)
        )

    order = rng.permutation(count)
    sample = order[: max(16, np.searchsorted(np.cumsum(np.diff(design.offsets)[order]), _SAMPLE))]

    def trial(rate: float) -> float:
        current[:] = average
        return descend(sample, rate)

    first_rate = _best_rate(trial, len(y) / energy)
    current[:] = average
    slices = min(_SLICES, count)
    done, previous = 0, np.inf
    try:
        while True:
            loss = 0.0
            for part in np.array_split(rng.permutation(count), slices):
                rate = first_rate / (1 + first_rate * done / slices / sigma**2)
                loss += descend(part, rate)
                current *= np.exp(-rate / slices / sigma**2 * weight_scales).astype(np.float32)
                done += 1
                # This share weighs each slice by the cube of its number.
                vectors.blend(average, current, 4 / (done + 3))
            value = loss + vectors.dot(current, current) / (2 * sigma**2)
            yield value, previous - value < tolerance * labelled
            previous = value
    finally:
        w[:] = design.plain(average)


def _step_scales(design: Design, sigma: float) -> tuple[Floats, Floats, float]:
    """Return factors on the learning rate that even out the sizes of real-valued attributes.

    The result has the factors by attribute, the same by weight, and the sum of the squared values,
    each times its factor.
    """
    if not design.dense.size and (design.values == 1).all():
        return np.empty(0, np.float32), np.ones(()), float(len(design.values))
    scales, plain, energy = [], np.ones(design.size, np.float32), 0.0
    for block in design.placed_blocks():
        counts, _, squares = moments(design, block.source, block.width)
        sizes = squares / counts.clip(min=1)
        real = counts[sizes != 1].sum() / design.items
        level = np.where(sizes == 1, 1.0, min(1.0, _SOURCE_WEIGHT / max(real, 1.0)))
        # Small values step faster only as far as a weak penalty lets their weights grow.
        scales.append((level / sizes.clip(min=1e-30)).clip(max=max(1.0, sigma**2)) * (sizes > 0))
        plain[block.span] = per_weight(design, block, np.where(sizes > 0, scales[-1], 1.0))
        energy += (scales[-1] * squares).sum()
    return np.concatenate(scales).astype(np.float32), design.working(plain), max(energy, 1.0)


def _best_rate(trial: Callable[[float], float], rate: float) -> float:
    """Return the learning rate with the least loss in a trial, among powers of 2 times `rate`."""
    best = trial(rate)
    for factor in (2.0, 0.5):
        start = rate
        while 1e-3 < rate / start < 1e3 and (tried := trial(rate * factor)) < best:
            rate, best = rate * factor, tried
        if rate != start:
            break
    return rate
