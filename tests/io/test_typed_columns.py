"""Arrow cuts long blocks, and must find what Python does."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from svmcrf.io.readers.cells import parse_number, parse_numbers
from svmcrf.io.readers.typed_columns import other_than_numbers, split_with_arrow
from svmcrf.storage.spreadsheet import escape_formula

CELLS = st.one_of(
    st.floats().map(repr),
    st.text("0123456789+-.eE_x", max_size=5),
    st.sampled_from(["", "NA", "-nan", "nan(1)", "1e39", "1 ", "\ufeff1", "é", "=1", "1,5", "\\"]),
)


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(st.tuples(CELLS, CELLS), min_size=1, max_size=3), st.sampled_from(".,"))
def test_cells_and_their_values_are_pythons(rows, mark):
    columns = split_with_arrow("".join(";".join(row) + "\n" for row in rows), ";", 2)
    for found, cells in zip(columns, zip(*rows, strict=True), strict=True):
        assert (found[-1], tuple(found)) == (cells[-1], cells)
        wanted = (parse_number(cell, mark) for cell in cells)
        np.testing.assert_array_equal(
            parse_numbers(found, mark), [np.inf if value is None else value for value in wanted]
        )
        assert all(escape_formula(cell) == cell for cell in {*cells} - {*other_than_numbers(found)})


def test_blank_and_ragged_rows_are_left_to_the_slow_reader():
    for block in ("a,b\n\nc,d\n", "a,b\nc\n", "a,b\nc,d,e\n", "\na,b\n", "a,b\rc,d\n"):
        assert split_with_arrow(block, ",", 2) is None
