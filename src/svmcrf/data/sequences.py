"""The container that every reader fills and every learner reads: flat arrays plus offsets."""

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
    require_array,
    require_indices,
    require_offsets,
)
from svmcrf.errors import require
from svmcrf.storage.schema import stored

UNKNOWN = "\0"  # the label of an item that has none
_OF_SEQUENCES = ("groups", "folds", "names", "files")


@stored("column")
@dataclass(frozen=True, eq=False)
class Column:
    """Strings, each held once: entry i is `values[codes[i]]`."""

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
        """The values that occur, sorted, without `UNKNOWN`. A subset's `values` may hold more."""
        occurring = (self.values[code] for code in np.flatnonzero(np.bincount(self.codes)))
        return tuple(sorted(value for value in occurring if value != UNKNOWN))

    def known(self) -> Bools:
        """Which entries are not `UNKNOWN`."""
        return self.coded_as([UNKNOWN]) < 0

    def coded_as(self, values: Iterable[str]) -> Ints:
        """Each entry's position in `values`, or -1."""
        index = {value: code for code, value in enumerate(values)}
        return np.array([index.get(value, -1) for value in self.values], np.int32)[self.codes]


@stored("sparse-rows")
@dataclass(frozen=True, eq=False)
class SparseRows:
    """A matrix in compressed sparse rows. Unlike SciPy's, it is checked and quick to import."""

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
        """From a SciPy sparse matrix."""
        rows = matrix.tocsr().astype(np.float32)
        rows.sum_duplicates()
        starts, columns = rows.indptr.astype(np.int64), rows.indices.astype(np.int32)
        return cls(starts, columns, rows.data, int(rows.shape[1]))

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.starts) - 1, self.width

    def renumbered(self, columns: Ints, width: int) -> "SparseRows":
        """With a new column for each entry. Entries at or past `width` are dropped."""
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
    """Sequence s holds the items `offsets[s]:offsets[s + 1]`, and at least one."""

    offsets: Ints  # int64 (sequences + 1,)
    numbers: Floats | SparseRows  # (items, columns), perhaps of no columns; see `narrowed`
    number_names: tuple[str, ...] = ()  # empty where columns are known by position
    text: dict[str, Column] = field(default_factory=dict)  # an entry an item, in the file's order
    labels: Column | None = None  # an entry an item, which may be `UNKNOWN`
    groups: Column | None = None  # an entry a sequence: its writer, its patient
    folds: Ints | None = None  # an entry a sequence: the part that the data's makers put it in

    # Where it all came from. No model reads these; outputs show them.
    names: Column | None = None  # an entry a sequence: its id, or else its file's name
    files: Column | None = None  # an entry a sequence
    lines: Ints | None = None  # an entry an item: its line or row in that file, from 1
    times: Column | None = None  # an entry an item: its time or depth, as the file spells it

    weights: Floats | None = None  # an entry an item: how much it counts in training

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
    def truth(self) -> Column:
        """The labels, where they must be present."""
        require(self.labels is not None, "the data has no labels; name the label column")
        assert self.labels is not None
        return self.labels

    def rows(self, sequences: Ints) -> Ints:
        """The items of the given sequences, in that order."""
        return gather(self.offsets, sequences)[0]

    def take(self, sequences: Ints) -> "Sequences":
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
        )

    def stretch(self, start: int, end: int) -> "Sequences":
        """The inputs of these items, as one sequence."""
        sparse = isinstance(self.numbers, SparseRows)
        rows: Any = np.arange(start, end) if sparse else slice(start, end)
        text = {name: column.take(rows) for name, column in self.text.items()}
        return Sequences(offsets_of([end - start]), self.numbers[rows], self.number_names, text)

    def cut(self, places: Ints) -> "Sequences":
        """The same items, with a new sequence starting at each of these too."""
        offsets = np.union1d(self.offsets, places)
        source = np.searchsorted(self.offsets, offsets[:-1], "right") - 1
        each = {name: _taken(getattr(self, name), source) for name in _OF_SEQUENCES}
        return replace(self, offsets=offsets, **each)

    def split(self, entries: Any) -> list[Any]:
        """An entry an item, cut into a piece a sequence."""
        return [entries[start:end] for start, end in pairwise(self.offsets.tolist())]

    def neighbours(self, step: int) -> Ints:
        """For each item, the one `step` places on, or its sequence's end if that comes first."""
        first = np.repeat(self.offsets[:-1], self.lengths)
        last = np.repeat(self.offsets[1:] - 1, self.lengths)
        return np.clip(np.arange(self.items) + step, first, last)


def _taken(entries: Column | Ints | Floats | None, places: Ints) -> Any:
    return None if entries is None else entries.take(places)


def narrowed(numbers: Floats) -> Floats:
    """Dense numbers as `Sequences` holds them: float32 if that loses nothing, else float64.

    NaN is a missing value. A model's `Repair` fills those in, and narrows what is left.
    """
    with np.errstate(over="ignore"):
        narrow = np.ascontiguousarray(numbers, np.float32)
    lossless = numbers.dtype == np.float32 or ((narrow == numbers) | np.isnan(numbers)).all()
    return narrow if lossless else np.ascontiguousarray(numbers, np.float64)


def gather(offsets: Ints, pieces: Ints) -> tuple[Ints, Ints]:
    """The positions that the chosen pieces cover, and those pieces' own offsets."""
    pieces = np.asarray(pieces, dtype=np.int64)
    lengths = offsets[pieces + 1] - offsets[pieces]
    new = offsets_of(lengths)
    return np.arange(new[-1]) + np.repeat(offsets[pieces] - new[:-1], lengths), new


def batches(offsets: Ints, items: int) -> Iterator[tuple[int, int]]:
    """Runs [first, end) of whole sequences, each with at most `items` items or one sequence."""
    first = 0
    while first < len(offsets) - 1:
        if offsets[-1] - offsets[first] <= items:
            yield first, len(offsets) - 1
            return
        end = max(first + 1, int(np.searchsorted(offsets, offsets[first] + items, "right")) - 1)
        yield first, end
        first = end
