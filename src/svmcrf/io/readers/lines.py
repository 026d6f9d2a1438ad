"""Split lines into cells, guess their separator, and sample a table's rows to detect its layout.

Every sample comes from the source's first block, so taking one consumes no input.
"""

import csv
import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence

from svmcrf.io.readers.cells import holds_numbers, is_missing, looks_like_number
from svmcrf.io.readers.source import Source
from svmcrf.io.readers.times import is_time

SAMPLE_LINES = 100
_LAST_LINES = 9
_QUOTED = re.compile(r' *"((?:[^"]|"")*+)" *')
_SPACED_DECIMAL_COMMAS = re.compile(r"\s*(\S+ +)*-?\d+,\d+ +[^,\s].*")  # a line like `1,5 2,5`

NumberedRows = dict[int, list[str]]
"""The stripped cells of some rows that are not blank, keyed by line number."""


def split_line(line: str, separator: str) -> list[str]:
    """Split one line into cells. Return no cells if its quotes are not closed."""
    if separator == "\t":
        # Most TSV has no quoting, and a lone " is a token: only a wholly quoted cell is unquoted.
        cells = line.split("\t")
        return list(map(_unquoted, cells)) if '"' in line else cells
    line = normalise_spaces(line) if separator == " " else line
    try:
        return next(csv.reader([line], delimiter=separator, skipinitialspace=True, strict=True))
    except csv.Error:
        return []


def stripped_cells(line: str, separator: str) -> list[str]:
    return [cell.strip() for cell in split_line(line, separator)]


def normalise_spaces(line: str) -> str:
    """Prepare a line of a space-separated table: turn tabs into spaces, and trim both ends."""
    return line.replace("\t", " ").strip(" ")


def _unquoted(cell: str) -> str:
    quoted = _QUOTED.fullmatch(cell)
    return quoted[1].replace('""', '"') if quoted else cell


def usual_separator(source: Source, after: int = 0) -> str:
    """Return the separator of the first lines after line `after`."""
    return separator_of(_early_lines(source, after))


def separator_of(lines: list[str]) -> str:
    """Return the first separator that gives most of the lines one width, or else a comma."""
    lines = [line for line in lines if line.strip()]
    for separator in "\t;,| ":
        widths = Counter(
            len(split_line(line, separator)) for line in lines if separator in line.strip()
        )
        if any(width > 1 and 2 * count > len(lines) for width, count in widths.items()):
            is_decimal_mark = separator == "," and _SPACED_DECIMAL_COMMAS.fullmatch(lines[-1])
            return " " if is_decimal_mark else separator
    return ","


def early_rows(source: Source, separator: str, after: int = 0) -> NumberedRows:
    """Return the first rows after line `after` that are not blank."""
    rows = (split_line(line, separator) for line in _early_lines(source, after))
    return numbered_rows(rows, after + 1)


def _early_lines(source: Source, after: int) -> list[str]:
    return source.first_lines(after + SAMPLE_LINES)[after:]


def numbered_rows(rows: Iterable[Sequence[str]], first_line: int) -> NumberedRows:
    """Number consecutive rows from `first_line`, strip their cells, and drop the blank rows."""
    stripped = (list(map(str.strip, row)) for row in rows)
    return {line: row for line, row in enumerate(stripped, first_line) if any(row)}


def separator_and_rows(source: Source, after: int = 0) -> tuple[str, NumberedRows]:
    """Return the likely separator, and the first rows after line `after` without `#` comments.

    If every row starts with `#`, they are not taken for comments.
    """
    separator = usual_separator(source, after)
    rows = early_rows(source, separator, after)
    uncommented = {line: row for line, row in rows.items() if not row[0].startswith("#")}
    return separator, uncommented or rows


def last_lines(source: Source) -> list[str]:
    """Return the last lines of the first block that are not blank. They lie below any preamble."""
    start = len(source.head)
    for _ in range(2 * _LAST_LINES + 1):  # twice as many, since every other line may be blank
        start = max(source.head.rfind("\n", 0, start), 0)
    return [line for line in source.head[start:].split("\n") if line.strip()][-_LAST_LINES:]


def usual_width(rows: Collection[Sequence[str]]) -> int:
    """Return the commonest number of cells in a row, or 0 if there are no rows."""
    return Counter(map(len, rows)).most_common(1)[0][0] if rows else 0


def is_number_or_time(cell: str) -> bool:
    return looks_like_number(cell) or is_time(cell)


def is_numeric_column(cells: Sequence[str]) -> bool:
    """Return whether all cells are numbers or missing, except that the first may be a unit."""
    return holds_numbers(cells) and all(
        is_missing(cell) or looks_like_number(cell) for cell in cells[1:]
    )
