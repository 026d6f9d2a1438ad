"""Match the data's numeric columns to a model's, and standardise them."""

from dataclasses import dataclass

import numpy as np

from svmcrf.arrays import Floats, require_array
from svmcrf.data.sequences import Sequences, SparseRows
from svmcrf.errors import require
from svmcrf.storage.schema import stored

_OUTLIER_RANGES = 20  # values are clipped this many times a column's usual range outside it


def aligned_numbers(data: Sequences, names: tuple[str, ...], width: int) -> Floats | SparseRows:
    """Return the data's numbers as the `width` columns that a model expects.

    Columns are matched by name if both the data and the model have names, and otherwise by
    position. Sparse data may lack columns, which count as zeros, and its columns that the model
    does not know are dropped.
    """
    numbers = data.numbers
    position = None
    if names and data.number_names and names != data.number_names:
        index = {name: column for column, name in enumerate(names)}
        position = np.array([index.get(name, width) for name in data.number_names])
    elif numbers.shape[1] == width:
        return numbers
    if isinstance(numbers, SparseRows):
        columns = numbers.columns if position is None else position[numbers.columns]
        return numbers.renumbered(columns, width)
    if position is not None:
        missing = sorted(set(names) - set(data.number_names))
        require(not missing, f"the data lacks the model's columns {missing[:5]}; add them")
        return numbers[:, np.argsort(position)[:width]]
    require(
        numbers.shape[1] == width,
        f"the data has {numbers.shape[1]} numeric columns and the model {width}; "
        "give the columns that it was trained on",
    )
    return numbers


def column_blocks(values: Floats) -> list[slice]:
    """Split the columns into slices narrow enough that a float64 copy of one stays small."""
    size = max(16, 2**19 // max(1, len(values)))
    return [slice(start, start + size) for start in range(0, values.shape[1], size)]


def outlier_bounds(values: Floats) -> Floats:
    """Return bounds far outside each column's usual range, as one outlier would swamp sums."""
    sample = values[:: 1 + len(values) // 20_000].astype(np.float64)
    low, high = np.quantile(sample, [0.005, 0.995], axis=0, method="nearest")
    room = np.where(high > low, _OUTLIER_RANGES * (high - low), 1e18)
    return np.array([low - room, high + room]).clip(-3e38, 3e38).astype(np.float32)


@stored("scaling")
@dataclass(frozen=True, eq=False)
class Scaling:
    """Standardises each column to mean 0 and standard deviation 1."""

    mean: Floats
    spread: Floats  # the standard deviation, or 1 for a constant column

    def __post_init__(self) -> None:
        require_array("the columns' means", self.mean, np.float32, None)
        require_array("the columns' spreads", self.spread, np.float32, len(self.mean))
        require((self.spread > 0).all(), "the columns' spreads are not positive")

    @classmethod
    def fit(cls, values: Floats) -> "Scaling":
        spread = np.empty(values.shape[1], np.float32)
        for block in column_blocks(values):
            spread[block] = values[:, block].std(axis=0, dtype=np.float64)
        spread[spread == 0] = 1
        return cls(values.mean(axis=0, dtype=np.float64).astype(np.float32), spread)

    def apply(self, values: Floats) -> Floats:
        centred = values - self.mean
        return np.divide(centred, self.spread, out=centred)
