"""Detect a table's layout: its separator, its columns' names, and where its rows start."""

import csv
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice

from svmcrf.io.readers import limits
from svmcrf.io.readers.cells import holds_numbers, is_missing, looks_like_number
from svmcrf.io.readers.header_levels import joined_names
from svmcrf.io.readers.options import ReadOptions
from svmcrf.io.readers.roles import WORD_NAMES
from svmcrf.io.readers.source import Source, counted
from svmcrf.io.readers.times import is_time
from svmcrf.io.readers.typed_columns import NumberColumn
from svmcrf.storage.spreadsheet import unescape_formula

SAMPLE_LINES = 100
_SEPARATORS = ",;\t| "
_TITLE_LINES = 30
_QUOTED = re.compile(r' *"((?:[^"]|"")*+)" *')
_USUAL_NAMES = {*WORD_NAMES, "sequence", "label", "labels", "tag", "tags", "pos", "ner", "id"}
_USUAL_NAMES |= {"ner_tags", "pos_tags"}
_HEADER_ROWS = 6
_LAST_LINES = 9
_CANDIDATE_LINES = 200
_PANDAS_BLANK = re.compile(r"Unnamed: \d+_level_\d+")
NO_HEADER = (
    "give --label if the label column has another name, --columns A,B,C if the table has no "
    "header, or --format conll for a token a line"
)
_SEGMENT_COLUMNS = ("sequence", "start", "end", "label", "confidence")


@dataclass(frozen=True)
class Header:
    """A table's layout. An unnamed column has an empty name."""

    line: int  # of the header or, if the file has none, of the first row
    separator: str
    names: tuple[str, ...]
    above: int  # the number of lines before the first row of data

    def find(self, name: str) -> int | None:
        """Return a column's position. Case is ignored, unless two names differ only in case."""
        return self._places.get(name, self._places.get(name.casefold()))

    @property
    def written_by_svmcrf(self) -> bool:
        """Whether svmcrf wrote the table, in which case its formula-like cells are escaped."""
        return "prediction" in self.names or self.names == _SEGMENT_COLUMNS

    @cached_property
    def _places(self) -> dict[str, int]:
        folded = [name.casefold() for name in self.names]
        counts = Counter(name.casefold() for name in set(self.names))
        loose = {name: place for place, name in enumerate(folded) if counts[name] == 1}
        return loose | {name: place for place, name in enumerate(self.names)}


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


def normalise_spaces(line: str) -> str:
    """Prepare a line of a space-separated table: turn tabs into spaces, and trim both ends."""
    return line.replace("\t", " ").strip(" ")


def early_rows(source: Source, separator: str, after: int = 0) -> dict[int, list[str]]:
    """Return the first rows after line `after` that are not blank, keyed by line number."""
    lines = enumerate(source.first_lines(after + SAMPLE_LINES)[after:], after + 1)
    return _filled((number, split_line(line, separator)) for number, line in lines)


def _filled(rows: Iterable[tuple[int, Sequence[str]]]) -> dict[int, list[str]]:
    stripped = {number: list(map(str.strip, row)) for number, row in rows}
    return {number: row for number, row in stripped.items() if any(row)}


def usual_width(rows: Collection[Sequence[str]]) -> int:
    return Counter(map(len, rows)).most_common(1)[0][0] if rows else 0


def usual_separator(source: Source, after: int = 0) -> str:
    """Return the separator of the first lines after line `after`."""
    return _separator_of(source.first_lines(after + SAMPLE_LINES)[after:])


def _separator_of(lines: list[str]) -> str:
    """Return the first separator that gives most of the lines one width, or else a comma."""
    lines = [line for line in lines if line.strip()]
    for separator in "\t;,| ":
        counts = Counter(
            len(split_line(line, separator)) for line in lines if separator in line.strip()
        )
        if any(width > 1 and 2 * count > len(lines) for width, count in counts.items()):
            # In `1,5 2,5` the commas are decimal marks.
            decimal = separator == "," and re.fullmatch(
                r"\s*(\S+ +)*-?\d+,\d+ +[^,\s].*", lines[-1]
            )
            return " " if decimal else separator
    return ","


