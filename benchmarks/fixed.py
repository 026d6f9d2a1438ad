"""What a command costs before it does any real work, in wall time."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.measuring import DOWNLOADS, Cost, ocr_parts, timed
from svmcrf.data.sequences import Sequences
from svmcrf.io.datasets.catalogue import MIRROR_VARIABLE

TRAIN = ("svmcrf", "train", "train.csv", "-o", "model", "--threads", "1")
TAG = ("svmcrf", "tag", "model", "short.csv")
ONE_FOLD = ("snakemake", "--cores", "2", "--config", "split={folds: [0]}")


def fixed() -> Iterator[Cost]:
    with tempfile.TemporaryDirectory() as folder:
        write_letters(folder)
        yield Cost("`svmcrf --help`", _run(("svmcrf", "--help"), folder, 3))
        _run(TRAIN, folder)
        yield Cost("`svmcrf tag`, one word with a two-stage model", _run(TAG, folder, 3))
        _run(("svmcrf", "init", "."), folder)
        _run(ONE_FOLD, folder, **{MIRROR_VARIABLE: os.environ.get(MIRROR_VARIABLE, str(DOWNLOADS))})
        yield Cost("`snakemake` with nothing to do, one fold", _run(ONE_FOLD, folder, 2))


def _run(command: tuple[str, ...], folder: str, repeats: int = 1, **variables: str) -> float:
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = {**os.environ, "PATH": path, **variables}

    def run() -> None:
        done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
        if done.returncode:
            raise SystemExit(f"{' '.join(command)} failed:\n{done.stderr}")

    return timed(run, repeats, time.perf_counter)[0]


def write_letters(folder: str) -> None:
    small, _ = ocr_parts()
    _write_table(small.take(np.arange(0, len(small), 6)), Path(folder, "train.csv"))
    _write_table(small.take(np.array([1])), Path(folder, "short.csv"))


def _write_table(data: Sequences, path: Path) -> None:
    header = ["sequence", "label", *(f"p{j}" for j in range(data.numbers.shape[1]))]
    words = np.repeat(np.arange(len(data)), data.lengths)
    table = np.column_stack([words, data.truth.strings(), data.numbers.astype(int)])
    np.savetxt(path, table, "%s", ",", header=",".join(header), comments="")
