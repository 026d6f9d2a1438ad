"""The paper's scorers: a binary SVM or logistic regression for each pair of labels or each label.

Their settings are those of the section `svm`. The binary problems are independent, so the pipeline
can solve them in shards and join the results.
"""

from dataclasses import dataclass, replace

import numpy as np

from svmcrf.arrays import Floats, Ints, offsets_of, require_array
from svmcrf.blas import one_blas_thread
from svmcrf.data.matrices import (
    Matrix,
    as_storable,
    require_room,
    squared_lengths,
    total_variance,
)
from svmcrf.data.sequences import SparseRows
from svmcrf.errors import require
from svmcrf.parallel import map_interruptibly
from svmcrf.progress import counting
from svmcrf.scorers.base import FittedScorer, Scorer, TrainingSequences
from svmcrf.scorers.kernels import DEGREES, KernelFunction, Landmarks
from svmcrf.scorers.machines import KernelMachines, LinearMachines
from svmcrf.scorers.solvers import choose_solver, is_kernel_svm
from svmcrf.settings.sections import SvmSettings
from svmcrf.storage.schema import stored

_MOST_PAIRED_LABELS = 500
_ONE_SIDED_SCORE = {"svm": 1.0, "logistic": 5.0}  # the decision value where only one side has items
_LARGEST_KERNEL_VALUE = 1e30  # float32 must hold sums of them


@stored("shard")
@dataclass(frozen=True, eq=False)
class Shard:
    """The binary classifiers numbered `index`, `index + count`, and so on, with a row for each."""

    index: int
    count: int
    weights: SparseRows  # over the training items for kernel SVMs, else over the inputs' columns
    bias: Floats  # float32

    def __post_init__(self) -> None:
        require(0 <= self.index < self.count, "a shard's number is out of range")
        require_array("the machines' biases", self.bias, np.float32, self.weights.shape[0])

    @classmethod
    def empty(cls, index: int, count: int) -> "Shard":
        none = np.empty(0, np.float32)
        return cls(index, count, SparseRows(offsets_of([]), none.view(np.int32), none, 0), none)


