"""Settle a table's layout: choose its header, check it, and find where the rows of data start."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace

from svmcrf.io.readers import limits
from svmcrf.io.readers.cells import is_missing, looks_like_number
from svmcrf.io.readers.header import Header
from svmcrf.io.readers.header_search import (
    apparent_header,
    find_header,
    joined_header,
    row_of_data_above,
)
from svmcrf.io.readers.headerless import given_names, header_from_options, is_own_header
from svmcrf.io.readers.lines import (
    SAMPLE_LINES,
    NumberedRows,
    early_rows,
    is_number_or_time,
    is_numeric_column,
    numbered_rows,
    separator_and_rows,
    usual_width,
)
from svmcrf.io.readers.options import ReadOptions
from svmcrf.io.readers.source import Source
from svmcrf.io.readers.typed_columns import NumberColumn


def text_header(
    source: Source, options: ReadOptions, expected: Collection[str], remedy: str
) -> Header:
    """Return the header of a table in text, from `options.columns` or the `expected` names.

    `remedy` ends the error message if no header is found.
    """
    if options.columns:
        header = header_from_options(source, options)
    else:
        header = _search_for_header(source, options, expected)
    header = header or apparent_header(source) or _first_row_as_header(source, options)
    if header is None:
        raise source.error(
            1,
            f"found no header with a column {next(iter(expected))!r} (the file starts "
            f"{''.join(source.first_lines(1))[:60]!r}); {remedy}",
        )
    _check_names(source, header, options)
    _check_lines_above(source, header)
    rows = early_rows(source, header.separator, header.lines_before_data)
    header = _with_unnamed_column(source, header, rows)
    return _skip_units_row(source, header, rows, options.text_columns)


def schema_header(
    source: Source, options: ReadOptions, names: Sequence[str], columns: Sequence[Sequence[str]]
) -> Header:
    """Return the header of a file that declares its columns' `names`, as Parquet does.

    `columns` holds the first rows, which may start with a row of units. The header counts as
    line 1, and its separator is the comma with which tagged rows are written.
    """
    header = Header.of_row(1, ",", names)
    if options.columns and not is_own_header(header.names, options.columns):
        header = replace(header, names=given_names(source, options, line=1, width=len(names)))
    _check_names(source, header, options)
    if any(isinstance(cells, NumberColumn) and cells[:1][0] for cells in columns):
        return header  # a row of units has no number in it
    rows = zip(*(cells[: SAMPLE_LINES - 1] for cells in columns), strict=True)
    return _skip_units_row(source, header, numbered_rows(rows, 2), options.text_columns)


def _search_for_header(
    source: Source, options: ReadOptions, expected: Collection[str]
) -> Header | None:
    """Return a header of several rows, or else the line that has the `expected` names.

    If the names come from a model or from `--label`, the file must have them, so the search goes on
    beyond the first block.
    """
    header = find_header(source, expected)
    if joined := joined_header(source, header or apparent_header(source), expected):
        return joined
    names_are_certain = options.resolved or (options.label and not options.intervals)
    while header is None and names_are_certain and source.read_ahead():
        header = find_header(source, expected)
    return header


def _first_row_as_header(source: Source, options: ReadOptions) -> Header | None:
    """Take a first row of text as the header, if the labels come from an intervals file.

    The table then has no label column, whose name would otherwise identify the header.
    """
    separator, rows = separator_and_rows(source)
    line = next(iter(rows), None)
    if line and options.intervals and not any(map(looks_like_number, rows[line])):
        return Header.of_row(line, separator, rows[line])
    return None


def _check_names(source: Source, header: Header, options: ReadOptions) -> None:
    if len(header.names) > limits.COLUMNS:
        raise source.error(header.line, f"has over {limits.COLUMNS:,} columns; use SVMlight")
    ignored = {name.casefold() for name in options.ignore}
    for name, count in Counter(filter(None, header.names)).items():
        if count > 1 and name.casefold() not in ignored:
            raise source.error(
                header.line, f"two columns are named {name!r}; rename one, or give it to --ignore"
            )


def _check_lines_above(source: Source, header: Header) -> None:
    """Refuse a row of data above the header, and count the titles there as skipped."""
    if header.is_one_line and (line := row_of_data_above(source, header)):
        raise source.error(
            line,
            f"is a full row above the header on line {header.line}; move or remove it, or, if the "
            "file has no header, give --columns A,B,C or --format conll",
        )
    if titles := sum(bool(line.strip()) for line in source.first_lines(header.line - 1)):
        source.skipped["lines above the table"] += titles


def _with_unnamed_column(source: Source, header: Header, rows: NumberedRows) -> Header:
    """Add an unnamed column if the rows have one more cell than the header.

    It comes last if the rows end in a separator, and first if they start with row names, as R's do.
    """
    width = len(header.names) + 1
    if usual_width(rows.values()) != width:
        return header
    rows = {line: row for line, row in rows.items() if len(row) == width}
    if not any(row[-1] for row in rows.values()):
        return replace(header, names=(*header.names, ""))
    first_line, row_names = next(iter(rows)), [row[0] for row in rows.values()]
    are_quoted = source.first_lines(first_line)[-1].startswith('"')
    are_distinct = len(set(row_names)) == len(row_names)
    if are_distinct and (are_quoted or all(map(str.isdigit, row_names))):
        return replace(header, names=("", *header.names))
    raise source.error(
        first_line,
        f"has {width} cells, as the other rows do, where the header has "
        f"{len(header.names)}; name every column, and quote numbers that have a decimal comma",
    )


def _skip_units_row(
    source: Source, header: Header, rows: NumberedRows, text_columns: Collection[str]
) -> Header:
    """Skip the row straight below the header if it holds units.

    Such a row has text above a column of numbers, no number or time, and no value that comes again
    below it. `text_columns` names the columns that are known to hold text.
    """
    rows = {line: row for line, row in rows.items() if len(row) == len(header.names)}
    if len(rows) < 3 or not header.is_one_line:
        return header
    (line, first), *rest = rows.items()
    if line != header.line + 1:
        return header
    has_units = set(first) == {"", "-"}  # a dash stands for no unit
    for name, cell, *below in zip(header.names, first, *(row for _, row in rest), strict=True):
        if is_missing(cell):
            continue
        if is_number_or_time(cell) or cell in below:
            return header
        has_units = has_units or (name not in text_columns and is_numeric_column(below))
    if not has_units:
        return header
    source.skipped["rows of units"] += 1
    return replace(header, lines_before_data=line)
