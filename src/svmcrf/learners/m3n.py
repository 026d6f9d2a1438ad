"""M3N: a structured SVM that scores labels through a kernel, besides the linear blocks."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from threadpoolctl import threadpool_limits

from svmcrf.arrays import Floats, Ints, offsets_of, require_array
from svmcrf.chain.design import Design
from svmcrf.chain.lattice import Lattice
from svmcrf.data.scores import Scores
from svmcrf.data.sequences import Sequences, batches, gather
from svmcrf.errors import require
from svmcrf.features.layout import Features
from svmcrf.features.numbers import NumberEncoder
from svmcrf.learners import margin
from svmcrf.learners.history import History, follow, warn_unless_converged
from svmcrf.learners.linear import Weights
from svmcrf.learners.margin import KernelBlock
from svmcrf.learners.prior import Prior, input_energy
from svmcrf.limits import require_kernel_learner_size
from svmcrf.scorers.kernels import Gram, KernelFunction
from svmcrf.settings.sections import CrfSettings
from svmcrf.storage.schema import stored

_BATCH = 6000  # items whose kernel matrix is held at once
_ROWS = 256  # items scored at a time


@stored("kernel-expansion")
@dataclass(frozen=True, eq=False)
class Expansion:
    """A kernel expansion, which gives label y the score sum_i beta[i, y] k(x, support[i])."""

    kernel: KernelFunction
    support: Floats
    beta: Floats

    def __post_init__(self) -> None:
        require_array("the support vectors", self.support, np.float32, None, None)
        require_array("their weights", self.beta, np.float32, len(self.support), None)

    @classmethod
    def of(cls, kernel: KernelFunction, items: Floats, beta: Floats) -> "Expansion":
        """Build an expansion from the items whose weights are not all 0."""
        kept = beta.any(axis=1)
        return cls(kernel, items[kept], beta[kept])

    def scores(self, items: Floats) -> Floats:
        require(items.shape[1] == self.support.shape[1], "the support vectors have other columns")
        with threadpool_limits(1):
            gram = self.kernel.between(items, self.support)
            starts = range(0, len(items), _ROWS)
            return np.vstack([gram[i : i + _ROWS, :].values() @ self.beta for i in starts])


@stored("kernel-weights")
@dataclass(frozen=True, eq=False)
class KernelWeights:
    """A trained M3N: how its inputs are encoded, its kernel expansion, and its linear weights."""

    inputs: NumberEncoder
    expansion: Expansion
    linear: Weights

    def check(self, features: Features) -> None:
        self.linear.check(features)
        require(self.expansion.beta.shape[1] == len(features.labels), "the labels differ in number")

    def lattice(self, features: Features, data: Sequences, scores: Scores | None) -> Lattice:
        lattice = self.linear.lattice(features, data, scores)
        lattice.add_to_labels(self.expansion.scores(self.inputs.dense(data)))
        return lattice


def fit_m3n(
    features: Features,
    train: Sequences,
    scores: Scores | None,
    settings: CrfSettings,
    progress: bool,
) -> tuple[KernelWeights, History]:
    inputs = kernel_inputs(features, train)
    items = inputs.dense(train)
    kernel = KernelFunction(settings.kernel, settings.gamma or 1 / inputs.columns)
    beta = np.zeros((len(features.labels), train.items), np.float32)
    design, y = features.design(train, scores), train.truth.coded_as(features.labels)
    sample = items[:: 1 + len(items) // 500]
    with threadpool_limits(1):
        energy = len(items) * float(np.diag(_matrix(kernel.between(sample, sample))).mean())
    prior = Prior.for_margin(settings.sigma, input_energy(design) + energy, len(items))
    dual = margin.Dual(design, y, prior.sigma, settings.seed)
    steps = _dual_steps(dual, design, kernel, items, beta, settings.tolerance)
    limit = settings.max_iterations or margin.MAX_ITERATIONS
    with threadpool_limits(1):
        history = follow(steps, "kernel Frank-Wolfe", "duality gap", limit, progress)
    warn_unless_converged(history)
    expansion = Expansion.of(kernel, items, beta.T * prior.shrink)
    linear = Weights.of(features, design.plain(dual.w) * prior.shrink)
    return KernelWeights(inputs, expansion, linear), history


def kernel_inputs(features: Features, train: Sequences) -> NumberEncoder:
    require_kernel_learner_size(train)
    return NumberEncoder.fit(train, features.settings.scale, indicators=False)


def _dual_steps(
    dual: margin.Dual,
    design: Design,
    kernel: KernelFunction,
    items: Floats,
    beta: Floats,
    tolerance: float | None,
) -> Iterator[tuple[float, bool]]:
    """Improve all the sequences, a batch at a time if their kernel matrix is too large to hold."""
    offsets, sequences = design.offsets, np.arange(len(design.offsets) - 1)
    gram, field = kernel.between(items, items), np.zeros_like(beta)
    held = len(items) <= _BATCH
    everything = KernelBlock(offsets[:-1], _matrix(gram if held else gram[:0, :0]), beta, field)

    def improve(batch: Ints) -> None:
        rows, local_offsets = gather(offsets, batch)
        starts = np.zeros_like(sequences)
        starts[batch] = local_offsets[:-1]
        block = KernelBlock(
            starts, _matrix(gram[rows, rows]), beta.take(rows, 1), field.take(rows, 1)
        )
        dual.improve(batch, block)
        change = Expansion.of(kernel, items[rows], (block.beta - beta[:, rows]).T)
        field[:] += change.scores(items).T
        beta[:, rows] = block.beta

    for wanted in margin.tolerances(tolerance, len(items)):
        if held:
            dual.improve(sequences, everything)
        else:  # batches that stayed the same would undo each other's work for hundreds of passes
            order = dual.rng.permutation(sequences)
            for first, end in batches(offsets_of(np.diff(offsets)[order]), _BATCH):
                improve(order[first:end])
        losses = dual.losses(sequences, everything)
        gap = dual.relative_gap(*losses, float(np.sum(beta * field, dtype=np.float64)))
        yield gap, gap <= wanted


def _matrix(gram: Gram) -> Floats:
    return gram.values().astype(np.float32, copy=False)
