"""The job that runs one step of the training plan, on files of the store."""

import warnings
from contextlib import chdir
from dataclasses import asdict
from typing import Any

from svmcrf.data.sequences import Sequences
from svmcrf.errors import require
from svmcrf.model.steps import VIEW, Run, StepOutputs, unused_outputs
from svmcrf.pipeline.checksums import checksum
from svmcrf.pipeline.jobs.task import FittedViews, Task
from svmcrf.pipeline.process import recorded_warnings


def run(task: Task) -> StepOutputs:
    """Run the job's step on one split, and save what it makes."""
    assert task.step is not None
    step, settings = task.step, task.settings(task.step.reads)
    step.load()  # this also imports the classes that its input files hold
    given: dict[str, Any] = {
        side: task.sequences(side) for side in ("fit", "apply") if side in step.needs
    }
    # An earlier step runs if any candidate needs it, so the chosen model may not read its files.
    chosen = task.settings()
    unused = unused_outputs(chosen) if step.runs(chosen) and not step.repeats else set()
    given |= {name: task.load(name, object) for name in {*step.needs} & {*task.inputs} - unused}
    options = {key: task.values[key] for key in ("explicit", "is_text") if key in task.values}
    with recorded_warnings() as raised:
        made = step.make(
            Run(settings, task.threads, candidates=task.candidates(), **options), given
        )
    for message in raised:
        warnings.warn(message, stacklevel=1)
    outputs: dict[str, Any] = dict(made)
    for name, value in outputs.items():
        if name.endswith("_choice"):
            task.save_json(f"{name}.json", asdict(value) | {"warnings": raised})
        else:
            task.save(f"{name}.npz", value)
    return made


def run_view(task: Task) -> None:
    """Put the whole data set through its encoder and gazetteers, once for all folds."""
    data = task.load("data", Sequences)
    with chdir(task.values["base"]):
        made = VIEW.make(Run(task.settings(), task.threads), {"data": data})
        for path, expected in task.values["files"]:
            require(checksum(path) == expected, f"{path}: changed while it was read; run again")
    task.save("viewed.npz", made["viewed"])
    task.save("viewers.npz", FittedViews(made["viewers"]))
