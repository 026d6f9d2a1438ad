"""The job that selects among `{select: [...]}` candidates, on one fold's validation split."""

from dataclasses import asdict
from importlib import import_module
from typing import Any, cast, get_args, get_type_hints

from svmcrf.model.order import STAGES, Run, StageOutputs
from svmcrf.pipeline.jobs.task import Task
from svmcrf.selection.choosing import ROUNDS


def run(task: Task) -> None:
    given: dict[str, Any] = {side: task.sequences(side) for side in ("fit", "apply")}
    for stage in STAGES:
        if stage.makes[0] in task.inputs:
            classes = get_args(get_type_hints(import_module(stage.module).run)["return"])
            given |= {
                name: task.load(name, c) for name, c in zip(stage.makes, classes, strict=True)
            }
    round_ = next(each for each in ROUNDS if each.name == task.kind)
    choice = round_.choose(
        Run(task.settings(), task.threads), task.candidates(), cast(StageOutputs, given)
    )
    task.save_json(f"{task.kind}.json", asdict(choice))
