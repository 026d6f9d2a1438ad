// What inference sees of a model: the potentials of a sequence, and the automaton of its labels.

#pragma once

#include "lanes.hpp"

// Smaller probabilities become 0: as floats they would be denormal, which is slow to multiply.
constexpr double VANISHING = 1e-30;

// The states and arcs of a chain. `chain/patterns.py` builds it and describes its fields.
struct Automaton : Record {
    Index labels, order;
    Vector<const uint32_t> last, shorter, arc_cell, arc_pattern, arc_target, sum_to, sum_from;
    Matrix<const uint32_t> step, match;

    bool read(const Fields& field) {
        if (!field("labels", labels) || !field("order", order)) return false;
        // In a first-order chain the states are the labels, and no kernel reads the tables.
        return order == 1 ||
               (field("last", last) && field("step", step) && field("match", match) &&
                field("shorter", shorter) && field("arc_cell", arc_cell) &&
                field("arc_pattern", arc_pattern) && field("arc_target", arc_target) &&
                field("sum_to", sum_to) && field("sum_from", sum_from));
    }

    Index states() const { return order == 1 ? labels : last.size; }
    Index last_label(Index state) const { return order == 1 ? state : last[state]; }
    Index next_state(Index state, Index label) const {
        return order == 1 ? label : step[state][label];
    }
    Index completed_pattern(Index state, Index label) const {
        return order == 1 ? 0 : match[state][label];
    }
};

// The potentials of T items with L labels, padded to K. A labelling scores those that it uses.
//     node (T, K)             node[t][b] scores label b at item t; the padding is -inf
//     edge (T or 1, L * K)    edge[t][a * K + b] scores a at t - 1 followed by b at t
//     pattern (T or 1, P + 1) scores the longest of P label patterns that ends at t
// The last cell of `pattern` stands for no pattern. A table with a single row serves every item.
template <class Real>
struct Potentials : Record {
    Matrix<Real> node, edge, pattern;

    bool read(const Fields& field) {
        return field("node", node) && field("edge", edge) && field("pattern", pattern);
    }

    Index items() const { return node.rows; }
    Index edge_row(Index t) const { return edge.rows > 1 ? t : 0; }
    Index pattern_row(Index t) const { return pattern.rows > 1 ? t : 0; }
    Real& pair(Index t, Index a, Index b) const { return edge[edge_row(t)][a * node.columns + b]; }

    // The potentials of one sequence, out of those of several that lie end to end.
    Potentials slice(Index start, Index end) const {
        return {{},
                node.slice(start, end),
                edge.rows > 1 ? edge.slice(start, end) : edge,
                pattern.rows > 1 ? pattern.slice(start, end) : pattern};
    }
};

// Potentials that own their memory.
template <class Real>
struct OwnedPotentials {
    Table<Real> node, edge, pattern;

    static OwnedPotentials copy_of(const Potentials<Real>& source) {
        return {Table<Real>::copy_of(source.node), Table<Real>::copy_of(source.edge),
                Table<Real>::copy_of(source.pattern)};
    }

    Potentials<Real> view() const { return {{}, node, edge, pattern}; }
    nb::tuple release() {
        return nb::make_tuple(node.release(), edge.release(), pattern.release());
    }
};
