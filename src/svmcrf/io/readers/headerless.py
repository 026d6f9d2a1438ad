"""Tables that have no header, whose columns are numbered or are named by `--columns`."""

import re
from collections.abc import Sequence

from svmcrf.io.readers.cells import is_missing, looks_like_number
from svmcrf.io.readers.header import Header
from svmcrf.io.readers.lines import (
    is_number_or_time,
    is_numeric_column,
    last_lines,
    separator_and_rows,
    separator_of,
    stripped_cells,
    usual_width,
)
from svmcrf.io.readers.options import ReadOptions
from svmcrf.io.readers.source import Source, counted


def numbered_columns(source: Source) -> tuple[str, ...]:
    """Return the names 0, 1, ... for the columns of a table that has no header."""
    _, rows = separator_and_rows(source)
    return tuple(map(str, range(usual_width(rows.values()))))


def starts_with_data(source: Source) -> bool:
    """Return whether the first row is like the others, and not a header such as `0,1,2`."""
    _, rows = separator_and_rows(source)
    first, *rest = rows.values() or [[]]
    if _numbers_the_columns(first):
        return False
    columns = zip(first, *(row for row in rest if len(row) == len(first)), strict=True)
    has_text_above_numbers = any(
        is_numeric_column(below) and not (looks_like_number(cell) or is_missing(cell))
        for cell, *below in columns
    )
    return not has_text_above_numbers


def _numbers_the_columns(row: Sequence[str]) -> bool:
    """Return whether a row is like `0,1,2` or `1,2,3`, or like `,0,1` as above an index."""
    numbers = [str(number) for number in range(len(row) + 1)]
    return [cell for cell in row if cell] in (numbers[:-1], numbers[1:], numbers[:-2])


def header_from_options(source: Source, options: ReadOptions) -> Header | None:
    """Return the header that `options.columns` gives, unless the file starts with its own.

    Return None if the file has no rows.
    """
    separator, rows = separator_and_rows(source, _count_title_lines(source, options))
    if not rows:
        return None
    line, first = next(iter(rows.items()))
    if is_own_header(first, options.columns):
        return Header.of_row(line, separator, first)
    last_is_empty = not any(row[-1] for row in rows.values())
    names = given_names(source, options, line, usual_width(rows.values()), last_is_empty)
    return Header(line, separator, names, line - 1)


def _count_title_lines(source: Source, options: ReadOptions) -> int:
    """Return the number of lines above the rows of a table that has no header.

    The last lines of the first block show what a row looks like. Titles can be told from rows only
    if some column holds numbers or times.
    """
    lines = last_lines(source)
    separator = separator_of(lines)
    rows = [stripped_cells(line, separator) for line in lines]
    width = usual_width(rows)
    columns = list(zip(*(row for row in rows if len(row) == width), strict=True))
    text_names = {options.label or "label", options.sequence, options.word, *options.categorical}
    numeric = {
        place
        for place, (name, cells) in enumerate(zip(options.columns, columns, strict=False))
        if name not in text_names and _are_mostly_numbers_or_times(cells)
    }
    if not numeric:
        return 0
    for count, line in enumerate(re.finditer("(?m)^.*", source.head)):
        row = stripped_cells(line[0], separator)
        if _is_row_of_data(row, columns, numeric) or is_own_header(row, options.columns):
            return count
    return 0


def _is_row_of_data(row: list[str], columns: Sequence[Sequence[str]], numeric: set[int]) -> bool:
    """Return whether a row fits the `columns`, of which the `numeric` hold numbers or times.

    It does if it has no text in the numeric columns, or numbers in most of them, or if one of its
    other cells has a value that its column has too. A row of another width must have no text.
    """
    is_as_wide = len(row) == len(columns)
    cells = [row[place] for place in numeric] if is_as_wide else row
    is_filled = any(row[1:] or row)  # a spreadsheet's title fills only the first of its cells
    if is_filled and all(is_number_or_time(cell) or is_missing(cell) for cell in cells):
        return True
    if not is_as_wide:
        return False
    return _are_mostly_numbers_or_times(cells) or any(
        cell and cell in columns[place] for place, cell in enumerate(row) if place not in numeric
    )


def _are_mostly_numbers_or_times(cells: Sequence[str]) -> bool:
    return 2 * sum(map(is_number_or_time, cells)) > len(cells)


def is_own_header(row: Sequence[str], names: Sequence[str]) -> bool:
    """Return whether a row heads svmcrf's own output, or consists mostly of the given `names`."""
    known = {name.casefold() for name in names if not name.isdigit()}
    return "prediction" in row or 2 * len(known.intersection(map(str.casefold, row))) > len(row)


def given_names(
    source: Source, options: ReadOptions, line: int, width: int, last_is_empty: bool = False
) -> tuple[str, ...]:
    """Fit the names in `options.columns` to a table that is `width` cells wide.

    An empty last column needs no name. A file that is read for a trained model may lack the label,
    or every column that is not needed.
    """
    names = options.columns
    choices = [names, (*names, "")] if last_is_empty else [names]
    if options.resolved:
        needed = {*options.number_columns, *options.text_columns, options.sequence}
        choices.append(tuple(name for name in names if name != options.label))
        choices.append(tuple(name for name in names if name in needed))
    for choice in choices:
        if len(choice) == width:
            return choice
    raise source.error(
        line,
        f"has {counted(width, 'cell')} where {len(names)} columns are named; "
        "name each with --columns",
    )
