// The likelihood of many short sequences with few labels, with a sequence in each lane.
//
// first_order.hpp puts a label in each lane, so with three labels most of a vector is padding, and
// each item waits for the one before. Here a batch of sequences of like length runs side by side.
// The recurrence and its symbols are those of `first_order_marginals`.

#pragma once

#include "chain.hpp"

constexpr int BATCH = 32;  // sequences side by side

// Labelled sequences with sparse attributes. `chain/batched.py` builds it and describes its fields.
struct SparseExamples : Record {
    Index labels;
    Vector<const int64_t> offsets, starts;
    Vector<const int32_t> y;
    Vector<const uint32_t> columns;
    Vector<const float> values;

    bool read(const Fields& field) {
        return field("labels", labels) && field("offsets", offsets) && field("y", y) &&
               field("starts", starts) && field("columns", columns) && field("values", values);
    }
};

// The weights, like the gradient, hold ROW cells for each attribute, and then the L * L
// transitions. A batch lists BATCH sequences, longest first, with -1 for a lane that has none.
template <int ROW>
class BatchedLikelihood {
    using Doubles = Lanes<double, BATCH>;
    using Row = Lanes<float, ROW>;

public:
    BatchedLikelihood(const SparseExamples& data, Index longest, Vector<float> w,
                      Vector<float> gradient)
        : data(data),
          L(data.labels),
          w(w),
          gradient(gradient),
          transitions(w.end() - L * L),
          M(L, L),
          pairs(L, L),
          psi(longest * L, BATCH),
          alpha(longest * L, BATCH),
          beta(L, BATCH),
          live(longest, BATCH),
          inverse_c(longest, BATCH),
          rows(longest, ROW) {
        for (Index cell = 0; cell < L * L; cell++)
            M.data[cell] = std::exp(double(transitions[cell]));
    }

    // Add the batches' gradient, and return their loss.
    double add(Matrix<const int64_t> batches) {
        double loss = 0;
        for (Index i = 0; i < batches.rows; i++) {
            const int64_t* batch = batches[i];
            const Index T = data.offsets[batch[0] + 1] - data.offsets[batch[0]];
            psi.slice(0, T * L).fill(0);
            live.slice(0, T).fill(0);
            for (Index lane = 0; lane < BATCH && batch[lane] >= 0; lane++)
                loss -= gather(batch[lane], lane);
            loss += forward(T);
            backward(T);
            for (Index lane = 0; lane < BATCH && batch[lane] >= 0; lane++)
                scatter(batch[lane], lane);
        }
        std::copy(pairs.begin(), pairs.end(), gradient.end() - L * L);
        return loss;
    }

private:
    // Write sequence s's label potentials to its lane of psi, and subtract its true pairs from
    // `pairs`. Return the score of its true labels.
    double gather(Index s, Index lane) {
        const Index first = data.offsets[s], T = data.offsets[s + 1] - first;
        for (Index t = 0; t < T; t++) {
            Row sum = 0.0f;
            for (Index i = data.starts[first + t]; i < data.starts[first + t + 1]; i++)
                sum = sum + Row::load(&w[Index(data.columns[i]) * ROW]) * data.values[i];
            sum.store(rows[t]);
        }
        const int32_t* y = &data.y[first];
        double score = 0;
        for (Index t = 0; t < T; t++) {
            for (Index b = 0; b < L; b++) psi[t * L + b][lane] = rows[t][b];
            live[t][lane] = 1;
            score += rows[t][y[t]];
            if (t > 0) {
                score += transitions[y[t - 1] * L + y[t]];
                pairs[y[t - 1]][y[t]] -= 1;
            }
        }
        return score;
    }

    // Exponentiate psi, fill alpha and 1 / c, and return the sum of the sequences' log Z.
    double forward(Index T) {
        double log_z = 0, product = 1;  // of the 1 / c that are not yet in log Z
        for (Index t = 0; t < T; t++) {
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
            log_z += shift.sum();  // the shift is 0 past a sequence's end
            for (Index lane = 0; lane < BATCH && live[t][lane]; lane++) {
                product *= inverse_c[t][lane];
                if (!(1e-100 < product && product < 1e100)) {
                    log_z -= std::log(product);
                    product = 1;
                }
            }
        }
        return log_z - std::log(product);
    }

    // Replace alpha by the labels' marginals and psi by u, and add the pairs' marginals to `pairs`.
    void backward(Index T) {
        beta.fill(1);
        for (Index t = T - 1; t >= 0; t--) {
            const Doubles exists = Doubles::load(live[t]),
                          scale = Doubles::load(inverse_c[t]) * exists;
            for (Index b = 0; b < L; b++) {
                const Doubles after = Doubles::load(beta[b]);
                (Doubles::load(alpha[t * L + b]) * after)
                    .zero_below(VANISHING)
                    .store(alpha[t * L + b]);
                (Doubles::load(psi[t * L + b]) * after * scale).store(psi[t * L + b]);
            }
            if (t == 0) break;
            for (Index a = 0; a < L; a++) {
                const Doubles before = Doubles::load(alpha[(t - 1) * L + a]);
                Doubles leaving = Doubles(1.0) - exists;  // beta is 1 at a sequence's last item
                for (Index b = 0; b < L; b++) {
                    const Doubles u = Doubles::load(psi[t * L + b]);
                    leaving = leaving + u * M[a][b];
                    pairs[a][b] += (before * u).sum() * M[a][b];
                }
                leaving.store(beta[a]);
            }
        }
    }

    // Add each item's marginals, less its true label, to the gradient's rows for its attributes.
    void scatter(Index s, Index lane) {
        const Index first = data.offsets[s], T = data.offsets[s + 1] - first;
        for (Index t = 0; t < T; t++)
            for (Index b = 0; b < L; b++)
                rows[t][b] = alpha[t * L + b][lane] - (b == data.y[first + t]);
        // This is a loop of its own, as a vector load would wait for the stores just before it.
        for (Index t = 0; t < T; t++) {
            const Row slopes = Row::load(rows[t]);
            for (Index i = data.starts[first + t]; i < data.starts[first + t + 1]; i++) {
                float* row = &gradient[Index(data.columns[i]) * ROW];
                (Row::load(row) + slopes * data.values[i]).store(row);
            }
        }
    }

    const SparseExamples data;
    const Index L;
    const Vector<float> w, gradient;
    const float* const transitions;
    Table<double> M, pairs;
    Table<double> psi, alpha;  // row t * L + b holds a lane for each sequence
    Table<double> beta;        // row b, at the current item
    Table<double> live;        // row t is 1 where the sequence has that item
    Table<double> inverse_c;
    Table<float> rows;  // one sequence's items, with a cell for each label
};

// Add the gradient of the batches, of which the first is the longest, and return their loss.
inline double add_batched_gradients(const SparseExamples& data, Matrix<const int64_t> batches,
                                    Index row, Vector<float> w, Vector<float> gradient) {
    if (batches.rows == 0) return 0;
    const Index longest = data.offsets[batches[0][0] + 1] - data.offsets[batches[0][0]];
    if (row == NARROW_LANES)
        return BatchedLikelihood<NARROW_LANES>(data, longest, w, gradient).add(batches);
    if (row == HALF_LANES)
        return BatchedLikelihood<HALF_LANES>(data, longest, w, gradient).add(batches);
    return BatchedLikelihood<LANES>(data, longest, w, gradient).add(batches);
}

inline void bind_batched_likelihood(nb::module_ module) {
    module.def("add_gradients", add_batched_gradients, WithoutGil());
    module.attr("BATCH") = BATCH;
}
