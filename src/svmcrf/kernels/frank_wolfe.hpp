// The structured SVM's dual, improved on one stretch of one sequence at a time.
//
//     primal  |w|^2 / (2 sigma^2) + sum_s max_y [H_s(y) - H_s(truth)],   H = score + Hamming loss
//     dual    a distribution mu_s over each sequence's labellings, with
//             w = sigma^2 sum_s [features(truth) - features expected under mu_s]
//     gap     sum_s [max_y H_s(y) - H_s expected under mu_s]
//
// Only mu's marginals on label pairs matter, and few are above 0, so each item lists its own. A
// step is pairwise Frank-Wolfe: it moves mass from the worst labelling that has any to the best
// one. Wherever the two agree they can be cut, so each stretch where they differ takes its own
// exact step.

#pragma once

#include "inference.hpp"
#include "potentials.hpp"

// Masses are integers, so what enters a label always equals what leaves it.
constexpr int64_t WHOLE_MASS = int64_t(1) << 40;

// The dual's marginals. `learners/margin.py` builds them and describes their fields.
struct PairMasses : Record {
    Matrix<int32_t> before, label;
    Matrix<int64_t> mass;
    Vector<int32_t> used;

    bool read(const Fields& field) {
        return field("before", before) && field("label", label) && field("mass", mass) &&
               field("used", used);
    }

    // Add to the mass of the pair a, b at an item, listing or unlisting the pair. Return its new
    // mass.
    int64_t add(Index item, int32_t a, int32_t b, int64_t change) const {
        Index m = 0;
        while (m < used[item] && (before[item][m] != a || label[item][m] != b)) m++;
        if (m == used[item]) {
            before[item][m] = a;
            label[item][m] = b;
            mass[item][m] = 0;
            used[item]++;
        }
        const int64_t result = mass[item][m] += change;
        if (result == 0) {
            const Index last = --used[item];
            before[item][m] = before[item][last];
            label[item][m] = label[item][last];
            mass[item][m] = mass[item][last];
        }
        return result;
    }
};

// M3N's label weights in a kernel's space. `learners/margin.py` describes its fields.
struct KernelBlock : Record {
    Vector<const int64_t> rows;
    Matrix<const float> gram;
    Matrix<float> beta, scores;

    bool read(const Fields& field) {
        return field("rows", rows) && field("gram", gram) && field("beta", beta) &&
               field("scores", scores);
    }
};

// The solver's state, which `learners.margin.Dual` owns.
struct Dual : Record {
    Design<float> design;
    Vector<const int32_t> y;
    Vector<float> w;
    Vector<float> scratch;  // as long as w, and all 0 between steps
    PairMasses mu;
    Vector<double> gaps;

    bool read(const Fields& field) {
        return field("design", design) && field("y", y) && field("w", w) &&
               field("scratch", scratch) && field("mu", mu) && field("gaps", gaps);
    }
};

struct Feature {
    Index weight;
    float amount;
};

// Append the features that `path` has in sequence s on these items and at their two ends, times
// `sign`.
inline void list_features(const Design<float>& design, Index s, const int32_t* path, Range items,
                          float sign, std::vector<Feature>& features) {
    const Index L = design.chain.labels, K = padded(L);
    for (Index b = 0; b < design.blocks.rows; b++) {
        const Block block = design.block(b);
        const bool pair = block.scope == PAIR;
        const Range applies = block.items(design.length(s));
        for (Index t = std::max(applies.first, items.first);
             t < std::min(applies.end, items.end + pair); t++) {
            const uint32_t cell = path[t] + (pair ? path[t - 1] * K : 0);
            const auto [columns, values, count] = design.attributes(block, s, t);
            for (Index i = 0; i < count; i++) {
                Index weight = block.first_weight + columns[i] * (pair ? L * K : K) + cell;
                if (design.seen_only) {
                    const uint32_t* entries =
                        &design.entry_starts[block.first_attribute + columns[i]];
                    const auto cells = design.entry_cells.slice(entries[0], entries[1]);
                    const uint32_t* found = std::lower_bound(cells.begin(), cells.end(), cell);
                    if (found == cells.end() || *found != cell) continue;
                    weight = found - design.entry_cells.data;
                }
                features.push_back({weight, sign * values[i]});
            }
        }
    }
}

// The potentials of H for sequence s, less a constant.
inline OwnedPotentials<float> loss_augmented(const Dual& dual, const KernelBlock& kernel, Index s) {
    auto potentials = compute_potentials<float>(dual.design, dual.w, s, s + 1);
    for (Index t = 0; t < potentials.node.rows; t++) {
        potentials.node[t][dual.y[dual.design.offsets[s] + t]] -= 1;
        for (Index label = 0; label < kernel.scores.rows; label++)
            potentials.node[t][label] += kernel.scores[label][kernel.rows[s] + t];
    }
    return potentials;
}

