"""CGM: a multi-class kernel SVM on cliques of neighbouring items, decoded jointly.

A clique's input is its items' inputs side by side, and its class is their run of labels, among
the runs that training has. The SVM is Crammer and Singer's, which is M3N on sequences of one.
"""

from dataclasses import dataclass

import numpy as np

from svmcrf.arrays import Floats, Ints, require_array, require_indices
from svmcrf.chain.lattice import Lattice
from svmcrf.chain.patterns import Patterns
from svmcrf.data.scores import Scores
from svmcrf.data.sequences import Column, Sequences
from svmcrf.errors import require
from svmcrf.features.layout import MAX_LABELS, Features, fit_features
from svmcrf.features.numbers import NumberEncoder
from svmcrf.learners.history import History
from svmcrf.learners.m3n import Expansion, fit_m3n, kernel_inputs
from svmcrf.settings import CrfSettings, FeatureSettings

_UNSEEN = -1000.0  # the score of a run that training lacks: a last resort


@dataclass(frozen=True, eq=False)
class Cliques:
    inputs: NumberEncoder
    runs: Ints  # int32 (classes, clique size), sorted
    patterns: Patterns  # for three labels or more, its last patterns are the runs
    expansion: Expansion

    def check(self, features: Features) -> None:
        require_array("the cliques", self.runs, np.int32, self.expansion.beta.shape[1], None)
        require_indices("the cliques", self.runs, len(features.labels))
        listed = self.runs.shape[1] < 3 or len(self.patterns) >= len(self.runs)
        fits = listed and self.runs.size and self.patterns.labels == len(features.labels)
        require(fits, "the cliques do not fit the labels")

    def lattice(self, features: Features, data: Sequences, scores: Scores | None) -> Lattice:
        labels, size = len(features.labels), self.runs.shape[1]
        values = self.expansion.scores(_side_by_side(data, self.inputs.dense(data), size))
        ends = _clique_ends(data, size)
        node = np.zeros((data.items, labels), np.float32)
        edge = np.zeros((data.items if size == 2 else 1, labels, labels), np.float32)
        pattern = np.zeros((data.items if size > 2 else 1, len(self.patterns) + 1), np.float32)
        table = (node, edge, pattern)[min(size, 3) - 1]
        cells = self.runs.T if size < 3 else [np.arange(-len(self.runs), 0) - 1]
        table[ends] = _UNSEEN
        table[(ends[:, None], *cells)] = values[ends]
        # A sequence shorter than a clique takes the end of the best run for its last item.
        for s in np.flatnonzero(data.lengths < size):
            start, end = data.offsets[s : s + 2]
            node[np.arange(start, end), self.runs[values[end - 1].argmax(), start - end :]] = 1
        return Lattice.of(data.offsets, node, edge, pattern, self.patterns.automaton)


def fit_cgm(
    features: Features, train: Sequences, settings: CrfSettings, progress: bool
) -> tuple[Cliques, History]:
    size, y = settings.clique, train.truth.coded_as(features.labels)
    ends = _clique_ends(train, size)
    runs, classes = np.unique(_side_by_side(train, y, size)[ends], axis=0, return_inverse=True)
    require(
        0 < len(runs) <= MAX_LABELS,
        f"training has {len(runs):,} different runs of {size} labels, and CGM takes 1 to "
        f"{MAX_LABELS:,}; lower crf.clique",
    )
    inputs = kernel_inputs(features, train)
    cliques = Sequences(
        np.arange(len(ends) + 1),
        _side_by_side(train, inputs.dense(train), size)[ends],
        labels=Column(classes.astype(np.int32), tuple(f"{c:04}" for c in range(len(runs)))),
    )
    no_blocks = fit_features(cliques, None, None, FeatureSettings(set="none"))
    machine, history = fit_m3n(no_blocks, cliques, None, settings, progress)
    patterns = Patterns.occurring(y, train.offsets, len(features.labels), size - 1)
    return Cliques(inputs, runs, patterns, machine.expansion), history


def _side_by_side(data: Sequences, values: Floats | Ints, size: int) -> np.ndarray:
    """For each item, the values of the clique that ends there."""
    return np.column_stack([values[data.neighbours(step)] for step in range(1 - size, 1)])


def _clique_ends(data: Sequences, size: int) -> Ints:
    return np.flatnonzero(np.arange(data.items) - data.neighbours(1 - size) == size - 1)
