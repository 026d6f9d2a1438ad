"""Recognise dates and times in cells, and convert them to numbers."""

import re
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from svmcrf.arrays import Floats, Ints
from svmcrf.data.sequences import Sequences
from svmcrf.io.readers.cells import holds_numbers, parse_numbers_either_mark

DAY = 86_400  # seconds
UNIX_SECONDS = (6e8, 2.9e9)  # the range of plausible Unix times, from about 1990 to 2060
UNIX_UNITS = (1, 1e3, 1e6, 1e9)  # in a second: Unix time counts s, ms, us or ns
_SAMPLE = 1000  # items from which the usual time step is found

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DATE = (
    r"\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.](?:\d{4}|\d\d)|\d{8}(?=T)"
    rf"|\d\d?[-/. ]+{_MONTH}[-/, ]+\d{{2,4}}|{_MONTH} +\d\d?(?:,? \d{{4}}|(?= \d\d?:))"
)
_CLOCK = r"(?:\d+ days?,? )?\d+:\d\d(?::\d\d)?(?:[.,:]\d+)?"
_ZONE = (
    r" ?(?P<zone>z|utc|gmt|[a-z]{1,3}t)?(?:(?P<hours>[-+]\d\d):?(?P<minutes>\d\d)?)?"
    r"(?: ?[(\[][^()\[\]]*[)\]])?"
)
_TIME = re.compile(
    rf"(?P<local>(?:[a-z]{{3,9}},? )?(?:{_DATE})(?:[T_, ]+(?:{_CLOCK}|\d{{6}})(?: ?[ap]m)?)?"
    rf"|{_CLOCK}(?: ?[ap]m)?)(?:(?<=[\d m]){_ZONE})?(?P<year> \d{{4}})?",
    re.IGNORECASE,
)
_CLOCK_FIELDS = re.compile(
    r"(?:(\d+) days?,? )?(\d+):(\d\d)(?::(\d\d))?(?:[.,](\d+))? ?([ap]m)?", re.IGNORECASE
)
_MILLISECONDS = re.compile(r"(?<=\d:\d\d:\d\d):(\d+)")
_DECIMAL_COMMA = re.compile(r"(?<=\d:\d\d),(?=\d)")
_SPELLINGS = 3  # of dates within one column; a spreadsheet leaves out zero seconds, for example


@dataclass(frozen=True, eq=False)
class Times:
    """One way to read a column of times.

    Numbers keep their values. A clock gives seconds, and a date gives seconds since 1970 on the
    local clock. A cell that cannot be read gives NaN.
    """

    kind: Literal["numbers", "clock times", "dates"]
    values: Floats
    zones: Floats | None = None  # seconds ahead of UTC, if the cells say
    assumption: str = ""  # how they were read, if the cells can be read in several ways

    def at(self, rows: Ints | slice, local: bool = False) -> Floats:
        """Return some of the values: in UTC if their zone is known, unless `local` is set."""
        in_zone = self.values[rows]
        return in_zone if local or self.zones is None else in_zone - self.zones[rows]


def is_time(cell: str) -> bool:
    return _TIME.fullmatch(cell.strip()) is not None


def is_time_of_day(cell: str) -> bool:
    found = _CLOCK_FIELDS.fullmatch(_without_zone(cell.strip())[0])
    return bool(found and not found[1] and int(found[2]) < 24 and (found[4] or not found[5]))


def is_date_alone(cell: str) -> bool:
    return is_time(cell) and ":" not in cell and not re.search(r"\d[T_]\d", cell)


def parse_times(cells: Sequence[str]) -> Floats:
    """Convert a time column to numbers, by its likeliest interpretation."""
    return steadiest(interpretations(cells))[0].at(slice(None))


class TimeSteps(NamedTuple):
    """A summary of the times between neighbouring items."""

    usual: float  # the mean of the regular steps, which are those near the median
    regular_share: float
    measured: int  # the number of steps


def time_steps(data: Sequences) -> TimeSteps | None:
    """Measure the steps at the start of the longest sequence. Return None if time stands still."""
    assert data.times is not None
    longest = data.lengths.argmax()
    first, end = data.offsets[longest : longest + 2]
    times = data.times.take(slice(first, min(end, first + _SAMPLE))).strings()
    steps = np.abs(np.diff(parse_times(times)))
    steps = steps[np.isfinite(steps)]
    median = np.quantile(steps, 0.5, method="lower") if len(steps) else 0
    if not median:
        return None
    is_regular = abs(steps - median) <= median / 2  # rounded times make steps a little uneven
    return TimeSteps(float(steps[is_regular].mean()), float(is_regular.mean()), len(steps))


