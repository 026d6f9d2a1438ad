"""Sequences as runs of rows with the same id, in tables and SVMlight files."""

from collections.abc import Sequence

import numpy as np

from svmcrf.arrays import Bools
from svmcrf.data.readers.source import Source

REMEMBERED_WHEN_TAGGING = 20_000  # ids, so that memory stays flat


class Runs:
    """Follows one file's sequence ids, and refuses one that comes back after another."""

    def __init__(self, source: Source, tagging: bool) -> None:
        self._source = source
        self._tagging = tagging
        self._current: str | None = None
        self._first_lines: dict[str, int] = {}

    def starts(self, ids: Sequence[str], lines: Sequence[int]) -> Bools:
        """Whether each of the next rows starts a sequence."""
        if self._tagging and len(self._first_lines) > 2 * REMEMBERED_WHEN_TAGGING:
            self._first_lines = dict(list(self._first_lines.items())[-REMEMBERED_WHEN_TAGGING:])
        starts = np.zeros(len(ids), bool)
        for row, name in enumerate(ids):
            if name == self._current:
                continue
            if name in self._first_lines:
                raise self._source.error(
                    lines[row],
                    f"sequence {name!r} began on line {self._first_lines[name]} and comes back "
                    "after another; sort the rows by sequence, or give each its own id",
                )
            self._current, self._first_lines[name], starts[row] = name, lines[row], True
        return starts
