"""Write labelled intervals as the label files that Audacity and Raven open."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from svmcrf.io.tracks.track import format_seconds

SUFFIXES = {"csv": ".csv", "audacity": ".txt", "raven": ".selections.txt"}
_RAVEN_COLUMNS = (
    *("Selection", "View", "Channel", "Begin Time (s)", "End Time (s)"),
    *("Low Freq (Hz)", "High Freq (Hz)", "Annotation", "Confidence"),
)


class Interval(NamedTuple):
    start: float  # seconds since the recording's start
    end: float
    label: str
    confidence: float | None


def audacity_labels(intervals: Iterable[Interval]) -> str:
    return _lines([*format_seconds([each.start, each.end]), each.label] for each in intervals)


def raven_selections(intervals: Iterable[Interval], highest: float) -> str:
    """Return a selection table whose boxes reach from 0 to the frequency `highest`."""
    rows = [list(_RAVEN_COLUMNS)]
    for number, (start, end, label, confidence) in enumerate(intervals, 1):
        box = format_seconds([start, end, 0, highest])
        sureness = "" if confidence is None else f"{confidence:.4f}"
        rows.append([str(number), "Spectrogram 1", "1", *box, label, sureness])
    return _lines(rows)


def _lines(rows: Iterable[list[str]]) -> str:
    """Join cells with tabs. Neither tool has quoting, so a tab or line break becomes a space."""
    return "".join("\t".join(re.sub("[\t\r\n]", " ", cell) for cell in row) + "\n" for row in rows)
