"""The formats: each one's reader, how it is recognised, and which options it takes."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace

from svmcrf.errors import require
from svmcrf.io.readers import conll, conllu, npz, svmlight, table, texts
from svmcrf.io.readers.binary_tables import binary_format
from svmcrf.io.readers.cells import is_missing, like_a_number
from svmcrf.io.readers.header import (
    SAMPLE_LINES,
    Header,
    apparent_header,
    early_rows,
    find_header,
    full_row_above,
    numbered_columns,
    usual_separator,
    usual_width,
)
from svmcrf.io.readers.options import TEXT_FORMATS, Format, ReadOptions
from svmcrf.io.readers.pieces import Piece
from svmcrf.io.readers.source import Source
from svmcrf.io.readers.times import is_time

_COLUMN_OPTIONS = (
    *("label", "ignore", "input", "word"),
    *("sequence", "within", "group", "time", "categorical", "columns"),
)


@dataclass(frozen=True)
class Reader:
    pieces: Callable[[Iterable[Source], ReadOptions, bool], Iterator[Piece]]
    suffixes: tuple[str, ...] = ()  # that settle the format
    takes: tuple[str, ...] = ()  # of the options that name columns
    pattern: str | None = None  # found among the first lines of such a file


READERS: dict[Format, Reader] = {
    "csv": Reader(table.pieces, (".csv",), _COLUMN_OPTIONS),
    "tsv": Reader(table.pieces, (), _COLUMN_OPTIONS),
    "parquet": Reader(table.pieces, (".parquet",), _COLUMN_OPTIONS),
    "xlsx": Reader(table.pieces, (".xlsx", ".xlsm"), _COLUMN_OPTIONS),
    "conll": Reader(conll.pieces, (), _COLUMN_OPTIONS[:4]),
    "conllu": Reader(conllu.pieces, (), ("label",), conllu.PATTERN),
    "svmlight": Reader(svmlight.pieces, (".svm", ".svmlight", ".libsvm"), (), svmlight.PATTERN),
    "npz": Reader(npz.pieces, (".npz",)),
    "jsonl": Reader(texts.json_pieces, texts.SUFFIXES, ("label", "word", "group")),
    "text": Reader(texts.raw_pieces),
}
_ATTRIBUTES = re.compile(r"\S+(\t([^\t]+=[^\t]*|__[BE]OS__|bias)){2,}\t?")


def detected(source: Source, options: ReadOptions) -> ReadOptions:
    """With the format that the file's suffix or, failing that, its start shows."""
    for name, reader in READERS.items():
        if source.suffix in reader.suffixes:
            return replace(options, format=name)
    if texts.is_json(source, options.encoding):
        return replace(options, format="jsonl")
    if kind := binary_format(source):
        is_npz = kind == "xlsx" and b".npy" in source.start()[:300]
        return replace(options, format="npz" if is_npz else kind)
    lines = [line[:2000] for line in source.first_lines(SAMPLE_LINES)]
    if options.columns:
        return _as_table(options, usual_separator(source))
    for name, reader in READERS.items():
        if reader.pattern and re.search(reader.pattern, "\n".join(lines), re.MULTILINE):
            return replace(options, format=name)
    if source.suffix == ".conllu" and usual_width(early_rows(source, "\t").values()) > 7:
        return replace(options, format="conllu")
    filled = [line for line in lines if line.strip()]
    if not options.label and sum(map(bool, map(_ATTRIBUTES.fullmatch, filled))) > len(filled) / 2:
        raise source.error(
            1,
            "is a CRFsuite attribute file, a label and then features; give tokens and labels as "
            "CoNLL columns, or fit feature dicts in Python",
        )
    return _table_or_tokens(source, options, any(not line.strip() for line in _trimmed(lines)))


def followed(source: Source, options: ReadOptions, tagging: bool) -> ReadOptions:
    """A model of words reads JSON, and one trained on JSON reads raw text and CoNLL too."""
    if options.format_given or not (options.resolved and options.tokens):
        return options
    if texts.is_json(source, options.encoding):
        return options.for_text_in("jsonl")
    if options.format != "jsonl":
        return options
    return options.for_text_in("text" if tagging and source.suffix != ".conll" else "conll")


