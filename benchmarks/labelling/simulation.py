"""An annotator who is simulated from a pool's hidden labels."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from benchmarks.labelling.data import Task
from svmcrf.active_learning.choosers import RecordChooser, StretchChooser
from svmcrf.active_learning.uncertainty import uncertainty
from svmcrf.arrays import Bools
from svmcrf.config.resolve import resolve
from svmcrf.data.sequences import UNKNOWN, Column, Sequences
from svmcrf.evaluation.metrics import measure
from svmcrf.model.defaults import defaults_for
from svmcrf.model.model import Model
from svmcrf.selection.training import train

Row = dict[str, float | str]
Method = tuple[Callable[..., Bools], dict[str, float]]  # how to choose, and settings for training


class Simulation:
    """One seed's rounds of choosing, labelling and training. All methods share the first round."""

    def __init__(self, task: Task, pool: Sequences, test: Sequences, seed: int) -> None:
        self.task, self.pool, self.test = task, pool, test
        self.rng = np.random.default_rng(seed)

    def rows(self, methods: dict[str, Method]) -> Iterator[Row]:
        first, *later = self.task.sizes
        start = self.at_random(None, np.ones(self.pool.items, bool), first)
        first_model = self._trained(start, {})
        for name, (choose, settings) in methods.items():
            asked, model = start, first_model
            yield {"method": name, "round": 0} | self._measured(model, asked)
            for number, size in enumerate(later, 1):
                asked = asked | choose(self, model, ~asked, size - int(asked.sum()))
                model = self._trained(asked, settings)
                yield {"method": name, "round": number} | self._measured(model, asked)

    def at_random(self, _: Model | None, is_unlabelled: Bools, budget: int) -> Bools:
        """Pick from the same records, or stretches of the same length, as `suggest` does."""
        offsets = self.pool.offsets
        if self.task.is_text:
            records = np.flatnonzero(is_unlabelled[offsets[:-1]])
            starts, ends = offsets[records], offsets[records + 1]
        else:
            starts, ends = StretchChooser(budget).stretches(offsets, is_unlabelled)
        picked = np.zeros(self.pool.items, bool)
        for at in self.rng.permutation(len(starts)):
            if ends[at] - starts[at] <= budget:
                picked[starts[at] : ends[at]] = True
                budget -= ends[at] - starts[at]
        return picked

    def suggested(self, model: Model, is_unlabelled: Bools, budget: int) -> Bools:
        chooser = RecordChooser(budget) if self.task.is_text else StretchChooser(budget)
        chooser.offer(0, uncertainty(model, self.pool), is_unlabelled)
        picked = np.zeros(self.pool.items, bool)
        for each in chooser.chosen():
            picked[self.pool.offsets[each.sequence] :][each.start : each.end] = True
        return picked

    def _trained(self, asked: Bools, settings: dict[str, float]) -> Model:
        """Do what `svmcrf train --effort fast` does. Signals get trees, which fit quickly."""
        truth = self.pool.truth
        codes = np.where(asked, truth.codes, len(truth.values))
        data = replace(self.pool, labels=Column.of([*truth.values, UNKNOWN]).take(codes))
        data = data.take(np.flatnonzero(np.logical_or.reduceat(asked, data.offsets[:-1])))
        written = {"choose.effort": "fast"} | ({} if self.task.is_text else {"svm.model": "trees"})
        resolved = resolve(written | settings, defaults_for(data, self.task.is_text))
        return train(data, resolved.settings, explicit=resolved.explicit)

    def _measured(self, model: Model, asked: Bools) -> Row:
        figures = measure(self.test.truth, model.predict(self.test), self.test.offsets)
        return {"items": int(asked.sum())} | {m: round(figures[m], 4) for m in self.task.metrics}


def methods_for(task: Task) -> dict[str, Method]:
    """Suggested text is rich in spans, which might mislead the tuning of `spans.balance`."""
    methods: dict[str, Method] = {
        "random": (Simulation.at_random, {}),
        "suggest": (Simulation.suggested, {}),
    }
    if task.is_text:
        methods["suggest, spans.balance=0"] = Simulation.suggested, {"spans.balance": 0.0}
    return methods
