"""The job that searches for the settings left at `auto`, on one split's training sequences."""

import warnings
from dataclasses import asdict, replace

from svmcrf.model.order import Run
from svmcrf.pipeline.jobs.task import Task
from svmcrf.selection.method import choose_method


def run(task: Task) -> None:
    fit = task.sequences("fit")
    with warnings.catch_warnings(record=True, action="default", category=UserWarning) as raised:
        choice = choose_method(Run(task.settings(), task.threads), fit, task.values["explicit"])
    # The report compares with a first stage alone, which needs the text if there are no numbers.
    if not fit.numbers.shape[1]:
        choice = replace(choice, values=choice.values | {"svm.categories": True})
    messages = [str(each.message) for each in raised]
    task.save_json("method_choice.json", asdict(choice) | {"warnings": messages})
