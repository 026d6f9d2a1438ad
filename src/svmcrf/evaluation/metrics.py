"""How well predicted labels match the true ones. `docs/reference/metrics.md` defines each metric.

A new metric is a function from `LabelComparison` to a `Tally`, and a line in `METRICS`.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from svmcrf.arrays import Floats, Ints
from svmcrf.data.sequences import Column
from svmcrf.errors import require
from svmcrf.evaluation.label_comparison import LabelComparison
from svmcrf.evaluation.reliability import Reliability
from svmcrf.evaluation.tally import Count, Tally, ratio, share

_MOST_EDIT_CELLS = 1e10  # true times predicted segments, summed over sequences; it takes seconds


@dataclass(frozen=True)
class Metric:
    """A metric's title, its definition, and what it needs in order to apply."""

    title: str
    tally: Callable[[LabelComparison], Tally]
    lower_is_better: bool = False
    needs_confidence: bool = False
    needs_spans: bool = False
    needs_sequences: bool = False  # it is defined only on whole sequences
    needs_runs: bool = False  # it is about runs of one label, which span tags do not form
    bounds: tuple[float, float] = (0, 1)
    selects: bool = True  # a model can be chosen by it alone

    def as_loss(self, value: float) -> float:
        """Turn a value into a loss, or back: it is 1 minus the value, unless lower is better."""
        return value if self.lower_is_better else 1 - value

    def why_inapplicable(self, comparison: LabelComparison) -> str | None:
        """Return the reason why the metric does not apply to these labels, or None if it does."""
        if self.needs_spans and not comparison.has_spans:
            return "needs labels such as B-NP, I-NP and O; for plain tags use accuracy"
        if self.needs_runs and comparison.has_spans:
            return "needs plain labels; for spans use span_f1"
        if self.tally is _edit_error and _edit_cells(comparison) > _MOST_EDIT_CELLS:
            return "takes too long on 100,000 segments in a sequence; use segment_f1"
        confidence = comparison.span_confidence if self.needs_spans else comparison.confidence
        if self.needs_confidence and confidence is None:
            return "needs probabilities, which only a CRF gives; use another metric"
        return None


def _accuracy(comparison: LabelComparison) -> Tally:
    return share(Count(comparison.scored[comparison.right]), Count(comparison.scored))


def _over_sequences(comparison: LabelComparison, credit: Callable[[Floats], Floats]) -> Tally:
    """Tally the mean over sequences of `credit`, a function of a sequence's accuracy."""
    starts = comparison.scored_offsets[:-1]
    accuracies = np.add.reduceat(comparison.right, starts, dtype=np.int64) / np.diff(
        comparison.scored_offsets
    )
    return share(
        Count(comparison.scored[starts], credit(accuracies)), Count(comparison.scored[starts])
    )


def _accuracy_per_word(comparison: LabelComparison) -> Tally:
    return _over_sequences(comparison, lambda accuracies: accuracies)


def _average_loss(comparison: LabelComparison) -> Tally:
    accuracy = _accuracy_per_word(comparison)
    return Tally(lambda *counts: 1 - accuracy.formula(*counts), accuracy.counts)


def _sequence_accuracy(comparison: LabelComparison) -> Tally:
    return _over_sequences(comparison, np.floor)


def label_counts(comparison: LabelComparison) -> tuple[Count, ...]:
    """Count each label's correctly predicted items, true items and predicted items."""
    scored, true, right = comparison.scored, comparison.true, comparison.right
    events = (scored[right], true[right]), (scored, true), (scored, comparison.guessed)
    return tuple(Count(items, kinds=kinds, width=len(comparison.labels)) for items, kinds in events)


def _macro_f1(comparison: LabelComparison) -> Tally:
    def formula(right: Floats, true: Floats, guessed: Floats) -> Floats:
        return ratio(np.nansum(ratio(2 * right, true + guessed), -1), (true + guessed > 0).sum(-1))

    return Tally(formula, label_counts(comparison))


def _kappa(comparison: LabelComparison) -> Tally:
    def formula(right: Floats, true: Floats, guessed: Floats) -> Floats:
        items, chance = true.sum(-1), (true * guessed).sum(-1)
        return ratio(items * right.sum(-1) - chance, items * items - chance)

    return Tally(formula, label_counts(comparison))


def _segment_f1(comparison: LabelComparison) -> Tally:
    both = comparison.segments
    centres = np.concatenate([side.first + side.end for side in (both.true, both.predicted)]) // 2
    middles = comparison.scored[centres]
    return share(Count(middles[np.append(both.found, both.right)]), Count(middles))


def _edit_error(comparison: LabelComparison) -> Tally:
    firsts = comparison.scored[comparison.scored_offsets[:-1]]
    return share(Count(firsts, comparison.edit_errors), Count(firsts))


