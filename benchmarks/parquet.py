"""Reading a Parquet file, against pandas."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.measuring import Ratio, in_turn
from svmcrf.io.readers.options import ReadOptions
from svmcrf.io.readers.read import read

ROWS, COLUMNS, SEQUENCE_LENGTH = 100_000, 20, 100
TARGET = 1 / 3  # svmcrf may take three times as long, since it also assigns roles and checks values


def parquet() -> Iterator[Ratio]:
    """Read a table of floats that has a sequence id and a label in each row."""
    rng = np.random.default_rng(0)
    names = [f"x{number}" for number in range(COLUMNS)]
    frame = pd.DataFrame(rng.normal(size=(ROWS, COLUMNS)), columns=names)
    frame["sequence"] = np.arange(ROWS) // SEQUENCE_LENGTH
    frame["label"] = rng.choice(["rest", "walk", "run"], ROWS)
    with tempfile.TemporaryDirectory() as folder:
        path = str(Path(folder) / "table.parquet")
        frame.to_parquet(path)
        ways = [lambda: pd.read_parquet(path), lambda: read([path], ReadOptions())[0]]
        seconds, (theirs, ours) = in_turn(ways, 15)
    same_labels = ours.truth.strings() == theirs["label"].tolist()
    same = same_labels and np.array_equal(ours.numbers, theirs[names])
    work = f"reading {ROWS:,} x {COLUMNS} float64 values from Parquet, with ids and labels"
    verdict = "the same values" if same else "other values"
    yield Ratio(work, "pandas.read_parquet", *seconds, TARGET, verdict, same)
