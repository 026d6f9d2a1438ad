"""Times and intervals that different programs spelt."""

import warnings

import openpyxl
import pandas as pd
import pytest

from svmcrf.data.sequences import UNKNOWN, Column
from svmcrf.errors import InputError
from svmcrf.io.readers.options import ReadOptions
from svmcrf.io.readers.read import read, stream


def labels(write, times, intervals, header="start,end,label", columns="time"):
    """Return the items' labels and the warnings. `|` separates rows."""
    rows = [f"{time},{at % 2}" for at, time in enumerate(times.split("|"))]
    data = write("data.csv", "\n".join([f"{columns},x", *rows]))
    track = write("t.csv", "\n".join([header, *intervals.split("|")]))
    with warnings.catch_warnings(record=True, action="always") as caught:
        found, _ = read([data], ReadOptions(time="time", intervals=track))
    said = " ".join(str(warning.message) for warning in caught)
    return "".join(found.labels.strings()).replace(UNKNOWN, "_"), said


def hourly(spelling, hours=(8, 9, 10, 11)):
    return "|".join(spelling.format(hour) for hour in hours)


ISO = hourly("2024-03-04 {:02}:00:00")
NIGHT = "22:00:00|23:00:00|00:00:00|01:00:00"
AGREEING = {
    "day first": (ISO, "04/03/2024 09:00,04/03/2024 11:00"),
    "month first": (ISO, "3/4/2024 9:00 AM,3/4/2024 11:00 AM"),
    "a month's name": (ISO, "4 Mar 2024 09:00,4 Mar 2024 11:00:00"),
    "ambiguous data": (hourly("04.03.2024 {:02}:00"), "2024-03-04T09:00,2024-03-04T11:00"),
    "times of day": (ISO, "09:00:00,11:00:00"),
    "hours and minutes": (hourly("{:02}:00:00"), "9:00,11:00"),
    "a twelve-hour clock": (hourly("{}:00:00", (11, 12, 13, 14)), "12:00 PM,2:00 PM"),
    "a stopwatch": ("0|2.5|5|7.5", "00:00:02.500,00:00:07.500"),
    "decimal commas": ("0|2.5|5|7.5", '"2,5","7,5"'),
    "colons": (
        hourly("2024-03-04 08:00:00:{:03}"),
        "2024-03-04 08:00:00.009,2024-03-04 08:00:00:011",
    ),
    "two zones": (
        hourly("2024-03-04T{:02}:00:00+0100 (CET)"),
        "2024-03-04 08:00Z,2024-03-04 05:30-04:30",
    ),
    "unix time": (hourly("17095392{:02}"), "2024-03-04T08:00:09Z,2024-03-04T08:00:11Z"),
    "midnight": (NIGHT, "23:00:00,01:00:00"),
    "midnight without seconds": ("22:00|23:00|00:00|01:00", "00:00,01:00,a|23:00,00:00"),
    "over a day": (hourly("{}:00:00", (23, 24, 25, 26)), '"1 day, 0:00:00",26:00:00'),
}


@pytest.mark.parametrize("spelling", AGREEING)
def test_each_file_is_read_by_its_own_spelling(write, spelling):
    times, interval = AGREEING[spelling]
    assert labels(write, times, f"{interval},a") == ("_aa_", "")


@pytest.mark.parametrize(
    ("times", "interval", "assumption"),
    [
        (hourly("2024-03-04T{:02}:00+05:00"), "2024-03-04 09:00,2024-03-04 11:00", "have a zone"),
        (hourly("00:{:02}:00", (0, 20, 40, 59)), "00:20,00:59", "as hours and minutes"),
        (ISO, "3600,10800", "since each recording's first item"),
    ],
)
def test_what_is_assumed_is_shown(write, times, interval, assumption):
    found, said = labels(write, times, f"{interval},a")
    assert found == "_aa_" and assumption in said


def test_times_cut_to_the_minute_draw_a_warning_only_from_finer_bounds(write):
    times = "|".join(f"3/4/2024 9:{30 + row // 3}" for row in range(9))
    assert labels(write, times, "09:31:00,09:32:00,a") == ("___aaa___", "")
    assert "finer than the data's times" in labels(write, times, "09:30:20,09:32:00,a")[1]


def test_bounds_are_not_to_be_swapped_where_the_clock_restarts(write):
    with pytest.raises(InputError, match=r"ends before it starts; the data's clock goes back too"):
        labels(write, "59:56.0|59:58.0|00:00.0|00:02.0", "59:58.0,00:02.0,a")


