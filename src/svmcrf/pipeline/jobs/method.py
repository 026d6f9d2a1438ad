"""Choose what was left at `auto`, on one part's training sequences alone."""

import warnings
from dataclasses import asdict, replace

from svmcrf.model.order import Run
from svmcrf.pipeline.jobs.task import Task
from svmcrf.selection.method import choose_method


def run(task: Task) -> None:
    fit = task.sequences("fit")
    with warnings.catch_warnings(record=True, action="default", category=UserWarning) as raised:
        choice = choose_method(Run(task.settings(), task.threads), fit, task.values["written"])
    if not fit.numbers.shape[1]:  # the report's baseline is a first stage, whichever model won
        choice = replace(choice, values=choice.values | {"svm.categories": True})
    said = [str(each.message) for each in raised]
    task.save_json("method_choice.json", asdict(choice) | {"warnings": said})
