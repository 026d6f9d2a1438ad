// Forward-backward and Viterbi over label patterns, at a cost that follows their number.
//
// A step runs the automaton's additions, which leave in each arc's slot the total of the states
// that take the arc. Viterbi runs them with max in place of +, and the backward pass in reverse.
// The slots hold the S states, then the S subtrees of states, then the arcs.

#pragma once

#include "first_order.hpp"

// Replace the potentials by their marginals (summed, in a shared row), and return log Z.
//
// With mass[t, arc] = factor[t, arc] * (the sum of alpha[t-1] over the states that take the arc):
//     alpha[t, s]  = psi[t, last[s]] * (the sum of mass[t] over the arcs into s) / c[t]
//     u[s]         = psi[t, last[s]] * beta[s] / c[t]
//     P(arc at t)  = mass[t, arc] * u[the arc's target]
template <class Real>
double variable_order_marginals(const Potentials<Real>& potentials, const Automaton& chain) {
    const Matrix<Real> node = potentials.node, edge = potentials.edge, pattern = potentials.pattern;
    const Index T = node.rows, S = chain.states(), arcs = chain.arc_cell.size;
    const Index stride = edge.rows > 1 || pattern.rows > 1;  // 0 if one row of factors serves
    Table<double> psi(T, node.columns), M(edge.rows, edge.columns), factor(stride ? T : 1, arcs);
    double log_z = exponentiate<LANES>(node, psi, true);
    exponentiate<LANES>(edge, M, false);
    std::vector<double> bonus(pattern.columns);
    for (Index t = 0; t < factor.rows; t++) {
        if (t < pattern.rows)
            for (Index p = 0; p < pattern.columns; p++) bonus[p] = std::exp(double(pattern[t][p]));
        for (Index arc = 0; arc < arcs; arc++)
            factor[t][arc] =
                M[potentials.edge_row(t)][chain.arc_cell[arc]] * bonus[chain.arc_pattern[arc]];
    }

    Table<double> alpha(T, S), mass(T, arcs);
    std::vector<double> inverse_c(T), slot(2 * S + arcs);
    std::fill_n(alpha[0], chain.labels, 1.0);
    for (Index t = 0; t < T; t++) {
        if (t > 0) {
            for (Index i = 0; i < chain.sum_to.size; i++)
                slot[chain.sum_to[i]] += slot[chain.sum_from[i]];
            for (Index arc = 0; arc < arcs; arc++) {
                mass[t][arc] = slot[2 * S + arc] * factor[t * stride][arc];
                alpha[t][chain.arc_target[arc]] += mass[t][arc];
            }
        }
        double c = 0;
        for (Index s = 0; s < S; s++) {
            alpha[t][s] *= psi[t][chain.last[s]];
            c += alpha[t][s];
        }
        inverse_c[t] = 1 / c;
        std::fill(slot.begin(), slot.end(), 0.0);
        for (Index s = 0; s < S; s++) slot[s] = alpha[t][s] *= inverse_c[t];
        log_z += std::log(c);
    }

    Table<double> taken(factor.rows, arcs);
    std::vector<double> u(S);
    std::fill(slot.begin(), slot.end(), 1.0);  // from here on, the states' slots hold beta
    node.fill(0);
    for (Index t = T - 1; t >= 0; t--) {
        for (Index s = 0; s < S; s++) {
            if (alpha[t][s] * slot[s] > VANISHING) node[t][chain.last[s]] += alpha[t][s] * slot[s];
            u[s] = psi[t][chain.last[s]] * slot[s] * inverse_c[t];
        }
        if (t == 0) break;
        std::fill_n(slot.begin(), 2 * S, 0.0);
        for (Index arc = 0; arc < arcs; arc++) {
            const double onward = u[chain.arc_target[arc]];
            taken[t * stride][arc] += mass[t][arc] * onward;
            slot[2 * S + arc] = factor[t * stride][arc] * onward;
        }
        for (Index i = chain.sum_to.size - 1; i >= 0; i--)
            slot[chain.sum_from[i]] += slot[chain.sum_to[i]];
    }
    edge.fill(0);
    pattern.fill(0);
    for (Index t = 0; t < taken.rows; t++)
        for (Index arc = 0; arc < arcs; arc++)
            if (taken[t][arc] > VANISHING) {
                edge[potentials.edge_row(t)][chain.arc_cell[arc]] += taken[t][arc];
                pattern[potentials.pattern_row(t)][chain.arc_pattern[arc]] += taken[t][arc];
            }
    return log_z;
}

// Viterbi's forward pass: delta[t, s] is the best score of labels up to t that end in state s,
// less the row's largest.
template <class Real>
Table<Real> variable_order_prefix_scores(const Potentials<Real>& potentials,
                                         const Automaton& chain) {
    const Index T = potentials.items(), S = chain.states(), arcs = chain.arc_cell.size;
    Table<Real> delta(T, S);
    std::vector<Real> slot(2 * S + arcs);
    delta.fill(-INF);
    std::fill_n(delta[0], chain.labels, Real(0));
    for (Index t = 0; t < T; t++) {
        if (t > 0) {
            const Real* edge = potentials.edge[potentials.edge_row(t)];
            const Real* pattern = potentials.pattern[potentials.pattern_row(t)];
            for (Index i = 0; i < chain.sum_to.size; i++)
                slot[chain.sum_to[i]] = std::max(slot[chain.sum_to[i]], slot[chain.sum_from[i]]);
            for (Index arc = 0; arc < arcs; arc++) {
                const Real score =
                    slot[2 * S + arc] + edge[chain.arc_cell[arc]] + pattern[chain.arc_pattern[arc]];
                Real& best = delta[t][chain.arc_target[arc]];
                best = std::max(best, score);
            }
        }
        Real top = -1e30;
        for (Index s = 0; s < S; s++) {
            delta[t][s] += potentials.node[t][chain.last[s]];
            top = std::max(top, delta[t][s]);
        }
        std::fill(slot.begin(), slot.end(), Real(-INF));
        for (Index s = 0; s < S; s++) slot[s] = delta[t][s] -= top;
    }
    return delta;
}

// Write the best labels to `path`, and return false if every labelling is forbidden.
template <class Real>
bool variable_order_best_path(const Potentials<Real>& potentials, const Automaton& chain,
                              int32_t* path) {
    const Index T = potentials.items(), S = chain.states();
    const Table<Real> delta = variable_order_prefix_scores(potentials, chain);
    Index state = std::max_element(delta[T - 1], delta[T - 1] + S) - delta[T - 1];
    const bool possible = delta[T - 1][state] > -INF;
    for (Index t = T - 1; t > 0; t--) {
        const Index y = path[t] = chain.last[state];
        const Real* pattern = potentials.pattern[potentials.pattern_row(t)];
        Real best = -INF;
        Index before = 0;
        for (Index s = 0; s < S; s++) {
            if (chain.step[s][y] != state) continue;
            const Real score =
                delta[t - 1][s] + potentials.pair(t, chain.last[s], y) + pattern[chain.match[s][y]];
            if (score > best) {
                best = score;
                before = s;
            }
        }
        state = before;
    }
    path[0] = chain.last[state];
    return possible;
}
