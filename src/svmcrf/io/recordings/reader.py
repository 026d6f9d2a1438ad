"""The reader of recordings. Each is one sequence, and is tagged as a table of its items' times."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, TextIO

import numpy as np

from svmcrf.arrays import Floats, offsets_of
from svmcrf.data.sequences import Column, Sequences
from svmcrf.io.readers.options import ReadOptions
from svmcrf.io.readers.pieces import Piece, SourceLines, repeated
from svmcrf.io.readers.source import Source
from svmcrf.io.readers.tagged_table import quoted_cell, table_lines
from svmcrf.io.recordings.formats import open_recording, recording_format
from svmcrf.io.recordings.frames import frames
from svmcrf.io.tracks.track import format_seconds

_ROWS_AT_ONCE = 50_000

ItemsOf = Callable[[Source, ReadOptions], Floats]
"""A function that returns a recording's items. The pipeline's takes them from its cache."""


def items_of(source: Source, options: ReadOptions) -> Floats:
    """Read a recording, and return a row for each of its items."""
    assert options.framing
    return frames(open_recording(source, options.format), options.framing, options.channel)


def pieces(
    sources: Iterable[Source], options: ReadOptions, tagging: bool, items: ItemsOf = items_of
) -> Iterator[Piece]:
    for number, source in enumerate(sources):
        assert options.framing
        check_is_recording(source, options)
        numbers, names = items(source, options), repeated(source.stem, 1)
        data = Sequences(offsets_of([len(numbers)]), numbers, options.number_columns, names=names)
        lines = None
        if tagging:
            lines = _time_table(source.stem, data.items, options.framing.step, not number)
        yield Piece(source, options, data, False, lines, closed=True)


def check_is_recording(source: Source, options: ReadOptions) -> None:
    """Refuse a table or a label file among the recordings, and sound among other signals."""
    found = recording_format(source)
    if not found and b"\0" not in source.start():
        raise source.error(
            None, f"is no recording, where {options.format} is expected; give only recordings"
        )
    if found and (found == "audio") != (options.format == "audio"):
        raise source.error(
            None, f"is {found} where {options.format} is expected; use the training data's format"
        )


def _time_table(name: str, count: int, step: float, with_header: bool) -> SourceLines:
    """Make `sequence,start,end` rows to write predictions beside, in seconds."""
    table = table_lines(("sequence", "start", "end") if with_header else None, [[]], ",")
    rows = _TimeRows(quoted_cell(",", name), step, range(count))
    return _TimeTable(rows, np.arange(count), table.mark, table.heading)


class _TimeTable(SourceLines):
    """A recording's rows, which are written a block at a time."""

    def write(self, output: TextIO, labels: Column, confidence: Floats | None = None) -> None:
        rest: SourceLines = self
        for first in range(0, len(labels), _ROWS_AT_ONCE):
            (block, rest), rows = rest.cut(_ROWS_AT_ONCE), slice(first, first + _ROWS_AT_ONCE)
            block.write(output, labels.take(rows), None if confidence is None else confidence[rows])


@dataclass(frozen=True)
class _TimeRows(Sequence[str]):
    """Lines that are made when they are written, since an hour of sound has a million."""

    name: str
    step: float
    items: range

    def __len__(self) -> int:
        return len(self.items)

    def __iter__(self) -> Iterator[str]:
        return map(self._line, self.items)

    def __getitem__(self, at: Any) -> Any:
        taken = self.items[at]
        return replace(self, items=taken) if isinstance(at, slice) else self._line(taken)

    def _line(self, item: int) -> str:
        return ",".join([self.name, *format_seconds([item * self.step, (item + 1) * self.step])])