def find_header(source: Source, expected: Collection[str]) -> Header | None:
    """Return the line that, split at some separator, has most of the `expected` names.

    The first lines are searched, and the rest of the first block only if they have no header that
    is as wide as the rows at its end.
    """
    early = list(enumerate(source.first_lines(_TITLE_LINES), 1))
    best = _best_header(source, expected, early)
    if len(early) < _TITLE_LINES or (best and _is_as_wide_as_rows(source, best)):
        return best
    later = [line for line in _lines_with(source, expected) if line[0] > _TITLE_LINES]
    found = _best_header(source, expected, later)
    if not found or not _is_as_wide_as_rows(source, found) or _row_of_data_above(source, found):
        return best
    return found


def _best_header(
    source: Source, expected: Collection[str], lines: Iterable[tuple[int, str]]
) -> Header | None:
    wanted = {name.casefold() for name in expected}
    best, most = None, (0, False, 0, False)
    for number, line in lines:
        for separator in [mark for mark in _SEPARATORS if mark in line] or _SEPARATORS[0]:
            header = _header_at(number, separator, split_line(line, separator))
            found = len(wanted.intersection(map(str.casefold, header.names)))
            is_wide = bool(found) and _is_as_wide_as_rows(source, header)
            rank = found, separator != " ", min(len(header.names), 2), is_wide
            if found and rank > most and (separator != " " or _fits_spaces(source, header)):
                best, most = header, rank
    return best


def _lines_with(source: Source, names: Collection[str]) -> Iterator[tuple[int, str]]:
    """Yield the first lines that hold one of the first names and no number, with their numbers."""
    words = [name.casefold() for name in names if not looks_like_number(name)][:5]
    text = source.head.casefold()
    if words := [word for word in words if word in text]:
        lines = enumerate(source.head.split("\n"), 1)
        holding = (each for each in lines if any(word in each[1].casefold() for word in words))
        for number, line in islice(holding, _CANDIDATE_LINES):
            if not any(map(looks_like_number, re.split("[,;\t|]", line))):
                yield number, line


def _last_lines(source: Source) -> list[str]:
    """Return the last lines of the first block, which lie below any preamble."""
    start = len(source.head)
    for _ in range(2 * _LAST_LINES + 1):
        start = max(source.head.rfind("\n", 0, start), 0)
    return [line for line in source.head[start:].split("\n") if line.strip()][-_LAST_LINES:]


def _is_as_wide_as_rows(source: Source, header: Header) -> bool:
    rows = [split_line(line, header.separator) for line in _last_lines(source)]
    return len(header.names) > 1 and usual_width(rows) - len(header.names) in (0, 1)


def joined_header(source: Source, found: Header | None, expected: Collection[str]) -> Header | None:
    """Return a header of several rows as one, if its single rows do not name the columns.

    DeepLabCut writes such headers, and so does pandas for columns with several levels. `found` is
    one of its rows, if any was recognised.
    """
    separator = found.separator if found else usual_separator(source)
    rows = early_rows(source, separator, max(found.line - _HEADER_ROWS, 0) if found else 0)
    width = len(found.names) if found else usual_width(rows.values())
    rows = {at: row for at, row in rows.items() if len(row) == width}
    start = found.line if found else next((at for at, row in rows.items() if any(row[1:])), 0)
    first = next((at for at, row in rows.items() if at >= start and _has_number(row)), None)
    below = [cell for at, row in rows.items() if first and at >= first for cell in row]
    if first is None or not 0 < first - start <= _HEADER_ROWS or not holds_numbers(below):
        return None
    top = start
    while (row := rows.get(top - 1)) and not _has_number(row) and any(row[1:]):
        top -= 1
    levels = [
        [_PANDAS_BLANK.sub("", cell) for cell in row]
        for at, row in rows.items()
        if top <= at < first
    ]
    # The row that would be the header on its own, with the one below it if that may be of units.
    own, under = rows.get(start, []), rows.get(start + 1, []) if start + 1 < first else []
    named = [*filter(None, own)]
    unnamed = any(cell and not name for name, cell in zip(own[1:], under[1:], strict=False))
    if len(levels) < 2 or (len({*named}) == len(named) and not unnamed):
        return None
    names = joined_names(levels, {name.casefold() for name in expected})
    named = [*filter(None, names)]
    return Header(top, separator, names, first - 1) if len({*named}) == len(named) else None


