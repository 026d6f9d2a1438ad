"""One labelling, as each annotation tool saves it, and the pairing of label files by name."""

import warnings
from pathlib import Path

import edfio
import numpy as np
import pandas as pd
import pytest

from svmcrf.data.sequences import UNKNOWN
from svmcrf.errors import InputError
from svmcrf.io.readers.options import ReadOptions
from svmcrf.io.readers.read import read
from svmcrf.io.summary import describe

SIGNAL = "x\n" + "".join(f"{i * 7 % 5}\n" for i in range(8))  # four seconds at 2 Hz
EXPECTED = "_aa__bb_"
RAVEN = "Selection\tView\tChannel\tBegin Time (s)\tEnd Time (s)\tLow Freq (Hz)\tCall\r\n"
BORIS = "Observation id,Media file,Subject,Behavior,Behavior type,Start (s),Stop (s)\n"


def text_grid(**tiers):
    lines = ['File type = "ooTextFile"', 'Object class = "TextGrid"', "", "0", "4", "<exists>"]
    lines.append(str(len(tiers)))
    for name, intervals in tiers.items():
        lines += ['"IntervalTier"', f'"{name}"', "0", "4", str(len(intervals))]
        lines += [f'{start}\n{end}\n"{label}"' for start, end, label in intervals]
    return "\n".join(lines) + "\n"


CALLS = [(0, 0.5, ""), (0.5, 1.5, "a"), (1.5, 2.5, ""), (2.5, 3.5, "b"), (3.5, 4, "")]
TOOLS = {
    "audacity": ("t.txt", "0.5\t1.5\ta\n2\t2\tclick\n2.5\t3.5\tb\n", {}),
    "audacity's frequencies": ("t.txt", "0,5\t1,5\ta\n\\\t10,0\t90,5\n2,5\t3,5\tb", {}),
    "raven's two views": (
        "t.selections.txt",
        RAVEN
        + "1\tWaveform 1\t1\t0.5\t1.5\t9\ta\r\n1\tSpectrogram 1\t1\t0.5\t1.5\t9\ta\r\n"
        + "2\tWaveform 1\t1\t2.5\t3.5\t9\tb\r\n2\tSpectrogram 1\t1\t2.5\t3.5\t9\tb\r\n",
        {},
    ),
    "boris": (
        "t.csv",
        BORIS
        + "day 1,C:\\v\\one.mp4,ann,a,STATE,0.500,1.500\nday 1,C:\\v\\one.mp4,bo,c,STATE,0,4\n"
        + "day 1,C:\\v\\one.mp4,ann,p,POINT,2,2\nday 1,C:\\v\\one.mp4,ann,b,STATE,2.500,3.500\n",
        {"label": "ann"},
    ),
    "bids": ("t.tsv", "onset\tduration\ttrial_type\n0.5\t1\ta\n2\tn/a\tp\n2.5\t1.0\tb\n", {}),
    "bids with decimal commas": (
        "t.tsv",
        "onset\tduration\tvalue\n0,500\t1,000\ta\n2,500\t1,000\tb",
        {},
    ),
    "praat": ("t.TextGrid", text_grid(calls=CALLS), {}),
    "praat's tiers in utf-16": (
        "t.TextGrid",
        text_grid(ö=[(0, 4, "ü")], calls=CALLS).encode("utf-16"),
        {"label": "calls"},
    ),
    "any table": (
        "t.csv",
        "what;to;from\na;1,5;0,5\nb;3,5;2,5\n",
        {"interval_columns": ("from,to,what",)},
    ),
    "elan's table": (
        "t.txt",
        "calls\t\t0.5\t1.5\ta\nnoise\t\t0\t4\tc\ncalls\t\t2.5\t3.5\tb\n",
        {"interval_columns": ("2,3,4",), "label": "calls"},
    ),
    "an annotator's column": (
        "t.csv",
        "start,end,al,bo\n0.5,1.5,c,a\n2.5,3.5,c,b\n",
        {"label": "bo"},
    ),
}


