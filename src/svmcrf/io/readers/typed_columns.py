"""Typed table columns, whose cells become Python strings only on demand.

Any `Sequence[str]` can be a table's column, and small tables use lists. Parquet files and long
blocks of CSV use the classes here. The functions here accept every kind.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import chain, islice
from typing import Any

import numpy as np

from svmcrf.arrays import Bools, Floats, Ints
from svmcrf.data.sequences import Column


class TextColumn(Sequence[str]):
    """A column of text that is dictionary-encoded already, as Parquet's is."""

    def __init__(self, encoded: Column) -> None:
        self.encoded = encoded

    def __len__(self) -> int:
        return len(self.encoded)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return self.encoded.take(index).strings()
        return self.encoded.values[self.encoded.codes[index]]

    def __iter__(self) -> Iterator[str]:
        return iter(self.encoded.strings())

    @property
    def characters(self) -> int:
        """The total length of the cells."""
        counts = np.bincount(self.encoded.codes, minlength=len(self.encoded.values))
        return int(counts @ np.array(list(map(len, self.encoded.values))))


class ArrowColumn(Sequence[str]):
    """A column of a CSV file. `array` is an Arrow array of strings, which may spell numbers."""

    def __init__(self, array: Any) -> None:
        self.array = array

    def __len__(self) -> int:
        return len(self.array)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return type(self)(self.array[index])
        if index == -1:  # the last row of every chunk is checked, so this converts only one cell
            return self._as_text(self.array[-1:])[0].as_py()
        return self._strings[index]

    def __iter__(self) -> Iterator[str]:
        return iter(self._strings)

    @staticmethod
    def _as_text(array: Any) -> Any:
        return array

    @cached_property
    def _strings(self) -> list[str]:
        return self.encoded.strings()

    @cached_property
    def encoded(self) -> Column:
        codes, distinct = distinct_values(self._as_text(self.array))
        return Column(codes, tuple(distinct.to_pylist()))

    @cached_property
    def values(self) -> Floats | None:
        """The cells as float64, or None unless every cell is a finite number such as `-1.5`."""
        try:
            self.array[:1].cast("float64")  # a column of words fails here, at little cost
            values: Any = np.from_dlpack(self.array.cast("float64"))
        except ValueError:
            return None
        return values if np.isfinite(values).all() else None


class NumberColumn(ArrowColumn):
    """A column that the file itself stores as integers or floats, so that it needs no parsing.

    Where it is needed as text, such as for labels, 1.0 is `1`, and null and NaN are empty.
    """

    @staticmethod
    def _as_text(array: Any) -> Any:
        import pyarrow.compute as pc

        return pc.if_else(array.is_null(nan_is_null=True), "", array.cast("string"))

    @cached_property
    def encoded(self) -> Column:
        import pyarrow as pa

        if not pa.types.is_integer(self.array.type):
            return super().encoded
        codes, distinct = distinct_values(self.array)  # ids repeat, so few need converting
        return Column(codes, tuple(self._as_text(distinct).to_pylist()))

    @cached_property
    def values(self) -> Floats:
        """The cells as float64, with NaN where a value is missing."""
        array = self.array
        if array.type == "float32":
            # A float32 counts as the decimal that it prints as, so that 0.1 has the same value
            # as in a CSV file of the same table.
            array = array.cast("string").cast("float64")
        return np.asarray(array.to_numpy(zero_copy_only=False), np.float64)


def distinct_values(array: Any) -> tuple[Ints, Any]:
    """Return each entry's index among an Arrow array's distinct values, and those values."""
    found = array.dictionary_encode(null_encoding="encode")
    return np.from_dlpack(found.indices).astype(np.int32), found.dictionary


def split_with_arrow(block: str, separator: str, width: int) -> list[Sequence[str]] | None:
    """Split lines that have no quotes into columns. Return None unless each has `width` cells."""
    import pyarrow as pa
    from pyarrow import csv

    names = list(map(str, range(width)))
    encoded = f"\n{block}".encode()  # the blank line stops Arrow from dropping a leading U+FEFF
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
    return [ArrowColumn(column.combine_chunks()) for column in table.columns]


def dictionary_encoded(cells: Sequence[str]) -> Column:
    return cells.encoded if isinstance(cells, ArrowColumn | TextColumn) else Column.of(cells)


def blank_cells(cells: Sequence[str]) -> Bools:
    """Return a mask of the cells that are empty or hold only white space."""
    if isinstance(cells, NumberColumn):
        return np.isnan(cells.values)
    column = dictionary_encoded(cells)
    return np.array([not value.strip() for value in column.values])[column.codes]


def take_cells(cells: Sequence[str], rows: Ints) -> Sequence[str]:
    """Return the cells at these rows. Numbers stay numbers."""
    if isinstance(cells, ArrowColumn):
        return type(cells)(cells.array.take(rows))
    return dictionary_encoded(cells).take(rows).strings()


def first_cells(parts: Sequence[Sequence[str]], count: int) -> Sequence[str]:
    """Return the first `count` cells of a column that came in parts. Numbers stay numbers."""
    arrays = [part.array for part in parts if isinstance(part, NumberColumn)]
    if len(arrays) == len(parts) and len({array.type for array in arrays}) == 1:
        import pyarrow as pa

        return NumberColumn(pa.concat_arrays([array[:count] for array in arrays])[:count])
    return list(islice(chain.from_iterable(part[:count] for part in parts), count))


def other_than_numbers(cells: Sequence[str]) -> Sequence[str]:
    """Return cells that include every one that is not a plain number, for a quick scan of text.

    The result may also include numbers, and may hold a repeated cell only once.
    """
    if not isinstance(cells, ArrowColumn):
        return cells
    if cells.values is not None and np.isfinite(cells.values).all():
        return ()
    return cells.encoded.values
