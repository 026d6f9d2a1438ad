"""Metrics for each group and each sequence, so that one bad recording stands out."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from svmcrf.arrays import Floats, Ints
from svmcrf.data.sequences import Column
from svmcrf.evaluation.metrics import METRICS, applicable, tally
from svmcrf.evaluation.predictions import PooledPredictions
from svmcrf.evaluation.shown_metrics import main_metrics
from svmcrf.evaluation.tables import Table, fraction
from svmcrf.evaluation.tally import ratio


@dataclass(frozen=True, eq=False)
class UnitMetrics:
    """Metrics with a row for each unit, which is a group or a sequence. NaN means undefined."""

    names: dict[str, Column]  # the columns that identify a unit
    figures: dict[str, Floats | Ints]

    def worst_first(self) -> Ints:
        """Return the rows of units with labels, the worst and then the largest first.

        Units are judged by span F1 if the labels mark spans, and otherwise by accuracy.
        """
        items, quality = (
            self.figures["items"],
            self.figures.get("span_f1", self.figures["accuracy"]),
        )
        return np.lexsort((-items, quality, items == 0))[: np.count_nonzero(items)]

    def records(self, rows: Ints) -> list[dict[str, Any]]:
        columns: dict[str, list] = {k: v.take(rows).strings() for k, v in self.names.items()}
        for name, values in self.figures.items():
            columns[name] = [None if np.isnan(v) else v for v in values[rows].tolist()]
        return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]

    def table(self, rows: Ints, names: Sequence[str]) -> Table:
        """Return the main metrics of `rows` as a table, after the identifying columns `names`."""
        metrics = main_metrics(self.figures, is_time_series=True)
        counts = [] if "span_f1" in self.figures else ["true_segments", "predicted_segments"]
        names = [name for name in names if name in self.names]
        header = [*names, "items", *(METRICS[name].title for name in metrics)]
        cells = [
            [
                *(record[name] for name in names),
                f"{record['items']:,}",
                *(fraction(record[name]) for name in metrics),
                *(f"{record[name]:,}" for name in counts),
            ]
            for record in self.records(rows)
        ]
        return Table([*header, *(name.replace("_", " ") for name in counts)], cells, len(names))


def by_sequence(tested: PooledPredictions) -> UnitMetrics:
    data, sequences = tested.data, tested.sequences
    others = {"file": data.files, "group": data.groups}
    names = {"name": tested.names}
    names |= {key: column.take(sequences) for key, column in others.items() if column is not None}
    return UnitMetrics(names, _figures(tested, tested.owner, len(sequences), whole=False))


def by_group(tested: PooledPredictions) -> UnitMetrics | None:
    if tested.data.groups is None:
        return None
    groups = tested.data.groups.take(tested.sequences)
    names = groups.distinct()
    unit = groups.coded_as(names)[tested.owner]
    return UnitMetrics({"group": Column.of(names)}, _figures(tested, unit, len(names), whole=True))


def _figures(
    tested: PooledPredictions, unit: Ints, units: int, whole: bool
) -> dict[str, Floats | Ints]:
    """Compute each unit's metrics. `unit` gives the unit of each item.

    Metrics that are means over sequences are included only if `whole` is True.
    """
    comparison = tested.comparison
    scored = unit[comparison.scored]
    figures: dict[str, Floats | Ints] = {"items": np.bincount(scored, minlength=units)}
    for name in applicable(comparison):
        metric = METRICS[name]
        wanted = name != "accuracy_per_char" and (whole or not metric.needs_sequences)
        if wanted and not metric.needs_confidence:  # calibration's bins span all the data
            figures[name] = tally(name, comparison).by_unit(unit, units)
    for side in ("true", "predicted"):
        firsts = getattr(comparison.segments, side).first
        figures[f"{side}_segments"] = np.bincount(scored[firsts], minlength=units)
    if comparison.confidence is not None:
        sums = np.bincount(scored, comparison.confidence[comparison.scored], units)
        figures["mean_confidence"] = ratio(sums.astype(float), figures["items"].astype(float))
    return figures
