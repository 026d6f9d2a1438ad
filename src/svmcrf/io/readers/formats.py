"""The registry of file formats, and the detection of a file's format."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from svmcrf.errors import require
from svmcrf.io.paths import brat_pair, is_brat_annotation
from svmcrf.io.readers import brat, conll, conllu, npz, svmlight, table, texts
from svmcrf.io.readers.binary_tables import binary_format
from svmcrf.io.readers.lines import SAMPLE_LINES, early_rows, usual_separator, usual_width
from svmcrf.io.readers.options import (
    RAW_FORMATS,
    RECORDING_FORMATS,
    SPAN_FORMATS,
    TEXT_FORMATS,
    Format,
    ReadOptions,
)
from svmcrf.io.readers.pieces import Piece
from svmcrf.io.readers.source import Source
from svmcrf.io.readers.table_or_conll import as_table, table_or_conll
from svmcrf.io.readers.unsupported import refuse_unsupported
from svmcrf.io.recordings import reader as recordings
from svmcrf.io.recordings.formats import recording_format

_CONLL_OPTIONS = ("label", "ignore", "input", "word")
_COLUMN_OPTIONS = (*_CONLL_OPTIONS, "sequence", "within", "group", "time", "categorical", "columns")


@dataclass(frozen=True)
class Reader:
    """A format's reading function, and how files of that format are recognised."""

    pieces: Callable[[Iterable[Source], ReadOptions, bool], Iterator[Piece]]
    suffixes: tuple[str, ...] = ()  # a file with one of these suffixes has this format
    takes: tuple[str, ...] = ()  # those of the column options that apply to this format
    pattern: str | None = None  # a regular expression that one of a file's first lines matches


READERS: dict[Format, Reader] = {
    "csv": Reader(table.pieces, (".csv",), _COLUMN_OPTIONS),
    "tsv": Reader(table.pieces, (), _COLUMN_OPTIONS),
    "parquet": Reader(table.pieces, (".parquet",), _COLUMN_OPTIONS),
    "xlsx": Reader(table.pieces, (".xlsx", ".xlsm"), _COLUMN_OPTIONS),
    "conll": Reader(conll.pieces, (), _CONLL_OPTIONS),
    "conllu": Reader(conllu.pieces, (), ("label",), conllu.PATTERN),
    "svmlight": Reader(svmlight.pieces, (".svm", ".svmlight", ".libsvm"), (), svmlight.PATTERN),
    "npz": Reader(npz.pieces, (".npz",)),
    "jsonl": Reader(texts.json_pieces, texts.SUFFIXES, ("label", "word", "group")),
    "brat": Reader(brat.pieces),
    "text": Reader(texts.raw_pieces),
    "document": Reader(texts.document_pieces),
    "audio": Reader(recordings.pieces),
    "edf": Reader(recordings.pieces),
    "wfdb": Reader(recordings.pieces),
}
_MIN_CONLLU_COLUMNS = 8  # CoNLL-U has ten, and a file with nearly that many is meant as one
_CRFSUITE_LINE = re.compile(r"\S+(\t([^\t]+=[^\t]*|__[BE]OS__|bias)){2,}\t?")


def detect_format(source: Source, options: ReadOptions) -> ReadOptions:
    """Return the options with the format that the file's suffix, or else its content, shows."""
    if recorded := recording_format(source):
        return replace(options, format=recorded)
    if texts.holds_parquet_records(source, options):
        return replace(options, format="jsonl")
    for name, reader in READERS.items():
        if source.suffix in reader.suffixes:
            return replace(options, format=name)
    if brat.has_annotation_file(source.name):
        return replace(options, format="brat")
    if texts.is_json(source, options.encoding):
        return replace(options, format="jsonl")
    if kind := binary_format(source):
        # An .npz file is a zip archive, like a workbook, but of .npy members.
        is_npz = kind == "xlsx" and b".npy" in source.start()[:300]
        return replace(options, format="npz" if is_npz else kind)
    return _detect_from_lines(source, options)


