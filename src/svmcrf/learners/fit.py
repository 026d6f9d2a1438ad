"""Fit a linear chain's weights: choose a solver, run it, and check that it really converged."""

from contextlib import closing
from dataclasses import dataclass, replace
from itertools import chain, islice

import numpy as np
from threadpoolctl import threadpool_limits

from svmcrf.arrays import Floats, Ints
from svmcrf.chain.design import Design
from svmcrf.convergence import warn_not_converged
from svmcrf.data.scores import Scores
from svmcrf.data.sequences import Sequences
from svmcrf.features.layout import Features
from svmcrf.learners import lbfgs, margin, sgd
from svmcrf.learners.history import History, Steps, follow, warn_unless_converged
from svmcrf.learners.linear import Weights
from svmcrf.learners.prior import Prior, input_energy
from svmcrf.settings.sections import CrfSettings

_MANY_SEQUENCES = 200
_MANY_WEIGHTS = 1_000_000
_WIDE = 100  # attributes in a block
_CHEAP = 2e7  # multiply-adds in a pass: a few milliseconds
_LARGE_VALUE = 500
_TRIAL = 4  # iterations of L-BFGS that test another solver's answer


def fit_weights(
    features: Features,
    train: Sequences,
    scores: Scores | None,
    settings: CrfSettings,
    threads: int = 1,
    progress: bool = False,
    start: Floats | None = None,
) -> tuple[Weights, History]:
    """Train a CRF or a structured SVM. Our own CRF solvers begin at `start`, if it is given."""
    design, y = features.design(train, scores), train.truth.coded_as(features.labels)
    inputs = (design.values, design.dense)
    largest = max(max(values.max(initial=0), -values.min(initial=0)) for values in inputs)
    if largest > _LARGE_VALUE:
        warn_not_converged(
            f"inputs reach {largest:.3g}, and with values so far from 1 a solver can stall well "
            "short of the optimum; scale them, or set features.scale: true"
        )
    w, energy = np.zeros(features.size, np.float32), input_energy(design)
    if not settings.can.maximises_likelihood:
        prior = Prior.for_margin(settings.sigma, energy, design.items)
        steps = margin.max_margin(design, y, w, prior.sigma, settings.tolerance, settings.seed)
        limit = settings.max_iterations or margin.MAX_ITERATIONS
        history = follow(steps, "Frank-Wolfe", "duality gap", limit, progress)
    else:
        prior = Prior.of(settings.sigma, energy)
        if start is not None and settings.backend == "native":
            w[:] = start
        with threadpool_limits(1):  # BLAS's results vary with its threads
            history = _Likelihood(design, y, w, settings, prior.sigma, threads, progress).fit(
                energy
            )
    warn_unless_converged(history)
    w *= prior.shrink
    return Weights.of(features, w), history


@dataclass(frozen=True)
class _Likelihood:
    """One maximisation of the penalised likelihood, which trains `w` in place."""

    design: Design
    y: Ints
    w: Floats
    settings: CrfSettings
    sigma: float
    threads: int
    progress: bool

    def fit(self, energy: float) -> History:
        design, y, w, settings = self.design, self.y, self.w, self.settings
        limit = settings.max_iterations or lbfgs.MAX_ITERATIONS
        if settings.backend == "crfsuite":
            from svmcrf.learners.crfsuite import crfsuite

            steps = crfsuite(design, y, w, replace(settings, sigma=self.sigma), limit)
            history = follow(steps, "CRFsuite", "objective", limit, self.progress)
        elif _suits_sgd(design, settings):
            tolerance = settings.tolerance or sgd.TOLERANCE
            epochs = settings.max_iterations or sgd.MAX_ITERATIONS
            with closing(sgd.sgd(design, y, w, self.sigma, tolerance, settings.seed)) as steps:
                history = follow(steps, "stochastic gradient", "objective", epochs, self.progress)
        else:
            steps = self._lbfgs(w, settings.tolerance)
            next(steps)
            return follow(steps, "L-BFGS", "objective", limit, self.progress)
        left = limit - len(history.values)
        return (
            self._checked(history, left, _noise_gain(design, self.sigma, energy))
            if left
            else history
        )

    def _checked(self, history: History, limit: int, noise: float) -> History:
        """Check the answer of SGD or CRFsuite, and improve on it with L-BFGS if it is far off.

        Those solvers stop when progress is slow, and progress is also slow where they are stuck. So
        L-BFGS tries a few steps from their answer, and takes over if the steps gain more than
        `noise`.
        """
        labelled = int(np.count_nonzero(self.y >= 0))
        tolerance = max(sgd.TOLERANCE, self.settings.tolerance or 0)
        if self.w.any() and history.values[-1] <= noise:
            return history
        w = self.w.copy()
        steps = self._lbfgs(w, None)
        start, _ = next(steps)
        tried = list(islice(steps, _TRIAL if noise else lbfgs.PERIOD))
        learnt = labelled * np.log(self.design.chain.labels) - tried[-1][0]
        if start - tried[-1][0] <= noise + tolerance * min(labelled, max(learnt, 1e-3)):
            return replace(history, converged=True)
        rest = follow(chain(tried, steps), "L-BFGS", "objective", limit, self.progress)
        self.w[:] = w
        solver = f"{history.solver}, then {rest.solver}"
        return History(solver, rest.measure, history.values + rest.values, rest.converged)

    def _lbfgs(self, w: Floats, tolerance: float | None) -> Steps:
        penalties = (self.sigma, self.settings.l1)
        return lbfgs.lbfgs(
            self.design, self.y, w, *penalties, tolerance or lbfgs.TOLERANCE, self.threads
        )


def _noise_gain(design: Design, sigma: float, energy: float) -> float:
    """Estimate how far wide blocks could lower the objective just by fitting noise.

    Such a gain is of no use on new data. Each free weight gains half a unit, but many are not free,
    as the penalty or sure labels hold them.
    """
    if design.work().sum() <= _CHEAP:
        return 0.0
    spans = [block.span for block in design.placed_blocks() if block.width >= _WIDE]
    return min(sum(span.stop - span.start for span in spans), sigma**2 * energy) / 4


def _suits_sgd(design: Design, settings: CrfSettings) -> bool:
    """Whether to train by stochastic gradient descent, and not by L-BFGS.

    L-BFGS reaches the optimum, but needs a hundred passes or more where SGD needs ten. So `auto`
    takes SGD where a pass is costly and there are enough sequences to step on.
    """
    if settings.optimizer != "auto":
        return settings.optimizer == "sgd"
    if design.sequences <= _MANY_SEQUENCES or settings.l1 or design.work().sum() <= _CHEAP:
        return False
    wide = design.working_size > _MANY_WEIGHTS or design.dense.shape[1] >= _WIDE
    return wide or not design.shared_edge or design.chain.order > 1
