"""How long true and predicted segments last."""

from dataclasses import dataclass

import numpy as np

from svmcrf.arrays import Floats
from svmcrf.data.sequences import Sequences
from svmcrf.evaluation.predictions import PooledPredictions
from svmcrf.evaluation.tables import Table
from svmcrf.io.readers.times import is_time, parse_times

_LABELS = 30
_STEPS = 1000  # how many items are used to find the usual time step


@dataclass(frozen=True, eq=False)
class Durations:
    """The durations of segments, for the report's histogram and table."""

    unit: str
    all: dict[str, Floats]  # every segment's duration, under "true" and "predicted"
    by_label: Table


def durations(tested: PooledPredictions) -> Durations:
    """Measure each segment as its number of labelled items times the usual time step."""
    step, unit = _usual_step(tested.data)
    both, labels = tested.comparison.segments, tested.comparison.labels
    sides = {"true": both.true, "predicted": both.predicted}
    lasting = {name: step * side.lengths for name, side in sides.items()}
    counts = np.bincount(both.true.types.codes, minlength=len(labels))
    rows = []
    for code in sorted(np.argsort(-counts, kind="stable")[:_LABELS]):
        each = [lasting[name][side.types.codes == code] for name, side in sides.items()]
        medians = [_short(float(np.median(values))) if len(values) else "" for values in each]
        rows.append([labels[code], *(f"{len(values):,}" for values in each), *medians])
    header = ["label", "true", "predicted", "true median", "predicted median"]
    return Durations(unit, lasting, Table(header, rows))


def _usual_step(data: Sequences) -> tuple[float, str]:
    longest = data.lengths.argmax()
    first, end = data.offsets[longest : longest + 2]
    if data.times is not None and end - first > 1:
        times = data.times.take(slice(first, min(end, first + _STEPS))).strings()
        if (step := abs(float(np.median(np.diff(parse_times(times)))))) > 0:
            return step, "seconds" if is_time(times[0]) else "the time column's units"
    return 1.0, "items"


def _short(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
