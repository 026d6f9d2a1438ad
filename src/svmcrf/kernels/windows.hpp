// Rolling statistics, each from running sums, so that a wide window costs no more than a narrow
// one.
//
// For item t and reach r, the window is the items t - r to t + min(r, ahead) of t's sequence. Its
// earlier part ends at t, and its later part is its last r + 1 items. For each column and reach:
//
//     mean      like the value itself, less the baseline if there is one
//     band      the next narrower window's mean, or the value, less this one's
//     step      the later part's mean, less that of the r + 1 items up to its start
//     spread    the standard deviation
//     range     the largest value less the least
//     octaves   for w = 1, 2, 4, ... up to r / 2: the mean size of the difference between w items'
//               mean and that of the w before. That is Haar's wavelet, and a coarse spectrum
//
// For each reach there is also how much all columns together move, in either part.
// Sizes are square roots, so that quick movements do not drown the gap between slow and still.

#pragma once

// Which statistics to compute. `views/scales.py` builds it and describes its fields.
struct RollingStatistics : Record {
    Vector<const int64_t> reaches, octaves;
    Index ahead, baseline, back;
    Vector<const float> units;

    bool read(const Fields& field) {
        return field("reaches", reaches) && field("octaves", octaves) && field("ahead", ahead) &&
               field("baseline", baseline) && field("back", back) && field("units", units);
    }
};

inline double signed_root(double value) { return std::copysign(std::sqrt(std::abs(value)), value); }

// The mean of the items from `start` up to `end`, given their running sums.
inline double mean_between(const double* sums, Index start, Index end) {
    return (sums[end] - sums[start]) / (end - start);
}

// For each octave, running sums of its wavelet's size, which is 0 until it has all its items.
inline Table<double> wavelet_sums(const std::vector<double>& sums, Index octaves) {
    Table<double> waves(octaves, sums.size());
    for (Index j = 0, w = 1; j < octaves; j++, w *= 2)
        for (Index end = 2 * w; end < waves.columns; end++) {
            const double wave = sums[end] - 2 * sums[end - w] + sums[end - 2 * w];
            waves[j][end] = waves[j][end - 1] + std::abs(wave) * (1.0 / w);
        }
    return waves;
}

// The range of x in each item's window, by the method of van Herk, Gil and Werman: with blocks as
// long as a window, any window is the end of one block and the start of the next.
inline std::vector<double> rolling_ranges(const std::vector<double>& x, Index back, Index forward) {
    struct Extremes {
        double top = -INF, bottom = INF;
        Extremes with(double value) const {
            return {std::max(top, value), std::min(bottom, value)};
        }
    };
    const Index T = x.size(), size = back + forward + 1;
    std::vector<Extremes> starts(T + size), ends(T + size);
    for (Index block = 0; block < T + size; block += size) {
        const Index stop = std::min(block + size, T + size);
        Extremes start, end;
        for (Index u = block, v = stop - 1; u < stop; u++, v--) {
            starts[u] = start = start.with(x[std::clamp<Index>(u - back, 0, T - 1)]);
            ends[v] = end = end.with(x[std::clamp<Index>(v - back, 0, T - 1)]);
        }
    }
    std::vector<double> ranges(T);
    for (Index t = 0; t < T; t++) {
        const Extremes end = ends[t], start = starts[t + size - 1];
        ranges[t] = std::max(end.top, start.top) - std::min(end.bottom, start.bottom);
    }
    return ranges;
}