def _is_value(cell: str) -> bool:
    return looks_like_number(cell) or is_time(cell)


def _has_number(row: Sequence[str]) -> bool:
    return any(map(_is_value, row))


def apparent_header(source: Source) -> Header | None:
    """Return the first full row if it looks like a header, without knowing what names to expect.

    It looks like one if it has text above a column of numbers, or only common names such as `word`
    and `tag`.
    """
    separator = usual_separator(source)
    rows = early_rows(source, separator)
    width = usual_width(rows.values())
    short = separator != " " or sum(row[0].isdigit() for row in rows.values()) > len(rows) / 2
    least = max(width - short, min(width, 2))  # R writes no heading above its row names
    line = next((at for at, row in rows.items() if len([*filter(None, row)]) >= least), None)
    if line is None or _has_number(rows[line]):
        return None
    below = [row for at, row in rows.items() if at > line and len(row) == width]
    usual = _USUAL_NAMES.issuperset(map(str.casefold, rows[line]))
    named = [not is_missing(name) for name in reversed(rows[line])]
    columns = reversed(list(zip(*below, strict=True)))
    heads = (name and _all_numbers(cells) for name, cells in zip(named, columns, strict=False))
    recurs = any(row[-1] == rows[line][-1] != "" and row != rows[line] for row in below)
    return _header_at(line, separator, rows[line]) if (usual or any(heads)) and not recurs else None


def _all_numbers(cells: Sequence[str]) -> bool:
    """Return whether all cells are numbers or missing, except that the first may be a unit."""
    return holds_numbers(cells) and all(is_missing(c) or looks_like_number(c) for c in cells[1:])


def text_header(
    source: Source, options: ReadOptions, expected: Collection[str], remedy: str = NO_HEADER
) -> Header:
    """Return the header of a table in text, from `options.columns` or the `expected` names."""
    joined = None
    if options.columns:
        header = _header_from_options(source, options)
    else:
        header = find_header(source, expected)
        joined = joined_header(source, header or apparent_header(source), expected)
        is_named = options.resolved or (options.label and not options.intervals)
        while is_named and not (header or joined) and source.read_ahead():
            header = find_header(source, expected)
    header = joined or header or apparent_header(source) or _first_row_as_header(source, options)
    if header is None:
        raise source.error(
            1,
            f"found no header with a column {next(iter(expected))!r} (the file starts "
            f"{''.join(source.first_lines(1))[:60]!r}); {remedy}",
        )
    _check_names(source, header, options)
    _check_lines_above(source, header)
    header = _with_unnamed_column(source, header)
    rows = early_rows(source, header.separator, header.above)
    return _skip_units_row(source, header, rows, options.text_columns)


def schema_header(
    source: Source, options: ReadOptions, names: Sequence[str], columns: Sequence[Sequence[str]]
) -> Header:
    """Return the header of a file that declares its columns' `names`, as Parquet does.

    `columns` holds the first rows, which may start with a row of units. The header counts as
    line 1, and its separator is the comma with which tagged rows are written.
    """
    header = _header_at(1, ",", names)
    if options.columns and not _is_header(header.names, options.columns):
        header = replace(header, names=_given_names(source, options, 1, len(names), False))
    _check_names(source, header, options)
    if any(isinstance(cells, NumberColumn) and cells[:1][0] for cells in columns):
        return header  # a row of units has no number in it
    early = zip(*(cells[: SAMPLE_LINES - 1] for cells in columns), strict=True)
    return _skip_units_row(source, header, _filled(enumerate(early, 2)), options.text_columns)


def numbered_columns(source: Source) -> tuple[str, ...]:
    """Return the names 0, 1, ... for the columns of a table that has no header."""
    return tuple(map(str, range(usual_width(_separator_and_rows(source)[1].values()))))


