"""Turning numeric input columns into attributes."""

from dataclasses import dataclass
from typing import cast

import numpy as np

from svmcrf.arrays import Floats, Ints, require_array, require_indices
from svmcrf.data.columns import Scaling, aligned_numbers
from svmcrf.data.sequences import Sequences, SparseRows
from svmcrf.errors import require
from svmcrf.features.bins import Grid, dense_rows
from svmcrf.storage.schema import stored
from svmcrf.views.repair import Repair

MAX_DENSE = 2**28  # the most cells of a sparse input that may be made dense, to scale or bin it


@stored("number-attributes")
@dataclass(frozen=True, eq=False)
class NumberEncoder:
    """Gives each column's value, optionally scaled, or an indicator of that value rounded up."""

    columns: int
    column_names: tuple[str, ...]
    scaling: Scaling | None
    grid: Grid | None
    used: Ints | None  # the columns that sparse training data has; the others need no weights
    repair: Repair | None = None

    def __post_init__(self) -> None:
        sizes = {self.columns, len(self.column_names) or self.columns}
        sizes.add(len(self.scaling.mean) if self.scaling else self.columns)
        sizes.add(len(self.grid.lowest) if self.grid else self.columns)
        sizes.add(len(self.repair.origin) if self.repair else self.columns)
        require(len(sizes) == 1, "the numeric columns differ in number")
        require(0 <= self.columns < 2**31, "the number of numeric columns is out of range")
        if self.used is not None:
            require(self.grid is None, "binned columns are all in use")
            require_array("the columns in use", self.used, np.int32, None)
            require_indices("the columns in use", self.used, self.columns)

    @classmethod
    def fit(cls, data: Sequences, scale: bool, indicators: bool) -> "NumberEncoder":
        numbers, repair = data.numbers, None
        if not isinstance(numbers, SparseRows):
            repair = Repair.fit(data, numbers)
            numbers = repair.apply(data, numbers)
        scaling = Scaling.fit(_dense(numbers)) if scale else None
        grid = Grid.by_ceiling(_prepared(numbers, scaling), 1.0) if indicators else None
        used = None
        if isinstance(data.numbers, SparseRows) and not (scale or indicators):
            used = np.unique(data.numbers.columns)
        return cls(data.numbers.shape[1], data.number_names, scaling, grid, used, repair)

    def size(self, min_count: int) -> int:
        if self.used is not None:
            return len(self.used)
        return self.grid.size(min_count) if self.grid else self.columns

    def dense(self, data: Sequences) -> Floats:
        values = _dense(aligned_numbers(data, self.column_names, self.columns))
        repair = self.repair or Repair.plain(self.columns, self.scaling)
        return _prepared(repair.apply(data, values), self.scaling)

    def transform(self, data: Sequences, min_count: int) -> SparseRows:
        if self.grid:
            return self.grid.indicators(self.dense(data), min_count)
        if isinstance(data.numbers, SparseRows) and not self.scaling:
            rows = cast(SparseRows, aligned_numbers(data, self.column_names, self.columns))
        else:
            rows = dense_rows(self.dense(data))
        if self.used is None:
            return rows
        found = np.searchsorted(self.used, rows.columns)
        known = np.searchsorted(self.used, rows.columns, "right") > found
        return rows.renumbered(np.where(known, found, len(self.used)), len(self.used))

    def names(self, min_count: int) -> list[str]:
        used = range(self.columns) if self.used is None else self.used.tolist()
        columns = [self.column_names[c] if self.column_names else f"x{c}" for c in used]
        return self.grid.names(columns, min_count) if self.grid else columns


def _prepared(numbers: Floats | SparseRows, scaling: Scaling | None) -> Floats:
    return scaling.apply(_dense(numbers)) if scaling else _dense(numbers)


def _dense(numbers: Floats | SparseRows) -> Floats:
    if not isinstance(numbers, SparseRows):
        return numbers
    require(
        np.prod(numbers.shape, dtype=float) <= MAX_DENSE,
        f"a sparse input of {numbers.width:,} columns is too wide to scale or to bin; "
        "use features.scale: false with features.set: chain",
    )
    return numbers.scipy().toarray()