def test_a_date_and_a_time_in_two_columns(write):
    times = "13/03/2024,08:00:00|13/03/2024,09:00:00|14/03/2024,08:00:00|14/03/2024,09:00:00"
    options = {"columns": "date,time"}
    assert labels(write, times, "2024-03-14 08:00,2024-03-14 09:00,a", **options) == ("__a_", "")
    diary = {"header": "day,start,end,label"}
    assert labels(write, times, "2024-03-13,09:00,08:30,a", **options, **diary) == ("_aa_", "")
    found, said = labels(write, times, "08:00:00,09:00:00,a", **options)
    assert found == "a___" and "other days" in said


def test_minutes_and_seconds_stay_so_if_hours_would_not_fit(write):
    times = "00:00:00|00:00:30|00:01:00|00:59:00"
    found, said = labels(write, times, "00:00,01:00,a|01:00,01:30,b")
    assert found == "aab_" and "as minutes and seconds" in said


def test_a_tools_seconds_count_from_the_first_item(write):
    assert labels(write, NIGHT, "3600\t7200\ta", header="onset\tduration\tvalue") == ("_aa_", "")


@pytest.mark.parametrize(
    ("times", "interval", "message"),
    [
        (NIGHT, "2024-03-04 23:00,2024-03-05 01:00", "has dates, and the data has clock times"),
        (NIGHT, "23:00:00,soon", "line 2: .* cannot be read"),
        ("1|2|later|4", "1,2", "data.csv, line 4: the time 'later'"),
    ],
)
def test_times_that_do_not_agree_are_refused(write, times, interval, message):
    with pytest.raises(InputError, match=message):
        labels(write, times, f"{interval},a")


@pytest.mark.parametrize("times", [ISO, NIGHT, hourly("{:02}/03/2024"), "0.5|1|1.5|2"])
def test_the_newest_row_first(write, times):
    rows = [f"{time},{at * 3 % 4},{'aabb'[at]}" for at, time in enumerate(times.split("|"))][::-1]
    path = write("t.csv", "\n".join(["time,x,label", *rows]))
    with pytest.warns(UserWarning, match="runs backwards"):
        data, reading = read([path], ReadOptions(time="time"))
        [(batch, lines)] = stream([path], reading)
    assert (data.labels.strings(), data.lines.tolist()) == ([*"aabb"], [5, 4, 3, 2])
    assert batch.times.strings() == times.split("|")
    assert lines.tagged(Column.of([*"aabb"])).splitlines()[1:] == [f"{r},{r[-1]}" for r in rows]


def test_rows_keep_their_order_unless_the_time_is_named_and_is_no_depth(write):
    with pytest.warns(UserWarning, match="runs backwards; give it to --time"):
        data, _ = read([write("t.csv", "time,x,label\n9,1,a\n8,5,a\n7,2,b\n6,4,b")], ReadOptions())
    assert data.times.strings() == [*"9876"]
    path = write("t.csv", "depth,x,label\n9,1,a\n8,5,a\n7,2,b\n")
    assert read([path], ReadOptions(time="depth"))[0].times.strings() == [*"987"]


@pytest.mark.parametrize("save", ["to_parquet", "to_excel"])
def test_durations_of_over_a_day_in_typed_files(write, save):
    frame = pd.DataFrame({"t": pd.to_timedelta([23, 24, 25, 49], "h"), "x": [1, 5, 2, 4]})
    if save == "to_parquet":
        frame.to_parquet(name := "t.parquet")
    else:
        book = openpyxl.Workbook()
        for row in [["t", "x"], *([t.to_pytimedelta(), x] for t, x in frame.to_numpy())]:
            book.active.append(row)
        book.save(name := "t.xlsx")
    track = write("t.csv", "start,end,label\n24:00:00,26:00:00,a\n")
    data, _ = read([name], ReadOptions(time="t", intervals=track))
    assert data.labels.strings() == [UNKNOWN, "a", "a", UNKNOWN]


def test_day_and_month_are_told_apart_within_sequences(write):
    night = ["01/03/2024 23:50", "02/03/2024 00:00", "02/03/2024 00:10"]
    noon = ["05/02/2024 12:00", "05/02/2024 12:10", "05/02/2024 12:20"]
    for name, times in (("a", night), ("b", noon)):
        write(f"{name}.csv", "t,x\n" + "".join(f"{time},1\n" for time in times))
        write(f"{name}.txt", "0\t700\tp\n700\t1300\tq\n")
    data, _ = read(["a.csv", "b.csv"], ReadOptions(time="t", intervals="*.txt"))
    assert "".join(data.labels.strings()) == "ppqppq"


def test_what_is_not_reversed(write):
    def times_read(times):
        path = write("t.csv", "t,x,label\n" + "".join(f"{time},1,a\n" for time in times))
        return read([path], ReadOptions(time="t"))[0].times.strings()

    durations = ["00:00", "15:00", "30:00", "45:00"]
    assert times_read(durations) == durations
    with pytest.warns(UserWarning, match="mostly runs backwards"):
        assert times_read("985643") == [*"985643"]
