"""`Sequences`, the container that readers fill and learners read, and the columns inside it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any

import numpy as np

from svmcrf.arrays import (
    Bools,
    Floats,
    Ints,
    offsets_of,
    owner_of,
    require_array,
    require_indices,
    require_offsets,
)
from svmcrf.errors import require
from svmcrf.storage.schema import stored

UNKNOWN = "\0"  # the label of an item that has none
_PER_SEQUENCE_FIELDS = ("groups", "folds", "names", "files")
_PER_ITEM_FIELDS = ("labels", "lines", "times", "weights")


@stored("column")
@dataclass(frozen=True, eq=False)
class Column:
    """A dictionary-encoded column of strings: entry i is `values[codes[i]]`."""

    codes: Ints  # int32
    values: tuple[str, ...]

    def __post_init__(self) -> None:
        require_array("a text column", self.codes, np.int32, None)
        require_indices("a text column", self.codes, len(self.values))

    @classmethod
    def of(cls, strings: Sequence[str]) -> "Column":
        index = {value: code for code, value in enumerate(dict.fromkeys(strings))}
        return cls(np.fromiter(map(index.__getitem__, strings), np.int32), tuple(index))

    def __len__(self) -> int:
        return len(self.codes)

    def take(self, rows: Ints | slice) -> "Column":
        return Column(self.codes[rows], self.values)

    def strings(self) -> list[str]:
        return np.array(self.values, dtype=object)[self.codes].tolist()

    def distinct(self) -> tuple[str, ...]:
        """Return the values that occur, sorted and without `UNKNOWN`.

        After `take`, `values` may also hold strings that no longer occur.
        """
        occurring = (self.values[code] for code in np.flatnonzero(np.bincount(self.codes)))
        return tuple(sorted(value for value in occurring if value != UNKNOWN))

    def known(self) -> Bools:
        """Return a mask of the entries that are not `UNKNOWN`."""
        return self.coded_as([UNKNOWN]) < 0

    def coded_as(self, values: Iterable[str]) -> Ints:
        """Return each entry's position in `values`, or -1 if it is not there."""
        index = {value: code for code, value in enumerate(values)}
        return np.array([index.get(value, -1) for value in self.values], np.int32)[self.codes]


@stored("sparse-rows")
@dataclass(frozen=True, eq=False)
class SparseRows:
    """A sparse matrix in CSR format. Unlike SciPy's, it is validated and is quick to import."""

    starts: Ints  # int64 (rows + 1,)
    columns: Ints  # int32
    values: Floats  # float32
    width: int

    def __post_init__(self) -> None:
        require_offsets("a sparse matrix's rows", self.starts, len(self.columns))
        require_array("a sparse matrix's columns", self.columns, np.int32, None)
        require_array("a sparse matrix", self.values, np.float32, len(self.columns))
        require_indices("a sparse matrix's columns", self.columns, self.width)

    @classmethod
    def of(cls, matrix: Any) -> "SparseRows":
        """Convert a SciPy sparse matrix."""
        rows = matrix.tocsr().astype(np.float32)
        rows.sum_duplicates()
        starts, columns = rows.indptr.astype(np.int64), rows.indices.astype(np.int32)
        return cls(starts, columns, rows.data, int(rows.shape[1]))

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.starts) - 1, self.width

    def renumbered(self, columns: Ints, width: int) -> "SparseRows":
        """Move entry i to column `columns[i]`, and drop it if that is `width` or more."""
        kept = columns < width
        starts = offsets_of(kept)[self.starts]
        return SparseRows(starts, columns[kept].astype(np.int32), self.values[kept], width)

    def scipy(self) -> Any:
        from scipy.sparse import csr_array

        return csr_array((self.values, self.columns, self.starts), shape=self.shape)

    def __getitem__(self, rows: Ints) -> "SparseRows":
        entries, starts = gather(self.starts, rows)
        return SparseRows(starts, self.columns[entries], self.values[entries], self.width)


