import csv
import io

import numpy as np
import pytest

from svmcrf.data.readers.options import ReadOptions
from svmcrf.data.readers.read import read, stream
from svmcrf.data.sequences import Column
from svmcrf.errors import InputError

LENGTHS = [1, 30, 2, 1, 1, 9, 4, 17, 1]
LINES = {  # a header, item i of sequence s, and what ends a sequence
    "csv": ("sequence,x,word,label\n", "{s},{i},w{s},L{i}\n", ""),
    "conll": ("", "w{s} L{i}\n", "\n"),
    "conllu": ("# start\n", "{i}\tw{s}\t_\tL{i}\t_\t_\t_\t_\t_\t_\n", "\n# next\n"),
    "svm": ("# start\n", "L{i} qid:{s} {i}:1\n", ""),
}


def tagged(paths, options, label="P", confidence=None):
    return "".join(
        echo.tagged(Column.of([label] * data.items), confidence and np.full(data.items, confidence))
        for data, echo in stream(paths, options)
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
