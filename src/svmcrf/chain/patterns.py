"""Label patterns longer than a pair, and the automaton that follows them along a sequence.

A *state* is what must be remembered of the labels so far: the longest ending that can still grow
into a pattern, and at least the last label. An *arc* is a label pair or a pattern. Each step of a
labelling takes one arc, the longest that matches, and the arc fixes the next state. With no
patterns, the states are the labels and this is the ordinary chain.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from svmcrf.arrays import Ints, require_array, require_indices
from svmcrf.chain.padding import padded
from svmcrf.errors import require
from svmcrf.storage.schema import stored

MAX_STEPS = 50_000_000  # states times labels

Labels = tuple[int, ...]


class Automaton(NamedTuple):
    """The states and arcs of a chain with L labels, S states and P label patterns.

    The first L states are the single labels. The number P stands for no pattern.
    """

    labels: int
    order: int  # the most labels that a state remembers
    last: Ints  # (S,) each state's last label
    step: Ints  # (S, L) the state after a label
    match: Ints  # (S, L) the longest pattern that the label completes
    shorter: Ints  # (P,) the pattern without its first label, which always comes earlier
    # Arcs: the L * L pairs, then the patterns.
    arc_cell: Ints  # the arc's last two labels a, b, as the cell a * K + b of a pair row
    arc_pattern: Ints
    arc_target: Ints
    # Additions `slot[to] += slot[from]` that collect each arc's states; see `_sums`.
    sum_to: Ints
    sum_from: Ints


@stored("label-patterns")
@dataclass(frozen=True, eq=False)
class Patterns:
    """The runs of three or more labels that have weights.

    Every run of three or more labels within a pattern is a pattern too.
    """

    labels: int
    runs: Ints  # int32 (P, longest): a run a row, filled with -1; shorter runs first

    def __post_init__(self) -> None:
        require_array("the label patterns", self.runs, np.int32, None, None)
        require(self.runs.size or not len(self.runs), "the label patterns are empty")
        require_indices("the label patterns", self.runs + 1, self.labels + 1)
        known: set[Labels] = set()
        for run in self.tuples:
            whole = len(run) == 3 or (run[1:] in known and run[:-1] in known)
            require(whole and run not in known, "the label patterns lack their parts")
            known.add(run)
        require(
            (len({run[:-1] for run in known}) + self.labels) * self.labels <= MAX_STEPS,
            f"{len(known):,} label patterns are too many; "
            "lower features.order or raise features.min_count",
        )

    @classmethod
    def occurring(
        cls, codes: Ints, offsets: Ints, labels: int, order: int, min_count: int = 1
    ) -> "Patterns":
        """Find the runs of up to `order + 1` labels that occur at least `min_count` times.

        A code of -1 is an unknown label, and belongs to no run.
        """
        room = np.repeat(offsets[1:], np.diff(offsets)) - np.arange(len(codes))
        found = [np.empty((0, order + 1), np.int32)]
        for length in range(3, order + 2):
            runs = codes[np.flatnonzero(room >= length)[:, None] + np.arange(length)]
            runs, counts = np.unique(runs[runs.min(axis=1) >= 0], axis=0, return_counts=True)
            filler = ((0, 0), (0, order + 1 - length))
            found.append(np.pad(runs[counts >= min_count], filler, constant_values=-1))
        return cls(labels, np.concatenate(found).astype(np.int32))

    @classmethod
    def none(cls, labels: int) -> "Patterns":
        return cls(labels, np.empty((0, 2), np.int32))

    def __len__(self) -> int:
        return len(self.runs)

    @cached_property
    def tuples(self) -> list[Labels]:
        return [tuple(label for label in run if label >= 0) for run in self.runs.tolist()]

    @cached_property
    def automaton(self) -> Automaton:
        labels, none = self.labels, len(self)
        pattern = {run: index for index, run in enumerate(self.tuples)}
        endings = [(label,) for label in range(labels)] + [run[:-1] for run in pattern]
        state = {run: index for index, run in enumerate(dict.fromkeys(endings))}
        parent = [state.get(run[1:], -1) for run in state]

        # A state behaves like its parent, which forgets the oldest label, except where it knows
        # a longer state or pattern. Parents come first.
        step = np.full((len(state), labels), -1)
        match = np.full((len(state), labels), none)
        step[:labels] = np.arange(labels)
        for run in list(state)[labels:]:
            step[state[run[:-1]], run[-1]] = state[run]
        for run, index in pattern.items():
            match[state[run[:-1]], run[-1]] = index
        own = match != none
        for s in range(labels, len(state)):
            step[s] = np.where(step[s] < 0, step[parent[s]], step[s])
            match[s] = np.where(own[s], match[s], match[parent[s]])

        last = np.array([run[-1] for run in state])
        ends = np.array([(state[run[:-1]], run[-1]) for run in pattern], np.int64).reshape(-1, 2)
        source, label = np.hstack([np.divmod(np.arange(labels * labels), labels), ends.T])
        tables = (
            last,
            step,
            match,
            [pattern.get(run[1:], none) for run in pattern],
            last[source] * padded(labels) + label,
            match[source, label],
            step[source, label],
            *(_sums(parent, own, source, label) if pattern else ([], [])),
        )
        order = max(map(len, state))
        return Automaton(labels, order, *(np.array(table, np.uint32) for table in tables))


def _sums(parent: list[int], own: np.ndarray, source: Ints, label: Ints) -> tuple[Ints, Ints]:
    """The additions that give each arc the total of the states that take it.

    Slots hold the S states, then the S subtrees under `parent`, then the arcs. The arc that
    leaves state s by label y is taken by s and by the subtrees of those children that have no
    pattern of their own for y. So the cost follows the patterns, and nothing is subtracted.
    """
    states = len(parent)
    children: list[list[int]] = [[] for _ in parent]
    additions = [(states + s, s) for s in range(states)]
    for s in reversed(range(states)):
        if parent[s] >= 0:
            children[parent[s]].append(s)
            additions.append((states + parent[s], states + s))
    terms = []
    for arc, (s, y) in enumerate(zip(source.tolist(), label.tolist(), strict=True)):
        plain = [states + child for child in children[s] if not own[child, y]]
        slots = [states + s] if len(plain) == len(children[s]) else [s, *plain]
        terms += [(rank, 2 * states + arc, slot) for rank, slot in enumerate(slots)]
    # Sorted by rank, successive additions go to different slots and need not wait for each other.
    to, origin = np.array(additions + [term[1:] for term in sorted(terms)]).T
    return to, origin
