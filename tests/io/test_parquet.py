"""Parquet files are read as typed columns, and give what the CSV of the same table gives."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from svmcrf.data.sequences import Column
from svmcrf.errors import InputError
from svmcrf.io.readers import parquet
from svmcrf.io.readers.options import ReadOptions
from svmcrf.io.readers.read import read, stream
from svmcrf.io.readers.typed_columns import NumberColumn

ROWS = 300


@pytest.fixture(autouse=True)
def small_batches(write, small_pieces, monkeypatch):
    monkeypatch.setattr(parquet, "_MIN_BATCH_CELLS", 0)  # which leaves about 120 rows in a batch


def table(**columns):
    rng = np.random.default_rng(0)
    x = rng.normal(size=ROWS)
    usual = {"sequence": np.arange(ROWS) // 70, "x": x, "label": np.where(x > 0, "up", "down")}
    return pd.DataFrame(usual | columns)


def saved(frame):
    frame.to_parquet("t.parquet", index=False)
    return ["t.parquet"]


def tagged(paths, options):
    batches = stream(paths, options)
    return "".join(lines.tagged(Column.of(["P"] * data.items)) for data, lines in batches)


def test_roles_values_and_tagged_rows_are_those_of_the_csv():
    rng = np.random.default_rng(1)
    frame = table(
        gappy=np.where(rng.random(ROWS) < 0.2, np.nan, rng.normal(size=ROWS)),
        single=rng.normal(size=ROWS).astype(np.float32),
        count=pd.array(rng.choice([3, -5, None], ROWS), "Int64"),
        counter=np.arange(ROWS),
        time=np.arange(ROWS) + 0.5,
        kind=pd.Categorical(rng.choice(["=a", " b", "c,d", None], ROWS)),
        flag=pd.array(rng.random(ROWS) < 0.5, "boolean"),
        digits=rng.choice(["1.5", "NA", "7"], ROWS),
    )
    frame.loc[[100, 150]] = None
    frame = frame.astype({"sequence": "Int64", "counter": "Int64"})
    frame.to_csv("t.csv", index=False)
    found, options = read(saved(frame), ReadOptions())
    wanted, csv_options = read(["t.csv"], ReadOptions())
    assert replace(options, format="csv") == csv_options
    assert options.number_columns == ("x", "gappy", "single", "count", "digits")
    for field in ("numbers", "offsets", "lines"):
        np.testing.assert_array_equal(getattr(found, field), getattr(wanted, field))
    for field in ("labels", "names", "times"):
        assert getattr(found, field).strings() == getattr(wanted, field).strings()
    assert found.text["kind"].strings() == wanted.text["kind"].strings()
    assert tagged(["t.parquet"], options) == tagged(["t.csv"], options)


def test_numeric_inputs_are_not_converted_to_text(monkeypatch):
    lengths, as_text = [], NumberColumn._as_text

    def recording(array):
        lengths.append(len(array))
        return as_text(array)

    monkeypatch.setattr(NumberColumn, "_as_text", staticmethod(recording))
    frame = table().drop(columns="sequence")
    data, _ = read(saved(frame), ReadOptions())
    np.testing.assert_array_equal(data.numbers[:, 0], frame["x"])
    assert sum(lengths) < 100, "only the first rows are, to look for a row of units"


def test_the_decimal_mark_does_not_apply_to_typed_numbers():
    data, _ = read(saved(table(x=1.234, y="2,5")), ReadOptions(decimal="comma"))
    assert data.numbers[0].tolist() == [1.234, 2.5]


def test_given_names_replace_the_schemas_and_add_no_row():
    frame = table().set_axis(["0", "1", "2"], axis=1)
    data, _ = read(saved(frame), ReadOptions(columns=("sequence,z,label",)))
    assert (data.items, data.number_names, data.lines[0]) == (ROWS, ("z",), 2)


def test_a_row_of_units_is_skipped():
    frame = pd.DataFrame({"x": ["cm", "1.5", "0.5", "4"], "label": [None, "a", "b", "a"]})
    data, options = read(saved(frame), ReadOptions())
    assert (data.lines.tolist(), options.skipped) == ([3, 4, 5], (("rows of units", 1),))


@pytest.mark.parametrize(
    "column, value, message",
    [
        ("x", np.inf, "line 252: the numeric column 'x' holds 'inf'"),
        ("x", -1e39, "line 252: the numeric column 'x' holds '-1e\\+39'"),
        ("sequence", 0, "line 252: sequence '0' began on line 2"),
    ],
)
def test_an_error_names_the_row(column, value, message):
    frame = table()
    frame.loc[250, column] = value
    with pytest.raises(InputError, match=message):
        read(saved(frame), ReadOptions())


def test_a_long_string_in_every_row_is_refused():
    with pytest.raises(InputError, match="has cells of too much text"):
        read(saved(table(note="x" * 10_000)), ReadOptions())


def test_a_file_without_rows_is_refused():
    with pytest.raises(InputError, match=r"t\.parquet, line 1: no rows follow the header"):
        read(saved(table()[:0]), ReadOptions())


def test_intervals_may_be_in_parquet():
    pd.DataFrame({"start": [0, 2], "end": [2, 3], "label": ["a", "b"]}).to_parquet("i.parquet")
    data, _ = read(saved(pd.DataFrame({"x": [0.5, 3, 1]})), ReadOptions(intervals="i.parquet"))
    assert data.labels.strings() == ["a", "a", "b"]
