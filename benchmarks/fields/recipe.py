"""The usual recipe, done with care: rolling statistics, LightGBM, and an HMM.

Its windows, and its HMM's weight and prior, are chosen on held-out data.
"""

from collections.abc import Callable
from itertools import product

import lightgbm
import numpy as np
import pandas as pd

from svmcrf.chain.hmm import HmmSmoothing, log_frequencies
from svmcrf.chain.patterns import Patterns
from svmcrf.data.label_runs import is_signal, typical_run
from svmcrf.data.sequences import Column, Sequences
from svmcrf.evaluation.blend import BLEND, CRITERIA
from svmcrf.evaluation.label_comparison import LabelComparison
from svmcrf.selection.folds import assign_folds

SHORT_WINDOWS = (3, 9, 27)
WEIGHTS = (1.0, 3.0, 0.3, 0.1, 0.03)  # of the scores against the transitions
# The most items, the rounds of boosting and their rate, as in svmcrf's default.
TUNING, FINAL = (10_000, 40, 0.25), (40_000, 100, 0.1)
# Without the penalty and the cap on a leaf's step, LightGBM diverges on rare labels.
BOOSTING = {"reg_lambda": 1.0, "max_delta_step": 1.0, "colsample_bytree": 0.5, "max_bin": 63}

Inputs = Callable[[Sequences], np.ndarray]


def plain_columns(data: Sequences) -> np.ndarray:
    return np.asarray(data.numbers)


def rat_distances(data: Sequences) -> np.ndarray:
    """Hand-made inputs: six distances between the rats, their speeds, and whether each is seen."""

    def point(rat: int, part: str) -> np.ndarray:
        names = (f"individual{rat}_{part}_{axis}" for axis in "xy")
        return np.asarray(data.numbers)[:, list(map(data.number_names.index, names))]

    pairs = [("top", "top"), ("body", "body"), ("top", "body"), ("body", "top")]
    pairs += [("top", "tail"), ("tail", "top")]
    bodies = point(1, "body"), point(2, "body")
    vectors = [point(1, first) - point(2, second) for first, second in pairs]
    vectors += [body - body[data.neighbours(-1)] for body in bodies]
    seen = [~np.isnan(body[:, 0]) for body in bodies]
    return np.column_stack([*np.linalg.norm(vectors, axis=2), *seen])


def _windows_to_try(train: Sequences) -> list[tuple[int, ...]]:
    """Return short windows, and four up to a label's typical run. Only a signal gets any."""
    if not is_signal(train):
        return [()]
    widths = np.geomspace(3, typical_run(train), 4).astype(int) | 1
    return [SHORT_WINDOWS, tuple(np.unique(widths).tolist())]


class Recipe:
    """Fits on two thirds of the data to choose its settings, and then on all of it."""

    def __init__(self, train: Sequences, inputs: Inputs = plain_columns) -> None:
        self.inputs = inputs
        self.categories = {name: column.distinct() for name, column in train.text.items()}
        cut, folds = assign_folds(train, 3, seed=0)
        fit, held_out = (cut.take(np.flatnonzero(side)) for side in (folds > 0, folds == 0))
        blends = {}
        for windows in _windows_to_try(train):
            self.windows = windows
            self._fit(fit, *TUNING)
            logs = self._log_probabilities(held_out)
            for smoothing in product(WEIGHTS, (0.0, 1.0)):
                predicted = self._viterbi(held_out, logs, *smoothing)
                comparison = LabelComparison(held_out.truth, predicted, held_out.offsets)
                blends[windows, smoothing] = CRITERIA[BLEND].tally(comparison).value()
        self.windows, self.smoothing = max(blends, key=blends.__getitem__)
        self._fit(train, *FINAL)

    def predict(self, data: Sequences) -> Column:
        return self._viterbi(data, self._log_probabilities(data), *self.smoothing)

    def _fit(self, train: Sequences, items: int, rounds: int, rate: float) -> None:
        self.labels = train.truth.distinct()
        self.counted = log_frequencies(train, self.labels)
        codes = train.truth.coded_as(self.labels)
        rows = np.flatnonzero(codes >= 0)
        rows = rows[np.linspace(0, len(rows) - 1, min(len(rows), items)).astype(int)]
        self.trees = lightgbm.LGBMClassifier(
            n_estimators=rounds,
            learning_rate=rate,
            n_jobs=1,
            verbosity=-1,
            random_state=0,
            **BOOSTING,
        )
        self.trees.fit(self._features(train)[rows], codes[rows])

    def _log_probabilities(self, data: Sequences) -> np.ndarray:
        chances = np.zeros((data.items, len(self.labels)), np.float32)
        chances[:, self.trees.classes_] = self.trees.predict_proba(self._features(data))
        return np.log(chances + np.float32(1e-12))

    def _features(self, data: Sequences) -> np.ndarray:
        indicators = [
            data.text[name].coded_as(values)[:, None] == np.arange(len(values))
            for name, values in self.categories.items()
        ]
        frame = pd.DataFrame(np.hstack([self.inputs(data), *indicators]))
        by_sequence = frame.groupby(np.repeat(np.arange(len(data)), data.lengths))
        parts = [frame]
        for window in self.windows:
            rolling = by_sequence.rolling(window, center=True, min_periods=1)
            parts += [rolling.mean(), rolling.std(ddof=0)]
        return np.hstack([part.to_numpy(np.float32) for part in parts])

    def _viterbi(self, data: Sequences, logs: np.ndarray, weight: float, prior: float) -> Column:
        first_order = Patterns(len(self.labels), np.empty((0, 0), np.int32)).automaton
        hmm = HmmSmoothing.of(self.counted, weight, prior, order=1)
        return Column(hmm.over(data.offsets, logs, first_order).best(), self.labels)
