"""The whole data set through its encoder and gazetteers, once for all folds and later settings."""

from contextlib import chdir

from svmcrf.data.sequences import Sequences
from svmcrf.errors import require
from svmcrf.model.order import VIEW, Run
from svmcrf.pipeline.checksums import checksum
from svmcrf.pipeline.jobs.task import FittedViews, Task


def run(task: Task) -> None:
    data = task.load("data", Sequences)
    with chdir(task.values["base"]):
        made = VIEW.make(Run(task.settings(), task.threads), {"data": data})
        for path, expected in task.values["files"]:
            require(checksum(path) == expected, f"{path}: changed while it was read; run again")
    task.save("viewed.npz", made["viewed"])
    task.save("viewers.npz", FittedViews(made["viewers"]))
