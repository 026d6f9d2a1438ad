// Sums over weight vectors. They do without BLAS, whose results vary with its number of threads.

#pragma once

#include "lanes.hpp"

// The dot product, added up in doubles.
inline double dot(Vector<const float> a, Vector<const float> b) {
    using Doubles = Lanes<double>;
    Doubles sums = 0.0;
    Index i = 0;
    for (; i + LANES <= a.size; i += LANES)
        sums = sums + Doubles::load(&a[i]) * Doubles::load(&b[i]);
    double sum = sums.sum();
    for (; i < a.size; i++) sum += double(a[i]) * b[i];
    return sum;
}

// target += factor * vector
inline void add_scaled(Vector<float> target, double factor, Vector<const float> vector) {
    for (Index i = 0; i < target.size; i++) target[i] += float(factor) * vector[i];
}

// Move `average` the given share of the way to `vector`.
inline void blend(Vector<float> average, Vector<const float> vector, double share) {
    for (Index i = 0; i < average.size; i++) average[i] += float(share) * (vector[i] - average[i]);
}

inline void bind_vectors(nb::module_ module) {
    module.def("dot", dot, WithoutGil());
    module.def("add_scaled", add_scaled, WithoutGil());
    module.def("blend", blend, WithoutGil());
}
