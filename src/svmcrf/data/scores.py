"""The first stage's scores, which are the input of the second stage."""

from dataclasses import dataclass, replace

import numpy as np

from svmcrf.arrays import Floats, Ints, require_array
from svmcrf.data.sequences import Column
from svmcrf.errors import require
from svmcrf.storage.schema import stored

_BLOCK = 2048  # items that `pooled` processes at a time, to fit the CPU's cache
_LOG_ODDS_PER_MARGIN = 3.0  # an item on the SVM's margin gets a probability of 0.95


@stored("scores")
@dataclass(frozen=True, eq=False)
class Scores:
    """A matrix with a row for each item, and a column for each label or each pair of labels.

    Labels are sorted. Pairs are in the order (0, 1), (0, 2), ..., (1, 2), ..., and a high score
    favours the pair's first label.
    """

    values: Floats  # float32
    labels: tuple[str, ...]
    pairwise: bool
    probability: bool  # whether the values are probabilities rather than margins

    def __post_init__(self) -> None:
        count = len(self.labels)
        columns = count * (count - 1) // 2 if self.pairwise else count
        require_array("the first stage's scores", self.values, np.float32, None, columns)

    def take(self, rows: Ints | slice) -> "Scores":
        return replace(self, values=self.values[rows])

    def vote(self) -> Column:
        """Return the labels that the scores predict. As in LIBSVM, the earlier label wins a tie."""
        tally = self.values
        if self.pairwise:
            first, second = self._incidence()
            wins = self.values > (0.5 if self.probability else 0.0)
            tally = wins.astype(np.float32) @ (first - second) + second.sum(axis=0)
        return Column(tally.argmax(axis=1).astype(np.int32), self.labels)

    def confidence(self) -> Floats:
        """Return an approximate, uncalibrated probability for each label that `vote` predicts."""
        votes = self.vote().codes[:, None]
        return np.exp(np.take_along_axis(self.log_probabilities(), votes, axis=1)[:, 0])

    def log_probabilities(self) -> Floats:
        """Return the log-softmax of `pooled`."""
        pooled = self.pooled()
        pooled = pooled - pooled.max(axis=1, keepdims=True)
        return pooled - np.log(np.exp(pooled).sum(axis=1, keepdims=True))

    def pooled(self) -> Floats:
        """Return an unnormalised log-probability for each item and label.

        Pairwise scores are coupled by 1 / p(i) = 1 + the sum over j of the odds of j against i.
        """
        if not self.pairwise:
            return np.log(self.values + np.float32(1e-6)) if self.probability else self.values
        first, second = self._incidence()
        pooled = np.empty((len(self.values), len(self.labels)), np.float32)
        for start in range(0, len(pooled), _BLOCK):
            block = self.values[start : start + _BLOCK]
            if self.probability:
                odds = (block + np.float32(1e-6)) / (1 - block + np.float32(1e-6))
            else:
                odds = np.exp(np.clip(_LOG_ODDS_PER_MARGIN * block, -14, 14))
            pooled[start : start + _BLOCK] = -np.log1p((1 / odds) @ first + odds @ second)
        return pooled

    def _incidence(self) -> tuple[Floats, Floats]:
        """Return two one-hot (pairs, labels) matrices, of each pair's first and second label."""
        identity = np.eye(len(self.labels), dtype=np.float32)
        first, second = np.triu_indices(len(self.labels), 1)
        return identity[first], identity[second]


def as_scores(decisions: Floats, labels: tuple[str, ...], pairwise: bool, odds: bool) -> Scores:
    """Wrap decision values as `Scores`. If `odds`, they are log-odds and become probabilities."""
    with np.errstate(over="ignore", invalid="ignore"):
        values = (1 / (1 + np.exp(-decisions)) if odds else decisions).astype(
            np.float32, copy=False
        )
    require(
        np.isfinite(values).all(),
        "some inputs are too large to score; check their units against the training data's",
    )
    return Scores(values, labels, pairwise, odds)


@stored("fold-scores")
@dataclass(frozen=True, eq=False)
class FoldScores:
    """The selected first stage's scores in each fold of the search, on which chains are compared.

    A chain is judged on the out-of-fold scores. It is trained, as the final one is, on the scores
    of the first stage's own training items, which are cross-fitted only under `svm.cross_fit`.
    Both are empty if the search validated nothing.
    """

    training: tuple[Scores, ...] = ()  # of the sample of a fold's training part
    held_out: tuple[Scores, ...] = ()


@stored("confidence")
@dataclass(frozen=True, eq=False)
class Confidence:
    """The probability of each item's predicted label. It is empty if the model gives none."""

    values: Floats  # float32
    of_spans: Floats | None = None  # the probability of the span that starts at each item

    def __post_init__(self) -> None:
        require_array("the confidences", self.values, np.float32, None)
