"""`svmcrf evaluate`: a model's metrics on labelled files."""

import json
import warnings
from argparse import Namespace
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from svmcrf.cli.measuring import labelled, tested_on, warn_of_strays
from svmcrf.cli.outputs import check_output, files_read
from svmcrf.cli.reading import load_model
from svmcrf.evaluation.breakdown import LabelMetrics, per_label, per_type
from svmcrf.evaluation.metrics import figures
from svmcrf.evaluation.predictions import PooledPredictions
from svmcrf.evaluation.results import Curve, FoldResult, Result
from svmcrf.evaluation.tables import COUNTS, Table, fraction, shown_metrics, title
from svmcrf.evaluation.unit_metrics import by_group, by_sequence
from svmcrf.io import summary
from svmcrf.io.readers.options import SPAN_FORMATS
from svmcrf.model import defaults
from svmcrf.model.model import Model
from svmcrf.views.encoder import FittedEncoder

_WORST_PRINTED, _WORST_IN_JSON = 10, 100
_LONG = 40  # the worst sequences are listed only if the median one has more items than this


def run(arguments: Namespace) -> None:
    model = load_model(arguments.model)
    if arguments.report is not None:
        _check_report_path(arguments, model)
    warned: list[str] = []
    with warnings.catch_warnings():
        _also_keep_warnings(warned)
        data, reading = labelled(model, arguments.data, arguments)
        tested = tested_on(model, data, arguments)
    warn_of_strays(tested)
    metrics = figures(tested.comparison)
    if arguments.report is not None:
        _report(arguments, model, tested, metrics, summary.describe(data, reading), warned)
    if arguments.json:
        print(json.dumps(metrics | _details(tested)))
    else:
        gave_spans = reading.format in SPAN_FORMATS
        print(f"sequences: {len(data):,}, items: {data.items:,}\n")
        print("\n".join(table.text() for table in _tables(tested, metrics, gave_spans)), end="")


def _check_report_path(arguments: Namespace, model: Model) -> None:
    encoder = next((view for view in model.views if isinstance(view, FittedEncoder)), None)
    settings = {"encoder.name": str(encoder.files.locate())} if encoder else {}
    check_output(Path(arguments.report), "--report", files_read(arguments, settings))


def _also_keep_warnings(warned: list[str]) -> None:
    """From now on, append each warning to `warned` as well as showing it."""
    show = warnings.showwarning

    def keep(message: Warning | str, *rest: Any) -> None:
        warned.append(str(message))
        show(message, *rest)

    warnings.showwarning = keep  # type: ignore[assignment]


def _report(
    arguments: Namespace,
    model: Model,
    tested: PooledPredictions,
    metrics: dict[str, float],
    read: list[str],
    warned: list[str],
) -> None:
    from svmcrf.evaluation.report import ReportHeader, write_report

    first, *others = (Path(path).name for path in arguments.data)
    files = f"{first} and {len(others)} more" if others else first
    fold = FoldResult(0, metrics, Curve(**asdict(model.labeller.history)))
    result = Result(files, "", Path(arguments.model).name, "none", (fold,))
    opening = ReportHeader(read, defaults.describe(model.settings), warnings=warned)
    write_report(Path(arguments.report), [result], tested, model.settings.svm.image, opening)


def _details(tested: PooledPredictions) -> dict[str, Any]:
    """Return the breakdowns that `--json` adds to the metrics."""
    readings = tested.comparison
    details: dict[str, Any] = {"sequences": len(tested.data), "items": tested.data.items}
    details["per_label"] = list(map(asdict, per_label(readings)))
    if readings.has_spans:
        details["span_mode"] = readings.span_mode
        details["per_type"] = list(map(asdict, per_type(readings)))
    else:
        details |= {"tolerance": readings.boundary_tolerance, "time_unit": readings.scale.unit}
    if groups := by_group(tested):
        details["per_group"] = groups.records(groups.worst_first())
    each = by_sequence(tested)
    return details | {"worst_sequences": each.records(each.worst_first()[:_WORST_IN_JSON])}


def _tables(tested: PooledPredictions, metrics: dict[str, float], gave_spans: bool) -> list[Table]:
    readings = tested.comparison
    shown = shown_metrics(metrics)
    titles = {
        "span_f1": f"span F1 ({readings.span_mode})",
        "boundary_f1": f"boundary F1 (within {readings.scale.text(readings.boundary_tolerance)})",
        "boundary_error": f"boundary error ({readings.scale.unit})",
    }
    rows = [
        [titles.get(name, title(name)), f"{value:,}" if name in COUNTS else fraction(value)]
        for name, value in metrics.items()
        if name in shown
    ]
    tables = [Table(["metric", "value"], rows)]
    if readings.has_spans:
        tables.append(_score_table(per_type(readings), "type", "spans"))
    if not (gave_spans and readings.has_spans):  # such a user never wrote B- or I-
        tables.append(_score_table(per_label(readings), "label", "items"))
    if (groups := by_group(tested)) and len(groups.worst_first()) > 1:
        tables.append(groups.table(groups.worst_first(), ["group"]))
    if len(tested.data) > 1 and np.median(tested.data.lengths) > _LONG:
        each = by_sequence(tested)
        table = each.table(each.worst_first()[:_WORST_PRINTED], ["name"])
        tables.append(Table(["worst sequences", *table.header[1:]], table.rows))
    return tables


def _score_table(scores: list[LabelMetrics], name: str, support: str) -> Table:
    rows = [
        [s.label, *map(fraction, (s.precision, s.recall, s.f1)), f"{s.support:,}"] for s in scores
    ]
    return Table([name, "precision", "recall", "F1", support], rows)
