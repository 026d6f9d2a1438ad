"""Select among the `svm` section's candidates, judging the first stage alone."""

from dataclasses import asdict

from svmcrf.model.selection import select_first
from svmcrf.pipeline.jobs.task import Task


def run(task: Task) -> None:
    fit, validation = task.fit_and_validation()
    choice = select_first(fit, validation, task.settings(), task.candidates(), task.threads)
    task.save_json("svm_choice.json", asdict(choice))
