"""Forward-backward and Viterbi on label pairs, a vector of labels at a time.

For one sequence of T items and L labels, padded to K:
    node (T, K)          node[t, b] scores label b at item t; the padding is -inf
    edge (T or 1, L * K) edge[t, a * K + b] scores a at t - 1 with b at t; one row serves every t
"""

import math

import numpy as np

from svmcrf.arrays import Floats
from svmcrf.chain.lanes import exp, largest, like, load, maximum, store, total, zero_below, zeros
from svmcrf.chain.padding import LANES
from svmcrf.compiled import kernel

# Smaller probabilities become 0: as float32 they would be denormal, which is slow to multiply.
VANISHING = 1e-30


@kernel
def exponentiate(potentials: Floats, relative: bool) -> tuple[Floats, float]:
    """e^potentials in float64. If `relative`, each row's largest is taken off first, and summed."""
    rows, cells = potentials.shape
    factors = zeros(rows, cells, np.float64)
    shifts = 0.0
    for t in range(rows):
        shift = 0.0
        if relative:
            shift = -np.inf
            for k in range(0, cells, LANES):
                shift = max(shift, largest(load(potentials, (t, k))))
        for k in range(0, cells, LANES):
            store(factors, (t, k), exp(like(factors, load(potentials, (t, k))) - shift))
        shifts += shift
    return factors, shifts


@kernel
def pair_marginals(node: Floats, edge: Floats, L: int) -> float:
    """Replace potentials by their marginals (summed, in a shared row); return log Z.

    With psi = e^node and M = e^edge, and c[t] chosen so that alpha[t] sums to 1:
        alpha[t, b]   = psi[t, b] * sum_a alpha[t-1, a] M[t, a, b] / c[t]
        u[b]          = psi[t, b] * beta[b] / c[t]              (beta is 1 at the last item)
        beta[a]       = sum_b M[t, a, b] u[b]                   (at t - 1)
        P(b at t)     = alpha[t, b] beta[b]
        P(a, b at t)  = alpha[t-1, a] M[t, a, b] u[b]
        log Z         = sum_t log c[t]
    """
    T, K = node.shape
    stride = int(len(edge) > 1)
    psi, log_z = exponentiate(node, True)
    M, _ = exponentiate(edge, False)
    alpha = zeros(T, K, np.float64)
    c = np.zeros(T)
    for t in range(T):
        for k in range(0, K, LANES):
            arriving = like(alpha, 1.0 if t == 0 else 0.0)
            for a in range(L if t > 0 else 0):
                arriving = arriving + load(M, (t * stride, a * K + k)) * alpha[t - 1, a]
            arriving = arriving * load(psi, (t, k))
            store(alpha, (t, k), arriving)
            c[t] += total(arriving)
        for k in range(0, K, LANES):
            store(alpha, (t, k), load(alpha, (t, k)) * (1 / c[t]))
        log_z += math.log(c[t])

    pairs = zeros(len(edge), L * K, np.float64)
    beta = np.ones(K)
    for t in range(T - 1, -1, -1):
        for k in range(0, K, LANES):
            store(node, (t, k), zero_below(load(alpha, (t, k)) * load(beta, k), VANISHING))
            store(psi, (t, k), load(psi, (t, k)) * load(beta, k) * (1 / c[t]))  # now u
        for a in range(L if t > 0 else 0):
            leaving = 0.0
            for k in range(0, K, LANES):
                cell = (t * stride, a * K + k)
                onward = load(M, cell) * load(psi, (t, k))
                store(pairs, cell, load(pairs, cell) + onward * alpha[t - 1, a])
                leaving += total(onward)
            beta[a] = leaving
    for t in range(len(edge)):
        for k in range(0, L * K, LANES):
            store(edge, (t, k), zero_below(load(pairs, (t, k)), VANISHING))
    return log_z


@kernel
def pair_prefixes(node: Floats, edge: Floats, L: int) -> Floats:
    """delta[t, b] = node[t, b] + max_a (delta[t-1, a] + edge[t, a, b]), less a constant a row.

    The constants keep long sequences within float32's precision.
    """
    T, K = node.shape
    stride = int(len(edge) > 1)
    delta = zeros(T, K, node.dtype)
    for t in range(T):
        top = -1e30
        for k in range(0, K, LANES):
            best = like(delta, 0.0 if t == 0 else -np.inf)
            for a in range(L if t > 0 else 0):
                best = maximum(best, load(edge, (t * stride, a * K + k)) + delta[t - 1, a])
            best = best + load(node, (t, k))
            store(delta, (t, k), best)
            top = max(top, largest(best))
        for k in range(0, K, LANES):
            store(delta, (t, k), load(delta, (t, k)) - top)
    return delta
