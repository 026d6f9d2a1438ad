"""What every block can do: add its weights to a sequence's potentials, and the transpose."""

import numpy as np

from svmcrf.arrays import Floats, Ints
from svmcrf.chain.lanes import largest, like, load, maximum, store, zeros
from svmcrf.chain.padding import LANES
from svmcrf.compiled import kernel, leaf
from svmcrf.features.design import Design
from svmcrf.features.presets import Scope

FIRST, LAST, PAIR = int(Scope.FIRST), int(Scope.LAST), int(Scope.PAIR)


@kernel
def reach(scope: int, step: int, T: int) -> tuple[int, int]:
    """The items [first, end) of a sequence of T to which a block applies."""
    first = T - 1 if scope == LAST else int(scope == PAIR)
    return max(first, -step), min(1 if scope == FIRST else T, T - step)


@kernel
def potentials(design: Design, w: Floats, s: int) -> tuple[Floats, Floats, Floats]:
    """Sequence s's node, edge and pattern potentials, in the shapes that `chain` takes."""
    offsets, starts, columns, values, blocks, seen_only, entry_starts, entry_cells = design[:8]
    T, L, shorter = offsets[s + 1] - offsets[s], design.chain.labels, design.chain.shorter
    K = -(-L // LANES) * LANES
    node = zeros(T, K, w.dtype)
    edge = zeros(1 if design.shared_edge else T, L * K, w.dtype)
    for b in range(len(blocks)):
        source, scope, step, base = blocks[b, 0], blocks[b, 1], blocks[b, 2], blocks[b, 3]
        target = edge if scope == PAIR else node
        first, end = (0, 1) if scope == PAIR and design.shared_edge else reach(scope, step, T)
        row, cells = source + offsets[s] + step, target.shape[1]
        if seen_only:
            for t in range(first, end):
                for i in range(starts[row + t], starts[row + t + 1]):
                    j, value = base + columns[i], values[i]
                    for entry in range(entry_starts[j], entry_starts[j + 1]):
                        target[t, entry_cells[entry]] += w[entry] * value
            continue
        # Items share many attributes, so take the whole sequence through one slice of the rows.
        for k in range(0, cells, LANES):
            for t in range(first, end):
                found = load(target, (t, k))
                for i in range(np.uint64(starts[row + t]), np.uint64(starts[row + t + 1])):
                    found = found + load(w, base + k + columns[i] * cells) * values[i]
                store(target, (t, k), found)
    node[:, L:] = -np.inf

    # A pattern's potential includes those of its endings.
    pattern = np.zeros((1, len(shorter) + 1), w.dtype)
    for p in range(len(shorter)):
        pattern[0, p] = w[len(w) - len(shorter) + p] + pattern[0, shorter[p]]
    return node, edge, pattern


@leaf
def add_features(
    design: Design,
    w: Floats,
    s: int,
    amounts: tuple[Floats, Floats, Floats],
    factor: float,
    negligible: float,
) -> None:
    """Add to each weight `factor` times the amounts of the potentials that it feeds.

    With marginals less the truth as amounts, that is the likelihood's gradient. Most of those are
    nearly 0, and lanes that all lie within `negligible` of it are skipped.
    """
    offsets, starts, columns, values, blocks, seen_only, entry_starts, entry_cells = design[:8]
    node, edge, pattern = amounts
    T, shorter = len(node), design.chain.shorter
    for b in range(len(blocks)):
        source, scope, step, base = blocks[b, 0], blocks[b, 1], blocks[b, 2], blocks[b, 3]
        amount = edge if scope == PAIR else node
        first, end = (0, 1) if scope == PAIR and design.shared_edge else reach(scope, step, T)
        row, cells = source + offsets[s] + step, amount.shape[1]
        if seen_only:
            for t in range(first, end):
                for i in range(starts[row + t], starts[row + t + 1]):
                    j, value = base + columns[i], w.dtype.type(factor * values[i])
                    for entry in range(entry_starts[j], entry_starts[j + 1]):
                        w[entry] += amount[t, entry_cells[entry]] * value
            continue
        for k in range(0, cells, LANES):
            for t in range(first, end):
                lanes = load(amount, (t, k))
                if largest(maximum(lanes, lanes * -1.0)) <= negligible:
                    continue
                lanes = like(w, lanes) * factor
                for i in range(np.uint64(starts[row + t]), np.uint64(starts[row + t + 1])):
                    at = base + k + columns[i] * cells
                    store(w, at, load(w, at) + lanes * values[i])
    for p in range(len(shorter) - 1, -1, -1):
        w[len(w) - len(shorter) + p] += factor * pattern[0, p]
        pattern[0, shorter[p]] += pattern[0, p]


@kernel
def batch_potentials(design: Design, w: Floats) -> tuple[Floats, Floats, Floats]:
    """The potentials of all the design's sequences, end to end."""
    offsets = design.offsets
    node, edge, pattern = potentials(design, w, 0)
    if len(offsets) == 2:
        return node, edge, pattern
    nodes = zeros(offsets[-1], node.shape[1], w.dtype)
    edges = edge if design.shared_edge else zeros(offsets[-1], edge.shape[1], w.dtype)
    for s in range(len(offsets) - 1):
        if s > 0:
            node, edge, _ = potentials(design, w, s)
        _copy_rows(node, nodes, offsets[s])
        if not design.shared_edge:
            _copy_rows(edge, edges, offsets[s])
    return nodes, edges, pattern


@leaf
def _copy_rows(rows: Floats, target: Floats, start: int) -> None:
    for t in range(len(rows)):
        for k in range(0, rows.shape[1], LANES):
            store(target, (start + t, k), load(rows, (t, k)))


@leaf
def list_features(
    design: Design,
    s: int,
    path: Ints,
    span: tuple[int, int],
    sign: float,
    listing: tuple[Ints, Floats],
    count: int,
) -> int:
    """List the weights, and signed values, that `path` uses on the items `span` and at its ends.

    They go into `listing` from position `count` on; the new count is returned.
    """
    offsets, starts, columns, values, blocks, seen_only, entry_starts, entry_cells = design[:8]
    weights, amounts = listing
    T, L = len(path), design.chain.labels
    K = -(-L // LANES) * LANES
    for b in range(len(blocks)):
        source, scope, step, base = blocks[b, 0], blocks[b, 1], blocks[b, 2], blocks[b, 3]
        first, end = reach(scope, step, T)
        row, cells = source + offsets[s] + step, L * K if scope == PAIR else K
        for t in range(max(first, span[0]), min(end, span[1] + int(scope == PAIR))):
            cell = path[t] + (path[t - 1] * K if scope == PAIR else 0)
            for i in range(starts[row + t], starts[row + t + 1]):
                at = base + columns[i] * cells + cell
                if seen_only:
                    at = np.int64(entry_starts[base + columns[i]])
                    left = np.int64(entry_starts[base + columns[i] + 1]) - at
                    while left > 1:  # binary search
                        at += (left // 2) * int(entry_cells[at + left // 2] <= cell)
                        left -= left // 2
                    if left == 0 or entry_cells[at] != cell:
                        continue
                weights[count], amounts[count] = at, sign * values[i]
                count += 1
    return count
