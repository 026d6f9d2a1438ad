// Loops over matrices in compressed sparse rows.

#pragma once

// Write the entries of `dense` that are not 0, row by row. `columns` and `values` need room for one
// more.
inline void compress_rows(Matrix<const float> dense, Vector<int64_t> starts,
                          Vector<int32_t> columns, Vector<float> values) {
    Index count = starts[0] = 0;
    for (Index row = 0; row < dense.rows; row++) {
        for (Index column = 0; column < dense.columns; column++) {
            // Each cell is written, and a zero is then overwritten. A branch would be mispredicted.
            const float value = dense[row][column];
            columns[count] = column;
            values[count] = value;
            count += value != 0;
        }
        starts[row + 1] = count;
    }
}

inline void bind_sparse(nb::module_ module) {
    module.def("compress_rows", compress_rows, WithoutGil());
}
