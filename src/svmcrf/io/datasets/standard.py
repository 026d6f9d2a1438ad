"""The data sets that come in formats which the readers know."""

import tempfile
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np

from svmcrf.data.sequences import Column, Sequences
from svmcrf.io.readers.options import ReadOptions
from svmcrf.io.readers.read import read

_STRAY_PHASES = {"Preparação": "Preparation"}  # one frame of b1 is labelled in Portuguese


def parse_ewt(train: Path, test: Path) -> Sequences:
    return _train_and_test(str(train), str(test), ReadOptions("conllu", label="XPOS"))


def parse_conll2000(path: Path) -> Sequences:
    with zipfile.ZipFile(path) as archive, tempfile.TemporaryDirectory() as scratch:
        train, test = (archive.extract(f"conll2000/{n}.txt", scratch) for n in ("train", "test"))
        return _train_and_test(train, test, ReadOptions("conll"))


def parse_gesture(*recordings: Path) -> Sequences:
    """A recording is a sequence, and the first letter of its name is the person."""
    options = ReadOptions("csv", "phase", sequence="", group_pattern="^.", ignore=("timestamp",))
    data, _ = read(list(map(str, recordings)), options)
    phases = [_STRAY_PHASES.get(phase, phase) for phase in data.truth.strings()]
    return replace(data, labels=Column.of(phases))


def _train_and_test(train: str, test: str, options: ReadOptions) -> Sequences:
    """Fold 0 is the training file, and fold 1 the test file."""
    data, _ = read([train, test], options)
    tested = len(read([test], options)[0])
    return replace(data, folds=np.repeat([0, 1], [len(data) - tested, tested]))
