"""A run's report: one HTML file with no scripts, no links to other files, and no timings."""

import json
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from statistics import fmean
from typing import Any

from svmcrf.evaluation import charts
from svmcrf.evaluation.agreement import agreement_table, agreements
from svmcrf.evaluation.breakdown import (
    LabelMetrics,
    confusions,
    per_label,
    per_type,
    stray_warnings,
)
from svmcrf.evaluation.disagreements import disagreements
from svmcrf.evaluation.durations import durations
from svmcrf.evaluation.examples import outcomes
from svmcrf.evaluation.headline import Headline
from svmcrf.evaluation.importance import Reliance
from svmcrf.evaluation.label_comparison import LabelComparison
from svmcrf.evaluation.metrics import METRICS, tally
from svmcrf.evaluation.model_comparison import ModelComparison, compare
from svmcrf.evaluation.pages import render
from svmcrf.evaluation.predictions import PooledPredictions
from svmcrf.evaluation.reliability import Reliability
from svmcrf.evaluation.results import Result
from svmcrf.evaluation.run_summary import (
    choice_notes,
    choice_warnings,
    convergence_warnings,
    metric_table,
    summary_table,
)
from svmcrf.evaluation.shown_metrics import exact_titles, main_metrics, title
from svmcrf.evaluation.span_errors import span_errors
from svmcrf.evaluation.tables import Table, fraction, signed
from svmcrf.evaluation.thresholds import Thresholds
from svmcrf.evaluation.timelines import Timeline, timelines
from svmcrf.evaluation.unit_metrics import by_group, by_sequence
from svmcrf.storage.atomic import write_text

# How much of each kind the page shows, which bounds its size.
_MATRIX_LABELS = 30
_COMMONEST_ERRORS = 12
_LABELS = 1000
_GROUPS = 30
_SEQUENCES = 10
_DISAGREEMENTS = 25
_TRIALS = 30
_AGREEMENT_PLOTS = 8
_TOKENS = 40  # of a sequence shown item by item

# Paul Tol's light scheme, then from his muted one: both are made for colour-blind readers.
_DARK = ("#332288", "#882255", "#117733", "#aa4499")  # these take white text
_COLOURS = (
    *("#77aadd", "#ee8866", "#eedd88", _DARK[0], "#44bb99", _DARK[1]),
    *("#99ddff", "#aaaa00", "#ffaabb", _DARK[2], "#bbcc33", _DARK[3]),
)
_BACKGROUND_COLOUR = "#eef0f3"


@dataclass(frozen=True)
class ReportHeader:
    """The facts about the data and the model that open the report."""

    read: Sequence[str] = ()  # lines that describe the data
    model: str = ""
    chosen: dict[str, Any] = field(default_factory=dict)  # automatic settings, by dotted key
    warnings: Sequence[str] = ()
    measured: str = ""  # which model's predictions these are
    gave_spans: bool = False  # the user's files hold spans, and no B- or I- tags


@dataclass(frozen=True)
class _Row:
    """A true label's row of the confusion matrix."""

    label: str
    support: int
    counts: list[int]


def write_report(
    path: Path,
    results: Sequence[Result],
    tested: PooledPredictions,
    header: ReportHeader | None = None,
    reliance: Reliance | None = None,
) -> None:
    """Write the HTML report of `results[0]`, whose predictions are in `tested`.

    Any further results are shown beside it for comparison.
    """
    header, comparison = header or ReportHeader(), tested.comparison
    as_types = header.gave_spans and comparison.has_spans
    page = render(
        "report.html",
        result=results[0],
        data=tested.data,
        comparison=comparison,
        signal=tested.is_time_series,
        as_types=as_types,
        header=header,
        reliance=reliance or Reliance(),
        warnings=[
            *header.warnings,
            *choice_warnings(results[0]),
            *stray_warnings(comparison),
            *convergence_warnings(results),
        ],
        disagreements=disagreements(tested, _DISAGREEMENTS, as_types),
        **_overview(results, tested),
        **_agreement(tested),
        **_confidence(tested),
        **_sequences(tested),
        **_labels(comparison.of_types if as_types else comparison),
        **_training(results),
    )
    write_text(path, page)


def _overview(results: Sequence[Result], tested: PooledPredictions) -> dict[str, Any]:
    comparison, main, signal = tested.comparison, Headline.of(tested), tested.is_time_series
    # The baselines label each token by itself, which is no rival for finding spans.
    baselines = {} if comparison.has_spans or main.low is None else tested.baselines
    compared = [
        (name, compare(metric, baseline, comparison, tested))
        for metric in (main_metrics((), signal) if signal else [main.metric])
        for name, baseline in baselines.items()
    ]
    titles = exact_titles(comparison)
    if len(results[0].folds) > 1 and comparison.tolerance is None:
        titles["boundary_f1"] = "boundary F1 (each fold's default tolerance)"
    return {
        "main": main,
        "main_title": title(main.metric),
        "macro_f1": tally("macro_f1", comparison).value(),
        "types": _commonest(per_type(comparison)) if comparison.has_spans else [],
        "verdicts": [(name, c) for name, c in compared if c.metric == main.metric],
        "comparisons": _comparison_table(compared),
        "summary": summary_table(results, main_metrics(results[0].metrics, signal)),
        "metrics": metric_table(results, signal, titles),
    }


