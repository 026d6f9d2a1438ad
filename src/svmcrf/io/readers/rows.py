"""Read a table's rows as chunks of columns, before the columns are given their roles."""

import csv
from bisect import bisect
from collections import deque
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

import numpy as np

from svmcrf.arrays import Bools, Ints
from svmcrf.io.readers.binary_tables import Columns, binary_format
from svmcrf.io.readers.header import Header
from svmcrf.io.readers.lines import normalise_spaces, split_line
from svmcrf.io.readers.options import ReadOptions
from svmcrf.io.readers.parquet import read_parquet
from svmcrf.io.readers.source import Source, counted
from svmcrf.io.readers.table_layout import schema_header, text_header
from svmcrf.io.readers.typed_columns import (
    NumberColumn,
    blank_cells,
    dictionary_encoded,
    other_than_numbers,
    split_with_arrow,
    take_cells,
)
from svmcrf.io.readers.workbook import as_text
from svmcrf.storage.spreadsheet import unescape_formula

ARROW_CHARACTERS = 200_000  # a block of this size or more is worth importing Arrow for
_NO_HEADER = (
    "give --label if the label column has another name, --columns A,B,C if the table has no "
    "header, or --format conll for a token a line"
)

Blocks = Iterator[tuple[int, str]]  # each block's first line, and its text
_ParsedRow = tuple[int, int, list[str]]  # its first line, its last line, and its cells


@dataclass(frozen=True, eq=False)
class Chunk:
    """Consecutive rows of a table, held by column.

    Blank rows are left out, except as `open_table` describes.
    """

    lines: Ints  # the line on which each row starts
    columns: Columns  # one for each name in the header
    gaps: Bools  # whether each row follows a blank one
    text: str | None  # the rows as they were written, if they have no quotes or padding

    def take(self, rows: Ints) -> "Chunk":
        columns = [take_cells(cells, rows) for cells in self.columns]
        return Chunk(self.lines[rows], columns, self.gaps[rows], None)


class _Rows(NamedTuple):
    """A chunk before its gaps are known. A quoted line break makes a row end on a later line."""

    first_lines: Ints
    last_lines: Ints
    columns: Columns
    text: str | None = None


def open_table(
    source: Source,
    options: ReadOptions,
    expected: Collection[str],
    remedy: str = _NO_HEADER,
    may_be_empty: bool = False,
) -> tuple[Header, Iterator[Chunk]]:
    """Return a table's header, and the rows below it without the blank ones.

    A Parquet file declares its header. In other files it is the line that has the `expected`
    names, and `remedy` ends the error message if there is no such line. Under a sampling rate, a
    row's position is its time, so a row of empty cells keeps its place.
    """
    keeps_empty = bool(options.rate) and options.blank_rows == "auto"
    # The readers append the lines of empty rows as they drop them. A length of 0 discards those.
    empty_lines = deque[int](maxlen=None if keeps_empty else 0)
    if binary_format(source) == "parquet":
        names, batches = read_parquet(source, options)
        first = next(batches)
        header = schema_header(source, options, names, first)
        rows = _typed_rows(source, header, chain([first], batches), empty_lines)
    else:
        header = text_header(as_text(source, options), options, expected, remedy)
        rows = _text_rows(source, header, empty_lines)
    if keeps_empty:
        rows = _with_empty_rows(rows, empty_lines, header, options)
    return header, _chunks(source, header, rows, may_be_empty)


def _chunks(
    source: Source, header: Header, parts: Iterable[_Rows], may_be_empty: bool
) -> Iterator[Chunk]:
    """Mark the rows that follow a blank one, and refuse a table with no rows unless it may be."""
    last_line = None  # on which the previous part ended
    for starts, ends, columns, text in parts:
        previous_ends = np.append(starts[0] if last_line is None else last_line, ends[:-1])
        last_line = ends[-1]
        yield Chunk(starts, columns, starts > previous_ends + 1, text)
    if last_line is None and not may_be_empty:
        raise source.error(header.line, "no rows follow the header; check the path")