// Write the lowest-scoring labelling of sequence s that has mass to `worst`.
// Return the score and the Hamming loss that mu expects.
inline std::pair<double, double> find_worst(const Dual& dual, Index s,
                                            const Potentials<float>& potentials, int32_t* worst) {
    const Index T = potentials.items(), L = dual.design.chain.labels;
    const PairMasses& mu = dual.mu;
    Table<double> lowest(T, L);  // the lowest score of labels up to t, by their last label
    Table<int32_t> back(T, L);
    lowest.fill(INF);
    double mean = 0, loss = 0;
    for (Index t = 0, item = dual.design.offsets[s]; t < T; t++, item++)
        for (Index m = 0; m < mu.used[item]; m++) {
            const int32_t a = mu.before[item][m], b = mu.label[item][m];
            const double share = double(mu.mass[item][m]) / WHOLE_MASS;
            double score = double(potentials.node[t][b]) + (t > 0 ? potentials.pair(t, a, b) : 0);
            mean += share * score;
            loss += share * (b != dual.y[item]);
            if (t > 0) score += lowest[t - 1][a];
            if (score < lowest[t][b]) {
                lowest[t][b] = score;
                back[t][b] = a;
            }
        }
    worst[T - 1] = std::min_element(lowest[T - 1], lowest[T - 1] + L) - lowest[T - 1];
    for (Index t = T - 1; t > 0; t--) worst[t - 1] = back[t][worst[t]];
    return {mean, loss};
}

// Move mass from `worst` to `best` on a stretch of items where they differ.
//
// With d = features(best) - features(worst), moving a share g changes w by -sigma^2 g d, and the
// dual peaks at g = (H(best) - H(worst)) / (sigma^2 |d|^2).
inline void move_mass(const Dual& dual, const KernelBlock& kernel, Index s, const int32_t* best,
                      const int32_t* worst, Range stretch, double variance,
                      std::vector<Feature>& d) {
    const Index start = dual.design.offsets[s], row = kernel.rows[s];
    const int32_t* truth = &dual.y[start];
    d.clear();
    list_features(dual.design, s, best, stretch, 1, d);
    list_features(dual.design, s, worst, stretch, -1, d);
    double gain = 0, norm = 0;
    for (const auto [weight, amount] : d) {
        gain += dual.w[weight] * amount;
        dual.scratch[weight] += amount;  // a weight may be listed several times
    }
    for (const auto [weight, amount] : d) {
        norm += double(dual.scratch[weight]) * dual.scratch[weight];
        dual.scratch[weight] = 0;
    }
    for (Index t = stretch.first; t < stretch.end; t++) {
        gain += (best[t] != truth[t]) - (worst[t] != truth[t]);
        if (kernel.gram.rows == 0) continue;
        gain += kernel.scores[best[t]][row + t] - kernel.scores[worst[t]][row + t];
        for (Index u = stretch.first; u < stretch.end; u++) {
            const int same = (best[t] == best[u]) + (worst[t] == worst[u]);
            const int crossed = (best[t] == worst[u]) + (worst[t] == best[u]);
            norm += double(kernel.gram[row + t][row + u]) * (same - crossed);
        }
    }
    if (!(gain > 0)) return;

    auto add_mass = [&](const int32_t* path, Index t, int64_t change) {
        return dual.mu.add(start + t, t ? path[t - 1] : 0, path[t], change);
    };
    const Index pairs_end = std::min(stretch.end + 1, dual.design.length(s));
    int64_t moved = WHOLE_MASS * std::min(1.0, gain / std::max(variance * norm, 1e-30));
    for (Index t = stretch.first; t < pairs_end; t++)
        moved = std::min(moved, add_mass(worst, t, 0));
    if (moved == 0) return;
    for (Index t = stretch.first; t < pairs_end; t++) {
        add_mass(worst, t, -moved);
        add_mass(best, t, moved);
    }

    const float step = variance * moved / WHOLE_MASS;
    for (const auto [weight, amount] : d) dual.w[weight] -= step * amount;
    if (kernel.gram.rows == 0) return;
    for (Index t = stretch.first; t < stretch.end; t++)
        for (const auto& [label, change] : {std::pair{best[t], -step}, std::pair{worst[t], step}}) {
            kernel.beta[label][row + t] += change;
            for (Index i = 0; i < kernel.gram.rows; i++)
                kernel.scores[label][i] += change * kernel.gram[row + t][i];
        }
}

// Visit the sequences, note each one's gap, and take steps unless `variance`, sigma^2, is 0.
// Return the hinge loss that was met, and the Hamming loss that mu expects.
inline std::pair<double, double> dual_pass(const Dual& dual, const KernelBlock& kernel,
                                           Vector<const int64_t> sequences, double variance) {
    const Automaton& chain = dual.design.chain;
    std::vector<Feature> features;
    double hinge = 0, expected_loss = 0;
    for (const Index s : sequences) {
        const Index T = dual.design.length(s);
        std::vector<int32_t> best(T), worst(T);
        const auto owned = loss_augmented(dual, kernel, s);
        const Potentials<float> potentials = owned.view();
        viterbi(potentials, chain, best.data());
        const double top = path_score(potentials, chain, best.data());
        const auto [mean, loss] = find_worst(dual, s, potentials, worst.data());
        dual.gaps[s] = top - mean;
        hinge += top - path_score(potentials, chain, &dual.y[dual.design.offsets[s]]);
        expected_loss += loss;
        if (variance == 0) continue;
        for (Index t = 0, first = 0; t <= T; t++) {
            if (t < T && best[t] != worst[t]) continue;
            if (first < t)
                move_mass(dual, kernel, s, best.data(), worst.data(), {first, t}, variance,
                          features);
            first = t + 1;
        }
    }
    return {hinge, expected_loss};
}

inline void bind_frank_wolfe(nb::module_ module) {
    module.def("dual_pass", dual_pass, WithoutGil());
    module.attr("WHOLE_MASS") = WHOLE_MASS;
}
