"""The readers of running text: JSON records (`jsonl`), and one document per line (`text`)."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from svmcrf.data.documents import Document, SpanAligner, as_sequences
from svmcrf.data.sequences import Column
from svmcrf.errors import InputError, require
from svmcrf.io.readers import limits
from svmcrf.io.readers.json_records import Record
from svmcrf.io.readers.options import ReadOptions
from svmcrf.io.readers.pieces import Piece, SourceLines
from svmcrf.io.readers.source import Source

WORDS = "0"  # the text column's name, as in a CoNLL file
SUFFIXES = (".jsonl", ".ndjson", ".json")
_JSON_START = re.compile(r'\s*(\[\s*)?(\{\s*"[^"\n]*"\s*:|\[\s*"([^"\\]|\\.)*+"\s*,\s*\{)')
_BETWEEN = re.compile(r"[\s,]*")
_NO_SPANS = "records with no key for spans, which were read as having none"

JsonValue = tuple[int, str, Any]
"""A record's line number, its place as a message shows it, and its parsed value."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Documents(SourceLines):
    """The documents that `tag` writes out again, including those that have no tokens."""

    documents: list[Document]

    @classmethod
    def of(cls, documents: list[Document]) -> "Documents":
        return cls([], np.zeros(0, np.int64), lambda *_: [], documents=documents)


def is_json(source: Source, encoding: str) -> bool:
    start = source.start().decode(encoding, "replace").removeprefix("\ufeff")
    return source.suffix in SUFFIXES or bool(_JSON_START.match(start))


def raw_pieces(sources: Iterable[Source], options: ReadOptions, tagging: bool) -> Iterator[Piece]:
    for source in sources:
        if not tagging:
            raise source.error(None, "is raw text, which has no labels; give spans as JSON lines")
        if source.suffix in (".csv", ".tsv") and not options.format_given:
            source.warn(None, "is read as raw text, a document a line, and not as a table")
        for first, block in source.blocks():
            lines = block.split("\n")[:-1]
            documents = [Document.raw(line, options.tokeniser or "words") for line in lines]
            yield _piece(source, options, documents, range(first, first + len(lines)), True)


def json_pieces(sources: Iterable[Source], options: ReadOptions, tagging: bool) -> Iterator[Piece]:
    for source in sources:
        if not tagging:
            yield _labelled(source, options)
            continue
        aligner = SpanAligner(options.tokeniser or "words")
        for batch in _batches(source):
            documents = []
            for _, place, value in batch:
                with _errors_located_at(source, place):
                    record = Record.of(value, options)
                    documents.append(replace(record.unlabelled(aligner), kept=record.identity()))
            yield _piece(source, options, documents, [line for line, *_ in batch], True)


def _labelled(source: Source, options: ReadOptions) -> Piece:
    """Read a whole file of annotated records as one piece."""
    aligner = SpanAligner(options.tokeniser or ("words" if options.resolved else "fine"))
    documents, lines, places, groups = [], [], [], []
    tokenised_here = False
    found = [each for batch in _batches(source) for each in batch]
    options = _with_one_layer(source, options, found)
    for line, place, value in found:
        with _errors_located_at(source, place):
            record = Record.of(value, options)
            skipped = record.skipped_as()
            document = None if skipped else record.labelled(aligner, place)
            if document is None or not document.bounds:
                source.skipped[skipped or "empty texts"] += 1
                continue
            groups.append(_group(record, options))
        tokenised_here |= not record.has_tokens()
        documents.append(document)
        lines.append(line)
        places.append(place)
    if any(each.tags is not None for each in documents):
        for at, each in enumerate(documents):
            if each.tags is None:
                aligner.note(_NO_SPANS, places[at])
                documents[at] = replace(each, tags=["O"] * len(each.bounds))
    elif documents and not options.resolved:
        raise source.error(
            lines[0],
            f"no record has {options.label or 'spans or tags'}; write spans as "
            '"label": [[start, end, type]], or name their key with --label',
        )
    for report in aligner.finish():
        source.warn(None, report)
    if not options.resolved:
        tokeniser = aligner.tokeniser if tokenised_here else options.tokeniser
        options = replace(options, tokeniser=tokeniser, text_columns=(WORDS,), resolved=True)
    piece = _piece(source, options, documents, lines, False)
    _warn_of_numeric_tags(piece)
    if groups and None not in groups:
        return replace(piece, data=replace(piece.data, groups=Column.of(list(map(str, groups)))))
    return piece


