// The likelihood of many short sequences with few labels, with a sequence in each lane.
//
// first_order.hpp puts a label in each lane, so with three labels most of a vector is padding, and
// each item waits for the one before. Here a batch of sequences of like length runs side by side.
// The recurrence and its symbols are those of `first_order_marginals`.

#pragma once

#include "potentials.hpp"

constexpr int BATCH = 32;  // sequences side by side

// A copy of some batches' labels and attributes, in the order in which the kernel reads them: batch
// by batch, and within a batch the first item of every sequence, then the second, and so on.
struct PackedBatches {
    static constexpr int LOOKAHEAD = 32;  // how many entries ahead a row of weights is fetched

    struct Entry {
        uint32_t attribute;  // numbered through all the blocks
        float value;
    };
    struct Item {
        Index first_entry;
        int32_t label;
    };
    // The items of one batch at one position t. Sequences that are that long are in the first
    // lanes.
    struct Step {
        Index first_item, lanes;
    };

    Index labels;
    std::vector<Entry> entries;
    std::vector<Item> items;
    std::vector<std::vector<Step>> batches;
    std::vector<double> true_pairs;  // how often each pair of labels occurs

    // A row of `sequences` is a batch, longest first, with -1 for a lane that has no sequence.
    PackedBatches(const Design<float>& design, Vector<const int32_t> y,
                  Matrix<const int64_t> sequences)
        : labels(design.chain.labels), true_pairs(labels * labels) {
        Index count = 0;
        for (const Index s : sequences)
            for (Index t = 0; s >= 0 && t < design.length(s); t++)
                for_each_entry(design, s, t, [&](Entry) { count++; });
        entries.reserve(count + LOOKAHEAD);
        for (Index i = 0; i < sequences.rows; i++) {
            const int64_t* batch = sequences[i];
            batches.emplace_back(design.length(batch[0]), Step{0, 0});
            for (Index t = 0; t < design.length(batch[0]); t++) {
                Step& step = batches[i][t];
                step.first_item = items.size();
                for (; step.lanes < BATCH; step.lanes++) {
                    const Index s = batch[step.lanes];
                    if (s < 0 || design.length(s) <= t) break;
                    const int32_t* label = &y[design.offsets[s] + t];
                    if (t > 0) true_pairs[label[-1] * labels + label[0]]++;
                    items.push_back({Index(entries.size()), label[0]});
                    for_each_entry(design, s, t, [&](Entry entry) { entries.push_back(entry); });
                }
            }
        }
        items.push_back({count, 0});  // marks where the last item's entries end
        entries.resize(count + LOOKAHEAD);
    }

    // Call `visit` for each attribute that the blocks of single labels read at item t of sequence
    // s.
    template <class Visit>
    static void for_each_entry(const Design<float>& design, Index s, Index t, Visit visit) {
        for (Index b = 0; b < design.blocks.rows; b++) {
            const Block block = design.block(b);
            if (block.scope != LABEL || t + block.step < 0 || t + block.step >= design.length(s))
                continue;
            const auto [columns, values, count] = design.attributes(block, s, t);
            for (Index i = 0; i < count; i++)
                visit({uint32_t(block.first_attribute + columns[i]), values[i]});
        }
    }

    Vector<const Entry> entries_of(Index item) const {
        return {&entries[items[item].first_entry],
                items[item + 1].first_entry - items[item].first_entry};
    }
};

// The weights, like the gradient, hold ROW cells for each attribute, and then the L * L
// transitions.
template <int ROW>
class BatchedLikelihood {
    using Doubles = Lanes<double, BATCH>;
    using Row = Lanes<float, ROW>;
    using Entry = PackedBatches::Entry;
    using Step = PackedBatches::Step;

public:
    BatchedLikelihood(const PackedBatches& data, Vector<float> w, Vector<float> gradient)
        : data(data),
          L(data.labels),
          longest(data.batches[0].size()),
          w(w),
          gradient(gradient),
          transitions(w.end() - L * L),
          M(L, L),
          pairs(L * L, BATCH / 4),
          psi(longest * L, BATCH),
          alpha(longest * L, BATCH),
          inverse_c(longest, BATCH),
          beta(L, BATCH),
          rows(BATCH, ROW) {
        for (Index cell = 0; cell < L * L; cell++)
            M.data[cell] = std::exp(double(transitions[cell]));
    }

