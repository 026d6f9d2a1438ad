import pytest

from svmcrf.data.sequences import UNKNOWN
from svmcrf.errors import InputError
from svmcrf.io.readers.options import ReadOptions
from svmcrf.io.readers.read import read

HEADER = "sequence,start,end,label\n"
SIGNAL = "0.5 3\n0.1 1\n0.7 4\n0.2 1\n"


def labels(write, intervals, files, **options):
    options = ReadOptions(intervals=write("labels.csv", HEADER + intervals), **options)
    data, _ = read([write(*file) for file in files.items()], options)
    return "".join(data.labels.strings()).replace(UNKNOWN, "_")


@pytest.mark.parametrize("options", [{}, {"columns": ("x,y",)}])
def test_by_item_with_a_file_a_sequence(write, options):
    files = {"one.txt": SIGNAL, "two.txt": SIGNAL}
    assert labels(write, "two,3,4e+00,c\none,1,3,b\none,0,1,a\n", files, **options) == "abb____c"


@pytest.mark.parametrize(
    "times",
    [
        "0.5 1 1.5 2",
        "9:59:58 9:59:59 10:00:00 10:00:01",
        "2024-01-31T23:00 2024-02-01T00:00 2024-02-01T01:00 2024-02-01T02:00",
        "11/01/2024 12/01/2024 01/02/2024 02/02/2024",
    ],
)
def test_by_time_with_the_end_excluded(write, times):
    times = times.split()
    table = "sequence,t,x\n" + "".join(f"s,{time},{i % 2}\n" for i, time in enumerate(times))
    assert labels(write, f"s,{times[1]},{times[3]},a\n", {"t.csv": table}, time="t") == "_aa_"


@pytest.mark.parametrize(
    ("intervals", "message"),
    [
        ("one,2,4,b\none,0,3,a\n", "line 2: .*'2' to '4' overlaps that on line 3"),
        ("one,0,1,a\none,2,5,b\n", "line 3: .*lies outside its sequence, of 4 items"),
        ("one,2,1,a\n", "line 2: .*ends before it starts"),
        ("one,0.5,2,a\n", "line 2: .*give --time"),
        ("uno,0,2,a\n", "line 2: no sequence is named 'uno'; .* like 'one'"),
    ],
)
def test_faults_are_named_with_their_line(write, intervals, message):
    with pytest.raises(InputError, match=rf"^labels\.csv, {message}"):
        labels(write, intervals, {"one.txt": SIGNAL})


def test_intervals_beyond_the_times_or_of_other_sequences(write):
    files = {"one.csv": "t,x\n10,1\n11,5\n12,2\n"}
    with pytest.raises(InputError, match=r"line 2: .*lies outside its sequence's times"):
        labels(write, "one,0,3,a\n", files, time="t")
    with pytest.warns(UserWarning, match=r"line 2: .*reaches outside"):
        assert labels(write, "one,11,20,a\n", files, time="t") == "_aa"
    with pytest.warns(UserWarning, match="line 3: no sequence is named 'two'"):
        assert labels(write, "one,10,13,a\ntwo,0,1,b\n", files, time="t") == "aaa"
    with pytest.warns(UserWarning, match="line 5: no sequence is named 'onne', 'two'; skipped 3"):
        labels(write, "one,10,11,a\ntwo,0,1,b\ntwo,1,2,a\nonne,11,13,b\n", files, time="t")