def interpretations(cells: Sequence[str]) -> list[Times]:
    """Return the ways to read a column that leave the fewest cells unread.

    There are two if `08:30` may be minutes or hours, or if day and month may be swapped.
    """
    first = next(filter(None, cells), "")
    if not is_time(first) and (not first or holds_numbers(cells[:1000])):
        values = parse_numbers_either_mark(cells)
        return [Times("numbers", np.where(np.isinf(values), np.nan, values))]
    zones = None
    # Most columns need no rewriting, which is slow.
    if any(_without_zone(cell) != (cell, None) for cell in (first, cells[-1])):
        cells, offsets = zip(*map(_without_zone, cells), strict=True)
        if any(offset is not None for offset in offsets):
            zones = np.array([offset or 0 for offset in offsets], np.float64)
    found = _clocks(cells) if _CLOCK_FIELDS.fullmatch(_without_zone(first)[0]) else _dates(cells)
    kind, ways = found
    unread = {how: np.isnan(values).sum() for how, values in ways.items()}
    kept = {how: ways[how] for how in ways if unread[how] == min(unread.values())}
    return [
        Times(kind, values, zones, how if len(kept) > 1 else "") for how, values in kept.items()
    ]


def steadiest(ways: list[Times], offsets: Ints | None = None) -> list[Times]:
    """Return the interpretations in which time reverses least often, the shortest extent first.

    Both are measured within the sequences that `offsets` delimits. Files may come in any order, so
    the column as a whole only breaks ties.
    """
    if len(ways) == 1:
        return ways
    whole = np.zeros(1, np.int64)
    firsts = whole if offsets is None else offsets[:-1]

    def turns(times: Times, firsts: Ints) -> int:
        steps = np.delete(np.diff(times.values), firsts[1:] - 1)
        return int(min((steps < 0).sum(), (steps > 0).sum()))

    def extent(times: Times, firsts: Ints) -> float:
        highs, lows = (each.reduceat(times.values, firsts) for each in (np.fmax, np.fmin))
        return float(np.nansum(highs - lows).round(3))

    fewest = min(turns(times, firsts) for times in ways)
    return sorted(
        (times for times in ways if turns(times, firsts) == fewest),
        key=lambda times: (extent(times, firsts), turns(times, whole), extent(times, whole)),
    )


def past_midnight(clock: Floats) -> Floats:
    """Add a day to a recording's clock each time that it goes back by more than half a day."""
    if not len(clock) or clock.max() > DAY:
        return clock
    return clock + DAY * np.cumsum(np.diff(clock, prepend=clock[0]) < -DAY / 2)


def _without_zone(cell: str) -> tuple[str, float | None]:
    """Return a cell's local time, with a point before any fraction, and its offset from UTC."""
    if not (found := _TIME.fullmatch(cell)):
        return cell, None
    local = _MILLISECONDS.sub(lambda digits: f".{digits[1]:0>3}", found["local"])
    local = _DECIMAL_COMMA.sub(".", local) + (found["year"] or "")
    if hours := found["hours"]:
        return local, int(hours) * 3600 + int(hours[0] + (found["minutes"] or "0")) * 60
    return local, 0 if (found["zone"] or "").lower() in ("z", "utc", "gmt") else None


def _clocks(cells: Sequence[str]) -> tuple[Literal["clock times"], dict[str, Floats]]:
    as_minutes, as_hours = np.array(list(map(_clock_seconds, cells))).T
    ways = {"as minutes and seconds": as_minutes}
    if not np.array_equal(as_minutes, as_hours, equal_nan=True):
        ways["as hours and minutes"] = as_hours
    return "clock times", ways


def _clock_seconds(cell: str) -> tuple[float, float]:
    """Return a clock's seconds if two fields are minutes and seconds, and if they are hours."""
    if not (found := _CLOCK_FIELDS.fullmatch(cell)):
        return np.nan, np.nan
    days, first, second, third, fraction, half = found.groups()
    hours = float(first) % 12 + 12 * (half.lower() == "pm") if half else float(first)
    part = float(f"0.{fraction or 0}")
    seconds = float(days or 0) * DAY + hours * 3600 + int(second) * 60 + int(third or 0) + part
    if third or days or half:
        return seconds, seconds
    return hours * 60 + int(second) + part, np.nan if fraction else seconds


def _dates(cells: Sequence[str]) -> tuple[Literal["dates"], dict[str, Floats]]:
    import pandas as pd

    texts = np.array(cells, object)

    def parse(rows: np.ndarray, date_format: str | None, day_first: bool) -> Floats:
        with warnings.catch_warnings(action="ignore"):
            dates = pd.to_datetime(
                rows.tolist(), errors="coerce", dayfirst=day_first, utc=True, format=date_format
            )
        instants = dates.tz_localize(None).to_numpy().astype("datetime64[us]")
        return (instants - np.datetime64(0, "us")) / np.timedelta64(1, "s")

    standard = parse(texts, "ISO8601", False)
    if not np.isnan(standard).any():
        return "dates", {"": standard}
    ways, passes = dict[str, Floats](), dict[str, int]()
    for how, day_first in (("month first", False), ("day first", True)):
        values, passes[how] = standard.copy(), 0
        while passes[how] < _SPELLINGS and (unread := np.isnan(values)).any():
            rest = texts[unread]
            values[unread] = parse(rest, None, day_first and not rest[0][:4].isdigit())
            passes[how] += 1
        if not any(np.array_equal(values, other, equal_nan=True) for other in ways.values()):
            ways[how] = values
    fewest = min(passes[how] for how in ways)
    return "dates", {how: values for how, values in ways.items() if passes[how] == fewest}
