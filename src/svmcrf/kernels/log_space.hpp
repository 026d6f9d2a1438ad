// Inference on logarithms. It is slow, but exact for any potentials, forbidden steps included.
//
// Let beta[t, s] be the log of the summed ways to go on from state s at item t. Then the labels are
// a Markov chain over states, in which label y follows state s with the probability
//     e^(score(t, s, y) + beta[t, next_state(s, y)] - beta[t-1, s]).
// So only the backward pass needs logarithms, and every probability comes from walking forwards.

#pragma once

#include "chain.hpp"

// Replace log scores by probabilities, which are 0 if all are forbidden, and return their log sum.
inline double normalise(double* scores, Index count) {
    constexpr double LOST = -40;  // e^LOST is lost when it is added to 1
    double top = -INF, total = 0;
    for (Index y = 0; y < count; y++) top = std::max(top, scores[y]);
    if (top == -INF) {
        std::fill_n(scores, count, 0.0);
        return top;
    }
    for (Index y = 0; y < count; y++) {
        const bool lost = scores[y] <= top + LOST && top + LOST < top;
        scores[y] = lost ? 0 : std::exp(scores[y] - top);
        total += scores[y];
    }
    for (Index y = 0; y < count; y++) scores[y] /= total;
    return top + std::log(total);
}

// The distribution of one sequence's labellings, as that Markov chain.
template <class Real>
class Posterior {
public:
    double log_z;
    std::vector<double> first_states;  // the probability of each state at the first item

    Posterior(const Potentials<Real>& potentials, const Automaton& chain)
        : first_states(chain.states()),
          potentials_(potentials),
          chain_(chain),
          beta_(potentials.items(), chain.states()),
          chances_(chain.labels) {
        for (Index t = potentials.items() - 1; t > 0; t--)
            for (Index s = 0; s < chain.states(); s++) beta_[t - 1][s] = compute_chances(t, s);
        for (Index y = 0; y < chain.labels; y++)
            first_states[y] = potentials.node[0][y] + beta_[0][y];
        log_z = normalise(first_states.data(), chain.labels);
    }

    // The probability of each label at item t, after state s.
    const std::vector<double>& next_labels(Index t, Index s) {
        compute_chances(t, s);
        return chances_;
    }

    // Carry the states' probabilities from `before`, at item t - 1, into `after`, which holds
    // zeros.
    void advance(Index t, const double* before, double* after) {
        for (Index s = 0; s < chain_.states(); s++) {
            if (!(before[s] > 0)) continue;
            compute_chances(t, s);
            for (Index y = 0; y < chain_.labels; y++)
                after[chain_.next_state(s, y)] += before[s] * chances_[y];
        }
    }

private:
    // Fill `chances_` as `next_labels` describes, and return beta[t-1, s].
    double compute_chances(Index t, Index s) {
        const Real* pattern = potentials_.pattern[potentials_.pattern_row(t)];
        for (Index y = 0; y < chain_.labels; y++)
            chances_[y] = double(potentials_.pair(t, chain_.last_label(s), y)) +
                          potentials_.node[t][y] + pattern[chain_.completed_pattern(s, y)] +
                          beta_[t][chain_.next_state(s, y)];
        return normalise(chances_.data(), chain_.labels);
    }

    const Potentials<Real> potentials_;
    const Automaton& chain_;
    Table<double> beta_;
    std::vector<double> chances_;
};

// Replace the potentials by their marginals (summed, in a shared row), and return log Z.
template <class Real>
double log_space_marginals(const Potentials<Real>& potentials, const Automaton& chain) {
    const Index T = potentials.items(), K = potentials.node.columns, S = chain.states();
    Posterior<Real> posterior(potentials, chain);
    Table<double> states(T, S), edge(potentials.edge.rows, potentials.edge.columns),
        pattern(potentials.pattern.rows, potentials.pattern.columns);
    std::copy_n(posterior.first_states.begin(), S, states[0]);
    for (Index t = 1; t < T; t++)
        for (Index s = 0; s < S; s++) {
            if (!(states[t - 1][s] > 0)) continue;
            const std::vector<double>& chances = posterior.next_labels(t, s);
            for (Index y = 0; y < chain.labels; y++) {
                const double probability = states[t - 1][s] * chances[y];
                states[t][chain.next_state(s, y)] += probability;
                edge[potentials.edge_row(t)][chain.last_label(s) * K + y] += probability;
                pattern[potentials.pattern_row(t)][chain.completed_pattern(s, y)] += probability;
            }
        }
    potentials.node.fill(0);
    for (Index t = 0; t < T; t++)
        for (Index s = 0; s < S; s++) potentials.node[t][chain.last_label(s)] += states[t][s];
    std::copy(edge.begin(), edge.end(), potentials.edge.data);
    std::copy(pattern.begin(), pattern.end(), potentials.pattern.data);
    return posterior.log_z;
}

// Write to `found` the probability that each span of items has only allowed labels, and return log
// Z. A row of `spans` holds its first item, its length, and its first row in `allowed`.
template <class Real>
double span_probabilities(const Potentials<Real>& potentials, const Automaton& chain,
                          Matrix<const int64_t> spans, Matrix<const bool> allowed, double* found) {
    const Index T = potentials.items(), S = chain.states();
    Posterior<Real> posterior(potentials, chain);
    Table<double> states(T, S);
    std::copy_n(posterior.first_states.begin(), S, states[0]);
    for (Index t = 1; t < T; t++) posterior.advance(t, states[t - 1], states[t]);
    for (Index i = 0; i < spans.rows; i++) {
        const Index first = spans[i][0], length = spans[i][1], row = spans[i][2];
        std::vector<double> kept(states[first], states[first] + S);
        for (Index step = 0; step < length; step++) {
            if (step > 0) {
                std::vector<double> next(S);
                posterior.advance(first + step, kept.data(), next.data());
                kept.swap(next);
            }
            for (Index s = 0; s < S; s++) kept[s] *= allowed[row + step][chain.last_label(s)];
        }
        found[i] = 0;
        for (double probability : kept) found[i] += probability;
    }
    return posterior.log_z;
}
