"""`Track`, the intervals of one label file, which every format's reader returns."""

from dataclasses import dataclass, replace
from datetime import datetime

import numpy as np

from svmcrf.arrays import Bools, Floats, Ints
from svmcrf.errors import InputError
from svmcrf.io.readers.source import Source


@dataclass(frozen=True, eq=False)
class Track:
    """Labelled intervals, whose ends are excluded. Each list has an entry for each interval."""

    source: Source
    starts: list[str]  # as the file spells them
    ends: list[str]
    labels: list[str]  # empty where the label is not known
    lines: Ints | None = None
    # A tool's own format counts seconds from the recording's start, and allows overlaps.
    tool: str | None = None
    dates: list[str] | None = None  # the day of each start, if the file gives that apart
    # Columns that may name each interval's recording, the likeliest first.
    recordings: tuple[tuple[str, list[str]], ...] = ()
    # The rows of the chosen subject or tier. The others only show which recordings were annotated.
    picked: Bools | None = None
    origin: datetime | None = None  # the start in an EDF+ header, from which the seconds count

    def __len__(self) -> int:
        return len(self.labels)

    def take(self, kept: Bools) -> "Track":
        rows = np.flatnonzero(kept).tolist()

        def taken(cells: list[str]) -> list[str]:
            return [cells[row] for row in rows]

        return replace(
            self,
            starts=taken(self.starts),
            ends=taken(self.ends),
            labels=taken(self.labels),
            lines=None if self.lines is None else self.lines[kept],
            dates=self.dates and taken(self.dates),
            recordings=tuple((name, taken(cells)) for name, cells in self.recordings),
            picked=None,
        )

    def line(self, row: int) -> int | None:
        return None if self.lines is None else int(self.lines[row])

    def shown(self, row: int) -> str:
        return f"the interval from {self.starts[row]!r:.40} to {self.ends[row]!r:.40}"

    def error(self, row: int, message: str) -> InputError:
        return self.source.error(self.line(row), f"{self.shown(row)} {message}")

    def warn(self, row: int, message: str) -> None:
        self.source.warn(self.line(row), f"{self.shown(row)} {message}")


def format_seconds(seconds: Floats | list[float]) -> list[str]:
    """Write seconds to the nanosecond, which drops the rounding errors of sums."""
    return [f"{value:.9f}".rstrip("0").rstrip(".") for value in seconds]


def with_points(cells: list[str]) -> list[str]:
    """Turn decimal commas into points. A tool's `1,800` is never a thousand and more."""
    return [cell if "." in cell else cell.replace(",", ".") for cell in cells]
