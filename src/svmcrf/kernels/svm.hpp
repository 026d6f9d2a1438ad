// The loops of the first stage's kernel SVMs.

#pragma once

// products = scale * left @ right.T, for rows of 0 and 1 that are packed into 64-bit words.
inline void count_common_bits(Matrix<const uint64_t> left, Matrix<const uint64_t> right,
                              double scale, Matrix<float> products) {
    for (Index i = 0; i < left.rows; i++)
        for (Index j = 0; j < right.rows; j++) {
            int count = 0;
            for (Index word = 0; word < left.columns; word++)
                count += __builtin_popcountll(left[i][word] & right[j][word]);
            products[i][j] = count * float(scale);
        }
}

// sums += weights.T @ rows, where `weights` is in compressed sparse rows.
template <class Real>
void add_weighted_rows(Matrix<double> sums, Matrix<const Real> rows, Vector<const int64_t> starts,
                       Vector<const int32_t> columns, Vector<const float> weights) {
    for (Index i = 0; i < rows.rows; i++)
        for (Index k = starts[i]; k < starts[i + 1]; k++) {
            double* sum = sums[columns[k]];
            const double weight = weights[k];
            for (Index j = 0; j < rows.columns; j++) sum[j] += weight * rows[i][j];
        }
}

// Sequential minimal optimisation on a block of items, until their gap is below `gap`.
//
// K is their kernel matrix, and c their coefficients, which lie between `low` and `high`. A move
// raises c[i], where i has the least error of those that can rise, and lowers c[j], where j gains
// most by the second-order rule of LIBSVM. Return the number of moves.
inline Index smo(Matrix<const float> K, Vector<double> c, Vector<double> errors,
                 Vector<const double> low, Vector<const double> high, double gap,
                 Index most_moves) {
    const Index n = c.size;
    std::vector<double> diagonal(n), gains(n);
    for (Index k = 0; k < n; k++) diagonal[k] = K[k][k];
    for (Index move = 0; move < most_moves; move++) {
        Index i = 0;
        double least = INF, largest = -INF;
        for (Index k = 0; k < n; k++) {
            const double rising = c[k] < high[k] ? errors[k] : INF;
            if (rising < least) {
                i = k;
                least = rising;
            }
            largest = std::max(largest, c[k] > low[k] ? errors[k] : -INF);
        }
        if (largest - least < gap) return move;
        auto curvature = [&](Index k) {
            return std::max(diagonal[i] + diagonal[k] - 2.0 * K[i][k], 1e-12);
        };
        for (Index k = 0; k < n; k++) {
            const double slope = c[k] > low[k] ? std::max(errors[k] - least, 0.0) : 0.0;
            gains[k] = slope * slope / curvature(k);
        }
        const Index j = std::max_element(gains.begin(), gains.end()) - gains.begin();
        const double up = high[i] - c[i], down = c[j] - low[j];
        const double step = std::min({(errors[j] - least) / curvature(j), up, down});
        c[i] = step == up ? high[i] : c[i] + step;
        c[j] = step == down ? low[j] : c[j] - step;
        for (Index k = 0; k < n; k++) errors[k] += step * (double(K[i][k]) - K[j][k]);
    }
    return most_moves;
}

inline void bind_svm(nb::module_ module) {
    module.def("count_common_bits", count_common_bits, WithoutGil());
    module.def("add_weighted_rows", add_weighted_rows<float>, WithoutGil());
    module.def("add_weighted_rows", add_weighted_rows<double>, WithoutGil());
    module.def("smo", smo, WithoutGil());
}
