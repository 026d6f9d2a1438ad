"""Choose what to label next among sequences that are in memory, for the estimators."""

from typing import Any, NamedTuple

from svmcrf.active_learning.choosers import RecordChooser, StretchChooser
from svmcrf.active_learning.uncertainty import (
    require_uncertainty,
    uncertainty,
    uncertainty_of_documents,
)
from svmcrf.data.documents import Document
from svmcrf.errors import require
from svmcrf.model.documents import find_spans, tokeniser_of
from svmcrf.tagging.argument_checks import listed, require_count
from svmcrf.tagging.inputs import Input
from svmcrf.tagging.labels import flattened, named
from svmcrf.tagging.tagger import Tagger


class Suggestion(NamedTuple):
    """`X[sequence][start:end]` is worth labelling."""

    sequence: int
    start: int
    end: int
    labels: list[Any]  # the model's: one for each item or, for raw text, its spans


def suggest_from(
    tagger: Tagger, X: Any, y: Any, budget: int, stretch: int | None, threads: int
) -> list[Suggestion]:
    """Choose from `X`. The estimators' method `suggest` describes the parameters."""
    model, X = tagger.model, listed(X, "X", "a list of sequences, or of texts")
    require_uncertainty(model)
    require_count("budget", budget)
    is_text = model.feature_dicts or bool(model.reading and model.reading.tokens)
    if stretch is not None:
        require_count("stretch", stretch)
        require(not is_text, "stretch: is for recordings, and the model reads text; leave it out")
    if X and all(isinstance(each, str) for each in X):
        require(y is None, "y: raw texts take none; leave out the texts that are labelled")
        return _of_texts(tagger, X, budget, threads)
    source = Input(X)
    if not source.places:
        return []
    data = source.for_model(tagger.expected)
    given = [None] * data.items if y is None else flattened(y, source.lengths)
    chooser = RecordChooser(budget) if is_text else StretchChooser(budget, stretch)
    found = uncertainty(model, data, threads)
    chooser.offer(0, found, ~named(given)[0].known())
    labels = data.split(tagger.label_codes.values[found.predicted.codes].tolist())
    return [
        Suggestion(source.places[c.sequence], c.start, c.end, labels[c.sequence][c.start : c.end])
        for c in chooser.chosen()
    ]


def _of_texts(tagger: Tagger, texts: list[str], budget: int, threads: int) -> list[Suggestion]:
    tokeniser = tokeniser_of(tagger.model)
    documents, chooser = [Document.raw(t, tokeniser) for t in texts], RecordChooser(budget)
    if any(each.bounds for each in documents):
        chooser.offer(0, uncertainty_of_documents(tagger.model, documents, threads))
    places = [each.sequence for each in chooser.chosen()]
    spans = find_spans(tagger.model, [documents[at] for at in places], threads)
    return [Suggestion(at, 0, len(texts[at]), own) for at, own in zip(places, spans, strict=True)]
