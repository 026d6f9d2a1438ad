"""A minimum duration for each label, which is applied to a labelling after it is decoded."""

import numpy as np

from svmcrf.arrays import Ints
from svmcrf.chain.lattice import Lattice


def without_brief_segments(path: Ints, lattice: Lattice, min_durations: Ints) -> Ints:
    """Merge each segment that is briefer than its label's minimum into a neighbour.

    The briefest go first, and take the label of the neighbour that has the higher potential on
    their items. A sequence's first and last segments stay, since its ends may have cut them short.
    So does one whose removal would break a constraint of the lattice.
    """
    is_start = np.zeros(len(path), bool)
    is_start[lattice.offsets[:-1]] = True
    may_follow = np.isfinite(lattice.edge[-1]).reshape(-1, lattice.node.shape[1])
    while True:
        firsts = np.flatnonzero(is_start | (np.diff(path, prepend=-1) != 0))
        labels, lengths = path[firsts], np.diff(firsts, append=len(path))
        segments, opens = np.arange(len(firsts)), is_start[firsts]
        neighbours = np.stack([np.roll(labels, 1), np.roll(labels, -1)])
        scores = np.add.reduceat(lattice.node, firsts)[segments, neighbours]
        scores[~may_follow[neighbours, neighbours]] = -np.inf
        can_go = np.isfinite(scores).any(axis=0) & may_follow[neighbours[0], neighbours[1]]
        is_brief = (lengths < min_durations[labels]) & ~opens & ~np.roll(opens, -1) & can_go

        # Two neighbours never go in the same round. Among equals, every second one goes.
        rank = np.where(is_brief, lengths + segments % 2 / 2, np.inf)
        goes = (rank < np.roll(rank, 1)) & (rank < np.roll(rank, -1))
        if not goes.any():
            return path
        merged = neighbours[scores.argmax(axis=0), segments]
        path = np.repeat(np.where(goes, merged, labels), lengths)
