"""What every benchmark shares: clocks, data, and the rows that it reports."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from svmcrf.data.sequences import Column, Sequences
from svmcrf.evaluation.metrics import measure
from svmcrf.io.datasets.load import load_dataset
from svmcrf.settings.sections import Settings

ROOT = Path(__file__).parent.parent
DOWNLOADS = ROOT / "data" / "downloads"
RESULTS = ROOT / "results" / "benchmarks"

Result = TypeVar("Result")


@dataclass(frozen=True)
class Ratio:
    """The same work, done by a peer and by svmcrf."""

    work: str
    peer: str
    peer_seconds: float
    seconds: float
    target: float
    quality: str  # what each side achieved, the peer first
    as_good: bool  # without this, the ratio counts for nothing


@dataclass(frozen=True)
class Size:
    """Like a `Ratio`, in bytes."""

    work: str
    peer: str
    peer_bytes: int
    bytes: int
    target: float
    quality: str
    as_good: bool


@dataclass(frozen=True)
class Cost:
    work: str
    seconds: float


class Step(Cost):
    """A part of one fold's work."""


@dataclass(frozen=True)
class Budget:
    """A whole command, against a fixed limit on its time or its memory."""

    work: str
    seconds: float
    megabytes: float
    limit: str
    met: bool


@dataclass(frozen=True)
class Growth:
    size: str
    train_seconds: float
    tag_seconds: float
    megabytes: float
    accuracy: float


def timed(
    work: Callable[[], Result], repeats: int = 1, clock: Callable[[], float] = time.process_time
) -> tuple[float, Result]:
    """The least time of `repeats` runs, and the result."""
    times = []
    for _ in range(repeats):
        start = clock()
        result = work()
        times.append(clock() - start)
    return min(times), result


def in_turn(
    ways: list[Callable[[], Any]], rounds: int, clock: Callable[[], float] = time.process_time
) -> tuple[list[float], list[Any]]:
    """Each way's least time, and its result. Taking turns gives all the same disturbances."""
    times = []
    for _ in range(rounds):
        seconds, results = zip(*(timed(way, 1, clock) for way in ways), strict=True)
        times.append(seconds)
    return np.min(times, axis=0).tolist(), list(results)


@cache
def letters() -> Sequences:
    return load_dataset("ocr", DOWNLOADS)


def ocr_parts() -> tuple[Sequences, Sequences]:
    """Fold 0, and the other nine: a small training set and its test set, or the reverse."""
    data = letters()
    return data.take(np.flatnonzero(data.folds == 0)), data.take(np.flatnonzero(data.folds != 0))


def text_parts(name: str) -> tuple[Sequences, Sequences]:
    """A corpus's training part and its test part."""
    data = load_dataset(name, DOWNLOADS)
    return data.take(np.flatnonzero(data.folds == 0)), data.take(np.flatnonzero(data.folds == 1))


def words_of(data: Sequences) -> list[list[str]]:
    return data.split(next(iter(data.text.values())).strings())


def settings_with(name: str, **crf: Any) -> Settings:
    """The paper's settings, with this feature set and these `crf` values."""
    return Settings().updated({"features.set": name} | {f"crf.{k}": v for k, v in crf.items()})


def score(test: Sequences, predicted: list[str], metric: str = "accuracy_per_char") -> float:
    return measure(test.truth, Column.of(predicted), test.offsets)[metric]
