"""Referring to sequences and items as the user's data does: by name, word, time or depth."""

import re
import warnings
from contextlib import suppress
from decimal import Decimal

from svmcrf.data.sequences import Column, Sequences, SparseRows
from svmcrf.io.readers.times import is_time, parse_times

_CATEGORIES = 50  # a text column with more values than this holds words
_CLOCK = re.compile(r"\d+(:\d\d){1,2}(?:([.,])(\d+))?")


def sequence_names(data: Sequences) -> Column:
    """Return each sequence's name, or its position if the data has no names."""
    if data.names is None:
        return Column.of(list(map(str, range(len(data)))))
    return data.names


def words(data: Sequences) -> Column | None:
    """Return the first text column, unless it is only a category beside dense numbers."""
    dense = data.numbers.shape[1] > 0 and not isinstance(data.numbers, SparseRows)
    first = next(iter(data.text.values()), None)
    return None if first is None or (dense and len(first.values) <= _CATEGORIES) else first


def one_step_on(previous: str, last: str) -> str:
    """Return the time one step after `last`, in the same format.

    The step is the one from `previous` to `last`. If they cannot be read as times or numbers,
    `last` is returned.
    """
    if _CLOCK.fullmatch(previous) and (clock := _CLOCK.fullmatch(last)):
        return _next_clock(previous, clock)
    if is_time(last):
        return _next_date(previous, last)
    mark = "," if "," in previous + last else "."
    with suppress(ArithmeticError):
        before, end = (Decimal(time.replace(mark, ".")) for time in (previous, last))
        return format(2 * end - before, "f" if abs(end.adjusted()) < 30 else "e").replace(".", mark)
    return last


def _next_clock(previous: str, last: re.Match[str]) -> str:
    before, end = parse_times([previous, last[0]])
    digits, fields = len(last[3] or ""), last[0].count(":")
    whole, fraction = divmod(round((end + max(end - before, 0)) * 10**digits), 10**digits)
    first, *rest = (whole // 60**power for power in range(fields, -1, -1))
    text = ":".join([f"{first:0{last[0].index(':')}}", *(f"{part % 60:02}" for part in rest)])
    return text + (f"{last[2]}{fraction:0{digits}}" if digits else "")


def _next_date(previous: str, last: str) -> str:
    """Extrapolate two dates. If day and month could be swapped, take the shorter step forward."""
    import pandas as pd
    from pandas.tseries.api import guess_datetime_format

    found = []
    for day_first in (False,) if last[:4].isdecimal() else (False, True):
        with suppress(ValueError), warnings.catch_warnings(action="ignore"):
            spelling = guess_datetime_format(last, day_first)
            before, end = (pd.to_datetime(time, dayfirst=day_first) for time in (previous, last))
            if end >= before:
                after = end + (end - before)
                found.append((end - before, after.strftime(spelling) if spelling else str(after)))
    return min(found)[1] if found else last
