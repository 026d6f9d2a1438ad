"""The usual recipe, done with care: rolling statistics, LightGBM, and an HMM.

Its windows follow how long the labels last, and its HMM's weight is tuned on held-out data.
"""

from collections.abc import Callable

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

WINDOWS = 4  # from 3 items to twice a label's typical run
WEIGHTS = (1.0, 0.3, 0.1, 0.03, 0.01)  # of the scores against the transitions
MOST_ITEMS = 40_000  # that the trees are fitted on, as in svmcrf's default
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


class Recipe:
    """Fits on two thirds of the data to tune the HMM's weight, and then on all of it."""

    def __init__(self, train: Sequences, inputs: Inputs = plain_columns) -> None:
        self.inputs = inputs
        self.categories = {name: column.distinct() for name, column in train.text.items()}
        widths = np.geomspace(3, max(3, 2 * typical_run(train)), WINDOWS).astype(int) | 1
        self.windows = np.unique(widths).tolist() if is_signal(train) else []
        cut, folds = assign_folds(train, 3, seed=0)
        fit, held_out = (cut.take(np.flatnonzero(side)) for side in (folds > 0, folds == 0))
        self._fit(fit)
        logs = self._log_probabilities(held_out)

        def blend(weight: float) -> float:
            predicted = self._viterbi(held_out, logs, weight)
            comparison = LabelComparison(held_out.truth, predicted, held_out.offsets)
            return CRITERIA[BLEND].tally(comparison).value()

        self.weight = max(WEIGHTS, key=blend)
        self._fit(train)

    def predict(self, data: Sequences) -> Column:
        return self._viterbi(data, self._log_probabilities(data), self.weight)

    def _fit(self, train: Sequences) -> None:
        self.labels = train.truth.distinct()
        self.counted = log_frequencies(train, self.labels)
        codes = train.truth.coded_as(self.labels)
        rows = np.flatnonzero(codes >= 0)
        rows = rows[np.linspace(0, len(rows) - 1, min(len(rows), MOST_ITEMS)).astype(int)]
        self.trees = lightgbm.LGBMClassifier(n_jobs=1, verbosity=-1, random_state=0, **BOOSTING)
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

    def _viterbi(self, data: Sequences, logs: np.ndarray, weight: float) -> Column:
        first_order = Patterns(len(self.labels), np.empty((0, 0), np.int32)).automaton
        hmm = HmmSmoothing.of(self.counted, weight, prior=0.0, order=1)
        return Column(hmm.over(data.offsets, logs, first_order).best(), self.labels)