    // Add the batches' gradient, and return their loss.
    double add() {
        for (const std::vector<Step>& steps : data.batches) {
            const Index T = steps.size();
            for (Index t = 0; t < T; t++) {
                gather(t, steps[t]);
                forward(t, steps[t].lanes);
            }
            beta.fill(1);
            for (Index t = T - 1; t >= 0; t--) backward(t, steps[t].lanes);
            for (Index t = 0; t < T; t++) scatter(t, steps[t]);
        }
        for (Index cell = 0; cell < L * L; cell++) {
            const double expected =
                Lanes<double, BATCH / 4>::load(pairs[cell]).sum() * M.data[cell];
            gradient[gradient.size - L * L + cell] = expected - data.true_pairs[cell];
            loss -= data.true_pairs[cell] * transitions[cell];
        }
        return loss - std::log(product);
    }

private:
    // Return an entry's row of `table`, and start to fetch that of a later entry. A large
    // vocabulary's rows do not fit in the cache.
    static INLINE float* row_of(const Entry& entry, float* table) {
        const float* later = table + Index((&entry)[PackedBatches::LOOKAHEAD].attribute) * ROW;
        __builtin_prefetch(later);
        if (ROW * sizeof(float) > CACHE_LINE) __builtin_prefetch(later + ROW / 2);
        return table + Index(entry.attribute) * ROW;
    }

    // Write item t's label potentials to psi, and take the true labels' potentials off the loss.
    void gather(Index t, Step step) {
        for (Index lane = 0; lane < step.lanes; lane++) {
            Row sum = 0.0f;
            for (const Entry& entry : data.entries_of(step.first_item + lane))
                sum = sum + Row::load(row_of(entry, w.data)) * entry.value;
            sum.store(rows[lane]);
        }
        rows.slice(step.lanes, BATCH).fill(0);
        for (Index b = 0; b < L; b++)
            for (Index lane = 0; lane < BATCH; lane++) psi[t * L + b][lane] = rows[lane][b];
        double score = 0;
        for (Index lane = 0; lane < step.lanes; lane++)
            score += rows[lane][data.items[step.first_item + lane].label];
        loss -= score;
    }

    // Exponentiate psi, compute alpha and 1 / c, and add item t's part of log Z to the loss.
    void forward(Index t, Index lanes) {
        Doubles shift = Doubles::load(psi[t * L]), c = 0.0;
        for (Index b = 1; b < L; b++) shift = shift.max(Doubles::load(psi[t * L + b]));
        for (Index b = 0; b < L; b++) {
            Doubles arriving = t == 0 ? 1.0 : 0.0;
            if (t > 0)
                for (Index a = 0; a < L; a++)
                    arriving = arriving + Doubles::load(alpha[(t - 1) * L + a]) * M[a][b];
            const Doubles factor = (Doubles::load(psi[t * L + b]) - shift).exp();
            factor.store(psi[t * L + b]);
            (arriving * factor).store(alpha[t * L + b]);
            c = c + arriving * factor;
        }
        const Doubles scale = Doubles(1.0) / c;
        scale.store(inverse_c[t]);
        for (Index b = 0; b < L; b++)
            (Doubles::load(alpha[t * L + b]) * scale).store(alpha[t * L + b]);
        loss += shift.sum();  // the shift is 0 past a sequence's end
        for (Index lane = 0; lane < lanes; lane++) {
            product *= inverse_c[t][lane];
            if (!(1e-100 < product && product < 1e100)) loss -= std::log(std::exchange(product, 1));
        }
    }