def _detect_from_lines(source: Source, options: ReadOptions) -> ReadOptions:
    """Return the options with the format that a text file's first lines show."""
    lines = [line[:2000] for line in source.first_lines(SAMPLE_LINES)]
    if options.columns:
        return as_table(options, usual_separator(source))
    for name, reader in READERS.items():
        if reader.pattern and re.search(reader.pattern, "\n".join(lines), re.MULTILINE):
            return replace(options, format=name)
    if source.suffix == ".conllu" and _has_conllu_width(source):
        return replace(options, format="conllu")
    if not options.label and _are_crfsuite_attributes(lines):
        raise source.error(
            1,
            "is a CRFsuite attribute file, a label and then features; give tokens and labels as "
            "CoNLL columns, or fit feature dicts in Python",
        )
    has_gaps = any(not line.strip() for line in "\n".join(lines).strip().split("\n"))
    return table_or_conll(source, options, has_gaps)


def _has_conllu_width(source: Source) -> bool:
    return usual_width(early_rows(source, "\t").values()) >= _MIN_CONLLU_COLUMNS


def _are_crfsuite_attributes(lines: list[str]) -> bool:
    filled = [line for line in lines if line.strip()]
    return sum(bool(_CRFSUITE_LINE.fullmatch(line)) for line in filled) > len(filled) / 2


def adapt_to_brat(paths: Sequence[str], options: ReadOptions) -> ReadOptions:
    """Choose the format brat if any of the files is brat's, and no other format was asked for."""
    annotations = list(filter(is_brat_annotation, paths))
    for path in annotations:
        text = brat_pair(path)[1]
        require(Path(text).is_file(), f"{path}: is a brat file, and its text {text} is missing")
    if not annotations or options.format_given:
        return options
    if options.resolved and options.tokens:
        return replace(options.for_text_in("brat"), format_given=True)
    return replace(options, format="brat") if options.format == "auto" else options


def adapt_to_text_format(source: Source, options: ReadOptions, tagging: bool) -> ReadOptions:
    """Adapt a text model's options to a file that is not in the format it was trained on.

    Any model of words can read JSON and brat, and one trained on those can also read raw text and
    CoNLL. One trained on brat's documents takes each text file as a document.
    """
    if options.format_given or not (options.resolved and options.tokens):
        return options
    if brat.has_annotation_file(source.name) and not tagging:
        return options.for_text_in("brat")
    if texts.is_json(source, options.encoding) or texts.holds_parquet_records(source, options):
        return options.for_text_in("jsonl")
    if options.format not in SPAN_FORMATS:
        return options
    if not tagging or source.suffix == ".conll":
        return options.for_text_in("conll")
    return options.for_text_in("document" if options.format == "brat" else "text")


def check_options(options: ReadOptions) -> None:
    """Refuse an option that does not apply to the format, rather than ignore it."""
    for name in _COLUMN_OPTIONS:
        picks_tier = name == "label" and options.intervals
        applies = name in READERS[options.format].takes or picks_tier
        require(
            applies or not getattr(options, name),
            f"the {name} option does not apply to {options.format} files; "
            "leave it out, or give --format, or --columns for a table with no header",
        )
    for name in ("channel", "step"):
        require(
            options.format in RECORDING_FORMATS or not getattr(options, name),
            f"the {name} option is for recordings, not {options.format} files; leave it out",
        )
    require(
        options.format == "jsonl" or not options.tag_names,
        f"the tag_names option is for JSON, not {options.format} files; leave it out",
    )


def check_kind(source: Source, options: ReadOptions) -> None:
    """Refuse a file that no reader supports, or that the expected format would misread."""
    refuse_unsupported(source)
    recorded = recording_format(source)
    if options.format in RECORDING_FORMATS or (recorded and options.format == "auto"):
        return
    if recorded:
        raise source.error(
            None,
            f"is a recording where {options.format} is expected; use the training data's format",
        )
    is_json = texts.is_json(source, options.encoding)
    if is_json and options.format not in ("auto", *TEXT_FORMATS):
        raise source.error(
            1, f"is JSON where {options.format} is expected; JSON is read as text with spans"
        )
    if options.format == "jsonl" and binary_format(source) == "parquet":
        return
    would_misread = not options.table and options.format not in ("auto", "npz", *RAW_FORMATS)
    if would_misread and _is_clearly_a_table(source):
        raise source.error(
            1, f"is a table where {options.format} is expected; use the training data's format"
        )


def _is_clearly_a_table(source: Source) -> bool:
    first_line = source.start().partition(b"\n")[0]
    is_csv = source.suffix == ".csv" and (b"," in first_line or b";" in first_line)
    return is_csv or binary_format(source) is not None
