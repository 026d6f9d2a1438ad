"""How the predicted summary of each recording agrees with the true one, across recordings."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from svmcrf.arrays import Floats, owner_of
from svmcrf.data.spans import SpanArrays
from svmcrf.evaluation.item_times import item_lengths, without_pauses
from svmcrf.evaluation.label_comparison import LabelComparison
from svmcrf.evaluation.label_summary import summary_arrays
from svmcrf.evaluation.predictions import PooledPredictions
from svmcrf.evaluation.tables import Table
from svmcrf.evaluation.time_scale import format_length

_LABELS = 100  # only this many of the commonest labels are compared
_FEWEST_POINTS = 3  # for a correlation; any two points lie on a line


@dataclass(frozen=True, eq=False)
class Agreement:
    """One measure of one label, in each recording where both sides define it."""

    label: str
    true: Floats
    predicted: Floats

    @property
    def bias(self) -> float:
        """The mean of the predicted value minus the true one."""
        return float((self.predicted - self.true).mean())

    @property
    def correlation(self) -> float | None:
        """Pearson's, or None if there are too few recordings or one side is the same in all."""
        sides = self.true, self.predicted
        if len(self.true) < _FEWEST_POINTS or any(np.allclose(s, s[0], 1e-9, 0) for s in sides):
            return None
        return float(np.corrcoef(*sides)[0, 1])

    def record(self) -> dict[str, Any]:
        return {
            "label": self.label,
            "true": float(self.true.mean()),
            "predicted": float(self.predicted.mean()),
            "bias": self.bias,
            "correlation": self.correlation,
            "sequences": len(self.true),
        }


def agreements(tested: PooledPredictions) -> dict[str, list[Agreement]]:
    """Compare the summaries of the labelled items, for each measure of `LabelSummary`."""
    comparison = tested.comparison
    counts = np.bincount(comparison.true, minlength=len(comparison.labels))
    commonest = np.sort(np.argsort(-counts, kind="stable")[:_LABELS])
    labels = [comparison.labels[code] for code in commonest]
    lengths = item_lengths(tested.data, comparison.scale)[tested.rows]
    sides = comparison.segments.true, comparison.segments.predicted
    true, predicted = (_summary_of_side(comparison, side, labels, lengths) for side in sides)
    found: dict[str, list[Agreement]] = {name: [] for name in true}
    for name, each in found.items():
        for label, ours, theirs in zip(labels, true[name].T, predicted[name].T, strict=True):
            if (defined := ~np.isnan(ours + theirs)).any():
                each.append(Agreement(label, ours[defined], theirs[defined]))
    return found


def _summary_of_side(
    comparison: LabelComparison, segments: SpanArrays, labels: list[str], lengths: Floats
) -> dict[str, Floats]:
    """Summarise one side's segments, given how long each item lasts."""
    offsets, scored_lengths = comparison.scored_offsets, without_pauses(lengths)[comparison.scored]
    items, elapsed = comparison.scored[segments.first], np.cumsum(lengths) - lengths
    origins = comparison.offsets[owner_of(comparison.offsets, items)]
    kept = (codes := segments.types.coded_as(labels)) >= 0
    return summary_arrays(
        owner_of(offsets, segments.first[kept]),
        codes[kept],
        (elapsed[items] - elapsed[origins])[kept],
        np.add.reduceat(scored_lengths, segments.first)[kept],
        np.add.reduceat(scored_lengths, offsets[:-1]),
        len(labels),
    )


def agreement_table(found: list[Agreement], heading: str = "label") -> Table:
    """Tabulate one measure, with a row for each label."""
    rows = [
        [
            each.label,
            *(format_length(float(side.mean())) for side in (each.true, each.predicted)),
            ("+" if each.bias > 0 else "") + format_length(each.bias),
            "" if each.correlation is None else f"{each.correlation:z.2f}",
        ]
        for each in found
    ]
    header = [heading, "true", "predicted", "bias", "correlation"]
    return Table(header, rows).without_empty_columns()
