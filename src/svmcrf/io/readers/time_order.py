"""Turn round the recordings that list their newest row first."""

import re
from dataclasses import replace

import numpy as np

from svmcrf.arrays import Ints, offsets_of
from svmcrf.data.sequences import Sequences, gather
from svmcrf.io.readers.pieces import Piece
from svmcrf.io.readers.source import warn
from svmcrf.io.readers.times import DAY, interpretations, is_time, steadiest

_SAMPLE_ROWS = 20
_TIME_NAME = re.compile(r"time|date|epoch|sec|milli|frame|^ts?\b", re.IGNORECASE)
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d")


def oldest_first(piece: Piece) -> Piece:
    """Reverse each of the piece's sequences whose time only falls. They must be complete.

    A column of numbers counts only if it is named like a time, since a depth may well fall.
    """
    data, name = piece.data, piece.options.time or piece.options.clock or ""
    if not piece.options.oldest_first or data.times is None or not len(data):
        return piece
    firsts, lasts = (
        data.times.take(at).strings() for at in (data.offsets[:-1], data.offsets[1:] - 1)
    )
    if not is_time(firsts[0]) and not _TIME_NAME.search(name):
        return piece
    in_order = [bool(_ISO_DATE.match(a)) and a <= b for a, b in zip(firsts, lasts, strict=True)]
    # Dates are slow to parse, so a sequence's first rows decide whether to look at all of it.
    sequences = np.flatnonzero(np.logical_not(in_order))
    rises, falls = _rises_and_falls(data, sequences, _SAMPLE_ROWS)
    sequences = sequences[falls >= rises]
    rises, falls = _rises_and_falls(data, sequences, data.items)
    if ((falls > rises) & (rises > 0)).any():
        warn(
            f"the column {name!r} mostly runs backwards, but not always, so such rows were read "
            "as they stand; sort them by time"
        )
    sequences = sequences[(rises == 0) & (falls >= 2)]
    if not len(sequences):
        return piece
    if not piece.options.time:  # intervals and segments then count the rows as they stand
        warn(f"the column {name!r} runs backwards; give it to --time to read the oldest row first")
        return piece
    warn(f"the column {name!r} runs backwards, so the rows were read in reverse order")
    rows, order = data.rows(sequences), np.arange(data.items)
    ends = data.offsets[sequences] + data.offsets[sequences + 1] - 1
    order[rows] = np.repeat(ends, data.lengths[sequences]) - rows
    lines = piece.source_lines and replace(
        piece.source_lines, items=piece.source_lines.items[order]
    )
    return replace(piece, data=data.reordered(order), source_lines=lines)


def _rises_and_falls(data: Sequences, sequences: Ints, rows: int) -> tuple[Ints, Ints]:
    """Count how often the time rises, and how often it falls, in each sequence's first `rows`."""
    if not len(sequences):
        return sequences, sequences
    assert data.times is not None
    items, offsets = gather(data.offsets, sequences)
    owners = np.repeat(np.arange(len(sequences)), np.diff(offsets))
    kept = np.arange(len(items)) - offsets[owners] < rows
    owners, cells = owners[kept], data.times.take(items[kept]).strings()
    offsets = offsets_of(np.bincount(owners))
    ways = steadiest(interpretations(cells), offsets)
    is_clock = ways[0].kind == "clock times"
    values = ways[-1 if is_clock else 0].at(slice(None))
    steps = np.diff(values)
    if is_clock:  # a time of day may pass midnight, and a longer duration cannot
        is_time_of_day = np.fmax.reduceat(values, offsets[:-1]) < DAY
        steps = np.where(is_time_of_day[owners[1:]], (steps + DAY / 2) % DAY - DAY / 2, steps)
    within = np.diff(owners) == 0
    rises, falls = (
        np.bincount(owners[1:][within & moves], minlength=len(sequences))
        for moves in (~(steps <= 0), steps < 0)
    )
    return rises, falls
