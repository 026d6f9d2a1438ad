"""The potentials of a batch of sequences, and the inference that can be done on them."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from svmcrf.arrays import Bools, Floats, Ints, offsets_of, owner_of
from svmcrf.chain.design import Design
from svmcrf.chain.n_best import n_best
from svmcrf.chain.padding import padded
from svmcrf.chain.patterns import Automaton
from svmcrf.errors import require
from svmcrf.kernels import inference, potentials

_IMPOSSIBLE = (
    "a sequence has no possible labelling: constraints rule out every labelling, or its inputs "
    "are too large to score; relax the constraints, or check the inputs' units"
)


@dataclass(eq=False)  # making a frozen one would take a twentieth of the time to tag a sentence
class Lattice:
    """The potentials of some sequences. A labelling's score is the sum of those that it uses.

    A potential of -inf forbids. `edge` and `pattern` have a row for each item, or one row that
    serves all; `kernels/chain.hpp` describes their cells. Without label patterns, `pattern` is a
    single 0. The three tables have the same precision.
    """

    offsets: Ints
    node: Floats
    edge: Floats
    pattern: Floats
    chain: Automaton

    @classmethod
    def of(
        cls, offsets: Ints, node: Floats, edge: Floats, pattern: Floats, chain: Automaton
    ) -> "Lattice":
        """Build a lattice from unpadded potentials: node (items, L) and edge (items or 1, L, L)."""
        filler = (0, padded(chain.labels) - chain.labels)
        node = np.pad(node, ((0, 0), filler), constant_values=-np.inf)
        edge = np.pad(edge, ((0, 0), (0, 0), filler)).reshape(len(edge), -1)
        node, edge, pattern = (np.ascontiguousarray(x, node.dtype) for x in (node, edge, pattern))
        return cls(offsets, node, edge, pattern, chain)

    @classmethod
    def of_weights(cls, design: Design, w: Floats) -> "Lattice":
        """Build the lattice that the working vector `w` gives to the design's sequences."""
        node, edge, pattern = potentials.compute(w, design.in_precision(w.dtype))
        return cls(design.offsets, node, edge, pattern, design.chain)

    def with_potentials(self, node: Floats, edge: Floats) -> "Lattice":
        return Lattice(self.offsets, node, edge, self.pattern, self.chain)

    def add_to_labels(self, scores: Floats) -> None:
        """Add scores (items, L) to the label potentials, in place."""
        self.node[:, : self.chain.labels] += scores

    def favouring_changes(self, odds: Floats) -> "Lattice":
        """Return a lattice in which item i loses `odds[i]` if it repeats the label before it."""
        labels = np.arange(self.chain.labels)
        edge = np.array(np.broadcast_to(self.edge, (len(self.node), self.edge.shape[1])), order="C")
        edge[:, labels * self.node.shape[1] + labels] -= odds[:, None]
        return self.with_potentials(self.node, edge)

    def constrained(self, fixed: Ints | None, forbidden: Bools | None) -> "Lattice":
        """Return a lattice that allows only the labellings which meet the constraints.

        `fixed` holds each item's required label, or -1. `forbidden[a, b]` bars b straight after a.
        """
        lattice = self if forbidden is None else TransitionMask(forbidden).applied(self)
        if fixed is None:
            return lattice
        barred = (fixed[:, None] >= 0) & (fixed[:, None] != np.arange(self.node.shape[1]))
        return self.with_potentials(np.where(barred, -np.inf, self.node), lattice.edge)

    def best(self) -> Ints:
        """Return each item's label on its sequence's Viterbi path."""
        paths = np.empty(len(self.node), np.int32)
        require(inference.best_paths(self, paths), _IMPOSSIBLE)
        return paths

    def best_by_marginals(self) -> Ints:
        """Return the allowed labelling with the greatest expected number of right items."""

        def only_bars(scores: Floats) -> Floats:
            return np.where(np.isneginf(scores), scores, 0)

        node = only_bars(self.node)
        node[:, : self.chain.labels] += self.marginals()[0]
        return Lattice(
            self.offsets, node, only_bars(self.edge), only_bars(self.pattern), self.chain
        ).best()

    def marginals(self) -> tuple[Floats, Floats]:
        """Return the labels' marginals, of shape (items, L), and each sequence's log Z."""
        node, log_z = np.empty_like(self.node), np.empty(len(self.offsets) - 1)
        inference.label_marginals(self, node, log_z)
        require(np.isfinite(log_z).all(), _IMPOSSIBLE)
        return node[:, : self.chain.labels], log_z

    def span_probabilities(
        self,
        starts: Ints,
        ends: Ints,
        labels: Ints | Bools,
        before: Bools | None = None,
        after: Bools | None = None,
    ) -> Floats:
        """Return the probability that each span, `starts[i]:ends[i]`, has the given labels.

        Items are counted through the whole batch. A span has at least one item, and lies in one
        sequence. `labels` covers the spans' items end to end, with either a label for each or a row
        of L flags that says which labels are allowed. `before[i]` and `after[i]` are such rows for
        the items on either side of span i. They are ignored where the sequence has no such item.
        """
        starts, ends = np.asarray(starts, np.int64), np.asarray(ends, np.int64)
        count, width, given = len(starts), self.chain.labels, np.asarray(labels)
        inside = (starts >= 0) & (starts < ends) & (ends <= self.offsets[-1])
        owner = owner_of(self.offsets, starts)
        require(
            inside.all() and (ends <= self.offsets[owner + 1]).all(),
            "a span is empty, or leaves its sequence",
        )
        require(len(labels) == (ends - starts).sum(), "the spans and their labels differ in length")

        # Each stretch gets a row for either neighbour, which it uses if that item exists.
        rows = offsets_of(ends - starts + 2)
        allowed = np.ones((rows[-1], width), np.bool_)
        own = np.arange(len(labels)) + np.repeat(2 * np.arange(count) + 1, ends - starts)
        allowed[own] = given if given.ndim == 2 else given[:, None] == np.arange(width)
        allowed[rows[:-1]] = True if before is None else before
        allowed[rows[1:] - 1] = True if after is None else after
        first = np.maximum(starts - 1, self.offsets[owner])
        length = np.minimum(ends + 1, self.offsets[owner + 1]) - first
        stretches = np.c_[first - self.offsets[owner], length, rows[:-1] + first - starts + 1]

        order, found = np.argsort(owner, kind="stable"), np.empty(count)
        bounds = np.searchsorted(owner[order], np.arange(len(self.offsets)))
        possible = inference.span_probabilities(self, bounds, stretches[order], allowed, found)
        require(possible, _IMPOSSIBLE)
        return found[np.argsort(order)].clip(max=1.0)

    def n_best(self, n: int) -> list[list[tuple[Ints, float]]]:
        """Return each sequence's n best paths, with their scores."""
        lists = []
        for s, (start, end) in enumerate(pairwise(self.offsets)):
            edge, pattern = (x if len(x) == 1 else x[start:end] for x in (self.edge, self.pattern))
            paths = n_best(inference.prefix_scores(self, s), edge, pattern, self.chain, n)
            require(paths, _IMPOSSIBLE)
            lists.append([(path, inference.path_score(self, s, path)) for path in paths])
        return lists