def _edit_cells(comparison: LabelComparison) -> float:
    true, predicted = (np.diff(offsets) for _, offsets in comparison.event_lists)
    return float(true @ predicted)


def _boundary_f1(comparison: LabelComparison) -> Tally:
    found = comparison.boundaries
    return share(Count(found.items[found.distances >= 0]), Count(found.items))


def _boundary_error(comparison: LabelComparison) -> Tally:
    def formula(distance: Floats, count: Floats) -> Floats:
        mean = ratio(distance.sum(-1), count.sum(-1)) * comparison.scale.step
        return np.nan_to_num(mean, nan=comparison.boundary_tolerance)  # no match is not perfect

    found = comparison.boundaries
    matched = found.distances >= 0
    items, distances = found.items[matched], found.distances[matched].astype(float)
    return Tally(formula, (Count(items, distances), Count(items)))


def _span_precision(comparison: LabelComparison) -> Tally:
    spans = comparison.spans
    return share(Count(spans.predicted.first[spans.right]), Count(spans.predicted.first))


def _span_recall(comparison: LabelComparison) -> Tally:
    spans = comparison.spans
    return share(Count(spans.true.first[spans.found]), Count(spans.true.first))


def _span_f1(comparison: LabelComparison) -> Tally:
    spans = comparison.spans
    firsts = np.append(spans.true.first, spans.predicted.first)
    return share(Count(firsts[np.append(spans.found, spans.right)]), Count(firsts))


def _calibration_error(comparison: LabelComparison) -> Tally:
    return Reliability.of_items(comparison).calibration_error()


def _span_calibration_error(comparison: LabelComparison) -> Tally:
    return Reliability.of_spans(comparison).calibration_error()


METRICS = {
    "accuracy": Metric("accuracy", _accuracy),
    "accuracy_per_char": Metric("accuracy per item", _accuracy),
    "accuracy_per_word": Metric("accuracy per sequence", _accuracy_per_word, needs_sequences=True),
    "average_loss": Metric("average loss", _average_loss, True, needs_sequences=True),
    "sequence_accuracy": Metric("sequences wholly right", _sequence_accuracy, needs_sequences=True),
    "macro_f1": Metric("macro F1", _macro_f1),
    "kappa": Metric("Cohen's kappa", _kappa, bounds=(-1, 1)),
    "segment_f1": Metric("segment F1", _segment_f1),
    "edit_error": Metric(
        "edit error", _edit_error, True, needs_sequences=True, needs_runs=True, bounds=(0, np.inf)
    ),
    "boundary_f1": Metric("boundary F1", _boundary_f1, needs_runs=True),
    "boundary_error": Metric(
        "boundary error", _boundary_error, True, needs_runs=True, bounds=(0, np.inf), selects=False
    ),
    "span_precision": Metric("span precision", _span_precision, needs_spans=True),
    "span_recall": Metric("span recall", _span_recall, needs_spans=True),
    "span_f1": Metric("span F1", _span_f1, needs_spans=True),
    "calibration_error": Metric(
        "calibration error", _calibration_error, True, needs_confidence=True
    ),
    "span_calibration_error": Metric(
        "calibration error of spans",
        _span_calibration_error,
        True,
        needs_confidence=True,
        needs_spans=True,
        selects=False,
    ),
}


def metric_named(name: str) -> Metric:
    require(name in METRICS, f"metric: {name!r} is unknown; use one of {', '.join(METRICS)}")
    return METRICS[name]


def tally(name: str, comparison: LabelComparison) -> Tally:
    reason = metric_named(name).why_inapplicable(comparison)
    require(reason is None, f"{name} {reason}")
    return METRICS[name].tally(comparison)


def applicable(comparison: LabelComparison) -> list[str]:
    return [name for name, metric in METRICS.items() if metric.why_inapplicable(comparison) is None]


def figures(comparison: LabelComparison) -> dict[str, float]:
    """Return every metric that applies, and the numbers of segments and of unlabelled items."""
    values = {name: tally(name, comparison).value() for name in applicable(comparison)}
    values["true_segments"] = len(comparison.segments.true)
    values["predicted_segments"] = len(comparison.segments.predicted)
    values["unlabelled_items"] = len(comparison.truth) - len(comparison.scored)
    return values


def measure(
    truth: Column,
    predicted: Column,
    offsets: Ints,
    span_mode: str = "conlleval",
    confidence: Floats | None = None,
    **options: Any,
) -> dict[str, float]:
    """Return the `figures` of some labels. `options` are further fields of `LabelComparison`."""
    return figures(LabelComparison(truth, predicted, offsets, span_mode, confidence, **options))
