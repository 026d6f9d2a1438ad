"""One table, laid out and saved in the ways that people have it."""

import zipfile
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

from svmcrf.data.sequences import UNKNOWN, Column
from svmcrf.errors import InputError
from svmcrf.io.readers import limits
from svmcrf.io.readers.options import ReadOptions
from svmcrf.io.readers.read import read, stream

HEADER = "sequence,t,x,y,label"
ROWS = ["a,0,1.5,-2,up", "a,1,0.25,8,up", "a,2,1200.5,4,down", "b,0,3,4,down", "b,1,5,1,up"]
FRAME = pd.DataFrame([row.split(",") for row in ROWS], columns=HEADER.split(",")).astype(
    {"t": int, "x": float, "y": int}
)
OPTIONS = {"time": "t"}


def text(*lines):
    return "".join(f"{line}\n" for line in lines)


def check(data):
    assert (data.offsets.tolist(), data.names.strings()) == ([0, 3, 5], ["a", "b"])
    assert data.numbers.tolist() == FRAME[["x", "y"]].to_numpy().tolist()
    assert data.labels.strings() == FRAME["label"].tolist()
    assert data.times.strings() == list("01201")


CLEAN = text(HEADER, *ROWS)
LAYOUTS = {
    "no header": (text(*ROWS), {"columns": (HEADER,)}),
    "by number": (text(*ROWS), {"label": "-1", "sequence": "0", "time": "1"}),
    "names given as well": (CLEAN, {"columns": (HEADER,)}),
    "spaces": (CLEAN.replace(",", " "), {}),
    "aligned": (CLEAN.replace(",", " \t ").replace("\n", " \n  "), {}),
    "spaces and no header": (text(*ROWS).replace(",", " "), {"columns": (HEADER,)}),
    "row names": (text(HEADER, *(f'"{n}",{row}' for n, row in enumerate(ROWS))), {}),
    "separator after rows": (text(HEADER, *(f"{row}," for row in ROWS)), {}),
    "separator after the header": (text(f"{HEADER},", *ROWS), {}),
    "id on first rows": (CLEAN.replace("a,1", ",1").replace("a,2", ",2").replace("b,1", ",1"), {}),
    "interleaved": (text(HEADER, *sorted(ROWS, key=lambda row: row[2])), {}),
    "units": (text(HEADER, ",s,m/s,°C,", *ROWS), {}),
    "no units": (text(HEADER, ",,-,-,", *ROWS), {}),
    "unicode minus": (CLEAN.replace("-", "\u2212"), {}),
    "thousands": (CLEAN.replace("1200.5", '"1,200.5"'), {}),
    "thousands by points": (CLEAN.translate({44: ";", 46: ","}).replace("1200", "1.200"), {}),
    "thousands by spaces": (CLEAN.replace("1200", "1\u202f200"), {}),
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", ["t.csv", "t.txt"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_layouts_read_alike_and_again_once_tagged(write, name, layout):
    content, options = LAYOUTS[layout]
    data, reading = read([write(name, content)], ReadOptions(**OPTIONS | options))
    check(data)
    batches = stream([name], reading)
    tagged = "".join(
        source_lines.tagged(Column.of(["P"] * batch.items)) for batch, source_lines in batches
    )
    check(read([write(name, tagged)], reading)[0])


def test_interleaved_rows_are_tagged_in_their_order(write, small_pieces):
    rows = [f"{'abc'[i % 3]},{i // 3},{i * 7 % 31},up" for i in range(30)]
    data, reading = read([write("t.csv", text("sequence,time,x,label", *rows))], ReadOptions())
    assert data.lines.tolist() == [2 + i for first in range(3) for i in range(first, 30, 3)]
    [(batch, source_lines)] = stream(["t.csv"], reading)
    tagged = source_lines.tagged(Column.of([f"{x:g}" for x in batch.numbers[:, 0]]))
    assert tagged.splitlines()[1:] == [f"{row},{row.split(',')[2]}" for row in rows]


@pytest.mark.parametrize("mark", ["", "NA", "NaN", "#N/A", "#DIV/0!"])
def test_missing_values_and_labels(write, mark):
    content = f"x,word,label\n1.5,NA,NA\n{mark},b,\n2,c,?\n"
    data, _ = read([write("t.csv", content)], ReadOptions(unlabelled="?"))
    np.testing.assert_array_equal(data.numbers[:, 0], [1.5, np.nan, 2])
    assert data.text["word"].strings() == ["NA", "b", "c"]
    assert data.labels.strings() == ["NA", UNKNOWN, UNKNOWN]


def test_digits_that_float32_lacks_are_kept(write):
    data, _ = read([write("t.csv", "x,label\n1700000000.5,a\n1700000000.25,b\n")], ReadOptions())
    assert (data.numbers[:, 0] - 1.7e9).tolist() == [0.5, 0.25]


@pytest.mark.parametrize(
    ("content", "options", "lengths"),
    [
        ("word\tlabel\na\tX\nb\tY\n\nc\tX\n", {}, [2, 1]),
        ("word\tlabel\na\tX\nb\tY\n\nc\tX\n", {"sequence": ""}, [3]),
        ("word\tlabel\n\na\tX\n\nb\tY\n\nc\tX\n", {}, [3]),
        ("x\tlabel\n1\tX\n5\tY\n\n2\tX\n", {"blank_rows": "end"}, [2, 1]),
        ("0.5\t3\tX\n1.5\t2\tY\n\n2\t7\tX\n", {}, [2, 1]),
    ],
)
def test_blank_rows(write, content, options, lengths):
    data, reading = read([write("t.tsv", content)], ReadOptions(**options))
    assert (data.lengths.tolist(), reading.format) == (lengths, "tsv")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN + ",,1210.25,15,\n", "line 7: the column 'sequence' is empty"),
        (CLEAN + "a,0,1,1,up\n", "line 7: sequence 'a' comes back .* time does not go on"),
        (text(HEADER, *(f"{row},note" for row in ROWS)), "line 2: has 6 cells, as the other rows"),
        (text(*ROWS), "line 1: found no header .* --columns"),
        ("O\tw=a\tlen=1\nO\tw=bc\tlen=2\t__EOS__\n", "line 1: is a CRFsuite attribute file"),
        (text(*(f"0.{i} 1.{i}5" for i in range(20))), "line 1: .* measurements, not labels"),
    ],
)
def test_the_real_cause_is_named(write, content, message):
    options = OPTIONS if content.startswith(HEADER) else {}
    with pytest.raises(InputError, match=rf"^t\.txt, {message}"):
        read([write("t.txt", content)], ReadOptions(**options))


