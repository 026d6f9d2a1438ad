"""Run any stage of `model/order.py` on one part."""

from importlib import import_module
from typing import get_type_hints

from svmcrf.model.order import STAGES, Run, Stage, StageOutputs
from svmcrf.pipeline.jobs.task import Task


def run(task: Task) -> StageOutputs:
    stage = next(stage for stage in STAGES if stage.name == task.kind)
    settings = task.settings(stage.reads)
    # A choice of features may have done away with a stage that ran for the other candidates.
    skipped = {name for each in STAGES if not each.runs(settings) for name in each.makes}
    given: StageOutputs = {
        side: task.sequences(side) for side in ("fit", "apply") if side in stage.needs
    }
    for name, expected in _classes(stage).items():
        if name in task.inputs and name not in skipped:
            given[name] = task.load(name, expected)
    made = stage.make(Run(settings, task.threads), given)
    for name, value in made.items():
        task.save(f"{name}.npz", value)
    return made


def _classes(stage: Stage) -> dict[str, type]:
    """The class of each thing that the stage needs, as its function declares it."""
    _, *needed, _ = get_type_hints(import_module(stage.module).run).values()
    return dict(zip(stage.needs, needed, strict=True))