// Write the statistics of one column x at `items` to `found`, from `row` and the column `first` on,
// and return the next row. `unit` is the column's usual step, or 0 if it gets only the mean, band
// and step.
inline Index describe_column(const RollingStatistics& windows, const std::vector<double>& x,
                             double unit, const std::vector<Index>& items, Matrix<float> found,
                             Index row, Index first) {
    const Index T = x.size(), count = items.size();
    const double origin = x[0];  // sums of what is near 0 keep their digits
    std::vector<double> sums(T + 1), squares(T + 1), narrower(count), zero(count);
    for (Index t = 0; t < T; t++) {
        sums[t + 1] = sums[t] + (x[t] - origin);
        squares[t + 1] = squares[t] + (x[t] - origin) * (x[t] - origin);
    }
    const Table<double> waves =
        wavelet_sums(sums, unit ? windows.octaves[windows.octaves.size - 1] : 0);
    for (Index i = 0; i < count; i++) {
        const Index t = items[i], a = std::max<Index>(0, t - windows.baseline);
        const Index b = std::min(T, t + std::min(windows.baseline, windows.ahead) + 1);
        narrower[i] = x[t] - origin;
        zero[i] = windows.baseline ? mean_between(sums.data(), a, b) : -origin;
        found[row][first + i] = narrower[i] - zero[i];
    }
    row++;
    for (Index k = 0; k < windows.reaches.size; k++) {
        const Index r = windows.reaches[k], forward = std::min(r, windows.ahead);
        const std::vector<double> ranges =
            unit ? rolling_ranges(x, r, forward) : std::vector<double>();
        for (Index i = 0; i < count; i++) {
            // The window runs from a up to b, and its later part starts at `turn`.
            const Index t = items[i], a = std::max<Index>(0, t - r),
                        b = std::min(T, t + forward + 1);
            const Index turn = std::max<Index>(0, t + forward - r);
            const double mean = mean_between(sums.data(), a, b);
            const double before = mean_between(sums.data(), std::max<Index>(0, turn - r), turn + 1);
            found[row][first + i] = mean - zero[i];
            found[row + 1][first + i] = signed_root(narrower[i] - mean);
            found[row + 2][first + i] = signed_root(mean_between(sums.data(), turn, b) - before);
            narrower[i] = mean;
            if (!unit) continue;
            const double variance = std::max(0.0, mean_between(squares.data(), a, b) - mean * mean);
            found[row + 3][first + i] = std::sqrt(std::sqrt(variance));
            found[row + 4][first + i] = std::sqrt(ranges[t]);
            for (Index j = 0; j < windows.octaves[k]; j++)
                found[row + 5 + j][first + i] = signed_root(mean_between(waves[j], a, b));
            found[2 * k][first + i] += mean_between(waves[0], a, t + 1) / unit;
            found[2 * k + 1][first + i] += mean_between(waves[0], turn, b) / unit;
        }
        row += unit ? 5 + windows.octaves[k] : 3;
    }
    return row;
}

// Fill `found` (statistics, wanted), which starts at 0, for the items `wanted`, which are in order.
inline void describe(const RollingStatistics& windows, Vector<const int64_t> offsets,
                     Matrix<const float> values, Vector<const int64_t> wanted,
                     Matrix<float> found) {
    const Index shared_rows = 2 * windows.reaches.size;  // how much all columns move
    for (Index first = 0, s = 0; first < wanted.size;) {
        while (offsets[s + 1] <= wanted[first]) s++;
        // Only the part of sequence s from `low` up to `high` is read.
        const Index low = std::max(offsets[s], wanted[first] - windows.back);
        std::vector<Index> items;
        for (Index i = first; i < wanted.size && wanted[i] < offsets[s + 1]; i++)
            items.push_back(wanted[i] - low);
        const Index high = std::min(offsets[s + 1], low + items.back() + windows.ahead + 1);
        std::vector<double> x(high - low);
        for (Index c = 0, row = shared_rows; c < values.columns; c++) {
            for (Index t = low; t < high; t++) x[t - low] = values[t][c];
            row = describe_column(windows, x, c < windows.units.size ? windows.units[c] : 0, items,
                                  found, row, first);
        }
        first += items.size();
    }
    for (float& movement : found.slice(0, shared_rows)) movement = signed_root(movement);
}

inline void bind_windows(nb::module_ module) { module.def("describe", describe, WithoutGil()); }
