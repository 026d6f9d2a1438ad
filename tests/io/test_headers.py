"""Headers of several rows, preambles, merged cells, totals, and files that no reader takes."""

from pathlib import Path

import openpyxl
import pandas as pd
import pytest

from svmcrf.data.sequences import Column
from svmcrf.errors import InputError
from svmcrf.io.readers.options import ReadOptions
from svmcrf.io.readers.read import read, stream

VALUES = [[at * 7 % 11 + 0.5, at * 5 % 7, at * 3 % 13, at % 4] for at in range(12)]
LABELS = [*"aaaabbbbaaaa"]
ROWS = "".join(f"{a},{b},{c},{d},{e}\n" for (a, b, c, d), e in zip(VALUES, LABELS, strict=True))


def check(data, names=None):
    assert (data.numbers.tolist(), data.labels.strings()) == (VALUES, LABELS)
    assert names in (None, " ".join(data.number_names))


@pytest.mark.parametrize("name", ["t.csv", "t.tsv"])
def test_a_pose_trackers_header(write, name):
    def tracked(network):
        levels = [
            f"scorer{f',{network}' * 4}",
            "individuals,a,a,b,b",
            "bodyparts,nose,nose,tail,tail",
        ]
        rows = [",".join(map(str, [at, *row])) for at, row in enumerate(VALUES)]
        text = "\n".join([*levels, "coords,x,y,x,y", *rows])
        return write(name, text if name == "t.csv" else text.replace(",", "\t"))

    track = write("labels.csv", "start,end,label\n0,4,a\n4,8,b\n8,12,a\n")
    data, reading = read([tracked("net1")], ReadOptions(intervals=track))
    check(data, "a_nose_x a_nose_y b_tail_x b_tail_y")
    [(batch, lines)] = stream([tracked("net2")], reading)
    assert batch.numbers.tolist() == VALUES
    check(read([write(name, lines.tagged(Column.of(LABELS)))], reading)[0])


@pytest.mark.parametrize("added", [("label", "", ""), ("", "", "label")])
@pytest.mark.parametrize("title", ["", "Cage 4,,,,,\n\n"])
def test_a_column_added_to_a_pose_trackers_file_renames_no_other(write, added, title):
    levels = ["scorer,net,net,net,net", "bodyparts,nose,nose,tail,tail", "coords,x,y,x,y"]
    lines = [f"{level},{cell}\n" for level, cell in zip(levels, added, strict=True)]
    lines += [f"{at},{row}" for at, row in enumerate(ROWS.splitlines(keepends=True))]
    data, _ = read([write("t.csv", title + "".join(lines))], ReadOptions())
    check(data, "nose_x nose_y tail_x tail_y")


@pytest.mark.parametrize("save", ["to_csv", "to_excel"])
@pytest.mark.parametrize("index", [None, "frame"])
def test_a_data_frames_levels(write, save, index):
    frame = pd.DataFrame(VALUES, columns=pd.MultiIndex.from_product([["acc", "gyro"], [*"xy"]]))
    frame["label"] = LABELS
    getattr(frame.rename_axis(index), save)(name := "t.csv" if save == "to_csv" else "t.xlsx")
    check(read([name], ReadOptions())[0], "acc_x acc_y gyro_x gyro_y")


def test_the_label_in_the_lowest_level(write):
    path = write("t.csv", "acc,acc,gyro,gyro,notes\nx,y,x,y,label\n" + ROWS)
    check(read([path], ReadOptions())[0], "acc_x acc_y gyro_x gyro_y")


@pytest.mark.parametrize("lines", [5, 300])
@pytest.mark.parametrize("name", ["t.csv", "t.txt"])
def test_a_preamble_of_any_length(write, lines, name):
    preamble = "State,on\n" + "".join(f"Setting {at},off\n" for at in range(lines))
    data, reading = read(
        [write(name, f"{preamble}a,b,c,d,State\n{ROWS}")], ReadOptions(label="State")
    )
    check(data)
    assert dict(reading.skipped) == {"lines above the table": lines + 1}
    check(read([write(name, preamble + ROWS)], ReadOptions(columns=("a,b,c,d,label",)))[0])