def _with_one_layer(source: Source, options: ReadOptions, found: list[JsonValue]) -> ReadOptions:
    """If a record has spans under several keys, warn, and use the first for the whole file."""
    for line, _, value in found:
        if isinstance(value, dict) and len(keys := [*Record(value, options).layers()]) > 1:
            remedy = "--label names another"
            source.warn(line, f"has spans under {' and '.join(keys)}; reading {keys[0]}; {remedy}")
            return replace(options, label=keys[0])
    return options


def _group(record: Record, options: ReadOptions) -> Any:
    group = record.get(options.group) if options.group else None
    needed = options.group and (not options.resolved or options.group in options.required)
    require(group is not None or not needed, f"has no key {options.group!r}; add it")
    return group


def _warn_of_numeric_tags(piece: Piece) -> None:
    labels = piece.data.labels.distinct() if piece.data.labels else ()
    if labels and all(map(str.isdigit, labels)):
        piece.source.warn(
            None,
            "the tags are numbers, so they mark no spans; "
            "give their names in order, as in --tag-names O,B-PER,I-PER",
        )


def _piece(
    source: Source, options: ReadOptions, documents: list[Document], lines: Any, tagging: bool
) -> Piece:
    data = as_sequences(documents, (*options.text_columns, WORDS)[0])
    lines = np.repeat(np.array(lines, np.int64), [len(each.bounds) for each in documents])
    source_lines = Documents.of(documents) if tagging else None
    return Piece(source, options, replace(data, lines=lines), False, source_lines, closed=True)


@contextmanager
def _errors_located_at(source: Source, place: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{source.name}, {place}: {error}") from error


def _batches(source: Source) -> Iterator[list[JsonValue]]:
    """Yield records a block of lines at a time. A file that is not JSON lines is parsed whole."""
    blocks = source.blocks()
    for first, block in blocks:
        if first == 1 and not _has_record_per_line(block):
            parts, size = [block], len(block)
            for _, part in blocks:
                parts.append(part)
                if (size := size + len(part)) > limits.JSON_CHARACTERS:
                    raise source.error(None, "is too large to be one JSON value; use JSON lines")
            found = list(_values(source, "".join(parts)))
            yield from (found[at : at + 1000] for at in range(0, len(found), 1000))
            return
        lines = [(at, line) for at, line in enumerate(block.split("\n"), first) if line.strip()]
        yield [each for at, line in lines for each in _values(source, line, at)]


def _has_record_per_line(block: str) -> bool:
    line = block.lstrip().partition("\n")[0].strip()
    return not line or (line[0] + line[-1] in ("{}", "[]") and len(line) > 2)


def _values(source: Source, text: str, line: int = 1) -> Iterator[JsonValue]:
    """Yield the JSON values in a text. The entries of a top-level list are separate records."""
    decoder, at, counted, entry = json.JSONDecoder(), 0, 0, None
    while (at := _BETWEEN.match(text, at).end()) < len(text):  # type: ignore[union-attr]
        line, counted = line + text.count("\n", counted, at), at
        opens = text[at] == "[" and entry is None and not re.match(r'\s*"', text[at + 1 : at + 99])
        if opens or (text[at] == "]" and entry is not None):
            at, entry = at + 1, 0 if opens else None
            continue
        try:
            value, at = decoder.raw_decode(text, at)
        except (ValueError, RecursionError) as error:
            line += text.count("\n", at, min(getattr(error, "pos", at), len(text) - 1))
            reason = getattr(error, "msg", "it is nested too deeply, or a number is too long")
            raise source.error(
                line, f"is not JSON ({reason}); fix it, or give --format text for raw text"
            ) from error
        entry = None if entry is None else entry + 1
        place = f"line {line} (record {entry})" if entry else f"line {line}"
        yield line, place, value
    if entry is not None:
        raise source.error(line, "the JSON list never ends, so the file is cut short; restore it")
