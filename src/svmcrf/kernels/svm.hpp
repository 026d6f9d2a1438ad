// The loops of the first stage's kernel SVMs.

#pragma once

#include "lanes.hpp"

// The number of set bits in each group of four, left in that group's place.
INLINE uint32_t bits_by_nibble(uint32_t word) {
    word -= (word >> 1) & 0x55555555;
    return (word & 0x33333333) + ((word >> 2) & 0x33333333);
}

// The number of set bits in four words. Unlike the popcount instruction, these steps vectorise on
// every processor.
INLINE int32_t count_bits(uint32_t a, uint32_t b, uint32_t c, uint32_t d) {
    const uint32_t first = bits_by_nibble(a) + bits_by_nibble(b),
                   second = bits_by_nibble(c) + bits_by_nibble(d);
    constexpr uint32_t LOW = 0x0F0F0F0F;
    uint32_t bytes = (first & LOW) + ((first >> 4) & LOW) + (second & LOW) + ((second >> 4) & LOW);
    bytes += bytes >> 16;
    return (bytes + (bytes >> 8)) & 0xFF;
}

// products += scale * left @ right, for bits that are packed into a multiple of four words.
// `left` is (items, words), and `right` is (words, other items).
inline void count_common_bits(Matrix<const uint32_t> left, Matrix<const uint32_t> right,
                              double scale, Matrix<float> products) {
    for (Index word = 0; word < left.columns; word += 4) {
        const uint32_t *a = right[word], *b = right[word + 1], *c = right[word + 2],
                       *d = right[word + 3];
        for (Index i = 0; i < left.rows; i++) {
            const uint32_t* own = left[i] + word;
            float* row = products[i];
            for (Index j = 0; j < right.columns; j++)
                row[j] += count_bits(own[0] & a[j], own[1] & b[j], own[2] & c[j], own[3] & d[j]) *
                          float(scale);
        }
    }
}

// sums += weights.T @ rows, where `weights` is in compressed sparse rows.
//
// Each row is added to many rows of `sums`. So the columns are taken in tiles, narrow enough that a
// copy of that part of `sums` stays in the level-1 cache.
template <class Real>
void add_weighted_rows(Matrix<double> sums, Matrix<const Real> rows, Vector<const int64_t> starts,
                       Vector<const int32_t> columns, Vector<const float> weights) {
    using Doubles = Lanes<double, HALF_LANES>;
    constexpr Index TILE_CELLS = 4096;
    const Index width = std::min(rows.columns, 1 + TILE_CELLS / (1 + sums.rows));
    Table<double> tile(sums.rows, padded(width, HALF_LANES)), row(1, tile.columns);
    for (Index first = 0; first < rows.columns; first += tile.columns) {
        const Index count = std::min(tile.columns, rows.columns - first);
        for (Index m = 0; m < sums.rows; m++) std::copy_n(sums[m] + first, count, tile[m]);
        for (Index i = 0; i < rows.rows; i++) {
            std::copy_n(rows[i] + first, count, row.data);
            for (Index j = 0; j < count; j += HALF_LANES) {
                const Doubles values = Doubles::load(row.data + j);
                const Matrix<double> cells = tile;
                for (Index k = starts[i], end = starts[i + 1]; k < end; k++) {
                    double* sum = cells[columns[k]] + j;
                    (Doubles::load(sum) + values * weights[k]).store(sum);
                }
            }
        }
        for (Index m = 0; m < sums.rows; m++) std::copy_n(tile[m], count, sums[m] + first);
    }
}

// The largest of some values, which are padded to whole lanes with -inf.
inline double largest_of(const std::vector<double>& values) {
    Lanes<double> top = -INF;
    for (size_t k = 0; k < values.size(); k += LANES)
        top = top.max(Lanes<double>::load(&values[k]));
    return top.largest();
}

// The position of the first of the largest values.
inline Index position_of_largest(const std::vector<double>& values) {
    const double top = largest_of(values);
    for (size_t k = 0; k < values.size(); k += LANES)
        if (Lanes<double>::load(&values[k]).largest() == top)
            return std::find(&values[k], &values[k] + LANES, top) - values.data();
    return 0;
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
    // `rising` holds minus the error of an item whose c can rise, and `falling` the error of one
    // whose c can fall. For other items they hold -inf.
    std::vector<double> rising(padded(n), -INF), falling = rising, gains = rising, diagonal(n);
    for (Index k = 0; k < n; k++) diagonal[k] = K[k][k];
    for (Index move = 0; move < most_moves; move++) {
        for (Index k = 0; k < n; k++) {
            const double error = errors[k];
            rising[k] = c[k] < high[k] ? -error : -INF;
        }
        for (Index k = 0; k < n; k++) {
            const double error = errors[k];
            falling[k] = c[k] > low[k] ? error : -INF;
        }
        const Index i = position_of_largest(rising);
        const double least = -rising[i], own = diagonal[i];
        if (largest_of(falling) - least < gap) return move;
        auto curvature = [&](Index k) {
            return std::max(own + diagonal[k] - 2.0 * K[i][k], 1e-12);
        };
        for (Index k = 0; k < n; k++) {
            const double slope = std::max(falling[k] - least, 0.0);
            gains[k] = slope * slope / curvature(k);
        }
        const Index j = position_of_largest(gains);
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
    // Doubles come first, so that where an argument needs converting, `rows` loses no precision.
    module.def("add_weighted_rows", add_weighted_rows<double>, WithoutGil());
    module.def("add_weighted_rows", add_weighted_rows<float>, WithoutGil());
    module.def("smo", smo, WithoutGil());
}
