"""HMM smoothing: a hybrid hidden Markov model over the first stage's probabilities.

The transitions are counted in the training labels, and not trained. Neighbouring items of a signal
share their errors. Maximum likelihood takes each item for fresh evidence, and so misjudges how far
to trust the scores. Here that trust is one weight, which is chosen on out-of-fold scores.
"""

from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
from annotated_types import Gt, Le

from svmcrf.arrays import Floats, Ints, require_array
from svmcrf.chain.lattice import Lattice
from svmcrf.data.scores import Scores
from svmcrf.data.sequences import Sequences
from svmcrf.errors import require
from svmcrf.storage.schema import stored

Weight = Annotated[float, Gt(0), Le(1000)]

_UNSEEN = 0.1  # counted for every pair of labels, so that none is impossible
_FLOOR = -12.0  # no log-probability counts for less: one wild item must not force a change


def log_frequencies(train: Sequences, labels: tuple[str, ...]) -> tuple[Floats, Floats]:
    """Return log P(label) and log P(label | the label before), stepping over unlabelled items."""
    codes, size = train.truth.coded_as(labels).astype(np.int64), len(labels)
    known = np.flatnonzero(codes >= 0)
    codes, joined = codes[known], np.diff(np.searchsorted(train.offsets, known, "right")) == 0
    pairs = np.bincount((codes[:-1] * size + codes[1:])[joined], minlength=size**2) + _UNSEEN
    tables = np.bincount(codes, minlength=size) + 1.0, pairs.reshape(size, size)
    singles, steps = (np.log(t / t.sum(axis=-1, keepdims=True)).astype(np.float32) for t in tables)
    return singles, steps


@stored("counted-chain")
@dataclass(frozen=True, eq=False)
class HmmSmoothing:
    """A fitted hybrid HMM, whose label potentials are weight * (log P(label | item) + bias)."""

    weight: Weight
    bias: Floats  # float32 (labels,)
    transitions: Floats  # float32 (labels, labels)

    def __post_init__(self) -> None:
        require_array("the labels' biases", self.bias, np.float32, None)
        require_array("the transitions", self.transitions, np.float32, *self.bias.shape * 2)

    @classmethod
    def of(
        cls, counted: tuple[Floats, Floats], weight: float, prior: float, order: int
    ) -> "HmmSmoothing":
        """Make the HMM from the result of `log_frequencies`. At order 0 it has no transitions."""
        frequencies, transitions = counted
        return cls(weight, -prior * frequencies, transitions * order)

    def check(self, features: Any) -> None:
        fits = len(features.labels) == len(self.bias) and not len(features.patterns)
        require(fits, "the chain does not fit the labels")

    def lattice(self, features: Any, data: Sequences, scores: Scores | None) -> Lattice:
        require(scores is not None, "the model has no first stage; retrain it")
        assert scores is not None
        return self.over(data.offsets, scores.log_probabilities(), features.patterns.automaton)

    def over(self, offsets: Ints, logs: Floats, automaton: Any) -> Lattice:
        """Return the lattice for these log-probabilities, of shape (items, labels)."""
        node = np.float32(self.weight) * (np.maximum(logs, _FLOOR) + self.bias)
        no_patterns = np.zeros((1, 1), np.float32)
        return Lattice.of(offsets, node, self.transitions[None], no_patterns, automaton)