def labels(paths, intervals, **options):
    data, _ = read(paths, ReadOptions(intervals=intervals, **{"rate": 2} | options))
    return "".join(data.labels.strings()).replace(UNKNOWN, "_")


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("tool", TOOLS)
def test_every_tool_gives_the_same_labels(write, tool):
    name, content, options = TOOLS[tool]
    assert labels([write("one.csv", SIGNAL)], write(name, content), **options) == EXPECTED


def test_edf_annotations_and_workbooks(write):
    paths = [write("one.csv", SIGNAL)]
    marks = [(0.5, 1, "a"), (2, None, "p"), (2.5, 1, "b")]
    edfio.Edf([], annotations=[edfio.EdfAnnotation(*mark) for mark in marks]).write("t.edf")
    pd.DataFrame({"start": [0.5, 2.5], "end": [1.5, 3.5], "label": [*"ab"]}).to_excel("t.xlsx")
    assert labels(paths, "t.edf") == labels(paths, "t.xlsx") == EXPECTED
    with pytest.raises(InputError, match=r"cut\.edf: cannot be read as EDF\+"):
        labels(paths, write("cut.edf", Path("t.edf").read_bytes()[:-9]))


def test_what_labels_no_item_is_counted(write):
    track = write("t.txt", "0.5\t1.5\ta\n2\t2\tclick\n2.1\t2.2\tc\n")
    _, reading = read([write("one.csv", SIGNAL)], ReadOptions(intervals=track, rate=2))
    assert dict(reading.skipped) == {"events of no length": 1, "intervals that hold no item": 1}


def test_overlaps(write):
    paths = [write("one.csv", SIGNAL)]
    assert labels(paths, write("t.csv", "start,end,label\n0,2.2,a\n1.9,4,b\n")) == "aaaabbbb"
    with pytest.warns(UserWarning, match="line 2: .* overlaps an earlier one.*2 such"):
        assert labels(paths, write("t.txt", "0\t4\ta\n1\t3\tb\n1.5\t2\tc\n")) == "aabcbbaa"


def test_bounds_that_a_tool_has_rounded_keep_their_items(write):
    track = write("t.txt", "0.066667\t0.166667\ta\n")
    assert labels([write("one.csv", SIGNAL)], track, rate=30) == "__aaa___"


@pytest.mark.parametrize(
    ("name", "content", "options", "message"),
    [
        ("t.txt", "0\t1\ta\n", {"rate": None}, "Audacity counts seconds.*--rate"),
        ("t.txt", "0\t1\ta\noops\n", {}, "line 2: is not an Audacity label"),
        ("t.txt", "50\t60\ta\n", {}, "line 1: .* lies outside"),
        ("t.txt", "0\t1\ta\n", {"label": "calls"}, "has no tiers"),
        ("t.TextGrid", text_grid(a=CALLS, b=CALLS), {}, "has the tiers 'a', 'b'.*--label"),
        ("t.TextGrid", text_grid(a=CALLS), {"label": "b"}, "has no tier 'b'"),
        ("t.TextGrid", "File type", {}, "cannot be read as a TextGrid"),
        ("t.csv", "from,to,what\n0,1,a\n", {}, "--interval-columns"),
        ("t.csv", "start,end,label\n0,1,a\n", {"label": "bo"}, "no column, tier or annotator"),
        ("t.csv", "Time,Behavior,Status\n1,a,START\n", {}, "aggregated events"),
        ("t.eaf", '<?xml version="1.0"?>\n<ANNOTATION_DOCUMENT>', {}, "ELAN's XML.*TextGrid"),
    ],
    ids=range(11),
)
def test_what_cannot_be_read_is_refused_with_a_remedy(write, name, content, options, message):
    with pytest.raises(InputError, match=message):
        labels([write("one.csv", SIGNAL)], write(name, content), **options)


