// The CRF's loss, the negative log-likelihood, and its gradient, one sequence at a time.
//
//     loss     = log Z - score(y)
//     gradient = the features expected under the marginals - the features of y

#pragma once

#include "inference.hpp"
#include "potentials.hpp"

// Return the loss of a fully labelled sequence, and replace its potentials by the loss's slopes.
inline double labelled_loss(const Potentials<float>& potentials, const Automaton& chain,
                            const int32_t* truth) {
    const double score = path_score(potentials, chain, truth);
    const double log_z = marginalise(potentials, chain);
    for_each_potential(potentials, chain, truth, [](float& marginal) { marginal -= 1; });
    return log_z - score;
}

// The same where some labels are -1, which means unknown. The labellings that agree with the known
// labels stand in for y: their log Z for its score, and their marginals for its features.
inline double partly_labelled_loss(const Potentials<float>& potentials, const Automaton& chain,
                                   const int32_t* truth) {
    const auto agreeing = OwnedPotentials<float>::copy_of(potentials);
    for (Index t = 0; t < potentials.items(); t++)
        if (truth[t] >= 0) {
            agreeing.node.slice(t, t + 1).fill(-INF);
            agreeing.node[t][truth[t]] = potentials.node[t][truth[t]];
        }
    const double loss = marginalise(potentials, chain) - marginalise(agreeing.view(), chain);
    auto subtract = [](Matrix<float> slopes, Matrix<float> amounts) {
        for (Index i = 0; i < slopes.size(); i++) slopes.data[i] -= amounts.data[i];
    };
    subtract(potentials.node, agreeing.node);
    subtract(potentials.edge, agreeing.edge);
    subtract(potentials.pattern, agreeing.pattern);
    return loss;
}

// Add `factor` times each sequence's gradient at `w` to `target`, and return the sum of their
// losses. Both are working vectors. With `w` itself as the target and minus a learning rate as the
// factor, this is stochastic gradient descent. `Update` describes the last two arguments.
inline double add_gradients(const Design<float>& design, Vector<const int32_t> y, Vector<float> w,
                            Vector<const int64_t> sequences, Vector<float> target, double factor,
                            Vector<const float> step_scales, double negligible) {
    const Update update{float(factor), step_scales, float(negligible)};
    double loss = 0;
    for (const Index s : sequences) {
        const Vector<const int32_t> truth = y.slice(design.offsets[s], design.offsets[s + 1]);
        const Index unknown = std::count(truth.begin(), truth.end(), -1);
        if (unknown == truth.size) continue;
        const auto owned = compute_potentials<float>(design, w, s, s + 1);
        const Potentials<float> potentials = owned.view();
        loss += unknown ? partly_labelled_loss(potentials, design.chain, truth.data)
                        : labelled_loss(potentials, design.chain, truth.data);
        add_features(design, s, potentials, update, target);
    }
    return loss;
}

inline void bind_likelihood(nb::module_ module) {
    module.def("add_gradients", add_gradients, WithoutGil());
}
