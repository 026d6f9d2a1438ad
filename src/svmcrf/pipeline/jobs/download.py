"""A public data set, checked by hash."""

from pathlib import Path

from svmcrf.io.datasets.load import load_dataset
from svmcrf.pipeline.jobs.task import Task


def run(task: Task) -> None:
    values = task.values
    task.save("dataset.npz", load_dataset(values["name"], Path(values["folder"]), values["source"]))
