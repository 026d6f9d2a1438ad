"""How well predicted labels match the true ones. `docs/metrics.md` defines each metric.

A new metric is a function from `LabelComparison` to a `Tally`, and a line in `METRICS`.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from svmcrf.arrays import Floats, Ints
from svmcrf.data.sequences import Column
from svmcrf.errors import require
from svmcrf.evaluation.readings import BINS, LabelComparison
from svmcrf.evaluation.tally import Count, Tally, ratio, share


@dataclass(frozen=True)
class Metric:
    title: str
    tally: Callable[[LabelComparison], Tally]
    lower_is_better: bool = False
    needs_confidence: bool = False
    needs_spans: bool = False
    needs_sequences: bool = False  # a part of a sequence has no such figure

    def obstacle(self, readings: LabelComparison) -> str | None:
        """Why it does not apply, if it does not."""
        if self.needs_spans and not readings.has_spans:
            return "needs labels such as B-NP, I-NP and O; for plain tags use accuracy"
        if self.needs_confidence and readings.confidence is None:
            return "needs probabilities, which only a CRF gives; use another metric"
        return None


def _accuracy(r: LabelComparison) -> Tally:
    return share(Count(r.scored[r.right]), Count(r.scored))


def _over_sequences(r: LabelComparison, credit: Callable[[Floats], Floats]) -> Tally:
    """The mean of a function of each sequence's accuracy."""
    starts = r.scored_offsets[:-1]
    accuracies = np.add.reduceat(r.right, starts, dtype=np.int64) / np.diff(r.scored_offsets)
    return share(Count(r.scored[starts], credit(accuracies)), Count(r.scored[starts]))


def _accuracy_per_word(r: LabelComparison) -> Tally:
    return _over_sequences(r, lambda accuracies: accuracies)


def _average_loss(r: LabelComparison) -> Tally:
    accuracy = _accuracy_per_word(r)
    return Tally(lambda *counts: 1 - accuracy.formula(*counts), accuracy.counts)


def _sequence_accuracy(r: LabelComparison) -> Tally:
    return _over_sequences(r, np.floor)


def label_counts(r: LabelComparison) -> tuple[Count, ...]:
    """For each label, the items that are right, that have it, and that are given it."""
    events = (r.scored[r.right], r.true[r.right]), (r.scored, r.true), (r.scored, r.guessed)
    return tuple(Count(items, kinds=kinds, width=len(r.labels)) for items, kinds in events)


def _macro_f1(r: LabelComparison) -> Tally:
    def formula(right: Floats, true: Floats, guessed: Floats) -> Floats:
        return ratio(np.nansum(ratio(2 * right, true + guessed), -1), (true + guessed > 0).sum(-1))

    return Tally(formula, label_counts(r))


def _kappa(r: LabelComparison) -> Tally:
    def formula(right: Floats, true: Floats, guessed: Floats) -> Floats:
        items, chance = true.sum(-1), (true * guessed).sum(-1)
        return ratio(items * right.sum(-1) - chance, items * items - chance)

    return Tally(formula, label_counts(r))


def _segment_f1(r: LabelComparison) -> Tally:
    both = r.segments
    middles = r.scored[np.concatenate([s.first + s.end for s in (both.true, both.predicted)]) // 2]
    return share(Count(middles[np.append(both.found, both.right)]), Count(middles))


def _span_precision(r: LabelComparison) -> Tally:
    return share(Count(r.spans.predicted.first[r.spans.right]), Count(r.spans.predicted.first))


def _span_recall(r: LabelComparison) -> Tally:
    return share(Count(r.spans.true.first[r.spans.found]), Count(r.spans.true.first))


def _span_f1(r: LabelComparison) -> Tally:
    firsts = np.append(r.spans.true.first, r.spans.predicted.first)
    return share(Count(firsts[np.append(r.spans.found, r.spans.right)]), Count(firsts))


def _calibration_error(r: LabelComparison) -> Tally:
    assert r.confidence is not None
    gaps = Count(r.scored, r.confidence[r.scored].astype(float) - r.right, r.bins, BINS)
    return Tally(lambda gap, n: ratio(np.abs(gap).sum(-1), n.sum(-1)), (gaps, Count(r.scored)))


METRICS = {
    "accuracy": Metric("accuracy", _accuracy),
    "accuracy_per_char": Metric("accuracy per item", _accuracy),
    "accuracy_per_word": Metric("accuracy per sequence", _accuracy_per_word, needs_sequences=True),
    "average_loss": Metric("average loss", _average_loss, True, needs_sequences=True),
    "sequence_accuracy": Metric("sequences wholly right", _sequence_accuracy, needs_sequences=True),
    "macro_f1": Metric("macro F1", _macro_f1),
    "kappa": Metric("Cohen's kappa", _kappa),
    "segment_f1": Metric("segment F1", _segment_f1),
    "span_precision": Metric("span precision", _span_precision, needs_spans=True),
    "span_recall": Metric("span recall", _span_recall, needs_spans=True),
    "span_f1": Metric("span F1", _span_f1, needs_spans=True),
    "calibration_error": Metric(
        "calibration error", _calibration_error, True, needs_confidence=True
    ),
}


def metric_named(name: str) -> Metric:
    require(name in METRICS, f"metric: {name!r} is unknown; use one of {', '.join(METRICS)}")
    return METRICS[name]


def tally(name: str, readings: LabelComparison) -> Tally:
    obstacle = metric_named(name).obstacle(readings)
    require(obstacle is None, f"{name} {obstacle}")
    return METRICS[name].tally(readings)


def applicable(readings: LabelComparison) -> list[str]:
    return [name for name, metric in METRICS.items() if metric.obstacle(readings) is None]


def figures(readings: LabelComparison) -> dict[str, float]:
    """Every metric that applies, and the numbers of segments and of unlabelled items."""
    values = {name: tally(name, readings).value() for name in applicable(readings)}
    values["true_segments"] = len(readings.segments.true)
    values["predicted_segments"] = len(readings.segments.predicted)
    values["unlabelled_items"] = len(readings.truth) - len(readings.scored)
    return values


def measure(
    truth: Column,
    predicted: Column,
    offsets: Ints,
    span_mode: str = "conlleval",
    confidence: Floats | None = None,
) -> dict[str, float]:
    return figures(LabelComparison(truth, predicted, offsets, span_mode, confidence))


def loss(
    name: str,
    truth: Column,
    predicted: Column,
    offsets: Ints,
    confidence: Floats | None = None,
    span_mode: str = "conlleval",
) -> float:
    """One metric, or 1 minus it where higher is better."""
    value = tally(name, LabelComparison(truth, predicted, offsets, span_mode, confidence)).value()
    return value if METRICS[name].lower_is_better else 1 - value