def batch_items(labels: int, cells: int) -> int:
    """Return how many items a lattice may hold if its pair potentials are to fit in `cells`."""
    return max(64, cells // (labels * padded(labels)))


class TransitionMask:
    """Rules out pairs of neighbouring labels, and labels at either end of a sequence.

    `pairs[a, b]` bars b straight after a, `first[b]` bars b from the first item, and `last[b]`
    from the last.
    """

    def __init__(self, pairs: Bools, first: Bools | None = None, last: Bools | None = None) -> None:
        self._pairs = _penalties(pairs).ravel()
        self._first, self._last = (
            _penalties(bars) if bars is not None and bars.any() else None for bars in (first, last)
        )

    def applied(self, lattice: Lattice) -> Lattice:
        node = lattice.node.copy()
        offsets = lattice.offsets
        alone = len(offsets) == 2  # a plain index is far quicker than an array of them
        if self._first is not None:
            node[0 if alone else offsets[:-1]] += self._first
        if self._last is not None:
            node[-1 if alone else offsets[1:] - 1] += self._last
        return lattice.with_potentials(node, lattice.edge + self._pairs)


def _penalties(barred: Bools) -> Floats:
    """Return -inf where `barred` and 0 elsewhere, in padded rows."""
    *rows, labels = barred.shape
    penalties = np.zeros((*rows, padded(labels)), np.float32)
    penalties[..., :labels][barred] = -np.inf
    return penalties
