"""The scorer `tcn`: its settings, its training loop, and the fitted network."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated, Literal

import numpy as np
from annotated_types import Ge, Le

from svmcrf.arrays import Floats, Ints, require_array
from svmcrf.blas import one_blas_thread
from svmcrf.data.columns import Scaling, outlier_bounds
from svmcrf.data.label_runs import longest_stride
from svmcrf.data.matrices import is_dense
from svmcrf.errors import require
from svmcrf.parallel import map_threads
from svmcrf.progress import counting
from svmcrf.scorers.base import ABSENT, FittedScorer, Scorer, TrainingSequences
from svmcrf.scorers.tcn.adamw import AdamW, one_cycle
from svmcrf.scorers.tcn.crops import CROPS, Crops, dropout_mask, items_read
from svmcrf.scorers.tcn.network import (
    TAPS,
    Parameters,
    TrainingPass,
    cross_entropy_gradient,
    predict,
)
from svmcrf.settings.declare import setting
from svmcrf.storage.schema import stored
from svmcrf.views.preparation import Preparation, PreparedSequences

_BLOCKS, _DROPOUT = 8, 0.1
_CROP = 256  # positions
_NORM_MOMENTUM = 0.05  # of the running means that replace batch norm's statistics after training
_FEW_COLUMNS = 16  # with at most this many columns, their differences are inputs too
_POSITIONS_AT_ONCE = 4096  # when scoring


@dataclass
class TCN(Scorer, name="tcn"):
    """The scorer of signals' shapes: a temporal convolutional network.

    It has eight residual blocks of dilated convolutions, and needs only NumPy. It learns its own
    windows, so it reads the columns as they are before `svm.view`, `svm.pca` and `svm.window`.
    Give it to `TwoStage` as `first_stage`.

    Parameters
    ----------
    steps : int, default=1000
        The number of training steps, each on eight random crops of the sequences.
    channels : int, default=32
        The width of each block.
    ahead : int, optional
        No score depends on more than this many later items. By default there is no limit, or half
        the `lag` of a `Choose`.
    """

    steps: Annotated[int, Ge(1), Le(1_000_000)] = setting(
        1000, "of training, each on eight random crops", "Auto: by `choose.effort` and the items"
    )
    channels: Annotated[int, Ge(1), Le(512)] = setting(32, "the width of each of its eight blocks")
    ahead: Annotated[int, Ge(0)] | None = setting(
        None, "no score depends on more later items", "Auto: no limit, or half `choose.lag`"
    )

    def fit(self, train: TrainingSequences) -> "FittedTCN":
        data, columns = train.inputs.data, train.inputs.columns
        require(
            is_dense(columns),
            "svm.model: tcn needs dense columns, and these are sparse and many; use another scorer",
        )
        codes = data.truth.coded_as(train.labels)
        weights = (codes >= 0) * (1 if train.item_weights is None else train.item_weights)
        stride = self._stride(longest_stride(data))
        typical_length = np.median(np.repeat(data.lengths, data.lengths))
        read = items_read(min(_CROP, int(np.ceil(typical_length / stride))), stride)
        taps = self._taps(len(read), stride)
        scaling = InputScaling.fit(columns, data.offsets)
        values = scaling.apply(columns, data.offsets[:-1])
        crops = Crops(data.offsets, values, codes, weights.astype(np.float32), read, stride)

        rng = np.random.default_rng(train.settings.seed)
        inputs, outputs = read.shape[1] * values.shape[1], stride * len(train.labels)
        start = Parameters.random(inputs, self.channels, _BLOCKS, outputs, rng)
        with one_blas_thread():
            network = self._trained(start, taps, crops, rng, train.progress)
        absent = np.tile(np.bincount(train.codes, minlength=len(train.labels)) == 0, stride)
        network.last[:, absent], network.last_bias[absent] = 0, ABSENT
        return FittedTCN(scaling, stride, taps, network)

    def _stride(self, longest: int) -> Literal[1, 2, 4, 8]:
        """Return the longest stride that keeps brief labels, and reads no further than allowed."""
        for stride in (8, 4, 2):
            if stride <= longest and (self.ahead is None or _own_reach(stride) <= self.ahead):
                return stride
        return 1

    def _taps(self, crop: int, stride: int) -> Ints:
        """Return the positions that each block reads, relative to the one that it writes.

        The dilation doubles from block to block, and starts again before it exceeds half a crop.
        Blocks that would read too far ahead look only backwards.
        """
        room = np.inf if self.ahead is None else (self.ahead - _own_reach(stride)) // stride
        taps = []
        for block in range(_BLOCKS):
            dilation = 2 ** (block % max(1, crop.bit_length() - 1))
            if dilation <= room:
                taps.append((-dilation, 0, dilation))
                room -= dilation
            else:
                taps.append((-max(2, dilation), -max(1, dilation // 2), 0))
        return np.array(taps, np.int32)

    def _trained(
        self,
        weights: Parameters,
        taps: Ints,
        crops: Crops,
        rng: np.random.Generator,
        progress: bool,
    ) -> Parameters:
        optimiser = AdamW(weights.arrays())
        means, variances = np.zeros_like(weights.gains), np.zeros_like(weights.gains)
        with counting("network", "steps", progress, self.steps) as advance:
            for step in range(self.steps):
                batch = crops.draw(rng)
                dropout = dropout_mask(rng, _DROPOUT, (_BLOCKS, CROPS, self.channels))
                forward = TrainingPass(weights, taps, batch.inputs, dropout)
                by_item = forward.outputs.reshape(len(batch.codes), -1)
                d_outputs = cross_entropy_gradient(by_item, batch.codes, batch.weights)
                gradient = forward.gradient(d_outputs.reshape(forward.outputs.shape))
                optimiser.step(gradient.arrays(), one_cycle(step / self.steps))
                momentum = max(_NORM_MOMENTUM, 4 / (step + 4))
                means += momentum * (forward.means - means)
                variances += momentum * (forward.variances - variances)
                advance("")
        return weights.with_fixed_norm(means, variances)


def _own_reach(stride: int) -> int:
    """Return the greatest distance from an item to another that the same position reads."""
    return int(items_read(1, stride).max())


@stored("tcn-inputs")
@dataclass(frozen=True, eq=False)
class InputScaling:
    """Standardises the columns. If they are few, it adds the asinh of their scaled differences."""

    bounds: Floats  # float32 (2, columns): values are clipped to these
    scaling: Scaling
    steps: Floats  # float32: each standardised column's usual difference; empty if none is added

    def __post_init__(self) -> None:
        require_array("the columns' bounds", self.bounds, np.float32, 2, len(self.scaling.mean))
        require_array("the columns' steps", self.steps, np.float32, None)
        fits = len(self.steps) in (0, len(self.scaling.mean))
        require(fits and (self.steps > 0).all(), "the columns' steps are wrong")

    @classmethod
    def fit(cls, columns: Floats, offsets: Ints) -> "InputScaling":
        bounds = outlier_bounds(columns)
        scaling = Scaling.fit(clipped := columns.clip(*bounds))
        if columns.shape[1] > _FEW_COLUMNS:
            return cls(bounds, scaling, np.empty(0, np.float32))
        sizes = np.abs(_differences(scaling.apply(clipped), offsets[:-1]))
        steps = sizes.mean(axis=0, dtype=np.float64).astype(np.float32)
        return cls(bounds, scaling, np.where(steps > 0, steps, 1))

    def apply(self, columns: Floats, starts: Ints | int = 0) -> Floats:
        """Return the network's inputs. `starts` are the rows at which a sequence begins."""
        values = self.scaling.apply(columns.clip(*self.bounds))
        if not len(self.steps):
            return values
        return np.hstack([values, np.arcsinh(_differences(values, starts) / self.steps)])