def _agreement(tested: PooledPredictions) -> dict[str, Any]:
    """Return a table for each measure of a signal's summary, and the most biased labels' plots."""
    if not tested.is_time_series:
        return {"agreement": {}}
    found = agreements(tested)
    plotted = sorted(found["duration"], key=lambda each: -abs(each.bias))[:_AGREEMENT_PLOTS]
    return {
        "agreement": {name: agreement_table(each) for name, each in found.items()},
        "agreement_charts": {
            each.label: charts.agreement(each, tested.comparison.scale.unit)
            for each in found["duration"]
            if each in plotted and len(each.true) > 1
        },
    }


def _confidence(tested: PooledPredictions) -> dict[str, Any]:
    comparison, thresholds, chart = tested.comparison, Thresholds.of(tested), None
    if thresholds.accepting and thresholds.accepting[0].accepted:
        of_unit = Reliability.of_spans if comparison.has_spans else Reliability.of_items
        chart = charts.reliability(of_unit(comparison))
    return {"thresholds": thresholds, "reliability": chart}


def _comparison_table(compared: list[tuple[str, ModelComparison]]) -> Table:
    verdicts = {"a": "worse", "b": "better", None: "cannot tell"}
    header = ["metric", "against", "the model is", "model", "baseline", "difference"]
    rows = [
        [
            *(METRICS[c.metric].title, name, verdicts[c.winner], fraction(c.b), fraction(c.a)),
            *(signed(c.difference), f"{signed(c.low)} to {signed(c.high)}"),
        ]
        for name, c in compared
    ]
    return Table([*header, "95% interval"], rows, names=3)


def _sequences(tested: PooledPredictions) -> dict[str, Any]:
    data, image, signal = tested.data, tested.image, tested.is_time_series
    marked = tested.comparison.has_spans
    groups, each = by_group(tested), by_sequence(tested) if signal else None
    drawn = timelines(tested, each) if each else []
    itemwise = not signal and not (marked and image is None)
    return {
        "groups": groups and groups.table(groups.worst_first()[:_GROUPS], ["group"]),
        "group_count": len(groups.worst_first()) if groups else 0,
        "sequences": each and each.table(each.worst_first()[:_SEQUENCES], ["name", "group"]),
        "timelines": drawn,
        "colours": _colours(drawn, tested.comparison.background),
        "dark": _DARK,
        "durations": (lasting := durations(tested) if signal else None),
        "duration_chart": lasting and charts.histograms(lasting.all, lasting.unit),
        "kinds": span_errors(tested, each=3) if marked else [],
        "outcomes": itemwise and outcomes(data, tested.folds[0], image, 4 if image else 2, _TOKENS),
    }


def _colours(drawn: list[Timeline], background: str | None) -> dict[str, str]:
    """Assign a colour to the labels that the timelines show most often. The background is pale."""
    counts = Counter(label for one in drawn for band in one.bands.values() for label in band.paths)
    pale = {background: _BACKGROUND_COLOUR} if background and counts.pop(background, 0) else {}
    commonest = sorted(label for label, _ in counts.most_common(len(_COLOURS)))
    return dict(zip(commonest, _COLOURS, strict=False)) | pale


def _labels(comparison: LabelComparison) -> dict[str, Any]:
    labels, counts = per_label(comparison), confusions(comparison)
    errors = Counter({pair: count for pair, count in counts.items() if pair[0] != pair[1]})
    return {
        "matrix": _matrix(labels, counts, errors),
        "errors": errors.most_common(_COMMONEST_ERRORS),
        "labels": _commonest(labels),
        "label_count": len(labels),
    }


def _commonest(scores: list[LabelMetrics]) -> list[LabelMetrics]:
    kept = sorted(scores, key=lambda score: -score.support)[:_LABELS]
    return sorted(kept, key=lambda score: score.label)


def _matrix(
    labels: list[LabelMetrics], counts: dict[tuple[str, str], int], errors: Counter[tuple[str, str]]
) -> list[_Row]:
    """Return the confusion matrix of the labels that take part in the most errors."""
    involved: Counter[str] = Counter()
    for (true, guessed), count in errors.items():
        involved.update({true: count, guessed: count})
    worst = sorted(labels, key=lambda score: (-involved[score.label], -score.support))
    kept = sorted(worst[:_MATRIX_LABELS], key=lambda score: score.label)
    return [
        _Row(row.label, row.support, [counts.get((row.label, other.label), 0) for other in kept])
        for row in kept
    ]


def _training(results: Sequence[Result]) -> dict[str, Any]:
    folds = results[0].folds
    curves = [fold.curve for fold in folds if fold.curve and fold.curve.values]
    losses, wins = defaultdict(list), Counter[str]()
    for fold in folds:
        for values, loss in fold.trials:
            tried = ", ".join(f"{key}: {json.dumps(value)}" for key, value in values.items())
            tried = values.get("name", tried)
            losses[tried].append(loss)
            wins[tried] += values in fold.won
    shown = set(sorted(losses, key=lambda tried: (-wins[tried], fmean(losses[tried])))[:_TRIALS])
    rows = [
        [tried, fraction(fmean(each)), f"{wins[tried]} of {len(each)}"]
        for tried, each in losses.items()
        if tried in shown
    ]
    return {
        "trials": Table(["tried", "validation loss", "folds that chose it"], rows),
        "choices": choice_notes(results[0]),
        "trial_count": len(losses),
        "accuracy_chart": charts.accuracy_by_fold(results) if len(folds) > 1 else None,
        "curves": curves,
        "training_chart": charts.training_curves(curves) if curves else None,
    }
