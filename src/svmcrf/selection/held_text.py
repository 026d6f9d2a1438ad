"""Cross-validation for running text, and the tuning of the rules for spans."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from svmcrf.arrays import Floats, Ints, offsets_of
from svmcrf.chain.lattice import Lattice
from svmcrf.data.sequences import Column, Sequences
from svmcrf.data.spans import Tags, are_span_labels, spans
from svmcrf.evaluation.metrics import METRICS, loss
from svmcrf.model.calibration import Calibration
from svmcrf.model.labeller import Labeller
from svmcrf.model.order import Run, StageCache
from svmcrf.model.segments import span_probabilities
from svmcrf.model.span_rules import Spans
from svmcrf.settings.sections import Settings

_BALANCES = np.arange(-2.5, 7.0, 0.5)
_MIN_GAIN = 0.001  # what a balance must gain for each unit that it lies from 0
_LEANING = 0.06  # times the least loss squared: what a higher balance may cost
_TEMPERATURES = (0.5, 0.6, 0.7, 0.85, 1.0, 1.15, 1.3, 1.5, 1.8, 2.2, 2.7, 3.3, 4.0)
_ENOUGH_SPANS = 2000  # for a temperature


class Batch(NamedTuple):
    labeller: Labeller
    lattice: Lattice  # under no rules
    truth: Column


@dataclass(frozen=True, eq=False)
class HeldOutText:
    """One candidate's lattices of held-out text, on which span rules are tried with no new fit."""

    settings: Settings
    rules: Spans
    batches: list[Batch]
    truth: Column
    offsets: Ints

    @classmethod
    def of(cls, run: Run, data: Sequences, folds: Ints, used: list[int]) -> "HeldOutText":
        batches, rules = [], Spans()
        for fold in used:
            cache = StageCache({"fit": data.take(np.flatnonzero(folds != fold))})
            labeller = cache.make(replace(run, progress=False))["labeller"]
            del cache
            rules, labeller = labeller.spans or Spans(), replace(labeller, spans=None)
            held = data.take(np.flatnonzero(folds == fold))
            for lattice, rows in labeller.map_lattices(lambda *both: both, held, None, run.threads):
                batches.append(Batch(labeller, lattice, held.truth.take(rows)))
        truth = Column(np.concatenate([each.truth.codes for each in batches]), data.truth.values)
        offsets = offsets_of(np.concatenate([np.diff(each.lattice.offsets) for each in batches]))
        return cls(run.settings, rules, batches, truth, offsets)

    def loss(self, metric: str = "") -> float:
        metric, labels = metric or self.settings.choose.metric, self.truth.values
        codes, confidence = [], []
        for batch, lattice in self._lattices():
            best = batch.labeller.decode(lattice)
            codes.append(Column(best, batch.labeller.features.labels).coded_as(labels))
            if METRICS[metric].needs_confidence and self.settings.gives_probabilities:
                confidence.append(lattice.marginals()[0][np.arange(len(best)), best])
        predicted = Column(np.concatenate(codes), labels)
        sureness = np.concatenate(confidence) if confidence else None
        return loss(metric, self.truth, predicted, self.offsets, sureness)

    def balanced(self) -> "HeldOutText":
        """Return a copy with the highest `spans.balance` that does nearly as well as the best.

        New text has more unseen names than held-out text does, so a higher balance suits it, the
        more so where many spans are missed. Few spans give a ragged curve, so each balance is
        judged together with its neighbours.
        """
        tried = [self._with(balance=balance) for balance in _BALANCES.tolist()]
        losses = np.convolve([each.loss("span_f1") for each in tried], [0.25, 0.5, 0.25], "valid")
        losses += _MIN_GAIN * abs(_BALANCES[1:-1])
        least = losses.min()
        return tried[1 + np.flatnonzero(losses <= least + _LEANING * least**2)[-1]]

    def calibration(self) -> dict[str, Any]:
        """Return the settings that calibrate the confidence of spans, or else of items."""
        if not are_span_labels(self.truth.distinct()):
            return self._of_items().written()
        gaps: dict[int, float] = {}

        def gap(at: int) -> float:
            if at not in gaps:
                gaps[at] = self._with(temperature=_TEMPERATURES[at])._span_error()
            return gaps[at]

        at = _TEMPERATURES.index(1.0)
        for step in (1, -1):
            while 0 <= at + step < len(_TEMPERATURES) and gap(at + step) < gap(at):
                at += step
        return {"spans.temperature": _TEMPERATURES[at]}

    def _of_items(self) -> Calibration:
        labels, tables = self.truth.values, []
        for batch, lattice in self._lattices():
            tables.append(np.zeros((len(batch.truth), len(labels)), np.float32))
            own = list(map(labels.index, batch.labeller.features.labels))
            tables[-1][:, own] = lattice.marginals()[0]
        known = self.truth.known()
        return Calibration.fit(np.concatenate(tables)[known], self.truth.codes[known])

    def _span_error(self) -> float:
        """Return the mean squared error in the confidence of the predicted spans."""
        errors: list[Floats] = []
        for batch, lattice in self._lattices():
            labels, offsets = batch.labeller.features.labels, lattice.offsets
            tags = Tags.of(labels)
            found = tags.spans(batch.labeller.decode(lattice), offsets)
            unknown = offsets_of(~batch.truth.known())
            found = found.take(unknown[found.first] == unknown[found.end])
            confidence = span_probabilities(
                self.rules.without_balance(lattice, labels), tags, found
            )
            errors.append(np.square(confidence - found.among(spans(batch.truth, offsets))))
            if sum(map(len, errors)) >= _ENOUGH_SPANS:
                break
        return float(sum(each.sum() for each in errors) / max(1, sum(map(len, errors))))

    def _with(self, **rules: Any) -> "HeldOutText":
        return replace(self, rules=replace(self.rules, **rules))

    def _lattices(self) -> Iterator[tuple[Batch, Lattice]]:
        for batch in self.batches:
            yield batch, self.rules.applied(batch.lattice, batch.labeller.features.labels)
