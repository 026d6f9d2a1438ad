"""The automatic search for running text: word features and a penalty, then the rules for spans."""

from dataclasses import replace
from typing import Any

import numpy as np

from svmcrf.data.sequences import Column, Sequences, SparseRows
from svmcrf.data.spans import are_span_labels, spans
from svmcrf.progress import counting
from svmcrf.selection.choosing import Choice
from svmcrf.selection.context import SearchContext
from svmcrf.selection.effort import EFFORTS
from svmcrf.selection.folds import out_of_fold
from svmcrf.selection.held_text import HeldOutText

FEW = 10  # spans, or tens of items with plain tags, below which validation would choose by chance
_FOLDS = 5
_BLOCKS = 25
_MIN_GAIN = 0.002  # what a candidate must gain on an earlier one
_VECTORS = 32  # numeric columns, from which their size sets the penalty
_SIGMA = 1.5  # for word features
_VECTOR_SIGMAS = (3.0, 6.0, 1.5)  # each over a vector's length


def choose(context: SearchContext) -> Choice:
    """Compare the candidates on held-out text, and return the winner's settings."""
    marks, effort = are_span_labels(context.data.truth.distinct()), EFFORTS[context.effort].text
    candidates = _candidates(context, marks)[: effort.candidates]
    truth = context.data.truth
    count = len(spans(truth, context.data.offsets)) if marks else int(truth.known().sum()) // 10
    data, folds = out_of_fold(_in_blocks(context.data), _FOLDS, context.run.settings.crf.seed)
    used = _usable(data, folds)[: -(-effort.items * _FOLDS // data.items)][: effort.fits]
    if count < FEW or not used or context.run.settings.crf.can.has_kernel:
        note = "There is too little labelled text to choose on, so the default stands."
        return Choice(candidates[0], None, [], (note,) if count < FEW or not used else ())

    candidates = candidates[: effort.fits // len(used)]
    best: tuple[float, dict[str, Any], HeldOutText] | None = None
    rows = []
    with counting("choosing", "candidates", context.run.progress, len(candidates)) as step:
        for candidate in candidates:
            held = HeldOutText.of(context.run.updated(candidate), data, folds, used)
            if marks and context.is_free("spans.balance"):
                held = held.balanced()
                candidate = candidate | {"spans.balance": held.rules.balance}
            rows.append((candidate or {"name": "as written"}, loss := held.loss()))
            if best is None or loss < best[0] - _MIN_GAIN:
                best = loss, candidate, held
            step("")
    assert best
    loss, chosen, held = best
    if context.run.settings.gives_probabilities:
        chosen = chosen | context.free(held.calibration())
    spelt = ", ".join(f"{key}={value}" for key, value in chosen.items()) or "what was written"
    note = f"Selected {spelt}, on {len(held.truth):,} held-out items."
    return Choice(chosen, loss, rows, (note,))


def _candidates(context: SearchContext, marks: bool) -> list[dict[str, Any]]:
    """Return the settings to try, the likeliest winner first. `marks`: the labels mark spans."""
    settings = context.run.settings
    texts = [settings.features.text]
    if texts == ["words"] and settings.features.template is None:
        texts = ["names", "words"] if marks else ["words", "names"]
    if length := _vector_length(context):
        pairs = [(text, float(f"{each / length:.2g}")) for text in texts for each in _VECTOR_SIGMAS]
    else:
        sigma = _SIGMA if marks else settings.crf.sigma
        pairs = [(text, sigma * factor) for factor in (1, 3, 0.5) for text in texts]
    found: list[dict[str, Any]] = []
    for text, sigma in pairs:
        values = {"features.text": text} if len(texts) > 1 else {}
        values = context.free(
            values | ({"crf.sigma": sigma} if settings.crf.can.maximises_likelihood else {})
        )
        if values not in found:
            found.append(values)
    return found


def _vector_length(context: SearchContext) -> float:
    """Return the length of a typical item's numeric vector, or 0 if it has few columns."""
    numbers = context.data.numbers
    if isinstance(numbers, SparseRows) or numbers.shape[1] < _VECTORS:
        return 0.0
    if context.run.settings.features.scale:
        return float(numbers.shape[1] ** 0.5)
    sample = np.nan_to_num(numbers[:: 1 + len(numbers) // 1000]).astype(float)
    return float(np.sqrt(np.square(sample).sum(axis=1).mean()))


def _in_blocks(data: Sequences) -> Sequences:
    """Group neighbouring sentences, which often share names, to hold them out together."""
    if data.groups is not None or len(data) < 4 * _BLOCKS:
        return data
    blocks = (np.arange(len(data)) * _BLOCKS // len(data)).astype(np.int32)
    return replace(data, groups=Column(blocks, tuple(map(str, range(_BLOCKS)))))


def _usable(data: Sequences, folds: Any) -> list[int]:
    """Return the folds whose held-out and training parts both have labels of the data's kind."""
    of_items, marks = np.repeat(folds, data.lengths), are_span_labels(data.truth.distinct())

    def fit_for_use(rows: Any) -> bool:
        labels = data.truth.take(np.flatnonzero(rows)).distinct()
        return bool(labels) and are_span_labels(labels) == marks

    every = range(folds.max() + 1)
    return [f for f in every if fit_for_use(of_items == f) and fit_for_use(of_items != f)]
