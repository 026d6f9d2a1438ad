import csv
import io
import os

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from svmcrf.data.sequences import Column
from svmcrf.errors import InputError
from svmcrf.io.readers.options import ReadOptions
from svmcrf.io.readers.read import arrivals, read, stream
from svmcrf.storage.spreadsheet import escape_formula, has_no_formula, unescape_formula

LENGTHS = [1, 30, 2, 1, 1, 9, 4, 17, 1]
LINES = {  # a header, item i of sequence s, and what ends a sequence
    "csv": ("sequence,x,word,label\n", "{s},{i},w{s},L{i}\n", ""),
    "conll": ("", "w{s} L{i}\n", "\n"),
    "conllu": ("# start\n", "{i}\tw{s}\t_\tL{i}\t_\t_\t_\t_\t_\t_\n", "\n# next\n"),
    "svm": ("# start\n", "L{i} qid:{s} {i}:1\n", ""),
}


def tagged(paths, options, label="P", confidence=None):
    return "".join(
        source_lines.tagged(
            Column.of([label] * data.items), confidence and np.full(data.items, confidence)
        )
        for data, source_lines in stream(paths, options)
    )


@pytest.mark.parametrize("suffix", LINES)
def test_sequences_stay_whole_across_pieces_and_files(write, small_pieces, suffix):
    header, line, end = LINES[suffix]
    sequences = [
        "".join(line.format(s=s, i=i + 1) for i in range(length))
        for s, length in enumerate(LENGTHS)
    ]
    paths = [write(f"t.{suffix}", header + end.join(sequences))] * 2
    data, resolved = read(paths, ReadOptions())
    assert data.lengths.tolist() == LENGTHS * 2
    assert data.labels.strings() == [f"L{i + 1}" for n in LENGTHS * 2 for i in range(n)]
    batches = list(stream(paths, resolved))
    assert len(batches) > 3
    assert [n for batch, _ in batches for n in batch.lengths] == LENGTHS * 2
    for name, column in data.text.items():
        assert [w for batch, _ in batches for w in batch.text[name].strings()] == column.strings()
        assert batches[-1][0].text[name].values.count("w1") == 0
    marked = [line for line in tagged(paths, resolved).splitlines() if "P" in line]
    assert len(marked) == data.items


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        (
            "t.csv",
            'Title\nx;note;label\n-1,5;"a;b";A\n',
            'x;note;label;prediction;confidence\n-1,5;"a;b";A;P;0.5000\n',
        ),
        ("t.txt", "-DOCSTART- O\n\na A\n\nb B", "-DOCSTART- O\n\na A P 0.5000\n\nb B P 0.5000\n\n"),
        ("t.txt", "a\tA\n\n", "a\tA\tP\t0.5000\n\n"),
        (
            "t.conllu",
            "# hi\n1\ta\t_\tA\t_\t_\t_\t_\t_\tSpaceAfter=No\n",
            "# hi\n1\ta\t_\tP\t_\t_\t_\t_\t_\tSpaceAfter=No|Confidence=0.5000\n\n",
        ),
        ("t.svm", "# hi\n1 qid:1 2:1\n", "# hi\nP qid:1 2:1 # confidence=0.5000\n"),
    ],
)
def test_output_keeps_the_format(write, name, content, expected):
    _, resolved = read([write(name, content)], ReadOptions())
    assert tagged([name], resolved, confidence=0.5) == expected


def test_npz_is_tagged_as_a_table(write):
    np.savez("t", X=np.eye(3), lengths=[2, 1])
    assert tagged(["t.npz"], ReadOptions()) == "sequence,item,prediction\n0,0,P\n0,1,P\n1,0,P\n"