def _with_empty_rows(
    parts: Iterable[_Rows], empty_lines: deque[int], header: Header, options: ReadOptions
) -> Iterator[_Rows]:
    """Put back the rows of empty cells that another row of their sequence follows.

    They take their ids and their group from that row.
    """
    names = ("sequence" if options.sequence is None else options.sequence, options.within)
    id_places = {header.find(name) for name in names if name} - {None}
    copied_places = id_places | {header.find(options.group)} if options.group else id_places
    previous_ids: list[str] | None = None  # in the last row of the previous part

    def ids_of(part: _Rows, row: int) -> list[str]:
        return [cells[row].strip() for at, cells in enumerate(part.columns) if at in id_places]

    def continues_sequence(part: _Rows, row: int) -> bool:
        before = ids_of(part, row - 1) if row else previous_ids
        own = ids_of(part, row)
        return before is None or before == own or not any(own)

    for part in parts:
        count = bisect(empty_lines, part.first_lines[-1])
        lines = np.array([empty_lines.popleft() for _ in range(count)], np.int64)
        next_rows = np.searchsorted(part.first_lines, lines)
        kept = np.array([continues_sequence(part, row) for row in next_rows.tolist()], bool)
        previous_ids = ids_of(part, len(part.first_lines) - 1)
        if kept.any():
            yield _with_rows_inserted(part, lines[kept], next_rows[kept], copied_places)
        else:
            yield part


def _with_rows_inserted(
    part: _Rows, lines: Ints, next_rows: Ints, copied_places: Collection[int | None]
) -> _Rows:
    """Insert a row before each of `next_rows`. It is empty, but for the cells that it copies."""
    columns: Columns = []
    for place, column in enumerate(part.columns):
        cells = np.array(list(column), object)
        inserted = cells[next_rows] if place in copied_places else ""
        columns.append(np.insert(cells, next_rows, inserted).tolist())
    first_lines = np.insert(part.first_lines, next_rows, lines)
    return _Rows(first_lines, np.insert(part.last_lines, next_rows, lines), columns)


def _text_rows(source: Source, header: Header, empty_lines: deque[int]) -> Iterator[_Rows]:
    """Cut each block of text into columns: all at once if it is plain, and else row by row."""
    blocks = _blocks_after(source, header.lines_before_data)
    for first, block in blocks:
        text = None
        if columns := _plain_columns(block, header):
            starts = ends = first + np.arange(len(columns[0]))
            text = block
        else:
            parsed = list(_parse_rows(source, header, first, block, blocks))
            empty_lines += [line for line, _, cells in parsed if _has_empty_cells(header, cells)]
            rows = _filled_rows(source, header, parsed)
            if not rows:
                continue
            starts = np.array([start for start, _, _ in rows])
            ends = np.array([end for _, end, _ in rows])
            columns = list(zip(*(cells for _, _, cells in rows), strict=True))
        if header.written_by_svmcrf and "'" in block:
            columns, text = list(map(_unescaped, columns)), None
        may_repeat_header = header.is_in_file and max(header.names, key=len) in block
        if may_repeat_header:
            _refuse_repeated_header(source, header, starts, columns)
        yield _Rows(starts, ends, columns, text)


def _has_empty_cells(header: Header, cells: list[str]) -> bool:
    """Return whether a row is like `,,`. A blank line is so only in a table of one column."""
    return not any(map(str.strip, cells)) and (len(cells) > 1 or len(header.names) == 1)


def _typed_rows(
    source: Source, header: Header, batches: Iterable[Columns], empty_lines: deque[int]
) -> Iterator[_Rows]:
    """Number a Parquet file's rows as if its header were line 1, and drop the blank ones."""
    first = header.line + 1
    for columns in batches:
        lines = first + np.arange(len(columns[0]))
        first += len(lines)
        is_blank, is_data = _blank_rows(columns), lines > header.lines_before_data
        empty_lines += lines[is_blank & is_data].tolist()
        kept = np.flatnonzero(~is_blank & is_data)
        if not len(kept):
            continue
        if len(kept) < len(lines):
            lines, columns = lines[kept], [take_cells(cells, kept) for cells in columns]
        if header.written_by_svmcrf:
            columns = list(map(_unescaped, columns))
        _refuse_repeated_header(source, header, lines, columns)
        yield _Rows(lines, lines, columns)


def _blank_rows(columns: Columns) -> Bools:
    blank = np.ones(len(columns[0]), bool)
    for cells in columns:
        if blank.any():
            blank &= blank_cells(cells)
    return blank


def _unescaped(cells: Sequence[str]) -> Sequence[str]:
    return cells if isinstance(cells, NumberColumn) else list(map(unescape_formula, cells))


def _blocks_after(source: Source, lines: int) -> Blocks:
    """Yield the source's blocks without its first `lines` lines."""
    for first, block in source.blocks():
        skipped = max(0, lines + 1 - first)
        if rest := block.split("\n", skipped)[-1]:
            yield first + skipped, rest


