"""python-crfsuite, used as quickly as it can be."""

import tempfile
import time
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import pycrfsuite

from svmcrf.data.scores import Scores
from svmcrf.data.sequences import Sequences
from svmcrf.features.layout import Features

# The objective of Hoefel and Elkan's sets: sigma is 1, and every attribute has every label.
_HOEFEL = {"c2": 0.5, "feature.possible_states": True, "feature.possible_transitions": True}
# By default, choosing the rate costs as much as 10 to 20 epochs of a small fold.
QUICK_CALIBRATION = {"calibration.samples": 100, "calibration.candidates": 3}
HOEFEL_SGD = {**_HOEFEL, **QUICK_CALIBRATION}
# A long memory saves iterations; `delta` stops them soon after they are within 0.1% of the optimum.
HOEFEL_LBFGS = {**_HOEFEL, "num_memories": 50, "delta": 3e-4}


class Trainer(pycrfsuite.Trainer):
    """Notes the CPU time and the objective after each iteration."""

    def __init__(self, items: Iterable[Any], labels: Iterable[list[str]]) -> None:
        super().__init__(verbose=False)
        for x, y in zip(items, labels, strict=True):
            self.append(x, y)

    def fit(self, algorithm: str, parameters: dict[str, Any]) -> bytes:
        self.select(algorithm)
        self.set_params(parameters)
        self.curve: list[tuple[float, float]] = []
        self.started = time.process_time()
        with tempfile.TemporaryDirectory() as folder:
            self.train(f"{folder}/model")
            return Path(folder, "model").read_bytes()

    def message(self, message: str) -> None:
        if self.logparser.feed(message) == "iteration":
            loss = self.logparser.last_iteration["loss"]
            self.curve.append((time.process_time() - self.started, loss))


def tag(model: bytes, items: Iterable[Any]) -> list[str]:
    tagger = pycrfsuite.Tagger()
    with tagger.open_inmemory(model):
        return [label for x in items for label in tagger.tag(x)]


def indicators(features: Features, data: Sequences, scores: Scores | None) -> Iterable[Any]:
    """Each sequence's attributes under F(1,3,4) or F(3,4,5), as short ready-made names.

    The peer borrows svmcrf's vectorised binning, so both sides solve the very same problem.
    """
    rows = features.attributes("scores" if scores else "numbers", data, scores)
    names = np.array([b"%x" % j for j in range(rows.width)], object)
    for items in data.split(range(data.items)):
        entries = (rows.columns[rows.starts[i] : rows.starts[i + 1]] for i in items)
        yield [[b"bias", *names[columns].tolist()] for columns in entries]
