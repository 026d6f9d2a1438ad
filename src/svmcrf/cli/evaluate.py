"""`svmcrf evaluate`: a model's metrics on labelled files."""

import json
import warnings
from argparse import Namespace
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from svmcrf.cli.measuring import read_labelled, tested_on, warn_of_strays
from svmcrf.cli.outputs import check_output, files_read
from svmcrf.cli.reading import load_model
from svmcrf.evaluation.agreement import agreement_table, agreements
from svmcrf.evaluation.breakdown import LabelMetrics, per_label, per_type
from svmcrf.evaluation.headline import Headline
from svmcrf.evaluation.metrics import figures
from svmcrf.evaluation.predictions import PooledPredictions
from svmcrf.evaluation.record import evaluation_record
from svmcrf.evaluation.results import Curve, FoldResult, Result
from svmcrf.evaluation.shown_metrics import COUNTS, exact_titles, shown_metrics, title
from svmcrf.evaluation.tables import Table, fraction
from svmcrf.evaluation.thresholds import Thresholds
from svmcrf.evaluation.unit_metrics import by_group, by_sequence
from svmcrf.io import summary
from svmcrf.io.names import data_name
from svmcrf.io.readers.options import SPAN_FORMATS, ReadOptions
from svmcrf.model import defaults
from svmcrf.model.importance import reliance
from svmcrf.model.model import Model
from svmcrf.views.encoder import FittedEncoder

_WORST_PRINTED, _GROUPS_PRINTED = 10, 30
_LONG = 40  # the worst sequences are listed only if the median one has more items than this


def run(arguments: Namespace) -> None:
    model = load_model(arguments.model)
    if arguments.report is not None:
        _check_report_path(arguments, model)
    warned: list[str] = []
    with warnings.catch_warnings():
        _also_keep_warnings(warned)
        data, reading = read_labelled(model, arguments.data, arguments)
        tested = tested_on(model, data, arguments)
    warn_of_strays(tested)
    if arguments.tolerance is not None and tested.comparison.has_spans:
        warnings.warn("--tolerance has no effect on spans, which must match exactly", stacklevel=1)
    if arguments.report is not None:
        _report(arguments, model, tested, reading, warned)
    if arguments.json:
        print(json.dumps(evaluation_record(tested)))
    else:
        print(_text(tested, gave_spans=reading.format in SPAN_FORMATS), end="")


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
    reading: ReadOptions,
    warned: list[str],
) -> None:
    from svmcrf.evaluation.report import ReportHeader, write_report

    fold = FoldResult(0, figures(tested.comparison), Curve(**asdict(model.labeller.history)))
    result = Result(data_name(arguments.data), "", Path(arguments.model).name, "none", (fold,))
    header = ReportHeader(
        read=summary.describe(tested.data, reading),
        measured=f"The model file {arguments.model}.",
        model=defaults.describe(model.settings),
        warnings=warned,
        gave_spans=reading.format in SPAN_FORMATS,
    )
    relied_on = reliance(model, tested.data, tested.is_time_series, arguments.threads)
    write_report(Path(arguments.report), [result], tested, header, relied_on)


def _text(tested: PooledPredictions, gave_spans: bool) -> str:
    """Format the results for a terminal, with those that matter most for the data first."""
    comparison, main, thresholds = tested.comparison, Headline.of(tested), Thresholds.of(tested)
    metrics = figures(comparison)
    opening = [
        f"sequences: {len(tested.data):,}, items: {tested.data.items:,}\n",
        f"{title(main.metric)} {main.value:.4f} ({main.interval})",
    ]
    of_labels = _score_table(per_label(comparison), "label", "items")
    if comparison.has_spans:
        tables = [_score_table(per_type(comparison), "type", "spans"), _metrics(tested, metrics)]
        if not gave_spans:  # such a user never wrote B- or I-
            tables.append(of_labels)
    elif tested.is_time_series:
        opening.append(f"macro F1 {metrics['macro_f1']:.4f}")
        heading = f"{comparison.scale.unit} per sequence"
        times = agreement_table(agreements(tested)["duration"], heading)
        tables = [of_labels, _metrics(tested, metrics), times]
    else:
        tables = [_metrics(tested, metrics), of_labels]
    parts = ["\n".join(opening) + "\n", *(table.text() for table in (*tables, *_worst(tested)))]
    if thresholds.accepting:
        parts.append(thresholds.accepting_table().text())
        parts.append(
            thresholds.review_table().text() if thresholds.review else thresholds.note + "\n"
        )
    return "\n".join(parts)


def _metrics(tested: PooledPredictions, metrics: dict[str, float]) -> Table:
    titles = exact_titles(tested.comparison)
    rows = [
        [titles.get(name, title(name)), f"{metrics[name]:{',' if name in COUNTS else '.4f'}}"]
        for name in shown_metrics(metrics, tested.is_time_series)
    ]
    return Table(["metric", "value"], rows)


def _worst(tested: PooledPredictions) -> list[Table]:
    """Return the tables of groups and of sequences, where the data has several."""
    tables = []
    if (groups := by_group(tested)) and len(groups.worst_first()) > 1:
        table = groups.table(groups.worst_first()[:_GROUPS_PRINTED], ["group"])
        is_cut = len(groups.worst_first()) > _GROUPS_PRINTED
        tables.append(Table(["worst groups", *table.header[1:]], table.rows) if is_cut else table)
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
