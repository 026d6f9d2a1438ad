"""The job that reports on a run: its metrics, HTML report, tables and final settings."""

from svmcrf.config.params_file import resolved_params
from svmcrf.data.scores import Confidence
from svmcrf.data.sequences import Column, Sequences
from svmcrf.evaluation.csv_files import write_item_files, write_plot_data
from svmcrf.evaluation.predictions import PooledPredictions, Predictions, commonest_label
from svmcrf.evaluation.report import ReportHeader, write_report
from svmcrf.evaluation.tables import closing_table, metrics_json
from svmcrf.io.readers.options import ReadOptions
from svmcrf.io.summary import describe
from svmcrf.pipeline.jobs.evaluate import read_result
from svmcrf.pipeline.jobs.task import Split, Splits, Task
from svmcrf.storage.atomic import write_text


def run(task: Task) -> None:
    data, parts = task.load("data", Sequences), task.load("parts", Splits).by_name
    results = [
        read_result(task.inputs[f"folds-{name}"], labels, published)
        for name, (labels, published) in task.values["runs"].items()
    ]
    folds = results[0].folds
    predictions = [_predictions(task, data, parts[f"fold-{f.number}"], f.number) for f in folds]
    tested = PooledPredictions(data, predictions, folds[0].span_mode)
    reading, image = task.optional("reading", ReadOptions), task.values["image"]
    opening = ReportHeader(
        read=describe(data, reading) if reading else (),
        chosen=task.values.get("chosen", {}),
        warnings=task.load_json("warnings") if "warnings" in task.inputs else (),
    )
    shape = (image[0], image[1]) if image else None
    write_report(task.folder / "report.html", results, tested, shape, opening)
    write_plot_data(task.folder, results, tested)
    write_item_files(task.folder, tested)
    write_text(task.folder / "metrics.json", metrics_json(results[0]))
    write_text(task.folder / "summary.txt", f"\n{closing_table(results).rstrip()}\n\n")
    resolved = resolved_params(task.settings(), task.values["project"], task.values["templates"])
    write_text(task.folder / "resolved.yaml", resolved)


def _predictions(task: Task, data: Sequences, part: Split, fold: int) -> Predictions:
    confidence = task.optional(f"confidence-main-{fold}", Confidence)
    return Predictions(
        part.apply,
        task.load(f"predicted-main-{fold}", Column),
        task.optional(f"predicted-first-stage-{fold}", Column),
        confidence.values if confidence and len(confidence.values) else None,
        commonest_label(data.truth.take(data.rows(part.fit))),
        fold,
    )
