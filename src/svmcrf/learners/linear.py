"""The trained weights of a linear chain."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from svmcrf.arrays import Floats, require_array
from svmcrf.chain.design import working_vector
from svmcrf.chain.lattice import Lattice
from svmcrf.data.scores import Scores
from svmcrf.data.sequences import Sequences
from svmcrf.errors import require
from svmcrf.features.layout import Features
from svmcrf.storage.schema import stored

_LARGEST = 1e18  # far beyond any trained weight, and far below float32's overflow


@stored("weights")
@dataclass(frozen=True, eq=False)
class Weights:
    """A plain weight vector, in the layout that the model's `Features` describe."""

    rows: Floats  # (rows, labels) the blocks with full rows
    rest: Floats  # the seen entries, then the label patterns

    def __post_init__(self) -> None:
        require_array("the weights", self.rows, np.float32, None, None)
        require_array("the weights", self.rest, np.float32, None)
        for part in (self.rows, self.rest):
            largest = max(part.max(initial=0), -part.min(initial=0))
            require(largest <= _LARGEST, "the weights are too large to add up")

    @classmethod
    def of(cls, features: Features, vector: Floats) -> "Weights":
        labels = len(features.labels)
        end = 0 if features.entries else features.size - len(features.patterns)
        return cls(vector[:end].reshape(-1, labels).copy(), vector[end:].copy())

    def check(self, features: Features) -> None:
        labels = len(features.labels)
        full = 0 if features.entries else features.size - len(features.patterns)
        fits = (
            self.rows.shape == (full // labels, labels) and len(self.rest) == features.size - full
        )
        require(fits, "the weights do not fit the features")

    @property
    def vector(self) -> Floats:
        return np.concatenate([self.rows.ravel(), self.rest])

    def lattice(self, features: Features, data: Sequences, scores: Scores | None) -> Lattice:
        design = features.design(data, scores)
        design, read = design.with_rows_read() or (design, None)
        w = self.working if read is None else working_vector(self.rows[read], self.rest)
        return Lattice.of_weights(design, w)

    def __reduce__(self) -> tuple[Any, ...]:
        """Leave the working vector, which is several times as large, out of a pickle."""
        return type(self), (self.rows, self.rest)

    @cached_property
    def working(self) -> Floats:
        """The weights, padded as kernels take them."""
        return working_vector(self.rows, self.rest)
