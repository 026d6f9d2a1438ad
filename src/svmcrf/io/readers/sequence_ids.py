"""Divide rows into sequences by their ids, in tables and SVMlight files."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from svmcrf.arrays import Bools, Ints, offsets_of
from svmcrf.data.sequences import Column
from svmcrf.io.readers.pieces import Piece
from svmcrf.io.readers.source import Source
from svmcrf.io.readers.times import parse_times

REMEMBERED_WHEN_TAGGING = 20_000  # ids; older ones are forgotten, to bound the memory used
WITHIN_REMEDY = "if ids restart for each patient or the like, name that column with --within"


class SequenceIds:
    """Follows one file's sequence ids, and notices an id that comes back after another."""

    def __init__(self, source: Source, tagging: bool) -> None:
        self._source = source
        self._tagging = tagging
        self._current: str | None = None
        self._first_lines: dict[str, int] = {}
        self.interleaved = False

    def starts(self, ids: Column, lines: Ints | Sequence[int], refusal: str | None) -> Bools:
        """Return a mask of the rows whose id differs from that of the row before.

        An id that comes back is an error whose message ends in `refusal`. If `refusal` is None, the
        file is marked as `interleaved` instead.
        """
        if self._tagging and len(self._first_lines) > 2 * REMEMBERED_WHEN_TAGGING:
            self._first_lines = dict(list(self._first_lines.items())[-REMEMBERED_WHEN_TAGGING:])
        starts = np.diff(ids.codes, prepend=-1) != 0
        if not len(ids):
            return starts
        starts[0] = ids.values[ids.codes[0]] != self._current
        self._current = ids.values[ids.codes[-1]]
        rows = np.flatnonzero(starts)
        for row, name in zip(rows.tolist(), ids.take(rows).strings(), strict=True):
            if name not in self._first_lines:
                self._first_lines[name] = lines[row]
            elif refusal is None:
                self.interleaved = True
                break
            else:
                raise self._source.error(
                    lines[row],
                    f"sequence {name!r} began on line {self._first_lines[name]} and comes back "
                    f"after another; {refusal}",
                )
        return starts


def merge_interleaved(piece: Piece) -> Piece:
    """Merge the runs of rows that share an id into one sequence each, for a whole file.

    The time must not go back, and the group must not change, from one run of an id to the next.
    """
    assert piece.data.names is not None
    ids = Column.of(piece.data.names.strings()).codes
    order = np.argsort(ids, kind="stable")
    runs = piece.data.take(order)
    assert runs.names is not None and runs.times is not None and runs.lines is not None
    new = np.diff(ids[order], prepend=-1) != 0
    times = parse_times(runs.times.values)[runs.times.codes]
    firsts = runs.offsets[:-1]
    faults = {"its time does not go on": ~(times[firsts] >= times[firsts - 1])}
    if runs.groups is not None:
        faults["its group changes"] = np.diff(runs.groups.codes, prepend=-1) != 0
    for cause, wrong in faults.items():
        if len(found := np.flatnonzero(wrong & ~new)):
            raise piece.source.error(
                runs.lines[firsts[found[0]]],
                f"sequence {runs.names.take(found[:1]).strings()[0]!r} comes back after another, "
                f"and {cause}; {WITHIN_REMEDY}, or sort the rows by time",
            )
    kept = np.flatnonzero(new)
    data = replace(
        runs,
        offsets=offsets_of(np.add.reduceat(runs.lengths, kept)),
        names=runs.names.take(kept),
        groups=runs.groups and runs.groups.take(kept),
    )
    source_lines = piece.source_lines and replace(
        piece.source_lines, items=piece.source_lines.items[piece.data.rows(order)]
    )
    return replace(piece, data=data, source_lines=source_lines, closed=True)
