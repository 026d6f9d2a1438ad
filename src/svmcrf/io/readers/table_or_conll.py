"""Tell a table from a CoNLL file, where the file's suffix does not.

Both have an item on each line. A table shows itself by a header, by cells that are all
measurements, or by commas. CoNLL has no header, and blank lines between its sentences.
"""

from dataclasses import replace

from svmcrf.io.readers.cells import is_missing, looks_like_number
from svmcrf.io.readers.header import Header
from svmcrf.io.readers.header_search import (
    apparent_header,
    find_header,
    has_full_row_above,
    joined_header,
)
from svmcrf.io.readers.headerless import numbered_columns
from svmcrf.io.readers.lines import early_rows, usual_separator, usual_width
from svmcrf.io.readers.options import ReadOptions
from svmcrf.io.readers.source import Source
from svmcrf.io.readers.times import is_time

_MOST_FRACTIONAL_LABELS = 10  # a last column with more distinct fractions holds measurements


def table_or_conll(source: Source, options: ReadOptions, has_gaps: bool) -> ReadOptions:
    """Return the options with the format. `has_gaps` is whether blank lines part the first rows."""
    # A label given by number names no header, since CoNLL's columns go by number.
    if not _is_integer(options.label or ""):
        names = [name for name in options.known_columns if not _is_integer(name)]
        header = find_header(source, names)
        if header and _heads_a_table(source, header, has_gaps):
            return as_table(options, header.separator)
        header = apparent_header(source) or joined_header(source, None, ())
        if header and not header.names[0].startswith(("#", "-DOCSTART-")):
            return as_table(options, header.separator)
    separator = usual_separator(source)
    rows = [row for row in early_rows(source, separator).values() if not row[0].startswith("#")]
    without_labels = [row[:-1] or row for row in rows]
    if _are_measurements(without_labels, sentences=has_gaps or source.suffix == ".conll"):
        return as_table(_as_headerless_numbers(source, options, rows), separator)
    is_like_csv = separator in ",;" and usual_width(rows) > 1
    has_table_options = options.sequence or options.group or options.time
    if not has_gaps and (is_like_csv or has_table_options):
        return as_table(options, separator)
    return replace(options, format="conll")


def _as_headerless_numbers(
    source: Source, options: ReadOptions, rows: list[list[str]]
) -> ReadOptions:
    """Number the columns of a numeric table with no header. By default the label is last."""
    label = options.label or (None if options.intervals else "-1")
    non_integers = {row[-1] for row in rows if not _is_integer(row[-1].removesuffix(".0"))}
    are_many = len(non_integers) > _MOST_FRACTIONAL_LABELS
    last_is_measured = are_many and all(map(looks_like_number, non_integers))
    if last_is_measured and label != options.label:
        raise source.error(
            1,
            "has no header, and its last column holds measurements, not labels; give "
            "--intervals if the labels are in another file, or --columns A,B,C and --label",
        )
    blank_rows = "end" if options.blank_rows == "auto" and not options.rate else options.blank_rows
    return replace(options, label=label, columns=numbered_columns(source), blank_rows=blank_rows)


def _is_integer(text: str) -> bool:
    return text.lstrip("-").isdigit()


def as_table(options: ReadOptions, separator: str) -> ReadOptions:
    return replace(options, format="tsv" if separator == "\t" else "csv")


def _heads_a_table(source: Source, header: Header, has_gaps: bool) -> bool:
    """Return whether the line is a header, rather than a CoNLL token that has a column's name."""
    if len(header.names) < 2:
        return False
    if header.separator in ",;|":
        return usual_separator(source, header.line - 1) == header.separator
    is_like_conll = has_gaps or header.separator == " "
    rows = early_rows(source, header.separator, header.line).values()
    tag_recurs = any(row[-1] == header.names[-1] and tuple(row) != header.names for row in rows)
    if tag_recurs and (is_like_conll or header.line > 1):
        return False
    return not (is_like_conll and has_full_row_above(source, header))


def _are_measurements(rows: list[list[str]], sentences: bool) -> bool:
    """Return whether all cells are numbers or times.

    In a file of `sentences`, cells that are all integers do not count, since they may be word ids.
    """
    cells = {cell for row in rows for cell in row if not is_missing(cell)}
    if not cells or not all(looks_like_number(cell) or is_time(cell) for cell in cells):
        return False
    return not sentences or not all(map(str.isdigit, cells))
