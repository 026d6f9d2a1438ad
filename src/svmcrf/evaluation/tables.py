"""Results as text: tables for a terminal, Markdown or CSV, and a run's `metrics.json`."""

import csv
import io
import json
import re
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import asdict, dataclass

from svmcrf.evaluation.label_comparison import LabelComparison
from svmcrf.evaluation.metrics import METRICS
from svmcrf.evaluation.results import Result, Summary
from svmcrf.io.readers.source import counted
from svmcrf.storage.spreadsheet import escape_formula

HANDWRITING = "ocr"  # the data set whose items are characters, and whose sequences are words
_HANDWRITING_TITLES = {
    "accuracy_per_char": "accuracy per character",
    "accuracy_per_word": "accuracy per word",
}
COUNTS = ("true_segments", "predicted_segments", "unlabelled_items")
_FURTHER_METRICS = {  # those shown after the main ones, by the kind of data
    "spans": ("span_calibration_error", "sequence_accuracy"),
    "signal": (
        *("edit_error", "boundary_f1", "boundary_error", "kappa", "accuracy_per_word"),
        *("calibration_error", "true_segments", "predicted_segments"),
    ),
    "items": ("average_loss", "sequence_accuracy", "macro_f1", "kappa", "calibration_error"),
}
_NOTES = 8  # a run of several folds prints at most this many of the searches' notes


@dataclass(frozen=True)
class Table:
    """A table of text. The first `names` columns are aligned left, and the rest right."""

    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    names: int = 1

    def without_empty_columns(self) -> "Table":
        kept = [i for i in range(len(self.header)) if any(row[i] for row in self.rows)]
        header, *rows = ([row[i] for i in kept] for row in (self.header, *self.rows))
        return Table(header, rows, sum(i < self.names for i in kept))

    def text(self) -> str:
        rows = [[c if c.isprintable() else repr(c) for c in row] for row in self.rows]
        lines = self._padded([self.header, *rows])
        return "".join("  ".join(line).rstrip() + "\n" for line in lines)

    def markdown(self) -> str:
        rule = [":--" if i < self.names else "--:" for i in range(len(self.header))]
        header, *rows = ([markdown_text(cell) for cell in row] for row in (self.header, *self.rows))
        return "\n".join(f"| {' | '.join(line)} |" for line in self._padded([header, rule, *rows]))

    def _padded(self, lines: Sequence[Sequence[str]]) -> list[list[str]]:
        widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
        return [
            [(c.ljust if i < self.names else c.rjust)(widths[i]) for i, c in enumerate(line)]
            for line in lines
        ]


def title(metric: str, dataset: str = "") -> str:
    """Return a metric's name for display, which for handwriting speaks of characters and words."""
    if dataset == HANDWRITING and metric in _HANDWRITING_TITLES:
        return _HANDWRITING_TITLES[metric]
    return METRICS[metric].title if metric in METRICS else metric.replace("_", " ")


def exact_titles(comparison: LabelComparison) -> dict[str, str]:
    """Return the titles of the metrics that depend on an option or a unit, with that stated."""
    scale, within = comparison.scale, comparison.scale.text(comparison.boundary_tolerance)
    if comparison.tolerance_in_items % 1:
        within += f", rounded down to {counted(int(comparison.tolerance_in_items), 'item')}"
    return {
        "span_f1": f"span F1 ({comparison.span_mode})",
        "boundary_f1": f"boundary F1 (within {within})",
        "boundary_error": f"boundary error ({scale.unit})",
    }


def main_metrics(measured: Collection[str], is_signal: bool) -> tuple[str, ...]:
    """Return the few metrics that sum up a result on this kind of data, the main one first."""
    if "span_f1" in measured:
        return ("span_f1", "span_precision", "span_recall")
    if is_signal:
        return ("accuracy", "macro_f1", "segment_f1")
    return ("accuracy_per_char", "accuracy_per_word")


def shown_metrics(measured: dict[str, float], is_signal: bool) -> list[str]:
    """Return the names that are worth showing for this kind of data, the main ones first."""
    kind = "spans" if "span_f1" in measured else "signal" if is_signal else "items"
    names = (*main_metrics(measured, is_signal), *_FURTHER_METRICS[kind], "unlabelled_items")
    return [name for name in names if name in measured and (name in METRICS or measured[name])]


def metric_table(results: Sequence[Result], is_signal: bool, titles: dict[str, str]) -> Table:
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
        for metric in shown_metrics({m: main.summary(m).mean for m in main.metrics}, is_signal)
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


def fraction(value: float | None) -> str:
    return "" if value is None else f"{value:.4f}"


def signed(value: float) -> str:
    return f"{value:+z.4f}"


def spread(summary: Summary, mean: Callable[[float], str] = fraction) -> str:
    return mean(summary.mean) + ("" if summary.sd is None else f" ± {fraction(summary.sd)}")


def markdown_text(text: str) -> str:
    """Escape text, and join it into one line, so that Markdown shows it literally."""
    return re.sub(r"([\\`*\[\]<>|&$~#]|\b_|_\b)", r"\\\1", " ".join(text.split()))


def csv_text(header: Sequence[str], rows: Iterable[Sequence[str | float | None]]) -> str:
    return csv_lines([header, *rows])


def csv_lines(rows: Iterable[Sequence[str | float | None]]) -> str:
    """Format rows as CSV.

    None gives an empty cell. Text that a spreadsheet would run as a formula gets an apostrophe in
    front.
    """
    out = io.StringIO()
    csv.writer(out, lineterminator="\n").writerows(map(csv_cell, row) for row in rows)
    return out.getvalue()


def csv_cell(value: str | float | None) -> str | float | None:
    if isinstance(value, str):
        return escape_formula(value.replace("\r", " "))
    return None if value is None else round(value, 6)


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
