"""The jobs of the stage `download`, which get the data: a public data set, or a user's files."""

from contextlib import chdir
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from svmcrf.data.sequences import Sequences
from svmcrf.io.copies import warn_of_copies
from svmcrf.io.data_checks import warn_of_suspect_data
from svmcrf.io.datasets.load import load_dataset
from svmcrf.io.readers.options import ReadOptions
from svmcrf.io.readers.read import read
from svmcrf.io.recordings.reader import ItemsOf
from svmcrf.pipeline.checksums import require_unchanged
from svmcrf.pipeline.jobs.frames import Preview, cached_items
from svmcrf.pipeline.jobs.task import Task
from svmcrf.pipeline.process import recorded_warnings


def run(task: Task) -> None:
    """Fetch a public data set, whose files are checked against their hashes."""
    values = task.values
    task.save("dataset.npz", load_dataset(values["name"], Path(values["folder"]), values["source"]))


def run_read(task: Task) -> None:
    """Read a user's training and test files as one data set."""
    items = partial(cached_items, task)
    _, data, reading, warnings = read_files(task.values, task.values["base"], items)
    task.save("sequences.npz", data)
    task.save("reading.npz", reading)
    task.save_json("warnings.json", warnings)


def read_files(
    values: dict[str, Any], base: str, items: ItemsOf
) -> tuple[Sequences, Sequences, ReadOptions, list[str]]:
    """Read the files in a `DataSource`'s values.

    Return the training data, the training and test data together, the reading options as they were
    resolved, and the warnings. `items` gives the items of any recordings.
    """
    train, test = dict(values["train"]), dict(values["test"])
    options: Any = {k: tuple(v) if isinstance(v, list) else v for k, v in values["reading"].items()}
    with chdir(base), recorded_warnings() as warnings:
        training, reading = read(list(train), ReadOptions(**options), items)
        warn_of_suspect_data(training, reading)
        data = training
        if test:
            data, _ = read([*train, *test], reading, items)
            data = replace(data, folds=(np.arange(len(data)) >= len(training)).astype(np.int64))
        if not isinstance(items, Preview) or items.is_exact:
            warn_of_copies(data)
        require_unchanged([*values["train"], *values["test"], *values["intervals"]])
    return training, data, reading, warnings
