import gzip
import os
from pathlib import Path

import pytest

from svmcrf.errors import InputError
from svmcrf.io.readers import limits
from svmcrf.io.readers.options import ReadOptions
from svmcrf.io.readers.read import read
from svmcrf.storage import archive

CLEAN = "sequence,x,place,y,label\na,1.5,café,10,NA\na,-2,hall,20,007\nb,0.25,hall,30,null\n"
SEMICOLONS = CLEAN.replace(",", ";").replace(".", ",")
GZIPPED = gzip.compress(CLEAN.encode(), mtime=0)  # by default it holds the current time


def check_clean(data):
    assert data.offsets.tolist() == [0, 2, 3]
    assert data.numbers.tolist() == [[1.5, 10], [-2, 20], [0.25, 30]]
    assert [column.strings() for column in data.text.values()] == [["café", "hall", "hall"]]
    assert data.labels.strings() == ["NA", "007", "null"]


VARIANTS = {
    "clean": CLEAN,
    "windows line ends": CLEAN.replace("\n", "\r\n"),
    "old mac line ends": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "byte-order mark": "\ufeff" + CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "quoted with tabs": '"' + CLEAN.replace(",", '"\t"').replace("\n", '"\n"')[:-1],
    "quoted": '"' + CLEAN.replace(",", '","').replace("\n", '"\n"')[:-1],
    "decimal commas": SEMICOLONS,
    "quoted decimal commas": CLEAN.replace("1.5", '"1,5"').replace("0.25", '"0,25"'),
    "spaces": CLEAN.replace(",", " , "),
    "blank rows": "\n" + CLEAN.replace("\n", "\n\n,,,,\n"),
    "title": "Readings of May,,,,\n\n" + CLEAN,
    "separator line": "sep=;\n" + SEMICOLONS,
    "header case": CLEAN.replace("sequence", "Sequence").replace("label", "LABEL"),
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "gzip": GZIPPED,
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", ["t.csv", "t.txt"])
@pytest.mark.parametrize("variant", VARIANTS)
def test_ordinary_variants_read_alike(write, name, variant):
    check_clean(read([write(name, VARIANTS[variant])], ReadOptions())[0])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN.replace("-2,", ""), "line 3: has 4 cells where the header has 5"),
        (CLEAN.replace("-2", "oops"), "line 3: the numeric column 'x' holds 'oops'"),
        (CLEAN.replace("-2", "1_0"), "line 3: .*holds '1_0'"),
        (CLEAN.replace("-2", "inf"), "line 3: .*holds 'inf'"),
        (CLEAN.replace("-2", "1e39"), "line 3: .*holds '1e39'"),
        (CLEAN.replace("0,", "0%,"), "line 2: .*holds '10%'"),
        (CLEAN.replace("20", '"20,00"'), "line 3: .*holds '20,00'"),
        (SEMICOLONS.replace("20", "2.00"), "line 3: .*holds '2.00'"),
        ("x;label\n7;a\n1,234;b\n", "line 3: '1,234' may hold a decimal mark or a thousands"),
        (CLEAN.replace("\nb,", "\n,"), "line 4: the column 'sequence' is empty"),
        (CLEAN + "a,1,hall,2,NA\n", "line 5: sequence 'a' began on line 2 and comes back"),
        (CLEAN + CLEAN, "line 5: repeats the header"),
        ("c,1,hall,2,NA\n" + CLEAN, "line 1: is a full row above the header"),
        (CLEAN.replace("place", "x"), "line 1: two columns are named 'x'"),
        (CLEAN.replace("café", '"café'), "line 2: cannot be parsed"),
        ('word,label\n",P\nhi,W\n",P\n', "line 2: a quoted cell of 'word' runs over"),
        (CLEAN.replace("label", "phase"), "line 1: has no column 'label' among .*'phase'"),
        (CLEAN.partition("\n")[2], "line 1: found no header"),
        (CLEAN.partition("\n")[0], "line 1: no rows follow"),
        ("sequence,label\na,b\n", "line 1: has no input column"),
        (CLEAN.encode("cp1252"), "line 2: not utf-8 text"),
        (CLEAN.replace("é", "e").encode("utf-16-le"), "line 1: not utf-8 text"),
        pytest.param(GZIPPED[:-9], "damaged or cut short", id="truncated gzip"),
    ],
)
def test_faults_are_named_with_file_and_line(write, content, message):
    with pytest.raises(InputError, match=rf"^t\.csv[,:] {message}"):
        read([write("t.csv", content)], ReadOptions())


@pytest.mark.parametrize("between", range(130, 145))
def test_an_empty_id_is_refused_wherever_a_later_id_repeats(write, small_pieces, between):
    ids = ["a", "", *(f"s{number}" for number in range(between)), "z", "z"]
    table = "sequence,x,label\n" + "".join(f"{each},1.5,walk\n" for each in ids)
    with pytest.raises(InputError, match="line 3: the column 'sequence' is empty"):
        read([write("t.csv", table)], ReadOptions())


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_encoding(write, encoding):
    check_clean(read([write("t.csv", CLEAN.encode(encoding))], ReadOptions(encoding=encoding))[0])