@pytest.mark.parametrize("pattern", ["marks", "marks/*.txt"])
def test_a_file_for_each_recording(write, pattern):
    Path("marks").mkdir()
    paths = [write(f"{name}.csv", SIGNAL) for name in ("one", "two", "quiet", "unseen")]
    write("marks/one.txt", "0\t1\ta\n")
    write("marks/two.Table.1.selections.txt", RAVEN + "1\tSpectrogram 1\t1\t3\t4\t9\tb\n")
    write("marks/quiet.selections.txt", RAVEN)
    write("marks/other.txt", "0\t1\tc\n")
    with pytest.warns(UserWarning, match="no interval for 1 of the sequences, such as 'unseen'"):
        assert labels(paths, pattern, background="-") == "aa------------bb--------________"
    write("marks/two.txt", "")
    with pytest.raises(InputError, match="both pair with 'two'"):
        labels(paths, pattern)


def test_pairing_by_a_part_of_the_name_in_the_datas_own_folder(write):
    paths = [write(f"{number}_pose.csv", SIGNAL) for number in (1, 10)]
    write("1_marks.txt", "0\t1\ta\n")
    write("10_marks.txt", "3\t4\tb\n")
    with pytest.raises(InputError, match="--name-pattern"):
        labels(paths, ".")
    assert labels(paths, ".", name_pattern=r"^\d+") == "aa____________bb"


def test_a_column_of_file_names_keeps_recordings_apart(write):
    table = write("t.csv", "file,start,end,label\none.wav,0,1,a\ntwo.wav,1,2,b\n")
    with pytest.warns(UserWarning, match="no sequence is named 'two.wav'"):
        assert labels([write("one.csv", SIGNAL)], table) == "aa______"


def test_ravens_annotations_may_be_numbers(write):
    table = write("t.txt", "Begin Time (s)\tEnd Time (s)\tAnnotation\tConfidence\n0\t1\t7\t0.9\n")
    assert labels([write("one.csv", SIGNAL)], table) == "77______"


def test_a_raven_table_of_several_files(write):
    header = "Begin Time (s)\tEnd Time (s)\tBegin File\tFile Offset (s)\tAnnotation\n"
    table = write("t.txt", header + "0\t1\tone.wav\t0\ta\n7\t8\ttwo.wav\t3\tb\n")
    assert labels([write("one.csv", SIGNAL), write("two.csv", SIGNAL)], table) == "aa____________bb"


def test_files_of_one_name_go_by_their_folders(write):
    for day, track in (("monday", "0\t1\ta\n"), ("friday", "3\t4\tb\n")):
        Path(day).mkdir()
        write(f"{day}/log.csv", SIGNAL)
        write(f"{day}/log.txt", track)
    paths = ["monday/log.csv", "friday/log.csv"]
    data, _ = read(paths, ReadOptions(intervals="*/*.txt", rate=2, background="-"))
    assert data.names.strings() == ["monday/log", "friday/log"]
    assert "".join(data.labels.strings()) == "aa------------bb"


def test_paths_of_one_name_go_to_the_recording_in_their_folder(write):
    Path("friday").mkdir()
    table = write("t.csv", "file,start,end,label\nmonday/log.wav,0,1,a\nfriday/log.wav,3,4,b\n")
    with pytest.warns(UserWarning, match="no sequence is named 'monday/log.wav'"):
        assert labels([write("friday/log.csv", SIGNAL)], table) == "______bb"
    with pytest.raises(InputError, match="both pair with 'log'"):
        labels([write("log.csv", SIGNAL)], table)


def test_standard_input_is_not_taken_as_paired_by_name(write, monkeypatch):
    with Path(write("t.csv", "sequence,start,end,label\ntwo,0,1,a\n")).open() as table:
        monkeypatch.setattr("sys.stdin", table)
        with pytest.raises(InputError, match="no sequence is named 'two'"):
            labels([write("one.csv", SIGNAL)], "-")


