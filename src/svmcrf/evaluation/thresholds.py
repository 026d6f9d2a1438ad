"""What can go unreviewed: how good the confident predictions are, and what reviewing gains."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from svmcrf.arrays import Bools, Floats, offsets_of
from svmcrf.evaluation.predictions import PooledPredictions
from svmcrf.evaluation.reliability import Reliability
from svmcrf.evaluation.tables import Table, fraction

CONFIDENCES = (0.0, 0.3, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99)
REVIEWED = (0.0, 0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5)
_MISSED_SPANS = (
    "A span's confidence says nothing about the spans that were missed: those have none, "
    "so only reading the text finds them."
)


class Threshold(NamedTuple):
    """The outcome of accepting the predictions that have at least this confidence."""

    confidence: float
    accepted: float  # as a share of the predicted ones
    precision: float  # of the accepted ones
    recall: float  # the share of all the true ones that an accepted one matches


class Review(NamedTuple):
    """The outcome of correcting the least confident items."""

    reviewed: float  # as a share of the items
    confidence: float  # the least among the items that are left
    accuracy: float  # of all the items, afterwards


@dataclass(frozen=True)
class Thresholds:
    """Both tables. They are empty for a model with no probabilities, and spans have no `review`."""

    unit: str  # what is accepted: spans, segments or items
    accepting: list[Threshold]
    review: list[Review]

    @classmethod
    def of(cls, tested: PooledPredictions) -> "Thresholds":
        comparison = tested.comparison
        if comparison.has_spans:
            if comparison.span_confidence is None:
                return cls("spans", [], [])
            spans, true = Reliability.of_spans(comparison), len(comparison.spans.true)
            return cls("spans", _accepting(spans.confidence, spans.right, true), [])
        unit = "segments" if tested.is_time_series else "items"
        if comparison.confidence is None:
            return cls(unit, [], [])
        items = Reliability.of_items(comparison)
        confidence, right, true = items.confidence, items.right, len(items.right)
        if tested.is_time_series:
            both = comparison.segments
            confidence, right, true = both.predicted.means(confidence), both.right, len(both.true)
        return cls(
            unit, _accepting(confidence, right, true), _review(items.confidence, items.right)
        )

    @property
    def note(self) -> str:
        return _MISSED_SPANS if self.unit == "spans" else ""

    def accepting_table(self) -> Table:
        rows = [
            [f"{row.confidence:g}", f"{row.accepted:.1%}", *map(fraction, row[2:])]
            for row in self.accepting
        ]
        return Table(["confidence from", f"{self.unit} accepted", "precision", "recall"], rows, 0)

    def review_table(self) -> Table:
        rows = [[f"{row.reviewed:.0%}", *map(fraction, row[1:])] for row in self.review]
        return Table(["items reviewed", "confidence below", "accuracy after"], rows, 0)


def _accepting(confidence: Floats, right: Bools, true: int) -> list[Threshold]:
    """Return a row for the confidence 0, and for each higher one that accepts anything."""
    rows = []
    for least in CONFIDENCES:
        accepted = right[confidence >= least]
        count, hits = len(accepted), int(accepted.sum())
        if count or not least:
            shares = count / max(len(right), 1), hits / max(count, 1), hits / max(true, 1)
            rows.append(Threshold(least, *shares))
    return rows


def _review(confidence: Floats, right: Bools) -> list[Review]:
    order = np.argsort(confidence, kind="stable")
    corrected = offsets_of(~right[order])
    rows = []
    for share in REVIEWED:
        count = int(share * len(order))
        accuracy = (right.sum() + corrected[count]) / len(order)
        rows.append(Review(share, float(confidence[order[count]]), float(accuracy)))
    return rows
