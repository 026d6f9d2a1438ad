"""The choice for running text: word features and a penalty, then the rules for spans."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from svmcrf.data.sequences import Column, Sequences, SparseRows
from svmcrf.data.spans import are_span_labels, spans
from svmcrf.progress import counting
from svmcrf.selection.choosing import Choice
from svmcrf.selection.folds import out_of_fold
from svmcrf.selection.held_text import HeldText
from svmcrf.selection.trial import SearchContext

FEW = 10  # spans, or tens of items with plain tags, below which validation would choose by chance
_FOLDS = 5
_BLOCKS = 25
_WORTH = 0.002  # what a candidate must gain on an earlier one
_VECTORS = 32  # numeric columns, from which their size sets the penalty
_SIGMA = 1.5  # for word features
_VECTOR_SIGMAS = (3.0, 6.0, 1.5)  # each over a vector's length


class Effort(NamedTuple):
    candidates: int
    fits: int  # of all candidates on all folds
    judged: int  # items; folds are added until they hold as many


_EFFORTS = {"fast": Effort(1, 1, 1000), "normal": Effort(2, 3, 5000), "best": Effort(6, 30, 50_000)}


def choose(trial: SearchContext) -> Choice:
    marks, effort = are_span_labels(trial.data.truth.distinct()), _EFFORTS[trial.effort]
    candidates = _candidates(trial, marks)[: effort.candidates]
    truth = trial.data.truth
    count = len(spans(truth, trial.data.offsets)) if marks else int(truth.known().sum()) // 10
    data, folds = out_of_fold(_in_blocks(trial.data), _FOLDS, trial.run.settings.crf.seed)
    used = _usable(data, folds)[: -(-effort.judged * _FOLDS // data.items)][: effort.fits]
    if count < FEW or not used or trial.run.settings.crf.learner in ("m3n", "cgm"):
        note = "There is too little labelled text to choose on, so the default stands."
        return Choice(candidates[0], None, [], (note,) * (count < FEW or not used))

    candidates = candidates[: effort.fits // len(used)]
    best: tuple[float, dict[str, Any], HeldText] | None = None
    rows = []
    with counting("choosing", "candidates", trial.run.progress, len(candidates)) as step:
        for candidate in candidates:
            held = HeldText.of(trial.run.updated(candidate), data, folds, used)
            if marks and trial.is_free("spans.balance"):
                held = held.balanced()
                candidate = candidate | {"spans.balance": held.rules.balance}
            rows.append((candidate or {"name": "as written"}, loss := held.loss()))
            if best is None or loss < best[0] - _WORTH:
                best = loss, candidate, held
            step("")
    assert best
    loss, chosen, held = best
    if trial.run.settings.gives_probabilities:
        chosen = chosen | trial.free(held.calibration())
    spelt = ", ".join(f"{key}={value}" for key, value in chosen.items()) or "what was written"
    note = f"Chose {spelt}, on {len(held.truth):,} held-out items."
    return Choice(chosen, loss, rows, (note,))


def _candidates(trial: SearchContext, marks: bool) -> list[dict[str, Any]]:
    """The likeliest to win comes first."""
    settings = trial.run.settings
    texts = [settings.features.text]
    if texts == ["words"] and settings.features.template is None:
        texts = ["names", "words"] if marks else ["words", "names"]
    if length := _vector_length(trial):
        pairs = [(text, float(f"{each / length:.2g}")) for text in texts for each in _VECTOR_SIGMAS]
    else:
        sigma = _SIGMA if marks else settings.crf.sigma
        pairs = [(text, sigma * factor) for factor in (1, 3, 0.5) for text in texts]
    found: list[dict[str, Any]] = []
    for text, sigma in pairs:
        values = {"features.text": text} if len(texts) > 1 else {}
        values = trial.free(
            values | ({"crf.sigma": sigma} if settings.crf.learner == "crf" else {})
        )
        if values not in found:
            found.append(values)
    return found


def _vector_length(trial: SearchContext) -> float:
    """Of a typical item's numeric columns, if they are many; else 0."""
    numbers = trial.data.numbers
    if isinstance(numbers, SparseRows) or numbers.shape[1] < _VECTORS:
        return 0.0
    if trial.run.settings.features.scale:
        return float(numbers.shape[1] ** 0.5)
    sample = np.nan_to_num(numbers[:: 1 + len(numbers) // 1000]).astype(float)
    return float(np.sqrt(np.square(sample).sum(axis=1).mean()))


def _in_blocks(data: Sequences) -> Sequences:
    """Neighbouring sentences share a document and its names, so they are held out together."""
    if data.groups is not None or len(data) < 4 * _BLOCKS:
        return data
    blocks = (np.arange(len(data)) * _BLOCKS // len(data)).astype(np.int32)
    return replace(data, groups=Column(blocks, tuple(map(str, range(_BLOCKS)))))


def _usable(data: Sequences, folds: Any) -> list[int]:
    """The folds that have labels, and leave some of the same kind to learn from."""
    of_items, marks = np.repeat(folds, data.lengths), are_span_labels(data.truth.distinct())

    def fit_for_use(rows: Any) -> bool:
        labels = data.truth.take(np.flatnonzero(rows)).distinct()
        return bool(labels) and are_span_labels(labels) == marks

    every = range(folds.max() + 1)
    return [f for f in every if fit_for_use(of_items == f) and fit_for_use(of_items != f)]