    // At item t, replace alpha by the labels' marginals and psi by u. Add to `pairs`, and carry
    // beta back to item t - 1.
    void backward(Index t, Index lanes) {
        double flags[BATCH] = {};
        std::fill_n(flags, lanes, 1.0);
        const Doubles live = Doubles::load(flags), scale = Doubles::load(inverse_c[t]) * live;
        for (Index b = 0; b < L; b++) {
            const Doubles after = Doubles::load(beta[b]);
            (Doubles::load(alpha[t * L + b]) * after).zero_below(VANISHING).store(alpha[t * L + b]);
            (Doubles::load(psi[t * L + b]) * after * scale).store(psi[t * L + b]);
        }
        if (t == 0) return;
        const Matrix<double> u = psi.slice(t * L, t * L + L);
        for (Index a = 0; a < L; a++) {
            const Doubles before = Doubles::load(alpha[(t - 1) * L + a]);
            const double* factors = M[a];
            double* pair = pairs[a * L];
            Doubles leaving = Doubles(1.0) - live;  // beta is 1 at a sequence's last item
            for (Index b = 0; b < u.rows; b++, pair += BATCH / 4) {
                const Doubles onward = Doubles::load(u[b]);
                leaving = leaving + onward * factors[b];
                ((before * onward).folded().folded() + Lanes<double, BATCH / 4>::load(pair))
                    .store(pair);
            }
            leaving.store(beta[a]);
        }
    }

    // Add item t's marginals, less its true label, to the gradient's rows for its attributes.
    void scatter(Index t, Step step) {
        for (Index lane = 0; lane < step.lanes; lane++)
            alpha[t * L + data.items[step.first_item + lane].label][lane] -= 1;
        for (Index b = 0; b < L; b++)
            for (Index lane = 0; lane < BATCH; lane++) rows[lane][b] = alpha[t * L + b][lane];
        float* const table = gradient.data;
        for (Index lane = 0; lane < step.lanes; lane++) {
            const Row slopes = Row::load(rows[lane]);
            for (const Entry& entry : data.entries_of(step.first_item + lane)) {
                float* row = row_of(entry, table);
                (Row::load(row) + slopes * entry.value).store(row);
            }
        }
    }

    const PackedBatches& data;
    const Index L, longest;
    const Vector<float> w, gradient;
    const float* const transitions;

    double loss = 0;
    double product = 1;  // of the 1 / c that are not yet in the loss, as logarithms are slow
    Table<double> M;
    Table<double> pairs;       // row a * L + b has partial sums of alpha[t-1, a] u[t, b]
    Table<double> psi, alpha;  // row t * L + b has a lane for each sequence
    Table<double> inverse_c;   // row t
    Table<double> beta;        // row b, at the current item
    Table<float> rows;         // the current item of each sequence, with a cell for each label
};

// Add the gradient of the batches, of which the first is the longest, and return their loss.
inline double add_batched_gradients(const PackedBatches& data, Index row, Vector<float> w,
                                    Vector<float> gradient) {
    if (data.batches.empty()) return 0;
    if (row == NARROW_LANES) return BatchedLikelihood<NARROW_LANES>(data, w, gradient).add();
    if (row == HALF_LANES) return BatchedLikelihood<HALF_LANES>(data, w, gradient).add();
    return BatchedLikelihood<LANES>(data, w, gradient).add();
}

inline void bind_batched_likelihood(nb::module_ module) {
    nb::class_<PackedBatches>(module, "PackedBatches")
        .def(nb::init<const Design<float>&, Vector<const int32_t>, Matrix<const int64_t>>(),
             WithoutGil());
    module.def("add_gradients", add_batched_gradients, WithoutGil());
    module.attr("BATCH") = BATCH;
}
