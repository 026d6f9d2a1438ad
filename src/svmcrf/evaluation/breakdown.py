"""Results broken down by label, by type of span, and by pair of true and predicted label."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from svmcrf.arrays import Floats
from svmcrf.data.spans import stray_labels
from svmcrf.evaluation.label_comparison import LabelComparison
from svmcrf.evaluation.metrics import label_counts
from svmcrf.evaluation.tally import ratio


@dataclass(frozen=True)
class LabelMetrics:
    """Precision, recall and F1 of one label or span type. An undefined ratio is 0."""

    label: str
    precision: float
    recall: float
    f1: float
    support: int  # items that truly have the label, or true spans of the type


def per_label(comparison: LabelComparison) -> list[LabelMetrics]:
    """Return the metrics over items of each label that is true or predicted, sorted by label."""
    return _scores(comparison.labels, *(count.total() for count in label_counts(comparison)))


def per_type(comparison: LabelComparison) -> list[LabelMetrics]:
    """Return the metrics over spans of each type that is true or predicted, sorted by type."""
    spans = comparison.spans
    types = sorted({*spans.true.types.distinct(), *spans.predicted.types.distinct()})
    counted = spans.true.take(spans.found), spans.true, spans.predicted
    counts = (np.bincount(each.types.coded_as(types), minlength=len(types)) for each in counted)
    return _scores(types, *(count.astype(float) for count in counts))


def figures_by_type(comparison: LabelComparison) -> dict[str, float]:
    """Return each span type's metrics, named like `span_f1:LOC`. Plain tags have none."""
    return {
        f"span_{name}:{score.label}": getattr(score, name)
        for score in (per_type(comparison) if comparison.has_spans else ())
        for name in ("precision", "recall", "f1")
        if score.label
    }


def confusions(comparison: LabelComparison) -> dict[tuple[str, str], int]:
    """Count the items with each (true label, predicted label) that occurs, in sorted order."""
    labels = comparison.labels
    pairs = comparison.true.astype(np.int64) * len(labels) + comparison.guessed
    cells, counts = np.unique(pairs, return_counts=True)
    return {
        (labels[cell // len(labels)], labels[cell % len(labels)]): count
        for cell, count in zip(cells.tolist(), counts.tolist(), strict=True)
    }


def stray_warnings(comparison: LabelComparison) -> list[str]:
    """Return a warning if most labels mark spans, but some do not fit their scheme."""
    strays = stray_labels(comparison.labels)
    if not strays:
        return []
    named = ", ".join(map(repr, strays[:5]))
    if len(strays) > 5:
        named += ", ..."
    return [f"the labels mark spans, except for {named}, which spans treat as O; check for a typo"]


def _scores(names: Sequence[str], right: Floats, true: Floats, given: Floats) -> list[LabelMetrics]:
    ratios = np.nan_to_num(
        [ratio(right, given), ratio(right, true), ratio(2 * right, true + given)]
    )
    return list(map(LabelMetrics, names, *ratios.tolist(), true.astype(int).tolist()))
