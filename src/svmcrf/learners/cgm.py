"""CGM: a multi-class kernel SVM on cliques of neighbouring items, decoded jointly.

A clique's input is its items' inputs side by side, and its class is their run of labels, among
the runs that training has. The SVM is Crammer and Singer's, which is M3N on sequences of one.
A joint class has few examples, so decoding also counts each clique's single items, whose SVM has
learnt a label from all its contexts.
"""

from dataclasses import dataclass, replace

import numpy as np

from svmcrf.arrays import Floats, Ints, require_array, require_indices
from svmcrf.chain.lattice import Lattice
from svmcrf.chain.patterns import Patterns
from svmcrf.data.scores import Scores
from svmcrf.data.sequences import Column, Sequences
from svmcrf.errors import require
from svmcrf.features.layout import Features, fit_features
from svmcrf.features.numbers import NumberEncoder
from svmcrf.learners.history import History
from svmcrf.learners.m3n import Expansion, fit_m3n, kernel_inputs
from svmcrf.limits import MAX_LABELS
from svmcrf.settings.sections import CrfSettings, FeatureSettings
from svmcrf.storage.schema import stored

_UNSEEN = -1000.0  # the score of a run that training lacks: a last resort


@stored("clique-machine")
@dataclass(frozen=True, eq=False)
class CliqueMachine:
    """A multi-class SVM whose classes are runs of labels."""

    runs: Ints  # int32 (classes, clique size), sorted
    expansion: Expansion

    def __post_init__(self) -> None:
        require_array("the cliques", self.runs, np.int32, self.expansion.beta.shape[1], None)
        require(self.runs.size and self.runs.shape[1] <= 5, "the cliques have the wrong size")

    def scores(self, data: Sequences, items: Floats) -> Floats:
        """Return, for each item, every run's score for the clique that ends at the item."""
        return self.expansion.scores(_side_by_side(data, items, self.runs.shape[1]))


@stored("cliques")
@dataclass(frozen=True, eq=False)
class Cliques:
    """A trained CGM, with one SVM for single items and one for whole cliques."""

    inputs: NumberEncoder
    single: CliqueMachine
    joint: CliqueMachine | None  # None for cliques of one
    patterns: Patterns  # for cliques of three or more, the last patterns are the joint runs

    def check(self, features: Features) -> None:
        labels = len(features.labels)
        fits = self.single.runs.shape == (labels, 1) and self.patterns.labels == labels
        if self.joint:
            runs, size = self.joint.runs.shape
            require_indices("the cliques", self.joint.runs, labels)
            fits = fits and (size == 2 or (size > 2 and len(self.patterns) >= runs))
        require(fits, "the cliques do not fit the labels")

    def lattice(self, features: Features, data: Sequences, scores: Scores | None) -> Lattice:
        labels, items = len(features.labels), self.inputs.dense(data)
        size = self.joint.runs.shape[1] if self.joint else 1
        node = size * self.single.scores(data, items)  # an item lies in `size` cliques
        edge = np.zeros((data.items if size == 2 else 1, labels, labels), np.float32)
        pattern = np.zeros((data.items if size > 2 else 1, len(self.patterns) + 1), np.float32)
        if self.joint:
            ends, runs = _clique_ends(data, size), self.joint.runs
            table, cells = (
                (edge, runs.T) if size == 2 else (pattern, [np.arange(-len(runs), 0) - 1])
            )
            table[ends] = _UNSEEN
            table[(ends[:, None], *cells)] = self.joint.scores(data, items)[ends]
        return Lattice.of(data.offsets, node, edge, pattern, self.patterns.automaton)


def fit_cgm(
    features: Features, train: Sequences, settings: CrfSettings, progress: bool
) -> tuple[Cliques, History]:
    """Train CGM. `settings.gamma` suits one item, and is divided by the size of a clique."""
    inputs, y = kernel_inputs(features, train), train.truth.coded_as(features.labels)
    gamma = settings.gamma or 1 / inputs.columns

    def fit(size: int) -> tuple[CliqueMachine, History]:
        ends = _clique_ends(train, size)
        runs, classes = np.unique(_side_by_side(train, y, size)[ends], axis=0, return_inverse=True)
        require(
            0 < len(runs) <= MAX_LABELS,
            f"training has {len(runs):,} different runs of {size} labels, and CGM takes 1 to "
            f"{MAX_LABELS:,}; lower crf.clique",
        )
        cliques = Sequences(
            np.arange(len(ends) + 1),
            _side_by_side(train, inputs.dense(train), size)[ends],
            labels=Column(classes.astype(np.int32), tuple(f"{c:04}" for c in range(len(runs)))),
        )
        no_blocks = fit_features(cliques, None, None, FeatureSettings(set="none"))
        scaled = replace(settings, gamma=gamma / size)
        machine, history = fit_m3n(no_blocks, cliques, None, scaled, progress)
        return CliqueMachine(runs, machine.expansion), history

    single, history = fit(1)
    joint, history = fit(settings.clique) if settings.clique > 1 else (None, history)
    patterns = Patterns.occurring(y, train.offsets, len(features.labels), settings.clique - 1)
    return Cliques(inputs, single, joint, patterns), history


def _side_by_side(data: Sequences, values: Floats | Ints, size: int) -> np.ndarray:
    """Return, for each item, the values of all the items in the clique that ends there."""
    return np.column_stack([values[data.neighbours(step)] for step in range(1 - size, 1)])


def _clique_ends(data: Sequences, size: int) -> Ints:
    return np.flatnonzero(np.arange(data.items) - data.neighbours(1 - size) == size - 1)
