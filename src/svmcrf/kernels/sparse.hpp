// Loops over matrices in compressed sparse rows.

#pragma once

// Write where each row's nonzero entries will start, and where the last row's will end.
inline void count_entries(Matrix<const float> dense, Vector<int64_t> starts) {
    starts[0] = 0;
    for (Index row = 0; row < dense.rows; row++) {
        int32_t count = 0;
        for (Index column = 0; column < dense.columns; column++) count += dense[row][column] != 0;
        starts[row + 1] = starts[row] + count;
    }
}

// Write the columns and values of the nonzero entries, row by row.
inline void list_entries(Matrix<const float> dense, Vector<int32_t> columns, Vector<float> values) {
    Index count = 0;
    for (Index row = 0; row < dense.rows; row++)
        for (Index first = 0; first < dense.columns; first += 64) {
            // A branch for each cell would often be mispredicted, so 64 cells first become bits.
            const float* cells = dense[row] + first;
            const uint64_t width = std::min<Index>(64, dense.columns - first);
            uint64_t present = 0;
            for (uint64_t i = 0; i < width; i++) present |= uint64_t(cells[i] != 0) << i;
            for (; present; present &= present - 1, count++) {
                const int i = __builtin_ctzll(present);
                columns[count] = first + i;
                values[count] = cells[i];
            }
        }
}

// Sort each row by column, and add up the entries that share one. This works in place, and leaves
// the new number of entries in the last of the `starts`.
inline void sum_duplicates(Vector<int64_t> starts, Vector<int32_t> columns, Vector<float> values) {
    std::vector<std::pair<int32_t, float>> entries;
    for (Index row = 0, read = 0, count = 0; row + 1 < starts.size; row++) {
        for (entries.clear(); read < starts[row + 1]; read++)
            entries.emplace_back(columns[read], values[read]);
        std::sort(entries.begin(), entries.end());
        for (const auto& [column, value] : entries) {
            if (count > starts[row] && columns[count - 1] == column) {
                values[count - 1] += value;
            } else {
                columns[count] = column;
                values[count++] = value;
            }
        }
        starts[row + 1] = count;
    }
}

inline void bind_sparse(nb::module_ module) {
    module.def("count_entries", count_entries, WithoutGil());
    module.def("sum_duplicates", sum_duplicates, WithoutGil());
    module.def("list_entries", list_entries, WithoutGil());
}
