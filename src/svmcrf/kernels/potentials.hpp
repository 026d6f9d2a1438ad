// From weights and attributes to potentials, and back from marginals to a gradient.

#pragma once

#include "chain.hpp"

enum Scope { LABEL, FIRST, LAST, PAIR };

// The items of a sequence from `first` up to `end`.
struct Range {
    Index first, end;
};

// A block of weights joins one source of attributes, read `step` items away, to one scope of
// labels.
struct Block {
    Index source, scope, step, width;
    Index first_attribute, first_weight;  // what the blocks before it take up

    // The items to which it applies, in a sequence of T.
    Range items(Index T) const {
        const Index first = scope == LAST ? T - 1 : scope == PAIR ? 1 : 0;
        return {std::max(first, -step), std::min(scope == FIRST ? 1 : T, T - step)};
    }
};

// One item's attributes in one source.
template <class Real>
struct SparseRow {
    const uint32_t* columns;
    const Real* values;
    Index count;
};

// A model's layout and a data set's attributes. `chain/design.py` builds it and describes its
// fields.
template <class Real>
struct Design : Record {
    Matrix<const int64_t> blocks;
    bool seen_only, shared_edge;
    Vector<const uint32_t> entry_starts, entry_cells;
    Automaton chain;
    Vector<const int64_t> offsets, starts;
    Vector<const uint32_t> columns, dense_columns;
    Vector<const Real> values;
    Index dense_source;
    Matrix<const Real> dense;

    bool read(const Fields& field) {
        return field("values", values) && field("blocks", blocks) &&
               field("seen_only", seen_only) && field("shared_edge", shared_edge) &&
               field("entry_starts", entry_starts) && field("entry_cells", entry_cells) &&
               field("chain", chain) && field("offsets", offsets) && field("starts", starts) &&
               field("columns", columns) && field("dense_source", dense_source) &&
               field("dense", dense) && field("dense_columns", dense_columns);
    }

    Index items() const { return offsets[offsets.size - 1]; }
    Index length(Index s) const { return offsets[s + 1] - offsets[s]; }

    Block block(Index b) const {
        const int64_t* row = blocks[b];
        return {row[0], row[1], row[2], row[3], row[4], row[5]};
    }

    // The rows of potentials that a block feeds, in a sequence of T items.
    Range rows_fed(const Block& block, Index T) const {
        return block.scope == PAIR && shared_edge ? Range{0, 1} : block.items(T);
    }

    // What a block reads for item t of sequence s.
    INLINE SparseRow<Real> attributes(const Block& block, Index s, Index t) const {
        const Index item = offsets[s] + t + block.step;
        if (block.source == dense_source) return {dense_columns.data, dense[item], dense.columns};
        const Index row = block.source * items() + item;
        return {columns.data + starts[row], values.data + starts[row],
                starts[row + 1] - starts[row]};
    }

    OwnedPotentials<Real> zero_potentials(Index items) const {
        const Index L = chain.labels, K = padded(L);
        return {{items, K}, {shared_edge ? 1 : items, L * K}, {1, chain.shorter.size + 1}};
    }
};

// Add one block's weights to the rows of `target`, the node or the edge potentials of sequence s.
template <class Real>
void add_block(const Design<Real>& design, const Block& block, const Real* w, Index s,
               Matrix<Real> target) {
    const Range rows = design.rows_fed(block, design.length(s));
    if (design.seen_only) {
        const uint32_t* entries = &design.entry_starts[block.first_attribute];
        for (Index t = rows.first; t < rows.end; t++) {
            const auto [columns, values, count] = design.attributes(block, s, t);
            for (Index i = 0; i < count; i++)
                for (Index entry = entries[columns[i]]; entry < entries[columns[i] + 1]; entry++)
                    target[t][design.entry_cells[entry]] += w[entry] * values[i];
        }
        return;
    }
    // Items share many attributes, so the whole sequence goes through one slice of the weights'
    // rows.
    for (Index k = 0; k < target.columns; k += LANES) {
        const Real* weights = w + block.first_weight + k;
        for (Index t = rows.first; t < rows.end; t++) {
            const auto [columns, values, count] = design.attributes(block, s, t);
            auto sum = Lanes<Real>::load(target[t] + k);
            for (Index i = 0; i < count; i++)
                sum = sum + Lanes<Real>::load(weights + columns[i] * target.columns) * values[i];
            sum.store(target[t] + k);
        }
    }
}