def _plain_columns(block: str, header: Header) -> list[Sequence[str]] | None:
    """Split a whole block at once, or return None if it must be parsed row by row.

    That is so if it has quotes, padding, blank rows, or rows of the wrong width.
    """
    separator, width = header.separator, len(header.names)
    if '"' in block or (separator == " " and "\t" in block):
        return None
    if " " in block and separator + " " in separator + block.replace("\n", separator):
        return None  # a cell starts with a space
    split = split_with_arrow if len(block) >= ARROW_CHARACTERS else _split_with_python
    columns = split(block, separator, width)
    if not columns:
        return None
    may_have_blank_rows = not all(map(str.strip, other_than_numbers(columns[0])))
    return None if may_have_blank_rows else columns


def _split_with_python(block: str, separator: str, width: int) -> list[Sequence[str]] | None:
    """Return a block's columns, or None unless every row has `width` cells."""
    # Each line break becomes a cell of its own, which must then recur at even steps.
    rows, step = block.count("\n"), width + 1
    cells = block.replace("\n", f"{separator}\n{separator}").split(separator)[:-1]
    regular = len(cells) == rows * step and cells[width::step].count("\n") == rows
    return [cells[place::step] for place in range(width)] if regular else None


def _parse_rows(
    source: Source, header: Header, first: int, block: str, more: Blocks
) -> Iterator[_ParsedRow]:
    """Yield each row's first line, last line and cells.

    If a quoted cell is still open at the end of the block, further blocks are taken from `more`.
    """
    lines = block.split("\n")[:-1]
    separator = header.separator
    done = 0  # the lines consumed so far, by the CSV parser or by `split_line`

    def feed() -> Iterator[str]:
        nonlocal done
        while True:
            if done == len(lines):
                lines.extend(next(more, (0, ""))[1].split("\n")[:-1])
            if done == len(lines):
                return
            line = lines[done]
            done += 1
            yield (normalise_spaces(line) if separator == " " else line) + "\n"

    reader = csv.reader(feed(), delimiter=separator, skipinitialspace=True, strict=True)
    while done < len(lines):
        start = done
        cells = split_line(lines[done], "\t") if separator == "\t" else None
        if cells is None or _needs_csv_parser(lines[done], cells, header):
            try:
                cells = next(reader)
            except csv.Error as error:
                raise source.error(
                    first + start,
                    f'cannot be parsed ({error}); close its quotes, and write " within them as ""',
                ) from error
        else:
            done += 1
        yield first + start, first + done - 1, cells


def _needs_csv_parser(line: str, cells: list[str], header: Header) -> bool:
    """Return whether a tab-separated line needs the CSV parser.

    It does if a quoted cell holds a tab or, in a file that svmcrf wrote, a line break.
    """
    if '"' not in line:
        return False
    unclosed = [cell for cell in line.split("\t") if cell[:1] == '"' and cell.count('"') % 2]
    if len(cells) > len(header.names):
        return bool(unclosed) and line.count('"') % 2 == 0
    return header.written_by_svmcrf and any(len(cell) > 1 for cell in unclosed)


def _filled_rows(source: Source, header: Header, rows: Iterable[_ParsedRow]) -> list[_ParsedRow]:
    """Drop blank rows, and check each row's width. A row may omit unnamed columns at its end."""
    width = len(header.names)
    filled = [row for row in rows if any(map(str.strip, row[2]))]
    for line, _, cells in filled:
        if len(cells) == width:
            continue
        if len(cells) > width or any(header.names[len(cells) :]):
            raise source.error(
                line,
                f"has {counted(len(cells), 'cell')} where the header has {width}; fix or remove "
                "the row, and save cells that hold the separator as CSV, in quotes",
            )
        cells += [""] * (width - len(cells))
    return filled


def _refuse_repeated_header(
    source: Source, header: Header, lines: Ints, columns: list[Sequence[str]]
) -> None:
    """Refuse a row that is the header again, as where files were joined end to end."""
    # Whole rows are compared only where the last named column holds its own name.
    place = max((place for place, name in enumerate(header.names) if name), default=0)
    name = header.names[place]
    if isinstance(columns[place], NumberColumn):
        return
    if name not in map(str.strip, dictionary_encoded(columns[place]).values):
        return
    for row, cell in enumerate(columns[place]):
        if cell.strip() == name:
            cells = (column[row].strip().removeprefix("\ufeff") for column in columns)
            if [*filter(None, cells)] == [*filter(None, header.names)]:
                raise source.error(
                    lines[row], "repeats the header; remove it, or give separate files"
                )
