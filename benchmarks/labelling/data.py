"""The study's four data sets. `docs/results/labelling.md` has the credits.

Each gives a pool and the data to measure on. The method was chosen with `development`, which leaves
the test parts unread.
"""

import csv
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from benchmarks.fields.data import people
from benchmarks.measuring import DOWNLOADS
from svmcrf.data.sequences import Sequences
from svmcrf.io.datasets.catalogue import DataFile
from svmcrf.io.datasets.fetch import fetch, mirror
from svmcrf.io.datasets.load import DEVELOPMENT, TEST, TRAIN, load_dataset
from svmcrf.io.readers.options import ReadOptions
from svmcrf.io.readers.read import read

_WLP = (
    "https://raw.githubusercontent.com/chaitanya2334/WLP-Dataset/"
    "1f51ae6e620a5aa3590acf725713f430783f56d7"
)


@dataclass(frozen=True)
class Task:
    parts: Callable[[bool], tuple[Sequences, Sequences]]
    sizes: tuple[int, ...]  # the labelled items after each round; the first round is random
    is_text: bool

    @property
    def metrics(self) -> tuple[str, ...]:
        return ("span_f1",) if self.is_text else ("accuracy", "macro_f1")


def _ncbi_disease(development: bool) -> tuple[Sequences, Sequences]:
    data = load_dataset("ncbi-disease", DOWNLOADS)
    held = DEVELOPMENT if development else TEST
    return _where(data, data.folds == TRAIN), _where(data, data.folds == held)


def _wlp(development: bool) -> tuple[Sequences, Sequences]:
    """Each line of a protocol is a record. Every fourth training protocol is for development."""
    pool = _protocols("train")
    if not development:
        return pool, _protocols("test")
    assert pool.groups
    return _where(pool, pool.groups.codes % 4 > 0), _where(pool, pool.groups.codes % 4 == 0)


def protocol_files(part: str) -> list[str]:
    """Fetch the `.txt` and `.ann` files of the part `train` or `test`, and return their paths."""
    paths = []
    with Path(__file__).with_name("files.csv").open() as listing:
        for path, size, sha256 in csv.reader(listing):
            if path.startswith(f"wlp/{part}/"):
                file = DataFile(path, int(size), sha256, _WLP + path.removeprefix("wlp"))
                paths.append(str(fetch(file, DOWNLOADS, mirror())))
    return paths


def _protocols(part: str) -> Sequences:
    texts = [path for path in protocol_files(part) if path.endswith(".txt")]
    return read(texts, ReadOptions("brat"))[0]


def _hapt(development: bool) -> tuple[Sequences, Sequences]:
    return people(1, 2, 3, 4), people(5, 6) if development else people(22, 23, 24)


def _gesture(development: bool) -> tuple[Sequences, Sequences]:
    """Each person's third story is for the test, and the only second story for development."""
    data = load_dataset("gesture", DOWNLOADS)
    assert data.names
    story = np.array([int(name[1]) for name in data.names.strings()])
    held = 2 if development else 3
    return _where(data, story < held), _where(data, story == held)


def _where(data: Sequences, mask: np.ndarray) -> Sequences:
    return data.take(np.flatnonzero(mask))


TASKS = {
    "ncbi-disease": Task(_ncbi_disease, (1000, 2000, 4000, 6000, 9000, 12000, 15000), True),
    "wlp": Task(_wlp, (500, 1000, 2000, 3000, 4500, 6000), True),
    "hapt": Task(_hapt, (3000, 6000, 9000, 12000, 16000, 20000), False),
    "gesture": Task(_gesture, (400, 800, 1200, 1600, 2000), False),
}
