"""What every reader yields: runs of items, which need not end where a sequence ends."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain, repeat
from typing import Any

import numpy as np

from svmcrf.arrays import Bools, Floats, Ints, offsets_of
from svmcrf.data.joining import join_columns, join_numbers
from svmcrf.data.sequences import Column, Sequences, SparseRows
from svmcrf.io.readers.options import ReadOptions
from svmcrf.io.readers.source import Source

_ESCAPES = str.maketrans({"\t": r"\t", "\n": r"\n", "\r": r"\r"})

Mark = Callable[[list[str], Column, list[str] | None], list[str]]
"""Puts predicted labels, and their confidences if there are any, into items' lines."""


def line_by_line(mark: Callable[[str, str, str | None], str]) -> Mark:
    """For formats that have no quoting, where a label's tabs and line breaks are escaped."""

    def marked(lines: list[str], labels: Column, figures: list[str] | None) -> list[str]:
        escaped = renamed(labels, {label: label.translate(_ESCAPES) for label in labels.values})
        return list(map(mark, lines, escaped.strings(), figures or repeat(None)))

    return marked


@dataclass(frozen=True, eq=False)
class SourceLines:
    """The input's lines, kept to be written again with predictions."""

    lines: list[str]
    items: Ints  # the lines that are items
    mark: Mark
    heading: tuple[str, str, str] | None = None  # a table's header, and the new columns' names

    def tagged(self, labels: Column, confidence: Floats | None = None) -> str:
        figures = None if confidence is None else [f"{v:.4f}" for v in confidence.tolist()]
        if np.array_equal(self.items, np.arange(len(self.lines))):
            lines = self.mark(self.lines, labels, figures)
        else:
            marked = np.array(self.lines, object)
            marked[self.items] = self.mark(marked[self.items].tolist(), labels, figures)
            lines = marked.tolist()
        if self.heading is not None:
            header, prediction, figure = self.heading
            lines[:0] = self.mark([header], Column.of([prediction]), figures and [figure])
        return "\n".join([*lines, ""])

    def cut(self, item: int) -> tuple["SourceLines", "SourceLines"]:
        line = int(self.items[item]) if item < len(self.items) else len(self.lines)
        return (
            SourceLines(self.lines[:line], self.items[:item], self.mark, self.heading),
            SourceLines(self.lines[line:], self.items[item:] - line, self.mark),
        )


@dataclass(frozen=True, eq=False)
class Piece:
    """Items from one source."""

    source: Source
    options: ReadOptions  # resolved
    data: Sequences
    continues: bool  # its first sequence is the rest of the piece before
    echo: SourceLines | None  # when tagging, and then there are no labels or groups
    closed: bool = False  # its last sequence is known to end with it

    @property
    def size(self) -> int:
        """The values that it holds."""
        numbers = self.data.numbers
        count = len(numbers.values) if isinstance(numbers, SparseRows) else numbers.size
        return count + self.data.items * (len(self.data.text) + 1)


def bounds(starts: Bools) -> tuple[Ints, bool]:
    """A piece's offsets and `continues`, from whether each item starts a sequence."""
    if not len(starts):
        return np.zeros(1, np.int64), False
    return np.concatenate(([0], np.flatnonzero(starts[1:]) + 1, [len(starts)])), not starts[0]


def repeated(value: str, count: int) -> Column:
    return Column(np.zeros(count, np.int32), (value,))


def renamed(column: Column, names: Mapping[str, str]) -> Column:
    """With some values replaced, and still each held once."""
    values = Column.of([names.get(value, value) for value in column.values])
    return values.take(column.codes)


def join(pieces: Sequence[Piece]) -> Piece:
    """Consecutive pieces as one. Labels and groups are kept where every piece has them."""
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
        lines=np.concatenate([np.asarray(part.lines) for part in parts]),
        times=_join_times([part.times for part in parts]),
    )
    echoes = [piece.echo for piece in pieces if piece.echo]
    return replace(
        pieces[-1], data=data, continues=False, echo=join_echoes(echoes) if echoes else None
    )


def _join_times(columns: list[Any]) -> Column | None:
    if None in columns:
        return None
    values = tuple(chain.from_iterable(column.strings() for column in columns))
    return Column(np.arange(len(values), dtype=np.int32), values)


def join_echoes(echoes: list[SourceLines]) -> SourceLines:
    firsts = offsets_of([len(echo.lines) for echo in echoes])
    return replace(
        echoes[0],
        lines=list(chain.from_iterable(echo.lines for echo in echoes)),
        items=np.concatenate([echo.items + at for echo, at in zip(echoes, firsts, strict=False)]),
    )
