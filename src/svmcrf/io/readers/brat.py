"""The reader of brat's standoff format: a text file, and its spans in an `.ann` file beside it."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import numpy as np

from svmcrf.data.documents import Document
from svmcrf.data.sequences import Column
from svmcrf.data.span_aligner import CharacterSpan, SpanAligner
from svmcrf.errors import InputError
from svmcrf.io.paths import brat_pair
from svmcrf.io.readers import texts
from svmcrf.io.readers.options import ReadOptions
from svmcrf.io.readers.pieces import Piece, repeated
from svmcrf.io.readers.source import Source, opened, warn

_BLOCK_CHARACTERS = 1 << 20
_SPAN = re.compile(r"T\S*\s+(\S+) (\d{1,15} \d{1,15}(?:;\d{1,15} \d{1,15})*)(?:\s(.*))?")
_OTHER_KINDS = {
    **dict.fromkeys("R*", "relations"),
    **dict.fromkeys("AM", "attributes"),
    **{"E": "events", "N": "normalisations", "#": "notes"},
}
_OTHER_DATA = {*texts.SUFFIXES, ".conll", ".conllu", ".csv", ".tsv", ".parquet", ".xlsx"}
_NO_FILE = "texts with no .ann file"
_EMPTY_FILE = "texts whose .ann file is empty, read as having no spans (remove it to skip the text)"
_IN_PIECES = "spans in several pieces, each of which was read as a span"


def has_annotation_file(path: str) -> bool:
    return path.lower().endswith(".txt") and Path(brat_pair(path)[0]).is_file()


def pieces(sources: Iterable[Source], options: ReadOptions, tagging: bool) -> Iterator[Piece]:
    """Yield a piece for each text. Its lines are separate sequences, unless spans cross them."""
    if tagging:
        yield from texts.document_pieces(sources, options, tagging)
        return
    aligner = SpanAligner(texts.tokeniser_for(options))
    found, unread = [], Counter[str]()
    for source in sources:
        if not has_annotation_file(source.name):
            if source.suffix in _OTHER_DATA:
                raise source.error(
                    None,
                    "cannot be read together with brat's files; give files of one format, so "
                    "convert it to a .txt and an .ann file for each text, or leave it out",
                )
            unread[_NO_FILE] += 1
            aligner.note(f"{_NO_FILE}, which were skipped", source.name)
            continue
        text, path = source.whole_text(), brat_pair(source.name)[0]
        spans = _spans(path, text, options.encoding, aligner, source.skipped)
        found.append((source, aligner.document(text, spans, path)))
    if not found:
        raise InputError("no text has an .ann file beside it; check the paths, or use svmcrf tag")
    for report in aligner.finish():
        warn(report)
    found[0][0].skipped.update(unread)
    if not options.resolved:
        crossed = any(document.has_span_across_lines() for _, document in found)
        options = replace(texts.resolved(options), line_breaks="token" if crossed else "end")
        options = replace(options, tokeniser=aligner.tokeniser)
    for source, document in found:
        if document.bounds:
            yield _piece(source, options, document)


def _piece(source: Source, options: ReadOptions, document: Document) -> Piece:
    """Name each sequence by its file and line. Folds keep a document whole, as it is a group."""
    parts = document.parts(options.line_breaks)
    piece = texts.piece_of(source, options, parts, [1] * len(parts))
    breaks = [found.start() for found in re.finditer("\n", document.text)]
    lines = np.searchsorted(breaks, [start for part in parts for start, _ in part.bounds]) + 1
    names = [f"{source.stem}/{line}" for line in lines[piece.data.offsets[:-1]]]
    data = replace(
        piece.data,
        lines=lines.astype(np.int64),
        names=Column.of(names if options.line_breaks == "end" else [source.stem]),
        groups=repeated(source.stem, len(parts)),
    )
    return replace(piece, data=data)


def _spans(
    path: str, text: str, encoding: str, aligner: SpanAligner, skipped: Counter[str]
) -> list[CharacterSpan]:
    with opened(path, encoding, _BLOCK_CHARACTERS, False) as source:
        lines = [each for at, block in source.blocks() for each in enumerate(block.split("\n"), at)]
    lines = [(number, line.strip()) for number, line in lines if line.strip()]
    if not lines:
        aligner.note(_EMPTY_FILE, path)
    spans = []
    for number, line in lines:
        if found := _SPAN.fullmatch(line):
            ranges = sorted((int(a), int(b)) for a, b in map(str.split, found[2].split(";")))
            # brat cuts a span at each line break, so pieces with only white space between are one.
            if any(text[a[1] : b[0]].strip() for a, b in pairwise(ranges)):
                aligner.note(_IN_PIECES, path)
                spans += [CharacterSpan(start, end, found[1]) for start, end in ranges]
            else:
                spans.append(CharacterSpan(ranges[0][0], ranges[-1][1], found[1], found[3]))
        elif line[0] in _OTHER_KINDS and re.match(r"\S+\t", line):
            skipped[f"brat's {_OTHER_KINDS[line[0]]}"] += 1
        else:
            raise source.error(
                number, "is not a brat annotation; write a span as T1<tab>PER 0 3<tab>Ada"
            )
    return spans
