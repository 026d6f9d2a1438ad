"""A baseline that learns only the vocabulary: it picks the training word that scores best."""

from dataclasses import dataclass

import numpy as np

from svmcrf.arrays import Ints, offsets_of, require_array, require_indices, require_offsets
from svmcrf.data.scores import Scores
from svmcrf.data.sequences import Sequences
from svmcrf.features.layout import Features
from svmcrf.storage.schema import stored


@stored("lexicon")
@dataclass(frozen=True, eq=False)
class Lexicon:
    """The distinct label sequences of the training data, end to end."""

    offsets: Ints
    codes: Ints

    @classmethod
    def fit(cls, features: Features, train: Sequences) -> "Lexicon":
        words = sorted(set(map(tuple, train.split(train.truth.coded_as(features.labels).tolist()))))
        return cls(
            offsets_of([len(word) for word in words]), np.concatenate(words).astype(np.int32)
        )

    def check(self, features: Features) -> None:
        require_array("the lexicon", self.codes, np.int32, None)
        require_indices("the lexicon", self.codes, len(features.labels))
        require_offsets("the lexicon", self.offsets, len(self.codes))

    def best(self, data: Sequences, scores: Scores) -> Ints:
        """Return the labels of each sequence's best-scoring training word.

        Where no training word has a sequence's length, the first stage's labels stand.
        """
        codes, pooled = scores.vote().codes, scores.pooled()
        lengths = np.diff(self.offsets)
        for length in np.intersect1d(lengths, data.lengths):
            words = self.codes[self.offsets[:-1][lengths == length, None] + np.arange(length)]
            for start in data.offsets[:-1][data.lengths == length]:
                totals = pooled[start + np.arange(length), words].sum(axis=1)
                codes[start : start + length] = words[totals.argmax()]
        return codes
