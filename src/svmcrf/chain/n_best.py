"""The exact n best labellings of one sequence."""

import heapq
from itertools import count

import numpy as np

from svmcrf.arrays import Floats, Ints
from svmcrf.chain.padding import padded
from svmcrf.chain.patterns import Automaton


def n_best(delta: Floats, edge: Floats, pattern: Floats, chain: Automaton, n: int) -> list[Ints]:
    """Return them best first, or fewer if fewer are possible. `delta` is Viterbi's forward pass.

    Read backwards, a labelling is Viterbi's backtrack with some detours, and each detour has a
    known regret. So the next best is always one detour from a labelling already found, at an item
    before that labelling's own detours.
    """
    T, K = len(delta), padded(chain.labels)
    last = chain.last.astype(np.int64)
    delta = delta[:, : len(last)].astype(np.float64)

    def options(t: int, states: Ints) -> Floats:
        """For each state at t, the best score through it, given the states after t."""
        if t == T - 1:
            return delta[t]
        y = last[states[t + 1]]
        onward = edge[min(t + 1, len(edge) - 1), last * K + y]
        onward = onward + pattern[min(t + 1, len(pattern) - 1), chain.match[:, y]]
        return np.where(chain.step[:, y] == states[t + 1], delta[t] + onward, -np.inf)

    found: list[Ints] = []
    ticket = count()  # keeps the heap from comparing arrays
    # (regret, ticket, the item of the detour, the state taken there, the states after it)
    queue = [(0.0, next(ticket), T, 0, np.zeros(T + 1, np.int64))]
    while queue and len(found) < n and np.isfinite(delta[-1].max()):
        regret, _, detour, state, states = heapq.heappop(queue)
        states = states.copy()
        states[detour] = state
        for t in reversed(range(detour)):
            scores = options(t, states)
            best, *others = np.argsort(-scores, kind="stable")[: n - len(found)]
            states[t] = best
            for other in others:
                if np.isfinite(loss := scores[best] - scores[other]):
                    heapq.heappush(queue, (regret + loss, next(ticket), t, other, states))
        found.append(last[states[:T]].astype(np.int32))
        queue = heapq.nsmallest(n, queue)  # sorted, so still a heap
    return found
