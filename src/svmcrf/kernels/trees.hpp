// Scoring items with boosted trees, without a branch that depends on an item.

#pragma once

// Trees of at most 32 leaves. `scorers.trees.Forest` describes the method and the fields.
struct Forest : Record {
    Matrix<const int32_t> columns;
    Matrix<const float> thresholds, values;
    Matrix<const uint32_t> masks;
    Vector<const int32_t> targets;

    bool read(const Fields& field) {
        return field("columns", columns) && field("thresholds", thresholds) &&
               field("masks", masks) && field("values", values) && field("targets", targets);
    }
};

// Add each tree's leaf value to `sums` (labels, items). `items` is (columns, items).
inline void add_trees(const Forest& forest, Matrix<const float> items, Matrix<float> sums) {
    constexpr uint32_t ALL_LEAVES = 0xFFFFFFFF;
    const Index count = items.columns, leaves = forest.values.columns;
    // A damaged mask may rule out every leaf. The last one then stands in.
    const uint32_t last_leaf = uint32_t(1) << (leaves - 1);
    std::vector<uint32_t> remaining(count);
    for (Index tree = 0; tree < forest.targets.size; tree++) {
        std::fill(remaining.begin(), remaining.end(), ALL_LEAVES);
        for (Index test = 0; test < leaves; test++) {
            const uint32_t mask = forest.masks[tree][test];
            if (mask == ALL_LEAVES) continue;
            const float* x = items[forest.columns[tree][test]];
            const float threshold = forest.thresholds[tree][test];
            for (Index i = 0; i < count; i++) remaining[i] &= x[i] > threshold ? mask : ALL_LEAVES;
        }
        float* sum = sums[forest.targets[tree]];
        const float* values = forest.values[tree];
        for (Index i = 0; i < count; i++) sum[i] += values[__builtin_ctz(remaining[i] | last_leaf)];
    }
}

inline void bind_trees(nb::module_ module) { module.def("add_trees", add_trees, WithoutGil()); }
