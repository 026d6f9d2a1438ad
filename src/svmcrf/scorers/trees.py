"""Gradient-boosted trees. LightGBM fits them, and they are stored and evaluated as plain arrays."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
from annotated_types import Ge, Gt, Le

from svmcrf.arrays import Floats, Ints, require_array, require_indices
from svmcrf.data.matrices import Matrix, dense, is_dense, with_int32_indices
from svmcrf.errors import InputError
from svmcrf.kernels import trees as tree_kernels
from svmcrf.progress import counting
from svmcrf.scorers.base import ABSENT, Decide, FittedItemScorer, Scorer, TrainingSequences
from svmcrf.settings.declare import setting
from svmcrf.storage.schema import stored

MOST_LEAVES = 32  # a tree's leaves must fit in a 32-bit mask
_ALL = 2**MOST_LEAVES - 1
_BINS, _TAIL_BINS = 60, 4  # for each column, and how many of them refine each of its tails
Share = Annotated[float, Gt(0), Le(1)]


@dataclass
class Trees(Scorer, name="trees"):
    """The scorer of boosted trees.

    LightGBM fits the trees, and is not needed to predict. Give it to `TwoStage` as `first_stage`.

    Parameters
    ----------
    rounds : int, default=100
        The number of boosting rounds. Each adds a tree for each label, or one tree for two labels.
    rate : float, default=0.1
        The learning rate, above 0 and up to 1.
    leaves : int, default=15
        The most leaves that a tree may have, from 2 to 32.
    columns : float, default=0.3
        The share of the columns that each tree may read.
    random : bool, default=True
        Draw thresholds at random, as in extremely randomised trees. This helps the model carry
        over to new people and sensors.
    """

    rounds: Annotated[int, Ge(1), Le(10_000)] = setting(100, "each adds a tree for each label")
    rate: Share = setting(0.1, "the share of each tree's step that is taken")
    leaves: Annotated[int, Ge(2), Le(MOST_LEAVES)] = setting(15, "of a tree")
    columns: Share = setting(0.3, "the share of the columns that each tree may read")
    random: bool = setting(True, "draw thresholds at random, which suits new people and sensors")

    def fit(self, train: TrainingSequences) -> "Forest":
        seen, codes = np.unique(train.codes, return_inverse=True)
        bias = np.full(len(train.labels), ABSENT, np.float32)
        bias[seen] = 0
        trees = self.booster(train, codes).dump_model()["tree_info"] if len(seen) > 1 else []
        # With two labels each round adds only one tree, for the log-odds of the second.
        targets = np.resize(seen[1:] if len(seen) == 2 else seen, len(trees)).astype(np.int32)
        tables = [_tables(tree["tree_structure"], self.leaves) for tree in trees]
        columns, thresholds, masks, values = (
            np.array([table[part] for table in tables], dtype).reshape(-1, self.leaves)
            for part, dtype in enumerate((np.int32, np.float64, np.uint32, np.float32))
        )
        width = train.matrix.shape[1]
        return Forest(width, columns, _rounded_down(thresholds), masks, values, targets, bias)

    def booster(self, train: TrainingSequences, codes: Ints) -> Any:
        """Train and return LightGBM's booster. `codes` numbers the labels that occur, from 0."""
        lightgbm = _import_lightgbm()
        labels, inputs = int(codes.max()) + 1, with_int32_indices(train.matrix)
        smallest_leaf = int(np.clip(len(codes) // (5 * labels), 1, 20))
        objective = {"objective": "multiclass", "num_class": labels}
        parameters = ({"objective": "binary"} if labels == 2 else objective) | {
            "learning_rate": self.rate,
            "num_leaves": self.leaves,
            "feature_fraction": max(self.columns, min(1.0, 4 / inputs.shape[1])),
            "extra_trees": self.random,
            "min_data_in_leaf": smallest_leaf,
            "lambda_l2": 1.0,  # without it, a rare label's first steps diverge
            "min_data_in_bin": 1,
            "feature_pre_filter": False,
            "enable_bundle": not is_dense(inputs),
            "use_missing": False,
            "seed": train.settings.seed % 2**31,
            "deterministic": True,
            "force_col_wise": True,
            "num_threads": train.threads,
            "verbosity": -1,
        }

        def start() -> Any:
            bins = lightgbm.Dataset(_bin_values(inputs, smallest_leaf), params=parameters)
            data = lightgbm.Dataset(inputs, codes, bins, train.weights, params=parameters)
            return lightgbm.Booster(parameters, data)

        # OpenMP's workers belong to the thread that started them, and do not survive a fork. So
        # LightGBM gets a thread of its own each time, or it would hang in a forked process.
        progress = counting("trees", "rounds", train.progress, self.rounds)
        with ThreadPoolExecutor(1) as thread, progress as advance:
            booster = thread.submit(start).result()
            for _ in range(self.rounds):
                thread.submit(booster.update).result()
                advance("")
        return booster


def _import_lightgbm() -> Any:
    try:
        import lightgbm
    except OSError as error:
        raise InputError(
            f"the trees need LightGBM, which could not load its OpenMP library ({error}); "
            "install that with `brew install libomp` on macOS or `apt install libgomp1` on Debian, "
            "or set svm.model: softmax"
        ) from error
    return lightgbm


def _bin_values(inputs: Matrix, smallest_leaf: int) -> Matrix:
    """Return values for each column, between which LightGBM is to put its thresholds.

    They are a dense column's distinct values or, if there are many, its quantiles. These lie
    closer together in the tails, where rare events such as falls and spikes are. The last row lies
    above all the inputs, because LightGBM never draws the highest threshold of a column.
    """
    if not is_dense(inputs):
        from scipy.sparse import csr_matrix, vstack

        highest = abs(inputs).max(axis=0).reshape(1, -1)
        return csr_matrix(vstack([inputs, 2 * highest]))
    step = 1 / (_BINS - 2 * _TAIL_BINS)
    tail = np.geomspace(min(step / 2, smallest_leaf / len(inputs)), step, _TAIL_BINS + 1)[:-1]
    shares = np.sort(np.concatenate([np.arange(0, 1 + step / 2, step), tail, 1 - tail]))
    values = np.empty((len(shares), inputs.shape[1]))
    for place, column in enumerate(inputs.T):
        ordered = np.sort(column)
        distinct = ordered[np.append(True, ordered[1:] != ordered[:-1])]
        quantiles = ordered[(shares * (len(ordered) - 1)).round().astype(np.int64)]
        few = len(distinct) <= len(shares)
        values[:, place] = np.resize(distinct, len(shares)) if few else quantiles
    return np.vstack([values, 2 * abs(values).max(axis=0)])


@stored("forest")
@dataclass(frozen=True, eq=False)
class Forest(FittedItemScorer):
    """Fitted trees, with a row for each tree and a column for each of its tests or leaves.

    A tree's leaves are numbered from the left. A test that sends an item right rules out the leaves
    of its left subtree, by a bit mask, and the item's leaf is the first that remains. So all tests
    can run without branching, on many items at once.
    """

    width: int
    columns: Ints  # int32 (trees, leaves)
    thresholds: Floats  # float32: a value above it goes right
    masks: Ints  # uint32: the leaves that then remain; a tree's unused tests keep all
    values: Floats  # float32: each leaf's contribution to the score
    targets: Ints  # int32 (trees,): the label whose score a tree adds to
    bias: Floats  # float32 (labels,)

    def __post_init__(self) -> None:
        require_array("the trees' columns", self.columns, np.int32, len(self.targets), None)
        for table, dtype in ((self.thresholds, np.float32), (self.masks, np.uint32)):
            require_array("the trees' tests", table, dtype, *self.columns.shape)
        require_array("the trees' leaves", self.values, np.float32, *self.columns.shape)
        require_indices("the trees' leaves", np.array(self.values.shape[1] - 1), MOST_LEAVES)
        require_array("the trees' labels", self.targets, np.int32, None)
        require_array("the labels' biases", self.bias, np.float32, None)
        require_indices("the trees' columns", self.columns, self.width)
        require_indices("the trees' labels", self.targets, len(self.bias))

    @property
    def shape(self) -> tuple[int, int]:
        return self.width, len(self.bias)

    def decider(self, inputs: Matrix) -> Decide:
        def decide(block: slice) -> Floats:
            items = np.ascontiguousarray(dense(inputs[block]).T, np.float32)
            sums = np.repeat(self.bias[:, None], items.shape[1], axis=1)
            tree_kernels.add_trees(self, items, sums)
            return sums.T

        return decide


def _tables(root: dict[str, Any], size: int) -> tuple[list, ...]:
    """Convert a LightGBM tree to its columns, thresholds, masks and values, padded to `size`."""
    tests: list[tuple[int, float, int]] = []
    values: list[float] = []

    def visit(node: dict[str, Any]) -> None:
        if "leaf_value" in node:
            values.append(node["leaf_value"])
            return
        first = len(values)
        visit(node["left_child"])
        on_the_left = 2 ** len(values) - 2**first
        tests.append((node["split_feature"], node["threshold"], _ALL - on_the_left))
        visit(node["right_child"])

    visit(root)
    tests += [(0, 0.0, _ALL)] * (size - len(tests))
    return *map(list, zip(*tests, strict=True)), values + [0.0] * (size - len(values))


def _rounded_down(thresholds: Floats) -> Floats:
    """Round thresholds down to float32, so that every float32 value stays on the same side."""
    narrow = thresholds.clip(-3e38, 3e38).astype(np.float32)
    return np.where(narrow > thresholds, np.nextafter(narrow, np.float32(-np.inf)), narrow)