def test_a_preamble_longer_than_a_block(write, small_pieces):
    path = write("t.csv", "Setting,off\n" * 200 + f"a,b,c,d,State\n{ROWS}")
    check(read([path], ReadOptions(label="State"))[0])


def test_padded_titles_above_rows_with_no_header(write):
    path = write("t.csv", "Made by a logger,,,,\nRate,32,,,\n-----,,,,\n" + ROWS)
    check(read([path], ReadOptions(columns=("a,b,c,d,label",)))[0])


@pytest.mark.filterwarnings("error")
def test_ignored_columns_may_share_a_name(write):
    path = write("t.csv", "a,b,c,d,label,Spare,Spare\n" + ROWS.replace("\n", ",0,1\n"))
    check(read([path], ReadOptions(ignore=("spare",)))[0], "a b c d")


def workbook(rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    return book


def test_merged_cells_hold_for_all_their_rows(write):
    rows = [[*row, None if at % 4 else LABELS[at]] for at, row in enumerate(VALUES)]
    book = workbook([["Readings"], [*"abcd", "label"], *rows])
    for cells in ("A1:E1", "E3:E6", "E7:E10", "E11:E14"):
        book.active.merge_cells(cells)
    book.save("t.xlsx")
    check(read(["t.xlsx"], ReadOptions())[0], "a b c d")


def test_formulas_that_were_never_calculated(write):
    workbook([["x", "y", "label"], [1, 4, "a"], [2, "=A3*2", "b"]]).save("t.xlsx")
    with pytest.warns(UserWarning, match="1 formula, as in B3, with no saved value"):
        read(["t.xlsx"], ReadOptions())


@pytest.mark.parametrize("row", ["Total,36,72,18,", "Mean,3,6,1.5,b"])
def test_a_row_of_totals_is_left_out_with_a_warning(write, row):
    with pytest.warns(UserWarning, match="line 14: looks like a row of totals.*left out"):
        check(read([write("t.csv", f"a,b,c,d,label\n{ROWS}{row}\n")], ReadOptions())[0])


def test_a_sequence_may_be_named_like_totals(write):
    content = "sequence,x,label\nhip,1,a\nhip,5,b\nknee total,2,a\nknee total,4,b\n"
    assert read([write("t.csv", content)], ReadOptions())[0].lengths.tolist() == [2, 2]


def test_a_partitioned_parquet_folder_with_a_column_of_bytes(write):
    frame = pd.DataFrame(VALUES, columns=[*"abcd"]).assign(label=LABELS, raw=b"\xff\x00")
    frame.assign(sequence=["p"] * 5 + ["q"] * 7).to_parquet("set", partition_cols=["sequence"])
    Path("set/_SUCCESS").touch()
    with pytest.raises(InputError, match="'raw' holds bytes"):
        read(["set"], ReadOptions())
    data, _ = read(["set"], ReadOptions(ignore=("raw",)))
    check(data)
    assert data.names.strings() == ["p", "q"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.tsv", "#FORMAT=WebAnno TSV 3.3\n\n1-1\t0-3\tAda\tPER[1]\n", "WebAnno.*CoNLL"),
        ("t.csv", 'text,label\nAda ran,"[{""start"": 0, ""end"": 3}]"\n', "JSON export"),
        ("t.csv", "tokens,ner_tags\n\"['Ada', 'ran']\",\"[1, 0]\"\n", "JSON export"),
        ("t.mp3", b"ID3\4\0", "compressed sound.*WAV or FLAC"),
    ],
    ids=range(4),
)
def test_formats_that_are_not_read_are_refused_by_name(write, name, content, message):
    with pytest.raises(InputError, match=message):
        read([write(name, content)], ReadOptions())
