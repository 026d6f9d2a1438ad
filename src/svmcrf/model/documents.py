"""The spans that a model finds in raw text."""

import json
import re
from collections.abc import Sequence
from typing import NamedTuple

from svmcrf.data.documents import Document, as_sequences
from svmcrf.data.sequences import Sequences
from svmcrf.data.spans import are_span_labels
from svmcrf.data.tokenisers import LineBreaks, Tokeniser
from svmcrf.errors import require
from svmcrf.model.inspection import columns_of
from svmcrf.model.model import Model
from svmcrf.model.segments import segments

_UNSAFE = re.compile("[\x7f-\x9f\u2028\u2029\ud800-\udfff]")  # they end lines, or have no bytes


class Span(NamedTuple):
    """`text[start:end]` is the span."""

    start: int
    end: int
    label: str
    confidence: float | None  # None from a model that gives no probabilities


def _only_column(model: Model) -> str:
    """Return the name of the model's one column of words, and refuse a model that reads more."""
    require(not model.feature_dicts, "the model reads feature dicts; give those to `predict`")
    width, _, text = columns_of(model)
    require(
        len(text) == 1 and not width,
        "the model reads more than words, or none, so it cannot tag raw text; give it the "
        "columns that it was trained on, or train on the words alone (--ignore drops a column)",
    )
    return text[0]


def line_breaks_of(model: Model) -> LineBreaks:
    return model.reading.line_breaks if model.reading else "space"


def tokeniser_of(model: Model) -> Tokeniser:
    return (model.reading and model.reading.tokeniser) or "words"


def as_model_reads(
    model: Model, documents: Sequence[Document]
) -> tuple[Sequences, list[tuple[int, Document]]]:
    """Return the documents as sequences, and each sequence's part with its document's place."""
    line_breaks = line_breaks_of(model)
    parts = [(at, part) for at, each in enumerate(documents) for part in each.parts(line_breaks)]
    return as_sequences([part for _, part in parts], _only_column(model)), parts


def find_spans(model: Model, documents: Sequence[Document], threads: int = 1) -> list[list[Span]]:
    """Return each document's spans. If the labels mark none, runs of any label but `O` serve."""
    found: list[list[Span]] = [[] for _ in documents]
    data, parts = as_model_reads(model, documents)
    outside = None if are_span_labels(model.labels) else "O"
    for each in segments(model, data, threads):
        at, part = parts[each.sequence]
        start, end = part.bounds[int(each.start)][0], part.bounds[int(each.end) - 1][1]
        if each.label != outside and start <= end:  # or else it holds only a line break
            found[at].append(Span(start, end, each.label, each.confidence))
    return found


def json_line(document: Document, spans: list[Span]) -> str:
    """Return the document and its spans as one line of JSON."""
    rounded = [s._replace(confidence=s.confidence and round(s.confidence, 4)) for s in spans]
    record = document.kept | {"text": document.text, "spans": [s._asdict() for s in rounded]}
    line = json.dumps(record, ensure_ascii=False)
    return _UNSAFE.sub(lambda found: f"\\u{ord(found[0]):04x}", line) + "\n"
