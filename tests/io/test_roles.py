import random
import warnings

import pytest

from svmcrf.errors import InputError
from svmcrf.io.data_checks import warn_of_suspect_data
from svmcrf.io.readers.options import ReadOptions
from svmcrf.io.readers.read import read
from svmcrf.io.summary import describe

ROWS = range(60)  # ten sequences of six
NOISE = random.Random(0).sample(range(1000), len(ROWS))
WORDS = ["Orla", "met", "the", "baker", "in", "town"]


def table(write, **columns):
    """Besides the given columns, which are functions of the row: `sequence`, `x` and `label`."""
    columns = {"sequence": lambda i: f"s{i // 6}", **columns}
    columns |= {"x": lambda i: NOISE[i] / 8, "label": lambda i: "ab"[NOISE[i] % 2]}
    rows = [columns, *([str(cell(i)) for cell in columns.values()] for i in ROWS)]
    return write("t.csv", "".join(",".join(row) + "\n" for row in rows))


@pytest.mark.parametrize(
    ("name", "cell", "reason"),
    [
        ("n", lambda i: i, "a counter"),
        ("place", lambda i: i % 6 + 1, "a counter"),
        ("offset", lambda i: i * i, "a counter"),
        ("when", lambda i: f"2024-05-01 10:{i:02}:00", "a time"),
        ("when", lambda i: f"{i % 28 + 1}.05.2024", "a time"),
        ("when", lambda i: f"{i % 28 + 1} May 2024 3:05 PM", "a time"),
        ("when", lambda i: f"00:{i:02}.5", "a time"),
        ("when", lambda i: 1_700_000_000_000 + i * 1000 + NOISE[i], "a time"),
        ("when", lambda i: 45_000 + i * i / 24, "a time"),
        ("depth", lambda i: 900 + i * 0.5, "a time"),
        ("Time (s)", lambda i: i + NOISE[i] / 1000, "a time"),
        ("SubjectID", lambda i: i // 30, "an id"),
        ("subject", lambda i: i // 30, "an id"),
        ("page", lambda i: f"p{i // 6}", "an id"),
        ("key", lambda i: f"k{NOISE[i]}x", "an id"),
        ("prediction", lambda i: "ab"[i % 2], "svmcrf's own output"),
        ("confidence", lambda i: NOISE[i] / 1000, "svmcrf's own output"),
    ],
)
def test_what_is_no_input_unless_the_user_says_so(write, name, cell, reason):
    path = table(write, **{name: cell})
    data, reading = read([path], ReadOptions())
    assert (data.number_names, data.text, reading.left_out) == (("x",), {}, ((name, reason),))
    assert f"{name} ({reason})" in "".join(describe(data, reading))
    assert (data.times is not None) == (reason == "a time")
    data, reading = read([path], ReadOptions(input=(name.upper(),)))
    assert name in (*data.number_names, *data.text)
    later, _ = read([path], reading)
    assert (later.number_names, list(later.text)) == (data.number_names, list(data.text))


@pytest.mark.parametrize(
    ("name", "cell"),
    [
        ("reaction_time", lambda i: NOISE[-i]),
        ("warming", lambda i: i + NOISE[i] / 1001),
        ("far", lambda i: 1.7e9 + NOISE[-i]),
        ("age", lambda i: 20 + i // 6),
        ("hour", lambda i: i % 4),
        ("humid", lambda i: NOISE[-i]),
        ("surface", lambda i: ["grass", "road"][i // 6 % 2]),
        ("dose", lambda i: f"{NOISE[i] % 3}mg"),
    ],
)
def test_what_stays_an_input(write, name, cell):
    data, reading = read([table(write, **{name: cell})], ReadOptions())
    assert name in (*data.number_names, *data.text)
    assert not reading.tokens


def test_the_word_comes_first_wherever_it_stands(write):
    path = table(write, kind=lambda i: "pq"[i % 2], Token=lambda i: WORDS[i % 6])
    data, reading = read([path], ReadOptions())
    assert (list(data.text), reading.tokens) == (["Token", "kind"], True)
    assert list(read([path], ReadOptions(word="kind"))[0].text) == ["kind", "Token"]
    assert list(read([path], ReadOptions(templated=True))[0].text) == ["kind", "Token"]


def test_a_token_number_is_not_the_word_and_may_be_absent_later(write):
    sentence = "".join(f"{i}\t{word}\tO\n" for i, word in enumerate(WORDS)) + "\n"
    data, reading = read([write("t.conll", sentence * 3)], ReadOptions())
    assert (list(data.text), reading.word) == (["1"], "1")
    for content in ("Tavi X\n", "0 Tavi\n", "Tavi\n"):
        assert read([write("u.conll", content)], reading)[0].text["1"].strings() == ["Tavi"]


def test_a_column_has_one_role(write):
    with pytest.raises(InputError, match="'x' is the time and an input"):
        read([table(write)], ReadOptions(time="x", input=("x",)))


def test_an_empty_column_and_a_unit_in_every_cell_are_named(write):
    with pytest.warns(UserWarning, match="as empty in the first 60 rows: 'z'"):
        assert read([table(write, z=lambda i: "NA")], ReadOptions())[0].number_names == ("x",)
    with pytest.raises(InputError, match="'z' holds numbers with a unit"):
        read([table(write, z=lambda i: f"{NOISE[i]}.5 Pa")], ReadOptions())


def slips(path, **options):
    with warnings.catch_warnings(record=True, action="always") as caught:
        warn_of_suspect_data(*read([path], ReadOptions(**options)))
    return " ".join(str(warning.message) for warning in caught)


@pytest.mark.parametrize("codes", [(7, 9), ("p", "q")])
def test_an_input_that_gives_the_label_away(write, codes):
    path = table(write, code=lambda i: codes[NOISE[i] % 2], other=lambda i: codes[i % 2])
    assert "'code' gives the label away" in slips(path)
    assert slips(path, input=("code",)) == ""


def test_span_tags_among_the_inputs(write):
    path = write("t.iob2", "Orla B-PER kim\nmet O -\nus O -\n\n" * 4)
    assert "give --label 1" in slips(path)


def test_a_header_of_unknown_names_above_tokens(write):
    path = write("t.tsv", "Mot\tClasse\n" + "le\tD\nchat\tN\n\n" * 5)
    assert "give --label Classe" in slips(path)
    assert read([path], ReadOptions(label="Classe"))[0].lengths.tolist() == [2] * 5


def test_the_summary_counts_one_in_the_singular(write):
    lines = describe(*read([write("t.csv", "sequence,x,label\na,1,up\n")], ReadOptions()))
    assert lines[0] == "Read 1 sequence, 1 item and 1 label as csv."


def test_the_summary(write):
    content = "Log\nsequence,t,x,note,label\na,0,1,p,up\na,1,,q,\nb,0,NA,r,up\nb,1,2,s,down\n"
    options = ReadOptions(time="t", ignore=("note",))
    lines = describe(*read([write("t.csv", content)], options))
    assert [line.partition(";")[0] for line in lines] == [
        "Read 2 sequences, 4 items and 2 labels as csv.",
        "Labels, from column label: 'up' (2), 'down' (1).",
        "Sequences: by column sequence.",
        "Time: t.",
        "Numeric columns: x.",
        "Ignored: note.",
        "Unlabelled items: 1, kept as context and not scored.",
        "Missing values: 2, in x (2)",
        "Skipped: lines above the table (1).",
    ]
