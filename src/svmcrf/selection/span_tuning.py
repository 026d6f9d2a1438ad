"""Tuning the balance and the temperature of spans, on held-out lattices and with no new fit."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from svmcrf.arrays import Floats, Ints, offsets_of
from svmcrf.chain.lattice import Lattice
from svmcrf.data.scores import Scores
from svmcrf.data.sequences import Column
from svmcrf.data.spans import Tags, spans
from svmcrf.evaluation.metrics import METRICS
from svmcrf.model.calibration import TEMPERATURES
from svmcrf.model.confidence import span_probabilities
from svmcrf.model.labeller import Labeller
from svmcrf.model.span_rules import Spans
from svmcrf.selection.context import SearchContext
from svmcrf.selection.validation import HeldOutLabels, Validation

_BALANCES = np.arange(-2.5, 7.0, 0.5)
_MIN_GAIN = 0.001  # what a balance must gain for each unit that it lies from 0
_LEANING = 0.06  # times the least loss squared: what a higher balance may cost
_LOW_RECALL = 0.85  # times the precision
_ENOUGH_SPANS = 2000  # for a temperature


class _Batch(NamedTuple):
    labeller: Labeller
    lattice: Lattice  # under no rules
    truth: Column


@dataclass(frozen=True, eq=False)
class SpanTuner:
    """One candidate's lattices of the held-out data, and the span rules to decode them with."""

    validation: Validation
    rules: Spans
    batches: list[_Batch]
    judged: Ints  # the judged items' places among all those of the batches

    @classmethod
    def of(
        cls, context: SearchContext, labellers: list[Labeller], scores: Sequence[Scores | None]
    ) -> "SpanTuner":
        """Make the lattices of the first few folds, given each fold's labeller and scores."""
        batches, judged, items = [], [], 0
        for ruled, fold, own in zip(labellers, context.validation.folds, scores, strict=False):
            labeller, data = replace(ruled, spans=None), fold.held_out
            lattices = labeller.map_lattices(lambda *both: both, data, own, context.run.threads)
            batches += [_Batch(labeller, each, data.truth.take(rows)) for each, rows in lattices]
            judged.append(items + fold.rows)
            items += data.items
        rules = labellers[-1].spans or Spans()
        return cls(context.validation, rules, batches, np.concatenate(judged))

    def predictions(self) -> HeldOutLabels:
        labels, codes, confidence = self.validation.labels, [], []
        for batch, lattice in self._lattices():
            best = batch.labeller.decode(lattice)
            codes.append(Column(best, batch.labeller.features.labels).coded_as(labels))
            if METRICS[self.validation.metric].needs_confidence:
                confidence.append(lattice.marginals()[0][np.arange(len(best)), best])
        sureness = np.concatenate(confidence)[self.judged] if confidence else None
        return HeldOutLabels(np.concatenate(codes)[self.judged], sureness)

    def balanced(self) -> "SpanTuner":
        """Return a copy with the highest `spans.balance` that does nearly as well as the best.

        New text has more unseen names than held-out text does, so a higher balance suits it, the
        more so where many spans are missed. Few spans give a ragged curve, so each balance is
        judged together with its neighbours.

        The balance stays at 0 unless the gain in F1 is significant, or recall is far below
        precision. That shows plainly even where there are too few spans to measure a gain.
        """
        tried = [self._with(balance=balance) for balance in _BALANCES.tolist()]
        curve = [self.validation.loss(each.predictions(), "span_f1") for each in tried]
        losses = np.convolve(curve, [0.25, 0.5, 0.25], "valid") + _MIN_GAIN * abs(_BALANCES[1:-1])
        least = losses.min()
        best = tried[1 + np.flatnonzero(losses <= least + _LEANING * least**2)[-1]]

        neutral = self._with(balance=0.0)
        plain = neutral.predictions()
        precision, recall = (
            1 - self.validation.loss(plain, metric) for metric in ("span_precision", "span_recall")
        )
        finds_too_few = recall <= _LOW_RECALL * precision and (best.rules.balance or 0) > 0
        is_better = self.validation.is_better(best.predictions(), plain, "span_f1")
        return best if finds_too_few or is_better else neutral

    def temperature(self) -> dict[str, Any]:
        """Return the setting under which the spans' confidence has the least squared error."""
        place = TEMPERATURES.index(1.0)
        least = self._with(temperature=1.0)._confidence_error()
        for step in (1, -1):
            while 0 <= place + step < len(TEMPERATURES):
                error = self._with(temperature=TEMPERATURES[place + step])._confidence_error()
                if error >= least:
                    break
                place, least = place + step, error
        return {"spans.temperature": TEMPERATURES[place]}

    def _confidence_error(self) -> float:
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

    def _with(self, **rules: Any) -> "SpanTuner":
        return replace(self, rules=replace(self.rules, **rules))

    def _lattices(self) -> Iterator[tuple[_Batch, Lattice]]:
        for batch in self.batches:
            yield batch, self.rules.applied(batch.lattice, batch.labeller.features.labels)
