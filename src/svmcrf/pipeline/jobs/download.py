"""The jobs of the stage `download`, which get the data: a public data set, or a user's files."""

from contextlib import chdir
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from svmcrf.data.sequences import Sequences
from svmcrf.errors import require
from svmcrf.io.copies import warn_of_copies
from svmcrf.io.data_checks import warn_of_suspect_data
from svmcrf.io.datasets.load import load_dataset
from svmcrf.io.readers.options import ReadOptions
from svmcrf.io.readers.read import read
from svmcrf.pipeline.checksums import checksum
from svmcrf.pipeline.jobs.task import Task
from svmcrf.pipeline.process import recorded_warnings


def run(task: Task) -> None:
    """Fetch a public data set, whose files are checked against their hashes."""
    values = task.values
    task.save("dataset.npz", load_dataset(values["name"], Path(values["folder"]), values["source"]))


def run_read(task: Task) -> None:
    """Read a user's training and test files as one data set."""
    _, data, reading, warnings = read_files(task.values, task.values["base"])
    task.save("sequences.npz", data)
    task.save("reading.npz", reading)
    task.save_json("warnings.json", warnings)


def read_files(
    values: dict[str, Any], base: str
) -> tuple[Sequences, Sequences, ReadOptions, list[str]]:
    """Read the files in a `DataSource`'s values.

    Return the training data, the training and test data together, the reading options as they were
    resolved, and the warnings.
    """
    train, test = dict(values["train"]), dict(values["test"])
    options: Any = {k: tuple(v) if isinstance(v, list) else v for k, v in values["reading"].items()}
    with chdir(base), recorded_warnings() as warnings:
        training, reading = read(list(train), ReadOptions(**options))
        warn_of_suspect_data(training, reading)
        data = training
        if test:
            data, _ = read([*train, *test], reading)
            data = replace(data, folds=(np.arange(len(data)) >= len(training)).astype(np.int64))
        warn_of_copies(data)
        for path, expected in (train | test | dict(values["intervals"])).items():
            require(checksum(path) == expected, f"{path}: changed while it was read; run again")
    return training, data, reading, warnings
