// Marginals, best paths and path scores, each by whichever kernel suits the potentials.

#pragma once

#include "first_order.hpp"
#include "log_space.hpp"
#include "variable_order.hpp"

// The scaled kernels drop what falls below e^-700. A dropped path can be continued like a kept one,
// and with steps bounded by B it regains at most B (2 order + 1) on it. So B order <= 200 is safe.
constexpr double SAFE_STEP = 200;

template <class Real>
double largest_magnitude(Matrix<Real> values) {
    Lanes<Real> magnitudes = Real(0);
    Index i = 0;
    for (; i + LANES <= values.size(); i += LANES)
        magnitudes = magnitudes.max(Lanes<Real>::load(values.data + i).abs());
    Real largest = magnitudes.largest();
    for (; i < values.size(); i++) largest = std::max(largest, std::abs(values.data[i]));
    return largest;
}

// Replace one sequence's potentials by their marginals (summed, in a shared row), and return log Z.
template <class Real>
double marginalise(const Potentials<Real>& potentials, const Automaton& chain) {
    if ((largest_magnitude(potentials.edge) + largest_magnitude(potentials.pattern)) * chain.order >
        SAFE_STEP)
        return log_space_marginals(potentials, chain);
    if (chain.order > 1) return variable_order_marginals(potentials, chain);
    if (chain.labels <= 2 * NARROW_LANES)
        return first_order_marginals<NARROW_LANES>(potentials, chain.labels);
    return first_order_marginals<LANES>(potentials, chain.labels);
}

// The best score of labels up to each item that end in each state, less a constant for each item.
template <class Real>
Table<Real> prefix_scores(const Potentials<Real>& potentials, const Automaton& chain) {
    if (chain.order > 1) return variable_order_prefix_scores(potentials, chain);
    return FirstOrderViterbi<Real>(potentials, chain.labels).delta;
}

// Write one sequence's best labels to `path`, and return false if every labelling is forbidden.
// Of equally good states, the first is taken.
template <class Real>
bool viterbi(const Potentials<Real>& potentials, const Automaton& chain, int32_t* path) {
    if (chain.order > 1) return variable_order_best_path(potentials, chain, path);
    return first_order_best_path(potentials, chain.labels, path);
}

// Call `visit` with a reference to each potential that `path` uses.
template <class Real, class Visit>
void for_each_potential(const Potentials<Real>& potentials, const Automaton& chain,
                        const int32_t* path, Visit visit) {
    Index state = path[0];
    visit(potentials.node[0][state]);
    for (Index t = 1; t < potentials.items(); t++) {
        visit(potentials.node[t][path[t]]);
        visit(potentials.pair(t, path[t - 1], path[t]));
        visit(
            potentials.pattern[potentials.pattern_row(t)][chain.completed_pattern(state, path[t])]);
        state = chain.next_state(state, path[t]);
    }
}

template <class Real>
double path_score(const Potentials<Real>& potentials, const Automaton& chain, const int32_t* path) {
    double score = 0;
    for_each_potential(potentials, chain, path, [&](Real potential) { score += potential; });
    return score;
}

// The potentials of several sequences, end to end. It mirrors `chain.lattice.Lattice`.
template <class Real>
struct Lattice : Record {
    Potentials<Real> potentials;
    Vector<const int64_t> offsets;
    Automaton chain;

    bool read(const Fields& field) {
        return potentials.read(field) && field("offsets", offsets) && field("chain", chain);
    }

    Index sequences() const { return offsets.size - 1; }
    Potentials<Real> sequence(Index s) const {
        return potentials.slice(offsets[s], offsets[s + 1]);
    }
};

// Write each item's label on its sequence's best path. Return false if a sequence has no labelling.
template <class Real>
bool best_paths(const Lattice<Real>& lattice, Vector<int32_t> paths) {
    bool possible = true;
    for (Index s = 0; s < lattice.sequences(); s++)
        possible &= viterbi(lattice.sequence(s), lattice.chain, &paths[lattice.offsets[s]]);
    return possible;
}

// Write each label's marginal probability to `marginals`, and each sequence's log Z to `log_z`.
//
// A step of -inf would need the slow kernel. So a forbidden step is first given a very low score,
// just inside the range that the fast kernels take. If the forbidden steps then have almost no
// probability, the answer stands. Otherwise the sequence is computed again with -inf.
template <class Real>
void label_marginals(const Lattice<Real>& lattice, Matrix<Real> marginals, Vector<double> log_z) {
    constexpr double LEAK = 1e-12;  // the probability that forbidden steps may keep
    const double lowest =
        largest_magnitude(lattice.potentials.pattern) - 0.99 * SAFE_STEP / lattice.chain.order;
    for (Index s = 0; s < lattice.sequences(); s++) {
        const Potentials<Real> given = lattice.sequence(s);
        for (const double forbidden : {lowest, -INF}) {
            const auto found = OwnedPotentials<Real>::copy_of(given);
            std::replace(found.edge.begin(), found.edge.end(), Real(-INF), Real(forbidden));
            log_z[s] = marginalise(found.view(), lattice.chain);
            std::copy(found.node.begin(), found.node.end(), marginals[lattice.offsets[s]]);
            double leaked = 0;
            for (Index i = 0; i < given.edge.size(); i++)
                if (given.edge.data[i] == -INF) leaked += found.edge.data[i];
            if (leaked <= LEAK) break;
        }
    }
}

// Write the probabilities of `spans` to `found`, and return false if a sequence has no labelling.
// Sequence s has the spans from bounds[s] up to bounds[s + 1].
template <class Real>
bool all_span_probabilities(const Lattice<Real>& lattice, Vector<const int64_t> bounds,
                            Matrix<const int64_t> spans, Matrix<const bool> allowed,
                            Vector<double> found) {
    bool possible = true;
    for (Index s = 0; s < lattice.sequences(); s++)
        if (bounds[s] < bounds[s + 1])
            possible &= std::isfinite(span_probabilities(lattice.sequence(s), lattice.chain,
                                                         spans.slice(bounds[s], bounds[s + 1]),
                                                         allowed, &found[bounds[s]]));
    return possible;
}

template <class Real>
void bind_inference_in(nb::module_ module) {
    using Batch = const Lattice<Real>&;
    module.def("best_paths", best_paths<Real>, WithoutGil());
    module.def("label_marginals", label_marginals<Real>, WithoutGil());
    module.def("span_probabilities", all_span_probabilities<Real>, WithoutGil());
    // These three work on sequence s of the lattice, and serve Python loops that hold the GIL
    // anyway.
    module.def("marginalise", [](Batch lattice, Index s) {
        return marginalise(lattice.sequence(s), lattice.chain);
    });
    module.def("prefix_scores", [](Batch lattice, Index s) {
        return prefix_scores(lattice.sequence(s), lattice.chain).release();
    });
    module.def("path_score", [](Batch lattice, Index s, Vector<const int32_t> path) {
        return path_score(lattice.sequence(s), lattice.chain, path.data);
    });
}

inline void bind_inference(nb::module_ module) {
    bind_inference_in<float>(module);
    bind_inference_in<double>(module);
    module.attr("SAFE_STEP") = SAFE_STEP;
}