def _table_or_tokens(source: Source, options: ReadOptions, gaps: bool) -> ReadOptions:
    """`gaps` says that blank lines part the early rows, as they part sentences."""
    # In CoNLL columns, `label` could be a word, and options name columns by number.
    if not _is_whole(options.label or ""):
        header = find_header(source, [n for n in options.known_columns if not _is_whole(n)])
        if header and _heads_a_table(source, header, gaps):
            return _as_table(options, header.separator)
        header = apparent_header(source)
        if header and not header.names[0].startswith(("#", "-DOCSTART-")):
            return _as_table(options, header.separator)
    separator = usual_separator(source)
    rows = [row for row in early_rows(source, separator).values() if not row[0].startswith("#")]
    if _measurements([row[:-1] or row for row in rows], gaps or source.suffix == ".conll"):
        return _as_table(_as_log(source, options, rows), separator)
    delimited = separator in ",;" and usual_width(rows) > 1
    if not gaps and (delimited or options.sequence or options.group or options.time):
        return _as_table(options, separator)
    return replace(options, format="conll")


def _as_log(source: Source, options: ReadOptions, rows: list[list[str]]) -> ReadOptions:
    """For numbers under no header: columns go by number, and the label is last, as in CoNLL."""
    label = options.label or (None if options.intervals else "-1")
    lasts = {row[-1] for row in rows if not _is_whole(row[-1].removesuffix(".0"))}
    if label != options.label and len(lasts) > 10 and all(map(like_a_number, lasts)):
        raise source.error(
            1,
            "has no header, and its last column holds measurements, not labels; give "
            "--intervals if the labels are in another file, or --columns A,B,C and --label",
        )
    blank_rows = "end" if options.blank_rows == "auto" else options.blank_rows
    return replace(options, label=label, columns=numbered_columns(source), blank_rows=blank_rows)


def _is_whole(text: str) -> bool:
    return text.lstrip("-").isdigit()


def _trimmed(lines: list[str]) -> list[str]:
    return "\n".join(lines).strip().split("\n")


def _as_table(options: ReadOptions, separator: str) -> ReadOptions:
    return replace(options, format="tsv" if separator == "\t" else "csv")


def _heads_a_table(source: Source, header: Header, gaps: bool) -> bool:
    """Whether it is a header, and not a token line whose word is a column's name."""
    if header.separator in ",;|" or len(header.names) < 2:
        return len(header.names) > 1 and usual_separator(source) == header.separator
    rows = early_rows(source, header.separator, header.line).values()
    tag_recurs = any(row[-1] == header.names[-1] and tuple(row) != header.names for row in rows)
    if tag_recurs and (gaps or header.separator == " " or header.line > 1):
        return False
    return full_row_above(source, header) is None or not (gaps or header.separator == " ")


def _measurements(rows: list[list[str]], sentences: bool) -> bool:
    """Whether all cells are numbers or times. Whole numbers in sentences may stand for words."""
    cells = {cell for row in rows for cell in row if not is_missing(cell)}
    if not cells or not all(like_a_number(cell) or is_time(cell) for cell in cells):
        return False
    return not sentences or not all(map(str.isdigit, cells))


def check_options(options: ReadOptions) -> None:
    """Refuse an option that the format would silently pass over."""
    for name in _COLUMN_OPTIONS:
        require(
            name in READERS[options.format].takes or not getattr(options, name),
            f"the {name} option does not apply to {options.format} files; "
            "leave it out, or give --format, or --columns for a table with no header",
        )
    require(
        options.format == "jsonl" or not options.tag_names,
        f"the tag_names option is for JSON, not {options.format} files; leave it out",
    )


def check_kind(source: Source, options: ReadOptions) -> None:
    """Refuse by name what no reader takes, and what would pass for tokens."""
    is_json = texts.is_json(source, options.encoding)
    if is_json and options.format not in ("auto", *TEXT_FORMATS):
        raise source.error(
            1, f"is JSON where {options.format} is expected; JSON is read as text with spans"
        )
    if source.suffix in (".xls", ".ods", ".xlsb", ".numbers") and b"\0" in source.start():
        raise source.error(None, f"is a {source.suffix} workbook; save it as .xlsx or CSV")
    if not options.table and options.format not in ("auto", "npz", "text"):
        line = source.start().partition(b"\n")[0]
        if binary_format(source) or (source.suffix == ".csv" and (b"," in line or b";" in line)):
            raise source.error(
                1, f"is a table where {options.format} is expected; use the training data's format"
            )
