"""Find a table's header among its lines, which may start with titles or a long preamble.

`find_header` looks for names that are expected, `apparent_header` goes by the look of the rows
alone, and `joined_header` recognises a header of several rows.
"""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import islice

from svmcrf.io.readers.cells import holds_numbers, is_missing, looks_like_number
from svmcrf.io.readers.header import Header
from svmcrf.io.readers.header_levels import joined_names
from svmcrf.io.readers.lines import (
    NumberedRows,
    early_rows,
    is_number_or_time,
    is_numeric_column,
    last_lines,
    split_line,
    stripped_cells,
    usual_separator,
    usual_width,
)
from svmcrf.io.readers.roles import WORD_NAMES
from svmcrf.io.readers.source import Source

_SEPARATORS = ",;\t| "
_TITLE_LINES = 30  # each of these first lines is tried as the header
_CANDIDATE_LINES = 200  # the most lines that are tried when a longer preamble is searched
_CANDIDATE_NAMES = 5  # how many of the expected names those lines are found by
_HEADER_ROWS = 6  # the most rows that a header of several levels may have
_USUAL_NAMES = {*WORD_NAMES, "sequence", "label", "labels", "tag", "tags", "pos", "ner", "id"}
_USUAL_NAMES |= {"ner_tags", "pos_tags"}
_PANDAS_BLANK = re.compile(r"Unnamed: \d+_level_\d+")


def find_header(source: Source, expected: Collection[str]) -> Header | None:
    """Return the line that, split at some separator, has most of the `expected` names.

    The first lines are searched, and the rest of the first block only if they have no header that
    is as wide as the rows at its end.
    """
    early_lines = list(enumerate(source.first_lines(_TITLE_LINES), 1))
    early = _best_header(source, expected, early_lines)
    if len(early_lines) < _TITLE_LINES or (early and _is_as_wide_as_last_rows(source, early)):
        return early
    late = _best_header(source, expected, _later_candidates(source, expected))
    if late and _is_as_wide_as_last_rows(source, late) and not row_of_data_above(source, late):
        return late
    return early


def _best_header(
    source: Source, expected: Collection[str], lines: Iterable[tuple[int, str]]
) -> Header | None:
    """Try each numbered line with each separator. Of equally good headers, the first wins."""
    wanted = {name.casefold() for name in expected}
    best, best_rank = None, (0, False, False, False)
    for number, line in lines:
        for separator in [mark for mark in _SEPARATORS if mark in line] or [","]:
            header = Header.of_row(number, separator, split_line(line, separator))
            names_found = len(wanted.intersection(map(str.casefold, header.names)))
            if not names_found:
                continue
            rank = (
                names_found,
                separator != " ",
                len(header.names) > 1,
                _is_as_wide_as_last_rows(source, header),
            )
            if rank > best_rank and (separator != " " or _heads_spaced_rows(source, header)):
                best, best_rank = header, rank
    return best


def _later_candidates(source: Source, names: Collection[str]) -> Iterator[tuple[int, str]]:
    """Yield the numbered lines after the first few that hold one of the names, and no number."""
    words = [name.casefold() for name in names if not looks_like_number(name)][:_CANDIDATE_NAMES]
    text = source.head.casefold()
    words = [word for word in words if word in text]
    if not words:
        return
    with_a_name = (
        (number, line)
        for number, line in enumerate(source.head.split("\n"), 1)
        if any(word in line.casefold() for word in words)
    )
    for number, line in islice(with_a_name, _CANDIDATE_LINES):
        if number > _TITLE_LINES and not any(map(looks_like_number, re.split("[,;\t|]", line))):
            yield number, line


def _is_as_wide_as_last_rows(source: Source, header: Header) -> bool:
    rows = [split_line(line, header.separator) for line in last_lines(source)]
    return len(header.names) > 1 and _is_as_wide_as(rows, header)


def _is_as_wide_as(rows: Collection[Sequence[str]], header: Header) -> bool:
    """Return whether the header has a name for each of the rows' cells, or for all but one."""
    return usual_width(rows) - len(header.names) in (0, 1)


def _heads_spaced_rows(source: Source, header: Header) -> bool:
    """Return whether a space-separated line heads the rows below it, rather than being a title."""
    if header.written_by_svmcrf:
        return True
    return (
        _is_as_wide_as(early_rows(source, " ", header.line).values(), header)
        and usual_separator(source, header.line - 1) in " \t"
        and not header.names[0].startswith("#")
    )


