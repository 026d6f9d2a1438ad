"""The jobs that run a stage of `model/order.py` on files of the store."""

from contextlib import chdir
from importlib import import_module
from typing import Any, get_type_hints

from svmcrf.data.sequences import Sequences
from svmcrf.errors import require
from svmcrf.model.order import STAGES, VIEW, Run, Stage, StageOutputs
from svmcrf.pipeline.checksums import checksum
from svmcrf.pipeline.jobs.task import FittedViews, Task


def run_view(task: Task) -> None:
    """Put the whole data set through its encoder and gazetteers, once for all folds."""
    data = task.load("data", Sequences)
    with chdir(task.values["base"]):
        made = VIEW.make(Run(task.settings(), task.threads), {"data": data})
        for path, expected in task.values["files"]:
            require(checksum(path) == expected, f"{path}: changed while it was read; run again")
    task.save("viewed.npz", made["viewed"])
    task.save("viewers.npz", FittedViews(made["viewers"]))


def run(task: Task) -> StageOutputs:
    """Run the stage that the job is named after on one split, and save what it makes."""
    stage = next(stage for stage in STAGES if stage.name == task.kind)
    settings = task.settings(stage.reads)
    # An earlier stage runs if any candidate needs it, so the chosen model may not read its files.
    skipped = {name for each in STAGES if not each.runs(settings) for name in each.makes}
    given: dict[str, Any] = {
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
    """Return the class of each of the stage's inputs, from its function's type hints."""
    _, *needed, _ = get_type_hints(import_module(stage.module).run).values()
    return dict(zip(stage.needs, needed, strict=True))