@stored("sequences")
@dataclass(frozen=True, eq=False)
class Sequences:
    """Sequences of items, held as flat arrays over all the items.

    An item is one step of a sequence, such as a token or a frame. Sequence s consists of the items
    `offsets[s]:offsets[s + 1]`, and is never empty.
    """

    offsets: Ints  # int64 (sequences + 1,)
    numbers: Floats | SparseRows  # (items, columns) numeric inputs; NaN is a missing value
    number_names: tuple[str, ...] = ()  # empty if the columns are identified by position
    text: dict[str, Column] = field(default_factory=dict)  # per item: text inputs, by name
    labels: Column | None = None  # per item; `UNKNOWN` marks an unlabelled item
    groups: Column | None = None  # per sequence: what folds keep together, such as its patient
    folds: Ints | None = None  # per sequence: the fold that the data set's authors assigned

    # The origin of the data. Outputs and messages show these fields, and models never read them.
    names: Column | None = None  # per sequence: its id, or else its file's name
    files: Column | None = None  # per sequence: the file that it was read from
    lines: Ints | None = None  # per item: its line or row in that file, counted from 1
    times: Column | None = None  # per item: its time or depth, as written in the file

    weights: Floats | None = None  # per item: its weight in training
    time_step: float | None = None  # between items, if that is known apart from `times`

    def __post_init__(self) -> None:
        require_offsets("the sequences' offsets", self.offsets, self.numbers.shape[0])
        require(self.lengths.all(), "a sequence has no items; remove it")
        if not isinstance(self.numbers, SparseRows):
            fits = self.numbers.ndim == 2 and self.numbers.dtype in (np.float32, np.float64)
            require(fits, "the numeric input has the wrong shape or type")
        named = len(self.number_names) in (0, self.numbers.shape[1])
        require(named, "the numeric columns and their names differ in number")
        for column in (*self.text.values(), self.labels, self.lines, self.times, self.weights):
            require(column is None or len(column) == self.items, "columns differ in length")
        for entries in (self.groups, self.folds, self.names, self.files):
            require(entries is None or len(entries) == len(self), "columns differ in length")

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @property
    def items(self) -> int:
        return int(self.offsets[-1])

    @property
    def lengths(self) -> Ints:
        return np.diff(self.offsets)

    @property
    def positions(self) -> Ints:
        """Each item's position in its sequence, from 0."""
        return np.arange(self.items) - np.repeat(self.offsets[:-1], self.lengths)

    @property
    def truth(self) -> Column:
        """The labels. Raises an InputError if the data has none."""
        require(self.labels is not None, "the data has no labels; name the label column")
        assert self.labels is not None
        return self.labels

    def rows(self, sequences: Ints) -> Ints:
        """Return the indices of the items of the given sequences, in the order given."""
        return gather(self.offsets, sequences)[0]

    def take(self, sequences: Ints) -> "Sequences":
        """Return the given sequences, in the order given."""
        rows, offsets = gather(self.offsets, sequences)
        if len(rows) and isinstance(self.numbers, np.ndarray) and (np.diff(rows) == 1).all():
            numbers: Floats | SparseRows = self.numbers[rows[0] : rows[-1] + 1]  # needs no copy
        else:
            numbers = self.numbers[rows]
        return Sequences(
            offsets,
            numbers,
            self.number_names,
            {name: column.take(rows) for name, column in self.text.items()},
            _taken(self.labels, rows),
            _taken(self.groups, sequences),
            _taken(self.folds, sequences),
            _taken(self.names, sequences),
            _taken(self.files, sequences),
            _taken(self.lines, rows),
            _taken(self.times, rows),
            _taken(self.weights, rows),
            self.time_step,
        )

    def reordered(self, rows: Ints) -> "Sequences":
        """Return the data with its items in this order, which must keep each in its sequence."""
        each = {name: _taken(getattr(self, name), rows) for name in _PER_ITEM_FIELDS}
        text = {name: column.take(rows) for name, column in self.text.items()}
        return replace(self, numbers=self.numbers[rows], text=text, **each)

    def stretch(self, start: int, end: int) -> "Sequences":
        """Return the inputs of the items `start:end` as a single sequence, without labels."""
        sparse = isinstance(self.numbers, SparseRows)
        rows: Any = np.arange(start, end) if sparse else slice(start, end)
        text = {name: column.take(rows) for name, column in self.text.items()}
        offsets, numbers = offsets_of([end - start]), self.numbers[rows]
        return Sequences(offsets, numbers, self.number_names, text, time_step=self.time_step)

    def cut(self, places: Ints) -> "Sequences":
        """Split sequences, so that a new one starts at each item index in `places`."""
        offsets = np.union1d(self.offsets, places)
        source = owner_of(self.offsets, offsets[:-1])
        each = {name: _taken(getattr(self, name), source) for name in _PER_SEQUENCE_FIELDS}
        return replace(self, offsets=offsets, **each)

    def split(self, entries: Any) -> list[Any]:
        """Split a list or array that has one entry per item into one slice per sequence."""
        return [entries[start:end] for start, end in pairwise(self.offsets.tolist())]

    def place_of(self, item: int) -> str:
        """Name an item for a message: by its file and line, if it came from a file."""
        if self.files is None or self.lines is None:
            return f"item {item}"
        sequence = owner_of(self.offsets, item)
        return f"{self.files.values[self.files.codes[sequence]]}, line {self.lines[item]}"

    def neighbours(self, step: int) -> Ints:
        """Return the index of the item `step` places after each item, clipped to its sequence."""
        first = np.repeat(self.offsets[:-1], self.lengths)
        last = np.repeat(self.offsets[1:] - 1, self.lengths)
        return np.clip(np.arange(self.items) + step, first, last)


def _taken(entries: Column | Ints | Floats | None, places: Ints) -> Any:
    return None if entries is None else entries.take(places)


def float32_if_exact(numbers: Floats) -> Floats:
    """Convert dense numbers to float32 if that is exact, and otherwise to float64.

    This is how `Sequences` holds them. A model converts them to float32 later, once it has shifted
    the columns that lie far from zero.
    """
    # The first row usually shows that float32 is not exact, which saves converting the rest.
    exact = numbers.dtype == np.float32 or (_fits_float32(numbers[:1]) and _fits_float32(numbers))
    return np.ascontiguousarray(numbers, np.float32 if exact else np.float64)


def _fits_float32(numbers: Floats) -> bool:
    with np.errstate(over="ignore"):
        return bool(((numbers.astype(np.float32) == numbers) | np.isnan(numbers)).all())


def gather(offsets: Ints, pieces: Ints) -> tuple[Ints, Ints]:
    """Select some of the ranges that `offsets` delimits, by their numbers in `pieces`.

    Returns the indices that those ranges cover, and the ranges' offsets among those indices.
    """
    pieces = np.asarray(pieces, dtype=np.int64)
    lengths = offsets[pieces + 1] - offsets[pieces]
    new = offsets_of(lengths)
    return np.arange(new[-1]) + np.repeat(offsets[pieces] - new[:-1], lengths), new


def batches(offsets: Ints, items: int) -> Iterator[tuple[int, int]]:
    """Yield ranges (first, end) of sequences that hold at most `items` items each.

    A sequence that is longer than that is a batch of its own.
    """
    first = 0
    while first < len(offsets) - 1:
        if offsets[-1] - offsets[first] <= items:
            yield first, len(offsets) - 1
            return
        end = max(first + 1, int(np.searchsorted(offsets, offsets[first] + items, "right")) - 1)
        yield first, end
        first = end
