"""A run's results over its folds, as tables, notes, `metrics.json` and `summary.json`."""

import json
from collections.abc import Callable, Sequence
from dataclasses import asdict

from svmcrf.evaluation.results import Result, Summary
from svmcrf.evaluation.shown_metrics import COUNTS, shown_metrics, title
from svmcrf.evaluation.tables import Table, fraction

_NOTES = 8  # a run of several folds prints at most this many of the searches' notes


def metric_table(results: Sequence[Result], is_time_series: bool, titles: dict[str, str]) -> Table:
    """Tabulate the metrics, with a row for each metric and a column for each result."""

    def cell(result: Result, metric: str) -> str:
        if metric not in result.metrics:
            return ""
        if metric in COUNTS:
            return f"{sum(result.by_fold(metric).values()):,}"
        return spread(result.summary(metric))

    main = results[0]
    rows = [
        [titles.get(metric, title(metric, main.dataset)), *(cell(r, metric) for r in results)]
        for metric in shown_metrics({m: main.summary(m).mean for m in main.metrics}, is_time_series)
    ]
    return Table(["metric", *(result.name for result in results)], rows)


def summary_table(results: Sequence[Result], metrics: Sequence[str]) -> Table:
    """Tabulate some metrics of each result, beside any published figures."""
    dataset = results[0].dataset
    header, rows = ["method"], [[result.name] for result in results]
    for metric in metrics:
        header += [title(metric, dataset), "paper"]
        for row, result in zip(rows, results, strict=True):
            ours = spread(result.summary(metric)) if metric in result.metrics else ""
            row += [ours, fraction(result.published.get(metric))]
    return Table(header, rows).without_empty_columns()


def choice_notes(result: Result) -> list[str]:
    """Return the notes on what each fold's search selected, and why."""
    if len(result.folds) == 1:
        return list(result.folds[0].notes)
    return [f"Fold {fold.number}: {note}" for fold in result.folds for note in fold.notes]


def choice_warnings(result: Result) -> list[str]:
    return list(dict.fromkeys(warning for fold in result.folds for warning in fold.warnings))


def convergence_warnings(results: Sequence[Result]) -> list[str]:
    warnings = []
    for result in results:
        if result.unconverged:
            data = ", ".join(filter(None, (result.dataset, result.protocol)))
            message = f"{result.name} ({data}) did not converge"
            if len(result.folds) > 1:
                message += f" on {len(result.unconverged)} of {len(result.folds)} folds"
            warnings.append(f"{message}; raise crf.max_iterations.")
    return warnings


def spread(summary: Summary, mean: Callable[[float], str] = fraction) -> str:
    return mean(summary.mean) + ("" if summary.sd is None else f" ± {fraction(summary.sd)}")


def metrics_json(result: Result) -> str:
    """Return `metrics.json`: each metric's mean and, for several folds, its standard deviation."""
    metrics = {
        metric: {
            name: round(value, 6)
            for name, value in asdict(result.summary(metric)).items()
            if value is not None
        }
        for metric in result.metrics
    }
    return json.dumps(metrics, indent=2) + "\n"


def summary_json(result: Result, metrics: Sequence[str]) -> str:
    """Return `summary.json`: the means of a few metrics, which `dvc metrics diff` shows."""
    means = {metric: round(result.summary(metric).mean, 6) for metric in metrics}
    return json.dumps(means, indent=2) + "\n"


def closing_table(results: Sequence[Result], metrics: Sequence[str]) -> str:
    """Return the text that ends a run: the summary table, the search's notes, and warnings."""
    folds = len(results[0].folds)
    heading = f"Mean ± standard deviation over {folds} folds:\n" if folds > 1 else ""
    notes = choice_notes(results[0])
    if folds > 1 and len(notes) > _NOTES:
        notes = ["The report says what each fold's search selected."]
    warnings = [f"warning: {each}" for each in choice_warnings(results[0])]
    lines = [*notes, *warnings, *convergence_warnings(results)]
    return heading + summary_table(results, metrics).text() + "".join(f"{x}\n" for x in lines)
