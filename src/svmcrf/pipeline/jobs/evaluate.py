"""The job that measures one configuration on each of its folds, and the reader of its file."""

import json
from pathlib import Path
from typing import Any

from svmcrf.data.scores import Confidence
from svmcrf.data.sequences import Column, Sequences
from svmcrf.errors import require
from svmcrf.evaluation.breakdown import figures_by_type
from svmcrf.evaluation.item_times import time_scale_of
from svmcrf.evaluation.label_comparison import LabelComparison
from svmcrf.evaluation.metrics import figures
from svmcrf.evaluation.results import Curve, FoldResult, Result
from svmcrf.model.profile import Profile, rows_without_inputs
from svmcrf.pipeline.jobs.task import Splits, Task
from svmcrf.selection.plan import CHOOSING


def run(task: Task) -> None:
    data, parts = task.load("data", Sequences), task.load("parts", Splits).by_name
    folds = [_fold(task, n, data.take(parts[f"fold-{n}"].apply)) for n in task.values["folds"]]
    if "settings" in task.values:  # the user gave test files
        for fold in folds:
            split, settings = (
                parts[f"fold-{fold['number']}"],
                task.settings().updated(fold["chosen"]),
            )
            test, profile = data.take(split.apply), Profile.of(data.take(split.fit))
            found = profile.shift_warnings(test, settings) + rows_without_inputs(test)
            fold["warnings"] += [f"data.test: {message}" for message in found]
    task.save_json("folds.json", folds)


def read_result(path: Path, labels: dict[str, str], published: dict[str, float]) -> Result:
    """Read the `folds.json` that `run` wrote, as a result for tables and reports."""
    folds = []
    for fields in json.loads(path.read_bytes()):
        history, curve = fields.pop("curve"), None
        if history["values"]:
            curve = Curve(**history | {"values": tuple(history["values"])})
        folds.append(FoldResult(**fields, curve=curve))
    return Result(**labels, folds=tuple(folds), published=published)


def _fold(task: Task, number: int, test: Sequences) -> dict[str, Any]:
    require(
        test.truth.known().any(),
        f"fold {number} has no labelled item to test on; leave out the sequences that have none",
    )
    confidence = task.load(f"confidence-{number}", Confidence)
    comparison = LabelComparison(
        test.truth,
        task.load(f"predicted-{number}", Column),
        test.offsets,
        task.values["span_mode"],
        confidence.values if len(confidence.values) else None,
        task.values["background"],
        time_scale_of(test),
        task.values["tolerance"],
        confidence.of_spans,
    )
    roles = (f"{step.name}-{number}" for step in CHOOSING)
    choices = [task.load_json(role) for role in roles if role in task.inputs]
    losses = [choice["loss"] for choice in choices if choice["trials"]]
    return {
        "number": number,
        "metrics": figures(comparison) | figures_by_type(comparison),
        "span_mode": comparison.span_mode,
        "chosen": {key: value for choice in choices for key, value in choice["values"].items()},
        "validation_loss": losses[-1] if losses else None,
        "trials": [trial for choice in choices for trial in choice["trials"]],
        "won": [_winner(choice) for choice in choices if choice["trials"]],
        "notes": [note for choice in choices for note in choice["notes"]],
        "warnings": [warning for choice in choices for warning in choice["warnings"]],
        "curve": task.load_json(f"history-{number}"),
    }


def _winner(choice: dict[str, Any]) -> dict[str, Any]:
    """Return the values of the trial that was chosen, which is known by its loss."""
    return min(choice["trials"], key=lambda trial: abs(trial[1] - choice["loss"]))[0]
