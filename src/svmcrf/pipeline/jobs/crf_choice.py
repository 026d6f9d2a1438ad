"""Select among the candidates of the `discretize`, `features` and `crf` sections."""

from dataclasses import asdict

from svmcrf.model.selection import select_second
from svmcrf.pipeline.jobs.task import Task


def run(task: Task) -> None:
    choice = select_second(
        *task.fit_and_validation(),
        task.scores("fit"),
        task.scores("apply"),
        task.settings(),
        task.candidates(),
        task.threads,
    )
    task.save_json("crf_choice.json", asdict(choice))