def test_decimal_option_settles_doubt(write):
    data, _ = read([write("t.csv", "x;label\n1,250;a\n")], ReadOptions(decimal="comma"))
    assert data.numbers.tolist() == [[1.25]]


def test_a_lone_quote_in_tsv_is_a_token(write):
    data, _ = read([write("t.tsv", 'word\tlabel\n"\tP\nhi\tW\n"\tP\n')], ReadOptions())
    assert data.text["word"].strings() == ['"', "hi", '"']


def test_roles_of_columns(write):
    path = write("t.csv", "id,who,t,code,x,y\n1,p,0,07,1,1001\n1,p,1,8,2,5\n2,q,0,8,3,5\n")
    options = ReadOptions(
        label="y", sequence="id", group="who", ignore=("t",), categorical=("code",)
    )
    data, resolved = read([path], options)
    assert data.number_names == ("x",)
    assert data.text["code"].strings() == ["07", "8", "8"]
    assert data.labels.strings() == ["1001", "5", "5"]
    assert data.groups.strings() == ["p", "q"]
    assert not resolved.tokens
    archive.save("options", resolved)
    assert archive.load("options", ReadOptions) == resolved


def test_a_misspelt_option_is_refused(write):
    with pytest.raises(InputError, match="has no column 'tim'"):
        read([write("t.csv", CLEAN)], ReadOptions(ignore=("tim",)))


def test_a_group_may_not_change_within_a_sequence(write):
    with pytest.raises(InputError, match="line 3: the group 'place' changes"):
        read([write("t.csv", CLEAN)], ReadOptions(group="place"))


def test_a_file_a_sequence_with_groups_from_names(write):
    paths = [write(f"{name}_raw.csv", "x,label\n1,a\n2,b\n") for name in ("a1", "a2", "b1")]
    data, _ = read(paths, ReadOptions(group_pattern=r"^(\D+)\d"))
    assert data.offsets.tolist() == [0, 2, 4, 6]
    assert data.groups.strings() == ["a", "a", "b"]
    with pytest.raises(InputError, match=r"a1_raw\.csv: the group pattern"):
        read(paths, ReadOptions(group_pattern="z"))


def test_a_stray_value_in_a_short_first_file_does_not_make_text(write):
    paths = [write("1.csv", "x,label\noops,a\n"), write("2.csv", "x,label\n1,a\n2,a\n")]
    with pytest.raises(InputError, match=r"1\.csv, line 2: the numeric column 'x'"):
        read(paths, ReadOptions())


def test_later_files_are_matched_by_name(write):
    _, resolved = read([write("t.csv", CLEAN)], ReadOptions())
    later = write("u.tsv", "Y\tnote\tplace\tx\tsequence\n1\thi\t5\t2\ts\n")
    with pytest.warns(UserWarning, match=r"u\.tsv, line 1: not among the model's inputs: 'note'"):
        data, _ = read([later], resolved)
    assert data.numbers.tolist() == [[2, 1]]
    assert data.text["place"].strings() == ["5"]
    assert data.labels is None
    with pytest.raises(InputError, match=r"v\.csv, line 1: has no column 'y'"):
        read([write("v.csv", "sequence,x,place\na,1,b\n")], resolved)
    with pytest.raises(InputError, match=r"w\.csv: has no label column, though t\.csv has"):
        read(["t.csv", write("w.csv", "sequence,x,place,y\na,1,b,2\n")], resolved)


def test_blank_rows_that_may_mean_sequences_draw_a_warning(write):
    with pytest.warns(UserWarning, match="line 4: follows a blank row"):
        data, _ = read([write("t.csv", "x,label\n1,X\n\n2,Y\n")], ReadOptions())
    assert len(data) == 1


@pytest.mark.parametrize(
    ("limit", "message"),
    [
        ("COLUMNS", "over 1 columns"),
        ("SEQUENCE_ITEMS", "over 1 items"),
        ("VALUES", "over 1 values"),
    ],
)
def test_limits(write, monkeypatch, limit, message):
    monkeypatch.setattr(limits, limit, 1)
    with pytest.raises(InputError, match=message):
        read([write("t.csv", CLEAN)], ReadOptions())


def test_an_endless_line_is_refused(write, monkeypatch, small_pieces):
    monkeypatch.setattr(limits, "LINE_CHARACTERS", 100)
    with pytest.raises(InputError, match="line 5: longer than 100 characters"):
        read([write("t.csv", CLEAN + "x" * 1000)], ReadOptions())


def test_missing_file_and_bad_options(tmp_path):
    with pytest.raises(InputError, match="cannot be read"):
        read([str(tmp_path / "absent.csv")], ReadOptions())
    for option in ({"encoding": "rot13"}, {"group_pattern": "("}, {"format": "xls"}):
        with pytest.raises(InputError):
            ReadOptions(**option)


@pytest.mark.skipif("SVMCRF_DATA_MIRROR" not in os.environ, reason="needs the real data")
def test_gesture_recordings():
    paths = sorted(map(str, Path(os.environ["SVMCRF_DATA_MIRROR"], "gesture").glob("*.csv")))
    data, _ = read(paths, ReadOptions(label="phase", ignore=("timestamp",), group_pattern="."))
    assert data.numbers.shape == (9901, 18)
    assert "".join(data.groups.strings()) == "aaabbcc"
