"""Write tagged tables: the input's rows with predictions added, and with formulas escaped."""

from collections.abc import Sequence
from functools import partial
from itertools import count

import numpy as np

from svmcrf.data.sequences import Column
from svmcrf.io.readers.header import Header
from svmcrf.io.readers.options import PREDICTION_COLUMNS, ReadOptions
from svmcrf.io.readers.pieces import SourceLines
from svmcrf.io.readers.rows import Chunk
from svmcrf.io.readers.source import Source
from svmcrf.io.readers.typed_columns import other_than_numbers
from svmcrf.storage.spreadsheet import escape_formula, has_no_formula


class TaggedTable:
    """Prepares several files' rows for one output, in the first file's layout."""

    def __init__(self, options: ReadOptions) -> None:
        self._first: Header | None = None
        self._used = {options.label, *options.number_columns, *options.text_columns}

    def source_lines(self, source: Source, header: Header, chunk: Chunk) -> SourceLines:
        """Return a chunk's rows as lines to which predictions can be added."""
        is_first = self._first is None
        first = self._first = self._first or header
        kept, places = self._kept(first), self._kept(header)
        names = [first.names[place] for place in kept]
        if names != [header.names[place] for place in places]:
            found = [place for place in map(header.find, names) if place is not None]
            if len(names) != len(found) or {*found} != {*places}:
                raise source.error(
                    header.line, "has other columns than the first file; tag them one at a time"
                )
            places = found
        separator = first.separator
        unchanged = header.separator == separator and places == [*range(len(header.names))]
        words = ("\0".join(other_than_numbers(cells)) for cells in chunk.columns)
        if unchanged and chunk.text and has_no_formula("\0".join(words), "\0"):
            columns: list[Sequence[str]] = [chunk.text.split("\n")[:-1]]
        else:
            columns = [_quoted_cells(separator, chunk.columns[place]) for place in places]
        if source.one_of_many:
            names.append(_unused_name("file", names))
            columns.append([quoted_cell(separator, source.name)] * len(chunk.lines))
        return table_lines(names if is_first else None, columns, separator)

    def _kept(self, header: Header) -> list[int]:
        """Return the positions of the columns to write. Earlier predictions are dropped."""
        stale = {*PREDICTION_COLUMNS} - self._used if header.written_by_svmcrf else ()
        return [place for place, name in enumerate(header.names) if name not in stale]


def table_lines(
    names: Sequence[str] | None, columns: Sequence[Sequence[str]], separator: str
) -> SourceLines:
    """Join columns of quoted and escaped cells into lines. `names`, if given, is the header."""
    rows = map(separator.join, zip(*columns, strict=True))
    lines = list(rows if len(columns) > 1 else columns[0])
    mark = partial(_add_predictions, separator)
    if names is None:
        return SourceLines(lines, np.arange(len(lines)), mark)
    prediction, confidence = (_unused_name(name, names) for name in PREDICTION_COLUMNS)
    heading = separator.join(_quoted_cells(separator, names)), prediction, confidence
    return SourceLines(lines, np.arange(len(lines)), mark, heading)


def _unused_name(name: str, names: Sequence[str]) -> str:
    """Return `name`, with a suffix such as `_2` if `names` already has it."""
    choices = (f"{name}_{number}" if number > 1 else name for number in count(1))
    return next(choice for choice in choices if choice not in names)


def _quoted_cells(separator: str, cells: Sequence[str]) -> Sequence[str]:
    text = "\0".join(cells)
    if has_no_formula(text, "\0") and not _needs_quotes(separator, text) and separator != " ":
        return cells
    written = {cell: quoted_cell(separator, cell) for cell in set(cells)}
    return list(map(written.__getitem__, cells))


def _needs_quotes(separator: str, text: str) -> bool:
    return separator in text or '"' in text or "\n" in text or "\r" in text


def quoted_cell(separator: str, text: str) -> str:
    text = escape_formula(text)
    if _needs_quotes(separator, text) or (separator == " " and (not text or "\t" in text)):
        return '"' + text.replace('"', '""') + '"'
    return text


def _add_predictions(
    separator: str, lines: Sequence[str], labels: Column, confidences: list[str] | None
) -> list[str]:
    cells = Column(labels.codes, tuple(quoted_cell(separator, label) for label in labels.values))
    columns = [lines, cells.strings()]
    if confidences:
        columns.append(confidences)
    return list(map(separator.join, zip(*columns, strict=True)))
