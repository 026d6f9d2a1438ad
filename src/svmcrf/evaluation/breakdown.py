"""Where the errors lie: by label, by type of span, and by pair of labels."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from svmcrf.arrays import Floats
from svmcrf.data.spans import stray_labels
from svmcrf.evaluation.metrics import label_counts
from svmcrf.evaluation.readings import LabelComparison
from svmcrf.evaluation.tally import ratio


@dataclass(frozen=True)
class LabelScore:
    """One label's or span type's share of the result. A ratio with nothing to divide by is 0."""

    label: str
    precision: float
    recall: float
    f1: float
    support: int  # items that truly have the label, or true spans of the type


def per_label(readings: LabelComparison) -> list[LabelScore]:
    """Over items, for each label that is true or predicted, sorted."""
    return _scores(readings.labels, *(count.total() for count in label_counts(readings)))


def per_type(readings: LabelComparison) -> list[LabelScore]:
    """Over spans, for each type that is true or predicted, sorted."""
    spans = readings.spans
    types = sorted({*spans.true.types.distinct(), *spans.predicted.types.distinct()})
    counted = spans.true.take(spans.found), spans.true, spans.predicted
    counts = (np.bincount(each.types.coded_as(types), minlength=len(types)) for each in counted)
    return _scores(types, *(count.astype(float) for count in counts))


def figures_by_type(readings: LabelComparison) -> dict[str, float]:
    """With names such as `span_f1:LOC`. Empty for plain tags."""
    return {
        f"span_{name}:{score.label}": getattr(score, name)
        for score in (per_type(readings) if readings.has_spans else ())
        for name in ("precision", "recall", "f1")
        if score.label
    }


def confusions(readings: LabelComparison) -> dict[tuple[str, str], int]:
    """How many items have each (true label, predicted label) that occurs, sorted."""
    labels = readings.labels
    pairs = readings.true.astype(np.int64) * len(labels) + readings.guessed
    cells, counts = np.unique(pairs, return_counts=True)
    return {
        (labels[cell // len(labels)], labels[cell % len(labels)]): count
        for cell, count in zip(cells.tolist(), counts.tolist(), strict=True)
    }


def stray_warnings(readings: LabelComparison) -> list[str]:
    strays = stray_labels(readings.labels)
    named = ", ".join(map(repr, strays[:5])) + ", ..." * (len(strays) > 5)
    message = f"the labels mark spans, except for {named}, which spans treat as O; check for a slip"
    return [message] if strays else []


def _scores(names: Sequence[str], right: Floats, true: Floats, given: Floats) -> list[LabelScore]:
    ratios = np.nan_to_num(
        [ratio(right, given), ratio(right, true), ratio(2 * right, true + given)]
    )
    return list(map(LabelScore, names, *ratios.tolist(), true.astype(int).tolist()))
