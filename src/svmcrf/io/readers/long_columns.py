"""A long, plain block's columns, cut by Arrow. A cell becomes a Python string only if asked for."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from svmcrf.arrays import Floats
from svmcrf.data.sequences import Column

LONG = 200_000  # characters, from which a block is worth importing Arrow for


class LongColumn(Sequence[str]):
    def __init__(self, array: Any) -> None:
        self._array = array

    def __len__(self) -> int:
        return len(self._array)

    def __getitem__(self, place: Any) -> Any:
        return self._array[-1].as_py() if place == -1 else self._strings[place]

    def __iter__(self) -> Iterator[str]:
        return iter(self._strings)

    @cached_property
    def _strings(self) -> list[str]:
        return self.coded.strings()

    @cached_property
    def coded(self) -> Column:
        found = self._array.dictionary_encode()
        return Column(
            np.from_dlpack(found.indices).astype(np.int32), tuple(found.dictionary.to_pylist())
        )

    @cached_property
    def finite(self) -> Floats | None:
        """The cells' values, if each is a bare, finite number."""
        try:
            self._array[:1].cast("float64")  # words fail quickly here
            values: Any = np.from_dlpack(self._array.cast("float64"))
        except ValueError:
            return None
        return values if np.isfinite(values).all() else None


def long_columns(block: str, separator: str, width: int) -> list[Sequence[str]] | None:
    """For a block without quotes. None unless each line has `width` cells."""
    import pyarrow as pa
    from pyarrow import csv

    names, encoded = list(map(str, range(width))), f"\n{block}".encode()  # or Arrow drops a BOM
    try:
        table = csv.read_csv(
            pa.py_buffer(encoded),
            csv.ReadOptions(use_threads=False, block_size=len(encoded) + 1, column_names=names),
            csv.ParseOptions(delimiter=separator),
            csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
        )
    except ValueError:
        return None
    if "\r" in block or len(table) != block.count("\n"):
        return None
    return [LongColumn(column.combine_chunks()) for column in table.columns]


def coded(cells: Sequence[str]) -> Column:
    return cells.coded if isinstance(cells, LongColumn) else Column.of(cells)


def finite(cells: Sequence[str]) -> Floats | None:
    return cells.finite if isinstance(cells, LongColumn) else None


def other_than_numbers(cells: Sequence[str]) -> Sequence[str]:
    """All the cells that are not bare numbers, and perhaps more. A repeated one may come once."""
    if isinstance(cells, LongColumn):
        return cells.coded.values if cells.finite is None else ()
    return cells
