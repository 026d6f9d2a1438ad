"""Measure one configuration on each of its folds."""

from typing import Any

from svmcrf.data.sequences import Column, Sequences
from svmcrf.evaluation.metrics import measure
from svmcrf.pipeline.jobs.task import Parts, Task


def run(task: Task) -> None:
    data, parts = task.load("data", Sequences), task.load("parts", Parts).by_name
    folds = [_fold(task, n, data.take(parts[f"fold-{n}"].apply)) for n in task.values["folds"]]
    task.save_json("folds.json", folds)


def _fold(task: Task, number: int, test: Sequences) -> dict[str, Any]:
    predicted = task.load(f"predicted-{number}", Column)
    roles = (f"svm_choice-{number}", f"crf_choice-{number}")
    choices = [task.load_json(role) for role in roles if role in task.inputs]
    return {
        "number": number,
        "metrics": measure(test.truth, predicted, test.offsets, task.values["span_mode"]),
        "chosen": {key: value for choice in choices for key, value in choice["values"].items()},
        "validation_loss": choices[-1]["loss"] if choices else None,
        "curve": task.load_json(f"history-{number}"),
    }
