"""A user's files, as one data set."""

from dataclasses import replace
from typing import Any

import numpy as np

from svmcrf.data.readers.options import ReadOptions
from svmcrf.data.readers.read import read
from svmcrf.data.sequences import Sequences
from svmcrf.errors import require
from svmcrf.pipeline.checksums import checksum
from svmcrf.pipeline.jobs.task import Task


def run(task: Task) -> None:
    train, test = dict(task.values["train"]), dict(task.values["test"])
    data, reading = read_files(list(train), task.values["reading"])
    if test:
        boundary = len(data)
        data, _ = read([*train, *test], reading)
        data = replace(data, folds=(np.arange(len(data)) >= boundary).astype(np.int64))
    for path, expected in (train | test).items():
        require(checksum(path) == expected, f"{path}: changed while it was read; run again")
    task.save("sequences.npz", data)
    task.save("reading.npz", reading)


def read_files(paths: list[str], options: dict[str, Any]) -> tuple[Sequences, ReadOptions]:
    frozen: dict[str, Any] = {k: tuple(v) if isinstance(v, list) else v for k, v in options.items()}
    return read(paths, ReadOptions(**frozen))