// Write the potentials of the sequences from `first` up to `end`, from the working vector `w`.
template <class Real>
OwnedPotentials<Real> compute_potentials(const Design<Real>& design, Vector<const Real> w,
                                         Index first, Index end) {
    const Index origin = design.offsets[first];
    OwnedPotentials<Real> all = design.zero_potentials(design.offsets[end] - origin);
    for (Index s = first; s < end; s++) {
        const Potentials<Real> own =
            all.view().slice(design.offsets[s] - origin, design.offsets[s + 1] - origin);
        for (Index b = 0; b < design.blocks.rows; b++) {
            const Block block = design.block(b);
            if (block.scope != PAIR) add_block(design, block, w.data, s, own.node);
            else if (s == first || !design.shared_edge)
                add_block(design, block, w.data, s, own.edge);
        }
        for (Index t = 0; t < own.items(); t++)
            std::fill(own.node[t] + design.chain.labels, own.node[t + 1], Real(-INF));
    }
    // The patterns' weights come last. A pattern's potential includes those of its endings.
    const Vector<const uint32_t> shorter = design.chain.shorter;
    for (Index p = 0; p < shorter.size; p++)
        all.pattern[0][p] = w[w.size - shorter.size + p] + all.pattern[0][shorter[p]];
    return all;
}

// How `add_features` scales what it adds to the weights.
struct Update {
    float factor;
    Vector<const float>
        step_scales;   // empty, or a further factor for each of the blocks' attributes
    float negligible;  // lanes whose amounts are all this near to 0 are skipped
};

// Add to each weight the amounts of the potentials that it feeds in sequence s, times its
// attribute's value. With the marginals less the true labels as the amounts, that is the
// likelihood's gradient.
inline void add_features(const Design<float>& design, Index s, const Potentials<float>& amounts,
                         const Update& update, Vector<float> w) {
    for (Index b = 0; b < design.blocks.rows; b++) {
        const Block block = design.block(b);
        const Matrix<float> amount = block.scope == PAIR ? amounts.edge : amounts.node;
        const Range rows = design.rows_fed(block, amounts.items());
        const float* scales =
            update.step_scales.size ? &update.step_scales[block.first_attribute] : nullptr;
        if (design.seen_only) {
            const uint32_t* entries = &design.entry_starts[block.first_attribute];
            for (Index t = rows.first; t < rows.end; t++) {
                const auto [columns, values, count] = design.attributes(block, s, t);
                for (Index i = 0; i < count; i++) {
                    const float value =
                        update.factor * values[i] * (scales ? scales[columns[i]] : 1);
                    for (Index entry = entries[columns[i]]; entry < entries[columns[i] + 1];
                         entry++)
                        w[entry] += amount[t][design.entry_cells[entry]] * value;
                }
            }
            continue;
        }
        for (Index k = 0; k < amount.columns; k += LANES) {
            float* weights = &w[block.first_weight + k];
            for (Index t = rows.first; t < rows.end; t++) {
                auto lanes = Lanes<float>::load(amount[t] + k);
                if (lanes.abs().largest() <= update.negligible) continue;
                lanes = lanes * update.factor;
                const auto [columns, values, count] = design.attributes(block, s, t);
                for (Index i = 0; i < count; i++) {
                    const float value = scales ? values[i] * scales[columns[i]] : values[i];
                    float* row = weights + columns[i] * amount.columns;
                    (Lanes<float>::load(row) + lanes * value).store(row);
                }
            }
        }
    }
    const Vector<const uint32_t> shorter = design.chain.shorter;
    for (Index p = shorter.size - 1; p >= 0; p--) {
        w[w.size - shorter.size + p] += update.factor * amounts.pattern[0][p];
        amounts.pattern[0][shorter[p]] += amounts.pattern[0][p];
    }
}

// Return the node, edge and pattern potentials of all the design's sequences, end to end.
template <class Real>
nb::tuple all_potentials(Vector<const Real> w, const Design<Real>& design) {
    auto compute = [&] {
        nb::gil_scoped_release without_gil;
        return compute_potentials(design, w, 0, design.offsets.size - 1);
    };
    return compute().release();
}

inline void bind_potentials(nb::module_ module) {
    module.def("compute", all_potentials<float>, nb::arg().noconvert(), nb::arg());
    module.def("compute", all_potentials<double>, nb::arg().noconvert(), nb::arg());
}