def apparent_header(source: Source) -> Header | None:
    """Return the first full row if it looks like a header, without knowing what names to expect.

    It looks like one if it has text above a column of numbers, or only common names such as `word`
    and `tag`. Its last cell must not come again in a different row, as a label would.
    """
    separator = usual_separator(source)
    rows = early_rows(source, separator)
    width = usual_width(rows.values())
    line = _first_full_row(rows, width, separator)
    if line is None or _has_number_or_time(rows[line]):
        return None
    names = rows[line]
    below = [row for number, row in rows.items() if number > line and len(row) == width]
    if names[-1] and any(row[-1] == names[-1] and row != names for row in below):
        return None
    # Names and columns are paired from the right, since the first column may have no name.
    columns = list(zip(*below, strict=True))
    heads_numbers = any(
        not is_missing(name) and is_numeric_column(cells)
        for name, cells in zip(reversed(names), reversed(columns), strict=False)
    )
    if heads_numbers or _USUAL_NAMES.issuperset(map(str.casefold, names)):
        return Header.of_row(line, separator, names)
    return None


def _first_full_row(rows: NumberedRows, width: int, separator: str) -> int | None:
    """Return the line of the first row that has a name for each column.

    One name may be lacking, since R writes none above its row names. Between spaces, that is
    allowed only if most rows start with a row number.
    """
    are_numbered = sum(row[0].isdigit() for row in rows.values()) > len(rows) / 2
    may_lack_one = width > 2 and (separator != " " or are_numbered)
    needed = width - 1 if may_lack_one else width
    return next((line for line, row in rows.items() if sum(map(bool, row)) >= needed), None)


def joined_header(source: Source, found: Header | None, expected: Collection[str]) -> Header | None:
    """Return a header of several rows as one, if its single rows do not name the columns.

    DeepLabCut writes such headers, and so does pandas for columns with several levels. `found` is
    one of its rows, if any was recognised.
    """
    if found:
        separator = found.separator
        rows = early_rows(source, separator, max(found.line - _HEADER_ROWS, 0))
        width = len(found.names)
    else:
        separator = usual_separator(source)
        rows = early_rows(source, separator)
        width = usual_width(rows.values())
    rows = {line: row for line, row in rows.items() if len(row) == width}
    # The line that would be the header if that had only one row.
    main = found.line if found else next((line for line, row in rows.items() if any(row[1:])), 0)
    first_data = _start_of_numbers(rows, main)
    if first_data is None:
        return None
    top = main
    while top - 1 in rows and _may_be_a_level(rows[top - 1]):
        top -= 1
    levels = [
        [_PANDAS_BLANK.sub("", cell) for cell in row]
        for line, row in rows.items()
        if top <= line < first_data
    ]
    next_level = rows.get(main + 1, []) if main + 1 < first_data else []
    if len(levels) < 2 or _names_every_column(rows.get(main, []), next_level):
        return None
    names = joined_names(levels, {name.casefold() for name in expected})
    return Header(top, separator, names, first_data - 1) if _are_distinct(names) else None


def _start_of_numbers(rows: NumberedRows, header_line: int) -> int | None:
    """Return the line on which numeric rows start, if that is a few lines below the header."""
    numeric = (
        line for line, row in rows.items() if line >= header_line and _has_number_or_time(row)
    )
    start = next(numeric, None)
    if start is None or not 0 < start - header_line <= _HEADER_ROWS:
        return None
    cells = (cell for line, row in rows.items() if line >= start for cell in row)
    return start if holds_numbers(cells) else None


def _may_be_a_level(row: Sequence[str]) -> bool:
    """Return whether a row may belong to a header. A title fills only the first cell."""
    return any(row[1:]) and not _has_number_or_time(row)


def _names_every_column(names: Sequence[str], next_level: Sequence[str]) -> bool:
    """Return whether one row is enough as the header, so that the next may be a row of units."""
    pairs = zip(names[1:], next_level[1:], strict=False)
    return _are_distinct(names) and all(name for name, below in pairs if below)


def _are_distinct(names: Sequence[str]) -> bool:
    """Return whether no name is repeated. Empty names do not count."""
    filled = [name for name in names if name]
    return len(set(filled)) == len(filled)


def _has_number_or_time(row: Sequence[str]) -> bool:
    return any(map(is_number_or_time, row))


def has_full_row_above(source: Source, header: Header) -> bool:
    """Return whether a line above the header is too full to be a title.

    Between spaces, a line with more cells than the header is a sentence, and so may be a title.
    """
    full = _cells_of_a_full_row(header)
    for line in source.first_lines(header.line - 1):
        filled = sum(bool(cell.strip()) for cell in line.split(header.separator))
        if filled == full or (filled > full and header.separator != " "):
            return True
    return False


def row_of_data_above(source: Source, header: Header) -> int | None:
    """Return the number of a full line above the header that has numbers where the rows do."""
    if not has_full_row_above(source, header):
        return None
    below = islice(early_rows(source, header.separator, header.line).values(), 10)
    patterns = {tuple(map(is_number_or_time, row)) for row in below}
    full = _cells_of_a_full_row(header)
    for number, line in enumerate(source.first_lines(header.line - 1), 1):
        row = stripped_cells(line, header.separator)
        is_full = sum(map(bool, row)) >= full
        if is_full and (not patterns or tuple(map(is_number_or_time, row)) in patterns):
            return number
    return None


def _cells_of_a_full_row(header: Header) -> int:
    return max(len(set(header.names) - {""}), 2)
