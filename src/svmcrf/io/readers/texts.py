"""The readers of running text: records (`jsonl`), lines (`text`) and whole files (`document`)."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from svmcrf.data.documents import Document, as_sequences, line_breaks_for
from svmcrf.data.sequences import Column
from svmcrf.data.span_aligner import SpanAligner
from svmcrf.data.tokenisers import Tokeniser
from svmcrf.errors import InputError
from svmcrf.io.paths import brat_pair
from svmcrf.io.readers.binary_tables import binary_format
from svmcrf.io.readers.json_records import ANNOTATION_KEYS, WORD_KEYS, Record
from svmcrf.io.readers.options import ReadOptions
from svmcrf.io.readers.parquet import nested_columns
from svmcrf.io.readers.pieces import Piece, SourceLines
from svmcrf.io.readers.record_choice import are_rivals, selected_layer, selected_records
from svmcrf.io.readers.record_files import record_batches
from svmcrf.io.readers.source import Source, warn

WORDS = "0"  # the text column's name, as in a CoNLL file
SUFFIXES = (".jsonl", ".ndjson", ".json")
_JSON_START = re.compile(r'\s*(\[\s*)?(\{\s*"[^"\n]*"\s*:|\[\s*"([^"\\]|\\.)*+"\s*,\s*\{)')
_NO_SPANS = "records with no key for spans"
_UNFINISHED_RECORDS = 10  # the fewest last records without spans that draw a warning
_UNFINISHED_CHANCE = 1e-4  # how unlikely they must be, given the records before them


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


def holds_parquet_records(source: Source, options: ReadOptions) -> bool:
    """Return whether a Parquet file has a text in each row, as Hugging Face's data sets do."""
    if binary_format(source) != "parquet":
        return False
    if options.resolved and options.format in ("jsonl", "brat"):
        return True
    nested = set(nested_columns(source)) - set(options.ignore)
    if nested & {options.label, *ANNOTATION_KEYS}:
        return True
    if options.resolved and nested.intersection(WORD_KEYS):  # a file to tag needs no labels
        return True
    return len(nested) > 1 and bool(nested & {options.word, *WORD_KEYS})


def tokeniser_for(options: ReadOptions) -> Tokeniser:
    """Return the options' tokeniser, or else `fine` to train and `words` for a saved model."""
    return options.tokeniser or ("words" if options.resolved else "fine")


def resolved(options: ReadOptions) -> ReadOptions:
    """Return the options with the words as the only input, and marked as resolved."""
    return replace(options, text_columns=(WORDS,), resolved=True)


def raw_pieces(sources: Iterable[Source], options: ReadOptions, tagging: bool) -> Iterator[Piece]:
    """Yield each line of the files as a document to tag."""
    for source in sources:
        _require_tagging(source, tagging)
        if source.suffix in (".csv", ".tsv") and not options.format_given:
            source.warn(None, "is read as raw text, a document a line, and not as a table")
        for first, block in source.blocks():
            documents = []
            for line, text in enumerate(block.split("\n")[:-1], first):
                kept = {"file": source.name, "line": line} if source.one_of_many else {}
                documents.append(replace(Document.raw(text, tokeniser_for(options)), kept=kept))
            yield _to_tag(source, options, documents, range(first, first + len(documents)))


def document_pieces(
    sources: Iterable[Source], options: ReadOptions, tagging: bool
) -> Iterator[Piece]:
    """Yield each whole file as a document to tag."""
    for source in sources:
        _require_tagging(source, tagging)
        document = Document.raw(source.whole_text(), tokeniser_for(options))
        kept = {"file": source.name, "id": source.stem}
        annotated = options.keeps_labels and _has_brat_annotations(source.name)
        document = replace(document, kept=kept, name=source.stem, annotated=annotated)
        yield _to_tag(source, options, [document], [1])


def _has_brat_annotations(path: str) -> bool:
    """Return whether a text has a filled `.ann` file. brat needs an empty one for a new text."""
    annotations = Path(brat_pair(path)[0])
    return annotations.is_file() and bool(annotations.read_bytes().strip())


def _require_tagging(source: Source, tagging: bool) -> None:
    if not tagging:
        raise source.error(None, "is raw text, which has no labels; give spans as JSON or brat")


def json_pieces(sources: Iterable[Source], options: ReadOptions, tagging: bool) -> Iterator[Piece]:
    """Yield the files' records: in batches to tag, or else a file at a time with their labels."""
    if tagging:
        for source in sources:
            yield from _json_pieces_to_tag(source, options)
        return
    files = [_AnnotatedFile.of(source, options) for source in sources]
    layers = dict.fromkeys(name for file in files for name in file.layers)
    if not options.label and are_rivals(layers):
        warn(f"the files' spans are under {' and '.join(layers)}, which were read as one layer")
    if not options.resolved:  # the model keeps one way to read, so all the files decide it
        documents = [document for file in files for document in file.documents]
        tokeniser = tokeniser_for(options) if any(file.tokenised_here for file in files) else None
        options = replace(
            resolved(files[-1].options),
            tokeniser=tokeniser or options.tokeniser,
            line_breaks=line_breaks_for(documents),
        )
    for file in files:
        yield file.piece(options)


