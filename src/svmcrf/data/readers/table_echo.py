"""Tagged tables: the rows of every input under one header, safe to open in a spreadsheet."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from svmcrf.data.readers.pieces import Echo
from svmcrf.data.readers.rows import Chunk, Header
from svmcrf.data.readers.source import Source
from svmcrf.storage.spreadsheet import inert


class TableEcho:
    """Writes later files' rows in the first file's order of columns, with its separator."""

    def __init__(self) -> None:
        self._first: Header | None = None

    def echo(self, source: Source, header: Header, chunk: Chunk) -> Echo:
        is_first = self._first is None
        first = self._first = self._first or header
        columns: list[Sequence[str]] = list(chunk.columns)
        if header.names != first.names:
            places = [place for place in map(header.find, first.names) if place is not None]
            if len(first.names) != len(places) or len(set(places)) != len(columns):
                raise source.error(
                    header.line, "has other columns than the first file; tag them one at a time"
                )
            columns = [columns[place] for place in places]
        names = list(first.names)
        if source.one_of_many:
            names.append("file")
            columns.append([source.name] * len(chunk.lines))
        return table_echo(names if is_first else None, columns, first.separator)


def table_echo(
    names: Sequence[str] | None, columns: Sequence[Sequence[str]], separator: str
) -> Echo:
    """Rows to which predictions are added as the last columns."""
    written = [[_cell(separator, cell) for cell in column] for column in columns]
    lines = list(map(separator.join, zip(*written, strict=True)))
    heading = None if names is None else separator.join(_cell(separator, name) for name in names)
    return Echo(lines, np.arange(len(lines)), partial(_mark, separator), heading)


def _cell(separator: str, text: str) -> str:
    text = inert(text)
    if separator in text or '"' in text or "\n" in text:
        return '"' + text.replace('"', '""') + '"'
    return text


def _mark(separator: str, line: str, label: str, confidence: str | None) -> str:
    line += separator + _cell(separator, label)
    return line if confidence is None else line + separator + confidence