def test_a_bare_row_of_totals_is_named(write):
    with pytest.warns(UserWarning, match="line 5: sums the rows above"):
        read([write("t.csv", "x,y,label\n1,5,a\n4,2,b\n2,2,a\n7,9,\n")], ReadOptions())


@pytest.mark.parametrize("name", ["t.parquet", "t.xlsx", "parquet.bin", "xlsx.bin"])
def test_containers_as_pandas_writes_them(write, name):
    with Path(name).open("wb") as file:
        frame = FRAME.set_axis(list("vwxyz"))
        frame.to_parquet(file) if "parquet" in name else frame.to_excel(file, startrow=2)
    data, reading = read([name], ReadOptions(**OPTIONS))
    check(data)
    check(read([write("t.csv", CLEAN)], reading)[0])
    assert sum(batch.items for batch, _ in stream([name], reading)) == 5


@pytest.mark.parametrize("save", ["to_parquet", "to_excel"])
def test_typed_cells(write, save):
    when = pd.date_range("2024-05-01", periods=3, freq="12h")
    frame = pd.DataFrame({"when": when, "x": [0.1, np.nan, 3], "label": [1.0, np.nan, 0.0]})
    name = "t.xlsx" if save == "to_excel" else "t.parquet"
    getattr(frame, save)(name, index=False)
    data, _ = read([name], ReadOptions())
    np.testing.assert_array_equal(data.numbers, frame[["x"]])
    assert data.labels.strings() == ["1", UNKNOWN, "0"]
    assert data.times.strings()[1] == "2024-05-01 12:00:00"


def test_a_workbook_names_its_rows_and_sheets(write):
    book = openpyxl.Workbook()
    sheet = book.create_sheet("May")
    for row in (["Title"], [], ["x", "label"], ["#DIV/0!", "a"], [1, "a"], [2, "b"], ["oops", "a"]):
        sheet.append(row)
    book.save("t.xlsx")
    with pytest.raises(InputError, match=r"t\.xlsx, line 7: the numeric column 'x' holds 'oops'"):
        read(["t.xlsx"], ReadOptions(sheet="May"))
    with pytest.warns(UserWarning, match="--sheet"), pytest.raises(InputError):
        read(["t.xlsx"], ReadOptions())


def test_containers_past_a_limit_are_not_unpacked(write, monkeypatch):
    with zipfile.ZipFile("t.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/worksheets/sheet1.xml", " " * 10_000)
    monkeypatch.setattr(limits, "WORKBOOK_BYTES", 9_999)
    with pytest.raises(InputError, match=r"t\.xlsx: unpacks to over 9,999 bytes"):
        read(["t.xlsx"], ReadOptions())
    FRAME.to_parquet("t.parquet")
    monkeypatch.setattr(limits, "VALUES", 24)
    with pytest.raises(InputError, match=r"t\.parquet: has over .* 24 values"):
        read(["t.parquet"], ReadOptions())


def test_damaged_and_nested_containers(write):
    with pytest.raises(InputError, match=r"t\.xlsx: cannot be read as xlsx"):
        read([write("t.xlsx", b"PK\x03\x04\0broken")], ReadOptions())
    pd.DataFrame({"tokens": [["a"]], "label": ["O"]}).to_parquet("t.parquet")
    with pytest.raises(InputError, match="'tokens' holds lists"):
        read(["t.parquet"], ReadOptions())


@pytest.mark.parametrize("header", ["0,1,2", "x,y,2"])
def test_a_header_may_name_columns_by_numbers(write, header):
    data, _ = read([write("t.csv", text(header, "5,6,a", "8,3,b"))], ReadOptions(label="2"))
    assert data.labels.strings() == ["a", "b"]


def test_ids_that_restart_within_each_patient(write):
    rows = [f"{who},{night},{x}.5,N{x % 2}" for who in "ab" for night in (1, 2) for x in range(3)]
    path = write("sleep.csv", "\n".join(["patient,night,x,label", *rows, "c,2,0.5,N0"]))
    with pytest.raises(InputError, match="--within"):
        read([path], ReadOptions(sequence="night", group="patient"))
    data, options = read([path], ReadOptions(sequence="night", within="Patient", group="patient"))
    assert data.names.strings() == ["a/1", "a/2", "b/1", "b/2", "c/2"]
    assert (data.groups.strings(), data.number_names, data.text) == (list("aabbc"), ("x",), {})
    assert sum(len(batch) for batch, _ in stream([path], options)) == 5