def test_several_tables_share_one_header(write):
    _, resolved = read([write("t.csv", "x,y,label\n1,2,A\n")], ReadOptions())
    paths = ["t.csv", write("u.tsv", "label\ty\tx\n\t4\t3\n")]
    assert tagged(paths, resolved) == "x,y,label,file,prediction\n1,2,A,t.csv,P\n3,4,,u.tsv,P\n"
    with pytest.raises(InputError, match=r"v\.csv, line 1: has other columns"):
        tagged(["t.csv", write("v.csv", "x,y\n1,2\n")], resolved)


@pytest.mark.parametrize("label", ["=1+1", "+A1", "-A1", "@SUM(A1)", '=A1&",x"'])
def test_formulas_stay_text(write, label):
    _, resolved = read([write("t.csv", "=x,word,label\n-1,+,=A1\n")], ReadOptions())
    rows = list(csv.reader(io.StringIO(tagged(["t.csv"], resolved, label))))
    assert rows == [["'=x", "word", "label", "prediction"], ["-1", "+", "'=A1", f"'{label}"]]


@pytest.mark.parametrize("separator", ",\t ")
def test_cells_come_back_as_they_were_however_often_they_are_tagged(write, separator):
    cells = ["-LRB-", "+ve", "@bob", "'-x", "''=y", "'tis", "'", "-1", "'-1"]
    rows = [("word", "label"), *zip(cells, cells, strict=True)]
    content = "".join(separator.join(row) + "\n" for row in rows)
    data, resolved = read([write("t.csv", content)], ReadOptions())
    assert data.labels.strings() == cells
    once = tagged(["t.csv"], resolved, "a\tb,\n c", 0.5)
    data, _ = read([write("u.csv", once)], resolved)
    assert data.labels.strings() == data.text["word"].strings() == cells
    assert tagged(["u.csv"], resolved, "a\tb,\n c", 0.5) == once
    assert tagged(["u.csv"], resolved) == tagged(["t.csv"], resolved)


@pytest.mark.parametrize("label", ["a\tb", "a\nb", "a\rb"])
def test_a_label_cannot_break_a_row(write, label):
    for name, separator in (("t.csv", ","), ("t.tsv", "\t")):
        _, resolved = read([write(name, f"x{separator}label\n1{separator}A\n")], ReadOptions())
        output = io.StringIO(tagged([name], resolved, label), newline="")
        assert list(csv.reader(output, delimiter=separator))[1:] == [["1", "A", label]]
    _, resolved = read([write("t.txt", "w A\n\n")], ReadOptions())
    assert tagged(["t.txt"], resolved, label) == f"w A {repr(label)[1:-1]}\n\n"


def test_a_column_of_the_users_is_not_replaced(write):
    _, resolved = read([write("t.csv", "x,confidence,label\n1,2,A\n")], ReadOptions())
    assert tagged(["t.csv"], resolved, confidence=0.5).startswith(
        "x,confidence,label,prediction,confidence_2\n"
    )


def test_rows_are_handed_over_as_they_arrive(write):
    _, resolved = read([write("t.csv", "sequence,x,label\na,1,A\n")], ReadOptions())
    out, into = os.pipe()
    pieces = arrivals([f"/dev/fd/{out}"], resolved)
    seen = []
    for arrival in (b"sequence,x\na,1\n", b"a,2\n", b"b,3\n"):
        os.write(into, arrival)
        piece = next(pieces)
        seen.append((piece.continues, piece.source_lines.tagged(Column.of(["P"]))))
    os.close(into)
    assert list(pieces) == []
    os.close(out)
    assert seen == [
        (False, "sequence,x,prediction\na,1,P\n"),
        (True, "a,2,P\n"),
        (False, "b,3,P\n"),
    ]


@settings(derandomize=True, database=None, deadline=None, max_examples=300)
@given(st.text("'-+= 1.ea", max_size=5))
def test_inert_is_undone_and_its_quick_test_misses_nothing(cell):
    assert unescape_formula(escape_formula(cell)) == cell
    assert escape_formula(cell) == cell or not has_no_formula(f"a,{cell},-1\n", ",")