def _json_pieces_to_tag(source: Source, options: ReadOptions) -> Iterator[Piece]:
    origin = {"file": source.name} if source.one_of_many else {}
    for batch in record_batches(source, options):
        documents = []
        for line, place, value in batch:
            with _errors_located_at(source, place):
                record = Record.of(value, options, line, place)
                document = record.unlabelled(tokeniser_for(options))
                annotated = options.keeps_labels and record.was_annotated()
            kept = origin | record.identity()
            documents.append(replace(document, kept=kept, annotated=annotated))
        yield _to_tag(source, options, documents, [line for line, *_ in batch])


@dataclass(frozen=True, eq=False)
class _AnnotatedFile:
    """The annotated records of one file, as documents."""

    source: Source
    options: ReadOptions  # with the layer that was read
    records: list[Record]
    documents: list[Document]

    @classmethod
    def of(cls, source: Source, options: ReadOptions) -> "_AnnotatedFile":
        aligner = SpanAligner(tokeniser_for(options))
        records = selected_records(source, _all_records(source, options), aligner)
        chosen = selected_layer(source, records, options)
        if chosen != options:
            records = [replace(record, options=chosen) for record in records]
        pairs = _with_documents(source, records, aligner)
        annotated = [(record, each) for record, each in pairs if each.tags is not None]
        if annotated:
            for record, document in pairs:
                if document.tags is None:
                    source.skipped[_NO_SPANS] += 1
                    aligner.note(f"{_NO_SPANS}, which were skipped as not annotated", record.place)
        elif pairs and not options.resolved:
            first, _ = pairs[0]
            raise source.error(
                first.line,
                f"no record has {chosen.label or 'spans or tags'}; write spans as "
                '"label": [[start, end, type]], or name their key with --label',
            )
        try:
            for report in aligner.finish():
                source.warn(None, report)
        except InputError as error:
            raise InputError(f"{source.name}, {error}") from error
        _warn_if_unfinished(source, annotated)
        kept = annotated or pairs  # for a trained model, a file may have no labels at all
        return cls(source, chosen, [record for record, _ in kept], [each for _, each in kept])

    @property
    def layers(self) -> list[str]:
        """The names of the layers that were read."""
        if self.options.label:
            return [self.options.label]
        return [name for record in self.records for name in record.layers]

    @property
    def tokenised_here(self) -> bool:
        """Whether any text came without tokens, and so was cut by svmcrf's tokeniser."""
        return not all(record.has_tokens() for record in self.records)

    def piece(self, options: ReadOptions) -> Piece:
        pairs = zip(self.records, self.documents, strict=True)
        parts = [
            (record, part) for record, each in pairs for part in each.parts(options.line_breaks)
        ]
        lines = [record.line for record, _ in parts]
        piece = piece_of(self.source, options, [part for _, part in parts], lines)
        labels = piece.data.labels.distinct() if piece.data.labels else ()
        if labels and all(map(str.isdigit, labels)):
            self.source.warn(
                None,
                "the tags are numbers, so they mark no spans; "
                "give their names in order, as in --tag-names O,B-PER,I-PER",
            )
        groups = [record.group() for record, _ in parts]
        if groups and None not in groups:
            return replace(piece, data=replace(piece.data, groups=Column.of([*map(str, groups)])))
        return piece


def _all_records(source: Source, options: ReadOptions) -> list[Record]:
    records = []
    for batch in record_batches(source, options):
        for line, place, value in batch:
            with _errors_located_at(source, place):
                records.append(Record.of(value, options, line, place))
    return records


def _with_documents(
    source: Source, records: list[Record], aligner: SpanAligner
) -> list[tuple[Record, Document]]:
    """Pair each record with its tagged document, and skip the records that have no tokens."""
    pairs = []
    for record in records:
        with _errors_located_at(source, record.place):
            document = record.labelled(aligner, source.skipped)
            record.group()  # refuses a missing key here, where the error can name the line
        if document.bounds:
            pairs.append((record, document))
        else:
            source.skipped["empty texts"] += 1
    return pairs


def _warn_if_unfinished(source: Source, annotated: list[tuple[Record, Document]]) -> None:
    """Warn of a long last run of records without spans, as doccano exports those not yet seen."""
    marked = [at for at, (_, each) in enumerate(annotated) if set(each.tags or ()) - {"O"}]
    if not marked:
        return
    done = marked[-1] + 1
    run = len(annotated) - done
    share_empty = (done - len(marked) + 1) / (done + 2)  # before the run, with add-one smoothing
    if run >= _UNFINISHED_RECORDS and share_empty**run < _UNFINISHED_CHANCE:
        source.warn(
            annotated[done][0].line,
            f"the last {run:,} of {len(annotated):,} records have no spans, and were read as "
            "having none; remove them if they were not annotated yet",
        )


def piece_of(
    source: Source, options: ReadOptions, documents: list[Document], lines: Sequence[int]
) -> Piece:
    """Make a sequence of each document that has tokens. `lines` gives each one's line."""
    data = as_sequences(documents, options.text_columns[0] if options.text_columns else WORDS)
    item_lines = np.repeat(np.array(lines, np.int64), [len(each.bounds) for each in documents])
    return Piece(
        source,
        options,
        replace(data, lines=item_lines),
        continues=False,
        source_lines=None,
        closed=True,
    )


def _to_tag(
    source: Source, options: ReadOptions, documents: list[Document], lines: Sequence[int]
) -> Piece:
    """Return a piece that keeps its documents, so that `tag` can write them out again."""
    piece = piece_of(source, options, documents, lines)
    return replace(piece, source_lines=Documents.of(documents))


@contextmanager
def _errors_located_at(source: Source, place: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{source.name}, {place}: {error}") from error