def test_the_column_in_which_a_label_picks_rows(write):
    paths = [write("2.csv", SIGNAL)]
    rows = ",start,end,label\n2,2,1,0,1,a\n2,1,2,3,4,b\n"
    assert labels(paths, write("t.csv", "sequence,take,annotator" + rows), label="2") == "______bb"
    with pytest.raises(InputError, match="in the columns 'take' and 'who'"):
        labels(paths, write("t.csv", "sequence,take,who" + rows), label="2")


def test_a_subject_that_did_nothing_gets_the_background(write):
    paths = [write(f"{name}.csv", SIGNAL) for name in ("one", "two")]
    rows = {"one": "one,x.mp4,ann,a,STATE,0,1\n", "two": "two,y.mp4,bo,b,STATE,0,1\n"}
    Path("marks").mkdir()
    for name, row in rows.items():
        write(f"marks/{name}.csv", BORIS + row)
    for intervals in (write("t.csv", BORIS + "".join(rows.values())), "marks"):
        with warnings.catch_warnings(action="ignore"):
            assert labels(paths, intervals, label="ann", background="-") == "aa" + "-" * 14
        with pytest.raises(InputError, match="no column, tier or annotator 'anne'"):
            labels(paths, intervals, label="anne")


def test_label_files_beside_data_in_another_encoding(write):
    paths = [write("one.csv", SIGNAL)]
    for track in ("0\t1\tÍ\n", RAVEN + "1\tSpectrogram 1\t1\t0\t1\t9\tÍ\n"):
        assert labels(paths, write("t.txt", track), encoding="cp1252") == "ÍÍ______"
    with pytest.raises(InputError, match=r"save it as UTF-8 text$"):
        labels(paths, write("t.txt", "0\t1\té\n".encode("cp1252")), encoding="cp1252")
    with pytest.warns(UserWarning, match="gives the label 'Ã©'"):
        labels(paths, write("t.csv", "start,end,label\n0,1,é\n"), encoding="cp1252")


def test_ravens_offsets_count_even_if_all_lie_in_one_file(write):
    header = "Begin Time (s)\tEnd Time (s)\tBegin File\tFile Offset (s)\tAnnotation\n"
    table = write("t.txt", header + "7\t8\ttwo.wav\t3\tb\n")
    assert labels([write("two.csv", SIGNAL)], table) == "______bb"


def test_a_fault_of_every_file_is_reported_once(write):
    for name in "ab":
        write(f"{name}.csv", SIGNAL)
        write(f"{name}.txt", "0\t1\ta\n8\t9\tb\n")
    with pytest.warns(UserWarning, match="--rate .2 such intervals in all, in 2 files") as caught:
        labels(["a.csv", "b.csv"], "*.txt")
    assert len(caught) == 1


def test_messages_point_to_the_flags_for_label_files(write):
    paths, track = [write("one.csv", SIGNAL)], write("t.txt", "0\t1\ta\n")
    assert "--background" in "".join(describe(*read(paths, ReadOptions(intervals=track, rate=2))))
    with pytest.raises(InputError, match="give it to --intervals"):
        read(paths, ReadOptions(label=track))


@pytest.mark.parametrize("name", ["one.csv", "one.parquet", "one.xlsx"])
def test_empty_rows_keep_their_place_under_a_rate(write, small_pieces, name):
    x = [None if at % 7 in (0, 1) else at % 5 + 0.5 for at in range(56)]
    table = pd.DataFrame({"sequence": [value and "s" for value in x], "x": x, "y": x})
    table = table.reindex(range(58))  # with empty rows at the end
    getattr(table, "to_" + name[4:].replace("xlsx", "excel"))(name, index=False)
    data, _ = read([name], ReadOptions(intervals=write("t.txt", "0\t28\ta\n"), rate=2))
    assert data.names.strings() == ["s"]
    np.testing.assert_array_equal(data.numbers[:, 0], np.array(x, float))
