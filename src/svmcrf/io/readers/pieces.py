"""`Piece`, the batch of consecutive items that every reader yields, and the joining of pieces."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain, repeat
from typing import Any, TextIO

import numpy as np

from svmcrf.arrays import Bools, Floats, Ints, offsets_of
from svmcrf.data.joining import join_columns, join_numbers
from svmcrf.data.sequences import Column, Sequences, SparseRows
from svmcrf.io.readers.options import ReadOptions
from svmcrf.io.readers.source import Source

_ESCAPES = str.maketrans({"\t": r"\t", "\n": r"\n", "\r": r"\r"})

AddPredictions = Callable[[Sequence[str], Column, list[str] | None], list[str]]
"""A function that adds predicted labels, and optionally confidences, to the items' lines."""


def line_by_line(mark: Callable[[str, str, str | None], str]) -> AddPredictions:
    """Apply `mark` to each line in turn, for formats that have no quoting.

    Tabs and line breaks within a label are written as backslash escapes.
    """

    def marked(lines: Sequence[str], labels: Column, confidences: list[str] | None) -> list[str]:
        escaped = renamed(labels, {label: label.translate(_ESCAPES) for label in labels.values})
        return list(map(mark, lines, escaped.strings(), confidences or repeat(None)))

    return marked


@dataclass(frozen=True, eq=False)
class SourceLines:
    """The input's lines, kept so that `tag` can write them again with predictions added."""

    lines: Sequence[str]
    items: Ints  # each item's index in `lines`; other lines are blank or comments
    mark: AddPredictions
    heading: tuple[str, str, str] | None = None  # a table's header, and the new columns' names

    def tagged(self, labels: Column, confidence: Floats | None = None) -> str:
        """Return the lines as one text, with a prediction added to each item's line."""
        confidences = None if confidence is None else [f"{v:.4f}" for v in confidence.tolist()]
        if np.array_equal(self.items, np.arange(len(self.lines))):
            lines = self.mark(self.lines, labels, confidences)
        else:
            marked = np.array(self.lines, object)
            marked[self.items] = self.mark(marked[self.items].tolist(), labels, confidences)
            lines = marked.tolist()
        if self.heading is not None:
            header, prediction, confidence_name = self.heading
            lines[:0] = self.mark(
                [header], Column.of([prediction]), confidences and [confidence_name]
            )
        return "\n".join([*lines, ""])

    def write(self, output: TextIO, labels: Column, confidence: Floats | None = None) -> None:
        output.write(self.tagged(labels, confidence))

    def cut(self, item: int) -> tuple["SourceLines", "SourceLines"]:
        """Split before this item's line, and before any comments straight above it."""
        line = self._with_comments(item) if item < len(self.items) else len(self.lines)
        return (
            SourceLines(self.lines[:line], self.items[:item], self.mark, self.heading),
            SourceLines(self.lines[line:], self.items[item:] - line, self.mark),
        )

    def of_sequence(self, start: int, end: int) -> "SourceLines":
        """Return the lines of the items `start:end`, with the comments around them.

        Any blank line that ends them is included, and the header is not.
        """
        own = self.items[start:end]
        if self._only_items:
            lines = [self.lines[line] for line in own.tolist()]
            return SourceLines(lines, np.arange(len(own)), self.mark)
        first, last = self._with_comments(start), int(own[-1])
        limit = self.items[end] if end < len(self.items) else len(self.lines)
        while last + 1 < limit and self.lines[last].strip():
            last += 1
        return SourceLines(self.lines[first : last + 1], own - first, self.mark)

    @property
    def _only_items(self) -> bool:
        return len(self.items) == len(self.lines)

    def _with_comments(self, item: int) -> int:
        """Return the first of the comment lines straight above an item, or else its own line."""
        line = int(self.items[item])
        if not self._only_items:
            previous = self.items[item - 1] if item else -1
            while line - 1 > previous and self.lines[line - 1].strip():
                line -= 1
        return line


@dataclass(frozen=True, eq=False)
class Piece:
    """Consecutive items from one file. A piece may start or end in the middle of a sequence."""

    source: Source
    options: ReadOptions  # with the columns' roles filled in
    data: Sequences
    continues: bool  # whether its first sequence began in the previous piece
    source_lines: SourceLines | None  # only when tagging, when `data` has no groups
    closed: bool = False  # whether its last sequence is known to be complete

    @property
    def size(self) -> int:
        """The number of values that the piece holds, as a measure of its memory."""
        numbers = self.data.numbers
        count = len(numbers.values) if isinstance(numbers, SparseRows) else numbers.size
        return count + self.data.items * (len(self.data.text) + 1)


def offsets_from_starts(starts: Bools) -> tuple[Ints, bool]:
    """Return a piece's offsets and `continues`, given a mask of the items that start a sequence."""
    if not len(starts):
        return np.zeros(1, np.int64), False
    return np.concatenate(([0], np.flatnonzero(starts[1:]) + 1, [len(starts)])), not starts[0]


def repeated(value: str, count: int) -> Column:
    return Column(np.zeros(count, np.int32), (value,))


def renamed(column: Column, names: Mapping[str, str]) -> Column:
    """Replace the values that `names` maps, and merge any that become equal."""
    values = Column.of([names.get(value, value) for value in column.values])
    return values.take(column.codes)


def filled_down(column: Column) -> Column:
    """Replace each empty entry by the last filled one above it, if there is one."""
    empty = column.coded_as([""]) == 0
    return column.take(np.maximum.accumulate(np.where(empty, 0, np.arange(len(empty)))))


def join(pieces: Sequence[Piece]) -> Piece:
    """Concatenate consecutive pieces. Labels and groups are kept only if every piece has them."""
    if len(pieces) == 1:
        return pieces[0]
    parts = [piece.data for piece in pieces]
    is_new = [np.arange(len(piece.data)) >= piece.continues for piece in pieces]
    new = np.concatenate(is_new)
    ends = offsets_of(np.concatenate([part.lengths for part in parts]))

    def of_items(field: str) -> Any:
        return join_columns([getattr(part, field) for part in parts])

    def of_sequences(field: str) -> Column | None:
        column = of_items(field)
        return None if column is None else column.take(np.flatnonzero(new))

    data = Sequences(
        ends[np.append(new, True)],
        join_numbers([part.numbers for part in parts]),
        parts[0].number_names,
        {name: join_columns([part.text[name] for part in parts]) for name in parts[0].text},
        of_items("labels"),
        of_sequences("groups"),
        names=of_sequences("names"),
        files=of_sequences("files"),
        lines=_join_lines([part.lines for part in parts]),
        times=_join_times([part.times for part in parts]),
        time_step=parts[0].time_step,
    )
    lines = [piece.source_lines for piece in pieces if piece.source_lines]
    return replace(
        pieces[-1],
        data=data,
        continues=False,
        source_lines=join_source_lines(lines) if lines else None,
    )


def _join_lines(numbers: list[Any]) -> Ints | None:
    return None if numbers[0] is None else np.concatenate(numbers)  # a recording has no lines


def _join_times(columns: list[Any]) -> Column | None:
    if None in columns:
        return None
    values = tuple(chain.from_iterable(column.strings() for column in columns))
    return Column(np.arange(len(values), dtype=np.int32), values)


def join_source_lines(parts: list[SourceLines]) -> SourceLines:
    firsts = offsets_of([len(part.lines) for part in parts])
    return replace(
        parts[0],
        lines=list(chain.from_iterable(part.lines for part in parts)),
        items=np.concatenate([part.items + at for part, at in zip(parts, firsts, strict=False)]),
    )
