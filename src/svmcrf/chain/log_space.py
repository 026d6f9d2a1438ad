"""Forward-backward on logarithms: slow, but exact for any potentials, forbidden steps included."""

import math

import numpy as np

from svmcrf.arrays import Floats
from svmcrf.chain.patterns import Automaton
from svmcrf.compiled import kernel


@kernel
def log_marginals(node: Floats, edge: Floats, pattern: Floats, chain: Automaton) -> float:
    """Replace potentials by their marginals (summed, in a shared row); return log Z."""
    (T, K), (S, L) = node.shape, chain.step.shape
    edge_stride, pattern_stride = int(len(edge) > 1), int(len(pattern) > 1)
    alpha, beta = np.full((T, S), -np.inf), np.full((T, S), -np.inf)
    edges, patterns = np.zeros(edge.shape), np.zeros(pattern.shape)

    def score(t: int, s: int, y: int) -> float:
        pair = np.float64(edge[t * edge_stride, chain.last[s] * K + y])
        return pair + pattern[t * pattern_stride, chain.match[s, y]] + node[t, y]

    for y in range(L):
        alpha[0, y] = node[0, y]
    for t in range(1, T):
        for s in range(S):
            for y in range(L):
                after = chain.step[s, y]
                alpha[t, after] = np.logaddexp(alpha[t, after], alpha[t - 1, s] + score(t, s, y))
    log_z = -np.inf
    for s in range(S):
        log_z = np.logaddexp(log_z, alpha[T - 1, s])
        beta[T - 1, s] = 0.0
    for t in range(T - 1, 0, -1):
        for s in range(S):
            for y in range(L):
                onward = score(t, s, y) + beta[t, chain.step[s, y]]
                beta[t - 1, s] = np.logaddexp(beta[t - 1, s], onward)
                probability = math.exp(alpha[t - 1, s] + onward - log_z)
                edges[t * edge_stride, chain.last[s] * K + y] += probability
                patterns[t * pattern_stride, chain.match[s, y]] += probability

    node[:] = 0.0
    for t in range(T):
        for s in range(S):
            node[t, chain.last[s]] += math.exp(alpha[t, s] + beta[t, s] - log_z)
    for index in np.ndindex(edge.shape):
        edge[index] = edges[index]
    for index in np.ndindex(pattern.shape):
        pattern[index] = patterns[index]
    return log_z
