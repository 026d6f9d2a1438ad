"""Labels for a sequence that is still arriving."""

import warnings
from dataclasses import replace

import numpy as np

from svmcrf.arrays import Floats
from svmcrf.data.joining import concatenate_inputs
from svmcrf.data.scores import Scores
from svmcrf.data.sequences import Column, Sequences
from svmcrf.model.model import Model

MAX_LAG = 1_000_000
_CHECKED = 100  # items that are compared with the profile of the training data
_MEMORY = 512  # answered items that the chain still sees

Answers = tuple[Column, Floats | None]
"""Labels, and their confidences if those were asked for."""


class Live:
    """Labels each item at the latest when `lag` more have arrived, and keeps only recent items.

    Items are answered a few at a time, at places that do not depend on how they arrived.
    """

    def __init__(self, model: Model, lag: int, confidence: bool = False) -> None:
        if confidence:
            model.require_probabilities()
        self._model, self._lag, self._confident = model, lag, confidence
        back, self._ahead = model.first_stage.context if model.first_stage else (0, 0)
        self._history, self._step = max(back, _MEMORY), lag // 4 + 1
        self._held: Sequences | None = None  # some answered items, then those that wait
        self._waiting = 0
        self._settled: Floats | None = None  # the first held items' scores, which are final
        self._unchecked: list[Sequences] | None = []
        if loss := what_is_lost(model, lag):
            warnings.warn(f"{loss}; to lose less, train with --lag {lag}", stacklevel=2)

    @property
    def room(self) -> int:
        """How many more items may come before an answer is due."""
        return self._lag - self._waiting

    def push(self, items: Sequences) -> list[Answers]:
        """Take the sequence's next items, and give the answers that are now due."""
        self._held = concatenate_inputs([self._held, items]) if self._held else items
        self._waiting += items.items
        self._check(items)
        answers = []
        while self._waiting > self._lag:
            answers.append(self._answer(self._step, self._lag + 1))
        return answers

    def finish(self) -> list[Answers]:
        """End the sequence, and give the answers that are left."""
        answers = [self._answer(self._waiting, self._waiting)] if self._waiting else []
        self._held = self._settled = None
        return answers

    def _check(self, items: Sequences) -> None:
        """Compare the first items with the training data, once enough have arrived."""
        if self._unchecked is not None:
            self._unchecked.append(items)
            if sum(each.items for each in self._unchecked) >= _CHECKED:
                self._model.warn_if_unlike(concatenate_inputs(self._unchecked), complete=False)
                self._unchecked = None

    def _answer(self, count: int, seen: int) -> Answers:
        """Answer the first `count` waiting items, using only the first `seen` of them."""
        assert self._held is not None
        first = self._held.items - self._waiting
        data, scores = self._inputs(self._held.stretch(0, first + seen))
        dropped, skipped = max(0, first + count - self._history), max(0, first - _MEMORY)
        if scores is not None:
            self._settled = scores.values[dropped : max(first + count, data.items - self._ahead)]
            scores = replace(scores, values=scores.values[skipped:])
        data = data.stretch(skipped, data.items)  # only the views look further back
        labeller, rows = self._model.labeller, slice(first - skipped, first - skipped + count)
        answers: Answers
        if self._confident:
            labels, confidence = labeller.predict_with_confidence(data, scores)
            answers = labels.take(rows), confidence[rows]
        else:
            answers = labeller.predict(data, scores).take(rows), None
        self._held = self._held.stretch(dropped, self._held.items)
        self._waiting -= count
        return answers

    def _inputs(self, data: Sequences) -> tuple[Sequences, Scores | None]:
        stage = self._model.first_stage
        if stage is None or self._settled is None or self._model.views:
            return self._model.unchecked_inputs(data)
        fresh = stage.scores(data, first=len(self._settled))
        return data, replace(fresh, values=np.concatenate([self._settled, fresh.values]))


def what_is_lost(model: Model, lag: int) -> str:
    """Say what the model loses when it sees only `lag` items ahead, or return "" if nothing."""
    stage = model.first_stage
    if stage and stage.preparation.centre:
        return (
            "the model subtracts each sequence's own mean, and live it has only the mean of the "
            "latest items, so labels that last long may be wrong"
        )
    blocks = (block.step for block in model.labeller.features.blocks)
    ahead = max(blocks, default=0) + (stage.context[1] if stage else 0)
    if ahead > lag:
        return (
            f"the model reads {ahead:,} items ahead, and a lag of {lag:,} hides the last "
            f"{ahead - lag:,} of them, so changes of label may come late or be missed"
        )
    if model.labeller.min_durations is not None:
        return (
            "the model has minimum durations, and a label that was written live cannot be taken "
            "back, so briefer segments may remain"
        )
    return ""
