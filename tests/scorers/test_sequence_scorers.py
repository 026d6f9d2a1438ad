"""A scorer may read an item's neighbours, as a convolutional network does."""

from dataclasses import dataclass

import numpy as np
import pytest

from svmcrf.data.sequences import Column, Sequences
from svmcrf.model.live import Live
from svmcrf.scorers.base import FittedScorer, Scorer
from svmcrf.selection.training import train
from svmcrf.settings.sections import Settings

DELAY = 3


@dataclass
class Delayed(FittedScorer):
    """Scores each item by the input `DELAY` items later."""

    weights: np.ndarray
    shape = (1, 2)
    context = (0, DELAY)

    def decisions(self, inputs, rows, threads=1):
        return later(inputs, rows) * self.weights


class Convolution(Scorer):
    def fit(self, train):
        values = later(train.inputs, train.rows)
        return Delayed(np.array([values[train.codes == code].mean() for code in (0, 1)]))


def later(inputs, rows):
    ends = inputs.offsets[np.searchsorted(inputs.offsets, rows, "right")]
    needed, places = np.unique(np.minimum(rows + DELAY, ends - 1), return_inverse=True)
    return inputs.at(needed)[places]


def test_a_scorer_reads_whole_sequences_and_its_context_counts_for_live_use():
    signs = np.random.default_rng(0).choice([-1.0, 1.0], (4, 50))
    codes = signs[:, np.minimum(np.arange(50) + DELAY, 49)].ravel() > 0
    labels = Column(codes.astype(np.int32), ("down", "up"))
    data = Sequences(np.arange(0, 201, 50), signs.reshape(-1, 1), labels=labels)
    model = train(data, Settings().updated({"features.set": "none"}), scorer=Convolution())
    assert model.predict(data).strings() == labels.strings()

    live = Live(model, lag=2 * DELAY)
    answers = [each for item in range(50) for each in live.push(data.stretch(item, item + 1))]
    found = [label for column, _ in answers + live.finish() for label in column.strings()]
    assert found == labels.strings()[:50]
    with pytest.warns(UserWarning, match="reads 3 items ahead"):
        Live(model, lag=1)