def starts_with_data(source: Source) -> bool:
    """Return whether the first row is like the others, and not a header such as `0,1,2`."""
    first, *rest = _separator_and_rows(source)[1].values() or [[]]
    counted = [str(number) for number in range(len(first) + 1)]
    if [*filter(None, first)] in (counted[:-2], counted[:-1], counted[1:]):
        return False
    columns = zip(first, *(row for row in rest if len(row) == len(first)), strict=True)
    return not any(
        _all_numbers(below) and not (looks_like_number(cell) or is_missing(cell))
        for cell, *below in columns
    )


def full_row_above(source: Source, header: Header) -> int | None:
    """Return the number of a line above the header that is too full to be a title, if any."""
    least = max(len({*header.names} - {""}), 2)
    for number, line in enumerate(source.first_lines(header.line - 1), 1):
        full = sum(bool(cell.strip()) for cell in line.split(header.separator))
        if full == least or (full > least and header.separator != " "):
            return number
    return None


def _row_of_data_above(source: Source, header: Header) -> int | None:
    """Return the number of a full line above the header that has numbers where the rows do."""
    if full_row_above(source, header) is None:
        return None
    below = islice(early_rows(source, header.separator, header.line).values(), 10)
    patterns = {tuple(map(_is_value, row)) for row in below}
    for number, line in enumerate(source.first_lines(header.line - 1), 1):
        row = [cell.strip() for cell in split_line(line, header.separator)]
        is_full = sum(map(bool, row)) >= max(len({*header.names} - {""}), 2)
        if is_full and (tuple(map(_is_value, row)) in patterns or not patterns):
            return number
    return None


def _header_at(line: int, separator: str, cells: Sequence[str]) -> Header:
    header = Header(line, separator, tuple(map(str.strip, cells)), line)
    return (
        replace(header, names=tuple(map(unescape_formula, header.names)))
        if header.written_by_svmcrf
        else header
    )


def _fits_spaces(source: Source, header: Header) -> bool:
    """Return whether a space-separated line heads the rows below it, rather than being a title."""
    rows = early_rows(source, " ", header.line).values()
    fits = usual_width(rows) - len(header.names) in (0, 1)
    fits = fits and usual_separator(source, header.line - 1) in " \t"
    return header.written_by_svmcrf or (fits and not header.names[0].startswith("#"))


def _first_row_as_header(source: Source, options: ReadOptions) -> Header | None:
    """Take a first row of text as the header, if the labels come from an intervals file.

    The table then has no label column, whose name would otherwise identify the header.
    """
    separator, rows = _separator_and_rows(source)
    line = next(iter(rows), None)
    if line and options.intervals and not any(map(looks_like_number, rows[line])):
        return _header_at(line, separator, rows[line])
    return None


def _separator_and_rows(source: Source, after: int = 0) -> tuple[str, dict[int, list[str]]]:
    """Return the likely separator, and the first rows after line `after` without `#` comments."""
    separator = usual_separator(source, after)
    rows = early_rows(source, separator, after)
    return separator, {at: row for at, row in rows.items() if not row[0].startswith("#")} or rows


def _header_from_options(source: Source, options: ReadOptions) -> Header | None:
    """Return the header that `options.columns` gives, unless the file starts with its own."""
    separator, rows = _separator_and_rows(source, _titles(source, options))
    if not rows:
        return None
    line, first = next(iter(rows.items()))
    if _is_header(first, options.columns):
        return _header_at(line, separator, first)
    last_is_empty = not any(row[-1] for row in rows.values())
    names = _given_names(source, options, line, usual_width(rows.values()), last_is_empty)
    return Header(line, separator, names, line - 1)


