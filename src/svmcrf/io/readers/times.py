"""Recognise dates and times in cells, and convert them to numbers."""

import re
import warnings
from collections.abc import Sequence

import numpy as np

from svmcrf.arrays import Floats
from svmcrf.io.readers.cells import holds_numbers, parse_numbers_either_mark

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DATE = (
    r"\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.](?:\d{4}|\d\d)|\d{8}(?=T)"
    rf"|\d\d?[-/. ]+{_MONTH}[-/, ]+\d{{2,4}}|{_MONTH} +\d\d?(?:,? \d{{4}}|(?= \d\d?:))"
)
_CLOCK = r"(?:\d+ days? )?\d+:\d\d(?::\d\d)?(?:[.,:]\d+)?"
_ZONE = r" ?(?:[ap]m)? ?(?:z|utc|gmt|[a-z]{1,3}t)?(?:[-+]\d\d:?(?:\d\d)?)?(?: \d{4})?"
_TIME = re.compile(
    rf"(?:[a-z]{{3,9}},? )?(?:{_DATE})(?:[T_, ]+(?:{_CLOCK}|\d{{6}}){_ZONE})?|{_CLOCK}{_ZONE}",
    re.IGNORECASE,
)
_DURATION = re.compile(r"(\d+:)?\d+:\d\d([.,]\d+)?")


def is_time(cell: str) -> bool:
    return _TIME.fullmatch(cell.strip()) is not None


def parse_times(cells: Sequence[str]) -> Floats:
    """Convert a time column to numbers, with NaN for a cell that cannot be parsed.

    Numbers keep their values. Durations become seconds, and dates become seconds since 1970.
    """
    first = next(filter(None, cells), "")
    if _DURATION.fullmatch(first):
        return np.array(list(map(_seconds, cells)))
    if is_time(first) or not holds_numbers(cells[:1000]):
        return _dates(cells)
    values = parse_numbers_either_mark(cells)
    return np.where(np.isinf(values), np.nan, values)


def _seconds(cell: str) -> float:
    if not _DURATION.fullmatch(cell):
        return np.nan
    parts = reversed(cell.replace(",", ".").split(":"))
    return sum(float(part) * 60**power for power, part in enumerate(parts))


def _dates(cells: Sequence[str]) -> Floats:
    """Parse dates. If day and month are ambiguous, take the order in which time runs forward."""
    import pandas as pd

    def parse(date_format: str | None, day_first: bool = False) -> Floats:
        with warnings.catch_warnings(action="ignore"):
            dates = pd.to_datetime(
                list(cells), errors="coerce", dayfirst=day_first, utc=True, format=date_format
            )
        instants = dates.tz_localize(None).to_numpy().astype("datetime64[us]")
        return (instants - np.datetime64(0, "us")) / np.timedelta64(1, "s")

    def faults(seconds: Floats) -> tuple[int, int]:
        return int(np.isnan(seconds).sum()), int((np.diff(seconds) < 0).sum())

    standard = parse("ISO8601")
    if not np.isnan(standard).any():
        return standard
    return min(standard, parse(None), parse(None, day_first=True), key=faults)
