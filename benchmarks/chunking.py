"""CoNLL-2000 chunking, from text files to a model, and from text to labels."""

import re
import tempfile
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks.crfsuite_peer import QUICK_CALIBRATION, Trainer, tag
from benchmarks.measuring import DOWNLOADS, ROOT, Ratio, score, settings_with, timed
from svmcrf.data.sequences import Sequences
from svmcrf.io.datasets.catalogue import DATASETS
from svmcrf.io.datasets.fetch import fetch, mirror
from svmcrf.io.readers.options import ReadOptions
from svmcrf.io.readers.read import read
from svmcrf.model.model import Model
from svmcrf.selection.training import train

F1 = 0.936
EPOCHS = (5, 10, 20)
TEMPLATE = (ROOT / "workflow" / "templates" / "chunking.txt").read_text()
# The two that did best on the last sixth of the training file, when trained on the rest.
PEERS = {
    "l2sgd": {"c2": 0.1, "feature.possible_transitions": True, **QUICK_CALIBRATION},
    "pa": {},
}


@dataclass(frozen=True)
class Attempt:
    name: str
    train_seconds: float
    tag_seconds: float
    f1: float


def chunking() -> Iterator[Ratio]:
    """Each side trains for more and more epochs, and its quickest run to reach the F1 counts."""
    archive = zipfile.ZipFile(fetch(DATASETS["conll2000"][0], DOWNLOADS, mirror()))
    with archive, tempfile.TemporaryDirectory() as folder:
        training, testing = (
            archive.extract(f"conll2000/{part}.txt", folder) for part in ("train", "test")
        )
        test = _read(testing)

        def attempt(name: str, fit: Callable[[], Any], label: Any, converting: float) -> Attempt:
            seconds, model = timed(fit)
            tagging, labels = timed(lambda: label(model), repeats=2)
            return Attempt(name, converting + seconds, tagging, score(test, labels, "span_f1"))

        def ours(epochs: int) -> Attempt:
            fit = partial(_train, training, epochs)
            return attempt("svmcrf", fit, lambda model: model.predict(_read(testing)).strings(), 0)

        def theirs(algorithm: str, epochs: int) -> Attempt:
            fit = partial(trainer.fit, algorithm, {**PEERS[algorithm], "max_iterations": epochs})
            name = f"python-crfsuite, {epochs} epochs of {algorithm}"
            return attempt(name, fit, lambda model: tag(model, _parse(testing)[0]), converting)

        _train(testing, 1)  # imports what it needs
        own = _quickest([ours])
        converting, trainer = timed(lambda: Trainer(*_parse(training)))
        peer = _quickest([partial(theirs, algorithm) for algorithm in PEERS])

    verdict = (3, f"F1 {peer.f1:.4f} and {own.f1:.4f}", own.f1 >= F1)
    work = f"CoNLL-2000 chunking, from text to a model with F1 {F1}"
    name = peer.name + " (still short of the F1)" * (peer.f1 < F1)
    yield Ratio(work, name, peer.train_seconds, own.train_seconds, *verdict)
    work = "CoNLL-2000 chunking, tagging from text"
    yield Ratio(work, "python-crfsuite", peer.tag_seconds, own.tag_seconds, *verdict)


def _quickest(ways: list[Callable[[int], Attempt]]) -> Attempt:
    """The quickest to reach the F1. If none does, the quickest full run is a lower bound."""
    for epochs in EPOCHS:
        attempts = [way(epochs) for way in ways]
        if good := [attempt for attempt in attempts if attempt.f1 >= F1]:
            break
    return min(good or attempts, key=lambda attempt: attempt.train_seconds)


def _read(path: str) -> Sequences:
    return read([path], ReadOptions("conll"))[0]


def _train(path: str, epochs: int) -> Model:
    settings = settings_with("chain", max_iterations=epochs)
    text = {"features.template": TEMPLATE, "features.min_count": 3}
    return train(_read(path), settings.updated(text))


def _parse(path: str) -> tuple[list[Any], list[list[str]]]:
    """The same templates in plain Python, a whole sentence at a time."""
    templates = [
        (line[1:3], [(int(row), int(column)) for row, column in re.findall(r"(-?\d+),(\d+)", line)])
        for line in TEMPLATE.splitlines()
        if line.startswith("U")
    ]
    items, labels = [], []
    for sentence in Path(path).read_text().strip().split("\n\n"):
        *columns, chunks = zip(*map(str.split, sentence.splitlines()), strict=True)
        padded, n = [("_B-2", "_B-1", *column, "_B+1", "_B+2") for column in columns], len(chunks)
        attributes = [["bias"] * n]
        for name, cells in templates:
            parts = [padded[column][2 + row : 2 + row + n] for row, column in cells]
            attributes.append(list(map("/".join, zip([name] * n, *parts, strict=True))))
        items.append(list(zip(*attributes, strict=True)))
        labels.append(list(chunks))
    return items, labels