class BinaryProblems:
    """The binary classification problems of a first stage, one for each pair or each label."""

    def __init__(self, train: TrainingSequences) -> None:
        settings, labels = train.settings, train.labels
        self.train, self.settings = train, settings
        self.inputs, self.codes = train.matrix, train.codes
        self.pairwise = settings.scheme == "one-against-one"
        self.count = len(labels) * (len(labels) - 1) // 2 if self.pairwise else len(labels)
        require(
            not self.pairwise or len(labels) <= _MOST_PAIRED_LABELS,
            f"{len(labels)} labels need {self.count:,} machines; set svm.scheme: one-against-all",
        )
        require_room(len(self.codes), self.count, "scores", "use one-against-all, or fewer labels")
        self.pairs = np.transpose(np.triu_indices(len(labels) if self.pairwise else 0, 1))
        self.members = [np.flatnonzero(self.codes == code) for code in range(len(labels))]
        self.landmarks = None
        with one_blas_thread():
            self.kernel = _kernel(settings, self.inputs)
            if settings.landmarks:
                self.landmarks = Landmarks.fit(
                    self.inputs, self.kernel, settings.landmarks, settings.seed
                )
        if is_kernel_svm(settings):
            self.width = len(self.codes)
        else:
            self.width = (self.landmarks.whitening if self.landmarks else self.inputs).shape[1]
            require_room(self.width, self.count, "weights", "use one-against-all, or fewer columns")

    def solve(self, index: int, count: int) -> Shard:
        """Train the classifiers of shard `index`, out of `count` shards."""
        with one_blas_thread():
            inputs = self.landmarks.coordinates(self.inputs) if self.landmarks else self.inputs
        solver = choose_solver(self.settings, self.kernel, inputs)
        machines = range(index, self.count, count)

        def solve_one(machine: int) -> tuple[Ints, Floats, float]:
            rows, signs = self._sides(machine)
            weights: Floats
            if len(np.unique(signs)) < 2:
                weights, bias = np.zeros(0), signs[:1].sum() * _ONE_SIDED_SCORE[self.settings.model]
            else:
                weights, bias = solver(rows, signs)
            advance("")
            used = np.flatnonzero(weights)
            return rows[used] if is_kernel_svm(self.settings) else used, weights[used], bias

        bar = counting("first stage", "machines", self.train.progress, len(machines))
        with bar as advance, one_blas_thread():  # again, as the solver may have loaded a BLAS
            solved = map_interruptibly(solve_one, machines, self.train.threads)
        places, values, biases = zip(*solved, strict=True) if solved else ((), (), ())
        weights = SparseRows(
            offsets_of([len(each) for each in places]),
            np.concatenate([[], *places]).astype(np.int32),
            np.concatenate([[], *values]).astype(np.float32),
            self.width,
        )
        return Shard(index, count, weights, np.array(biases, np.float32))

    def join(self, shards: list[Shard]) -> LinearMachines | KernelMachines:
        """Combine all the shards into one fitted scorer."""
        shards = sorted(shards, key=lambda shard: shard.index)
        numbers = [np.arange(index, self.count, len(shards)) for index in range(len(shards))]
        found = [(shard.index, shard.count, *shard.weights.shape) for shard in shards]
        wanted = [(index, len(shards), len(each), self.width) for index, each in enumerate(numbers)]
        require(
            shards and found == wanted,
            "these are not the shards of one first stage, each given once; train them again",
        )
        order = np.concatenate(numbers)
        bias = np.concatenate([shard.bias for shard in shards])[np.argsort(order)]
        machines = np.repeat(order, np.concatenate([np.diff(s.weights.starts) for s in shards]))
        places = np.concatenate([shard.weights.columns for shard in shards])
        values = np.concatenate([shard.weights.values for shard in shards])

        if is_kernel_svm(self.settings):
            # Sort the vectors by label, so that neighbouring ones serve the same few machines.
            keys = self.codes[places].astype(np.int64) * self.width + places
            distinct, counts = np.unique(keys, return_counts=True)
            entries = np.lexsort((machines, keys))
            coefficients = SparseRows(
                offsets_of(counts), machines[entries].astype(np.int32), values[entries], self.count
            )
            vectors = self.inputs[distinct % self.width]
            return KernelMachines(self.kernel, as_storable(vectors), coefficients, bias)
        weights = np.zeros((self.width, self.count), np.float32)
        weights[places, machines] = values
        if self.landmarks is None:
            return LinearMachines(weights, bias)
        from scipy.sparse import csr_array

        with one_blas_thread():
            coefficients = SparseRows.of(csr_array(self.landmarks.whitening @ weights))
        return KernelMachines(self.kernel, as_storable(self.landmarks.vectors), coefficients, bias)

    def _sides(self, machine: int) -> tuple[Ints, Floats]:
        """Return the rows that a classifier is trained on, and the sign, 1 or -1, of each."""
        if self.pairwise:
            positive, negative = self.pairs[machine]
            rows = np.sort(np.concatenate((self.members[positive], self.members[negative])))
        else:
            positive, rows = machine, np.arange(len(self.codes))
        return rows, np.where(self.codes[rows] == positive, np.float32(1), np.float32(-1))


def _kernel(settings: SvmSettings, inputs: Matrix) -> KernelFunction:
    require(
        not (settings.gamma and settings.relative_gamma),
        "svm.gamma and svm.relative_gamma are both set; set one of them to null",
    )
    gamma = settings.gamma or 1 / inputs.shape[1]
    if settings.kernel == "linear" or (settings.model == "logistic" and not settings.landmarks):
        return KernelFunction("linear", 1.0)
    if settings.relative_gamma:
        gamma = settings.relative_gamma / (total_variance(inputs) or 1.0)
    require(
        gamma * float(squared_lengths(inputs).max())
        < _LARGEST_KERNEL_VALUE ** (1 / DEGREES.get(settings.kernel, 3)),
        f"the inputs are too large for the {settings.kernel} kernel; set svm.scale",
    )
    return KernelFunction(settings.kernel, float(gamma))


@dataclass
class Svms(Scorer, name="svm"):
    def fit(self, train: TrainingSequences) -> FittedScorer:
        problems = self.problems(train)
        return problems.join([problems.solve(0, 1)])

    def problems(self, train: TrainingSequences) -> BinaryProblems:
        settings = replace(train.settings, model=self.name)
        return BinaryProblems(replace(train, settings=settings))

    def form(self, settings: SvmSettings) -> tuple[bool, bool]:
        return settings.scheme == "one-against-one", self.name == "logistic"


@dataclass
class Logistic(Svms, name="logistic"):
    """The same binary classifiers with the logistic loss, whose scores are probabilities."""
