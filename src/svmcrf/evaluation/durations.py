"""How long true and predicted segments last."""

from dataclasses import dataclass

import numpy as np

from svmcrf.arrays import Floats
from svmcrf.evaluation.predictions import PooledPredictions
from svmcrf.evaluation.tables import Table
from svmcrf.evaluation.time_scale import format_length

_LABELS = 30


@dataclass(frozen=True, eq=False)
class Durations:
    """The durations of segments, for the report's histogram and table."""

    unit: str
    all: dict[str, Floats]  # every segment's duration, under "true" and "predicted"
    by_label: Table


def durations(tested: PooledPredictions) -> Durations:
    """Measure each segment as its number of labelled items times the usual time step."""
    step, unit = tested.comparison.scale
    both, labels = tested.comparison.segments, tested.comparison.labels
    sides = {"true": both.true, "predicted": both.predicted}
    lasting = {name: step * side.lengths for name, side in sides.items()}
    counts = np.bincount(both.true.types.codes, minlength=len(labels))
    rows = []
    for code in sorted(np.argsort(-counts, kind="stable")[:_LABELS]):
        each = [lasting[name][side.types.codes == code] for name, side in sides.items()]
        medians = [
            format_length(float(np.median(values))) if len(values) else "" for values in each
        ]
        rows.append([labels[code], *(f"{len(values):,}" for values in each), *medians])
    header = ["label", "true", "predicted", "true median", "predicted median"]
    return Durations(unit, lasting, Table(header, rows))