def _differences(values: Floats, starts: Ints | int) -> Floats:
    differences = np.diff(values, axis=0, prepend=values[:1])
    differences[starts] = 0
    return differences


@stored("tcn")
@dataclass(frozen=True, eq=False)
class FittedTCN(FittedScorer):
    """A fitted `TCN`. Its positions are counted from the start of each sequence."""

    inputs: InputScaling
    stride: Literal[1, 2, 4, 8]
    taps: Ints  # int32 (blocks, TAPS)
    weights: Parameters

    def __post_init__(self) -> None:
        require_array("the network's taps", self.taps, np.int32, None, TAPS)
        is_near = (np.abs(self.taps.astype(int)) <= _CROP).all()
        require(is_near and (self.taps == 0).any(axis=1).all(), "the network's taps are wrong")
        each_item = self.shape[0] + len(self.inputs.steps)
        self.weights.check(items_read(1, self.stride).size * each_item, len(self.taps))
        require(len(self.weights.last_bias) % self.stride == 0, "the network's stride is wrong")

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.inputs.scaling.mean), len(self.weights.last_bias) // self.stride

    @property
    def context(self) -> tuple[int, int]:
        back, ahead = (self.stride * each + _own_reach(self.stride) for each in self._reach)
        return back + 1, ahead  # a difference reads one item more

    def fits(self, preparation: Preparation) -> bool:
        return self.shape[0] == preparation.width_before_view

    def decisions(self, inputs: PreparedSequences, rows: Ints, threads: int = 1) -> Floats:
        values, columns = np.empty((len(rows), self.shape[1]), np.float32), inputs.columns

        def fill(piece: tuple[slice, slice]) -> None:
            sequence, places = piece
            values[places] = self._score(columns[sequence], rows[places] - sequence.start)

        map_threads(fill, self._pieces(inputs.offsets, rows), threads)
        return values

    @property
    def _reach(self) -> tuple[int, int]:
        """How many earlier and later positions a position's outputs depend on."""
        return int(-self.taps.min(axis=1).sum()), int(self.taps.max(axis=1).sum())

    def _pieces(self, offsets: Ints, rows: Ints) -> Iterator[tuple[slice, slice]]:
        """Yield the items of a sequence, and the places in `rows` of some that lie close in it."""
        first = 0
        while first < len(rows):
            after = np.searchsorted(offsets, rows[first], "right")
            limit = min(offsets[after], rows[first] + _POSITIONS_AT_ONCE * self.stride)
            end = int(np.searchsorted(rows, limit))
            yield slice(offsets[after - 1], offsets[after]), slice(first, end)
            first = end

    def _score(self, sequence: Floats, items: Ints) -> Floats:
        """Score some items of one sequence, and compute only the positions that they depend on."""
        stride, (back, ahead) = self.stride, self._reach
        first = max(0, items[0] // stride - back)
        last = min((len(sequence) - 1) // stride, items[-1] // stride + ahead)
        read = (first * stride + items_read(last + 1 - first, stride)).clip(0, len(sequence) - 1)
        start = max(0, read.min() - 1)
        values = self.inputs.apply(sequence[start : read.max() + 1])[read - start]
        outputs = predict(self.weights, self.taps, values.reshape(len(read), -1))
        return outputs.reshape(-1, self.shape[1])[items - first * stride]
