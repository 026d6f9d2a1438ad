"""The report on a run, the data of its plots, and its predictions as a table."""

from collections.abc import Iterator

from svmcrf.data.sequences import Column, Sequences
from svmcrf.evaluation.plot_data import write_plot_data
from svmcrf.evaluation.predictions import Predictions
from svmcrf.evaluation.report import write_report
from svmcrf.evaluation.tables import csv_text
from svmcrf.pipeline.jobs.task import Parts, Task
from svmcrf.pipeline.outcomes import read_result
from svmcrf.storage.atomic import write_text

_COLUMNS = ("fold", "sequence", "position", "label", "predicted")


def run(task: Task) -> None:
    data, parts = task.load("data", Sequences), task.load("parts", Parts).by_name
    result, *parents = (
        read_result(task.inputs[f"folds-{name}"], labels, published)
        for name, (labels, published) in task.values["runs"].items()
    )
    by_fold = {
        fold.number: Predictions(
            parts[f"fold-{fold.number}"].apply,
            task.load(f"predicted-main-{fold.number}", Column),
            task.optional(f"predicted-first-stage-{fold.number}", Column),
        )
        for fold in result.folds
    }
    predictions, image = list(by_fold.values()), task.values["image"]
    shape = (image[0], image[1]) if image else None
    write_report(task.folder / "report.html", result, parents, data, predictions, shape)
    write_plot_data(task.folder, result, parents, data, predictions)
    write_text(task.folder / "predictions.csv", csv_text(_COLUMNS, _rows(data, by_fold)))


def _rows(data: Sequences, by_fold: dict[int, Predictions]) -> Iterator[tuple]:
    truth = data.split(data.truth.strings())
    for fold, predictions in by_fold.items():
        predicted = iter(predictions.predicted.strings())
        for sequence in predictions.sequences.tolist():
            for position, label in enumerate(truth[sequence]):
                yield fold, sequence, position, label, next(predicted)
