// Forward-backward and Viterbi on a first-order chain, with a label in each lane.

#pragma once

#include "chain.hpp"

// Write e^potentials to `factors`, whose rows may be shorter. If `relative`, each row's largest
// potential is subtracted first, and the sum of those is returned.
template <int N, class Real>
double exponentiate(Matrix<Real> potentials, Matrix<double> factors, bool relative) {
    using Doubles = Lanes<double, N>;
    double shifts = 0;
    for (Index t = 0; t < potentials.rows; t++) {
        double shift = relative ? -INF : 0;
        if (relative)
            for (Index k = 0; k < factors.columns; k += N)
                shift = std::max<double>(shift, Lanes<Real, N>::load(potentials[t] + k).largest());
        for (Index k = 0; k < factors.columns; k += N)
            (Doubles::load(potentials[t] + k) - shift).exp().store(factors[t] + k);
        shifts += shift;
    }
    return shifts;
}

// Replace the potentials by their marginals (summed, in a shared row), and return log Z.
//
// With psi = e^node and M = e^edge, and c[t] chosen so that alpha[t] sums to 1:
//     alpha[t, b]   = psi[t, b] * sum_a alpha[t-1, a] M[t, a, b] / c[t]
//     u[t, b]       = psi[t, b] * beta[t, b] / c[t]          (beta is 1 at the last item)
//     beta[t-1, a]  = sum_b M[t, a, b] u[t, b]
//     P(b at t)     = alpha[t, b] beta[t, b]
//     P(a, b at t)  = alpha[t-1, a] M[t, a, b] u[t, b]
//     log Z         = sum_t log c[t]
template <int N, class Real>
double first_order_marginals(const Potentials<Real>& potentials, Index L) {
    using Doubles = Lanes<double, N>;
    const Matrix<Real> node = potentials.node;
    const Index T = node.rows, K = node.columns, width = padded(L, N);
    // Like M and `pairs`, this has a row for each t and a.
    const Matrix<Real> edge{potentials.edge.data, potentials.edge.rows * L, K};
    Table<double> psi(T, width), alpha(T, width), M(edge.rows, width);
    double log_z = exponentiate<N>(node, psi, true);
    exponentiate<N>(edge, M, false);

    std::vector<double> inverse_c(T);
    double product = 1;  // of the c[t] that are not yet in log Z, as logarithms are slow
    for (Index t = 0; t < T; t++) {
        const Index first = potentials.edge_row(t) * L;
        double c = 0;
        for (Index k = 0; k < L; k += N) {
            Doubles arriving = t == 0 ? 1.0 : 0.0;
            if (t > 0)
                for (Index a = 0; a < L; a++)
                    arriving = arriving + Doubles::load(M[first + a] + k) * alpha[t - 1][a];
            arriving = arriving * Doubles::load(psi[t] + k);
            arriving.store(alpha[t] + k);
            c += arriving.sum();
        }
        inverse_c[t] = 1 / c;
        for (Index k = 0; k < L; k += N)
            (Doubles::load(alpha[t] + k) * inverse_c[t]).store(alpha[t] + k);
        product *= c;
        if (t == T - 1 || !(1e-100 < product && product < 1e100)) {
            log_z += std::log(product);
            product = 1;
        }
    }

    Table<double> pairs(M.rows, width);
    std::vector<double> beta(width, 1.0), u(width);
    node.fill(0);
    for (Index t = T - 1; t >= 0; t--) {
        for (Index k = 0; k < L; k += N) {
            const Doubles after = Doubles::load(&beta[k]);
            (Doubles::load(alpha[t] + k) * after).zero_below(VANISHING).store(node[t] + k);
            (Doubles::load(psi[t] + k) * after * inverse_c[t]).store(&u[k]);
        }
        if (t == 0) break;
        const Index first = potentials.edge_row(t) * L;
        for (Index a = 0; a < L; a++) {
            Doubles leaving = 0.0;
            for (Index k = 0; k < L; k += N) {
                const Doubles onward = Doubles::load(M[first + a] + k) * Doubles::load(&u[k]);
                double* pair = pairs[first + a] + k;
                (Doubles::load(pair) + onward * alpha[t - 1][a]).store(pair);
                leaving = leaving + onward;
            }
            beta[a] = leaving.sum();
        }
    }
    for (Index row = 0; row < pairs.rows; row++)
        for (Index k = 0; k < L; k += N)
            Doubles::load(pairs[row] + k).zero_below(VANISHING).store(edge[row] + k);
    return log_z;
}

// Viterbi's forward pass: delta[t, b] = node[t, b] + max_a (delta[t-1, a] + edge[t, a, b]). The
// first a that reaches the maximum goes to back[t, b]. Both tables have rows of padded(L, N) cells.
//
// In floats, each row's largest value is subtracted, which keeps long sequences precise. In doubles
// it is not, so that the sums equal CRFsuite's to the last bit, and ties fall as they do there.
template <int N, class Real>
void first_order_prefix_scores(const Potentials<Real>& potentials, Index L, Matrix<Real> delta,
                               Matrix<Real> back) {
    using Reals = Lanes<Real, N>;
    const Index K = potentials.node.columns;
    for (Index t = 0; t < potentials.items(); t++) {
        const Real* edge = potentials.edge[potentials.edge_row(t)];
        Reals top = Real(-1e30);
        for (Index k = 0; k < L; k += N) {
            Reals best = Real(t == 0 ? 0 : -INF), from = Real(0), label = Real(0);
            if (t > 0)
                for (Index a = 0; a < L; a++, label = label + Real(1))
                    best.raise_to(Reals::load(edge + a * K + k) + delta[t - 1][a], label, from);
            best = best + Reals::load(potentials.node[t] + k);
            best.store(delta[t] + k);
            from.store(back[t] + k);
            top = best.max(top);
        }
        if constexpr (std::is_same_v<Real, float>) {
            const float shift = top.largest();
            for (Index k = 0; k < L; k += N)
                (Reals::load(delta[t] + k) - shift).store(delta[t] + k);
        }
    }
}

// The tables of Viterbi's forward pass over one sequence.
template <class Real>
struct FirstOrderViterbi {
    Table<Real> delta, back;

    FirstOrderViterbi(const Potentials<Real>& potentials, Index L)
        : delta(potentials.items(), L <= HALF_LANES ? HALF_LANES : padded(L)),
          back(delta.rows, delta.columns) {
        if (L <= HALF_LANES) first_order_prefix_scores<HALF_LANES>(potentials, L, delta, back);
        else first_order_prefix_scores<LANES>(potentials, L, delta, back);
    }
};

// Write the best labels to `path`, and return false if every labelling is forbidden.
template <class Real>
bool first_order_best_path(const Potentials<Real>& potentials, Index L, int32_t* path) {
    const Index T = potentials.items();
    const FirstOrderViterbi<Real> viterbi(potentials, L);
    const Real* last = viterbi.delta[T - 1];
    path[T - 1] = std::max_element(last, last + L) - last;
    for (Index t = T - 1; t > 0; t--) path[t - 1] = viterbi.back[t][path[t]];
    return last[path[T - 1]] > -INF;
}
