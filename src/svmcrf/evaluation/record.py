"""Everything that is measured of some predictions, as the plain values of `evaluate --json`."""

from dataclasses import asdict
from typing import Any

from svmcrf.evaluation.agreement import agreements
from svmcrf.evaluation.breakdown import per_label, per_type
from svmcrf.evaluation.headline import Headline
from svmcrf.evaluation.metrics import figures
from svmcrf.evaluation.predictions import PooledPredictions
from svmcrf.evaluation.thresholds import Thresholds
from svmcrf.evaluation.unit_metrics import by_group, by_sequence

_WORST_SEQUENCES = 100


def evaluation_record(tested: PooledPredictions) -> dict[str, Any]:
    """Return the metrics and their breakdowns. `docs/reference/metrics.md` lists the keys."""
    comparison, thresholds = tested.comparison, Thresholds.of(tested)
    record: dict[str, Any] = {
        "headline": asdict(Headline.of(tested)),
        **figures(comparison),
        "sequences": len(tested.data),
        "items": tested.data.items,
        "per_label": list(map(asdict, per_label(comparison))),
        "thresholds": [row._asdict() for row in thresholds.accepting],
        "threshold_unit": thresholds.unit,
    }
    if comparison.has_spans:
        record["span_mode"] = comparison.span_mode
        record["per_type"] = list(map(asdict, per_type(comparison)))
    else:
        record["review"] = [row._asdict() for row in thresholds.review]
        record |= {"tolerance": comparison.boundary_tolerance, "time_unit": comparison.scale.unit}
    if tested.is_time_series:
        found = agreements(tested)
        record["agreement"] = {name: [each.record() for each in found[name]] for name in found}
    if groups := by_group(tested):
        record["per_group"] = groups.records(groups.worst_first())
    each = by_sequence(tested)
    return record | {"worst_sequences": each.records(each.worst_first()[:_WORST_SEQUENCES])}