def _titles(source: Source, options: ReadOptions) -> int:
    """Return the number of lines above the rows of a table that has no header.

    The last lines show which columns hold numbers or times. The rows start at the first line that
    has those in most of these columns, or no text there, or another cell like the last lines'.
    """
    last = _last_lines(source)
    separator = _separator_of(last)
    rows = [[cell.strip() for cell in split_line(line, separator)] for line in last]
    width = usual_width(rows)
    columns = list(zip(*(row for row in rows if len(row) == width), strict=True))
    as_text = {options.label or "label", options.sequence, options.word, *options.categorical}
    typed = [
        at
        for at, (name, cells) in enumerate(zip(options.columns, columns, strict=False))
        if name not in as_text and 2 * sum(map(_is_value, cells)) > len(cells)
    ]
    others = set(range(width)).difference(typed)

    def is_row(row: list[str]) -> bool:
        fits = len(row) == width
        cells = [row[at] for at in typed] if fits else row
        values = sum(map(_is_value, cells))
        if any(row[1:] or row) and all(_is_value(c) or is_missing(c) for c in cells):
            return True
        is_alike = fits and any(row[at] and row[at] in columns[at] for at in others)
        return is_alike or (fits and 2 * values > len(cells))

    for count, line in enumerate(re.finditer("(?m)^.*", source.head) if typed else ()):
        row = [cell.strip() for cell in split_line(line[0], separator)]
        if is_row(row) or _is_header(row, options.columns):
            return count
    return 0


def _is_header(row: Sequence[str], names: Sequence[str]) -> bool:
    """Return whether a row heads svmcrf's own output, or consists mostly of these `names`."""
    known = {name.casefold() for name in names if not name.isdigit()}
    return "prediction" in row or 2 * len(known & {*map(str.casefold, row)}) > len(row)


def _given_names(
    source: Source, options: ReadOptions, line: int, width: int, last_is_empty: bool
) -> tuple[str, ...]:
    """Fit the names in `options.columns` to a table that is `width` cells wide.

    A file that is read for a trained model may lack the label, or every column that is not needed.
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


def _with_unnamed_column(source: Source, header: Header) -> Header:
    """Add an unnamed column if the rows have one more cell than the header.

    It comes last if the rows end in a separator, and first if they start with row names, as R's do.
    """
    rows = early_rows(source, header.separator, header.above)
    if usual_width(rows.values()) != len(header.names) + 1:
        return header
    wide = {at: row for at, row in rows.items() if len(row) == len(header.names) + 1}
    if not any(row[-1] for row in wide.values()):
        return replace(header, names=(*header.names, ""))
    line, firsts = next(iter(wide)), [row[0] for row in wide.values()]
    quoted = source.first_lines(line)[-1].startswith('"')
    if len({*firsts}) == len(firsts) and (quoted or all(map(str.isdigit, firsts))):
        return replace(header, names=("", *header.names))
    raise source.error(
        line,
        f"has {len(header.names) + 1} cells, as the other rows do, where the header has "
        f"{len(header.names)}; name every column, and quote numbers that have a decimal comma",
    )


def _skip_units_row(
    source: Source, header: Header, rows: dict[int, list[str]], text: Collection[str]
) -> Header:
    """Skip the first row if it holds units: text above numbers, and no value seen below it.

    `text` names the columns that are known to hold text.
    """
    rows = {at: row for at, row in rows.items() if len(row) == len(header.names)}
    if len(rows) < 3 or header.above != header.line:
        return header
    (line, first), *rest = rows.items()
    units = {*first} == {"", "-"}  # a dash stands for no unit
    for name, cell, *below in zip(header.names, first, *(row for _, row in rest), strict=True):
        if not is_missing(cell):
            if _is_value(cell) or cell in below:
                return header
            units = units or (name not in text and _all_numbers(below))
    if not units or line != header.line + 1:
        return header
    source.skipped["rows of units"] += 1
    return replace(header, above=line)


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
    if header.above == header.line and (line := _row_of_data_above(source, header)):
        raise source.error(
            line,
            f"is a full row above the header on line {header.line}; move or remove it, or, if the "
            "file has no header, give --columns A,B,C or --format conll",
        )
    if titles := sum(bool(line.strip()) for line in source.first_lines(header.line - 1)):
        source.skipped["lines above the table"] += titles


def _unquoted(cell: str) -> str:
    quoted = _QUOTED.fullmatch(cell)
    return quoted[1].replace('""', '"') if quoted else cell
