"""Label items from a second table of `sequence,start,end,label`. An interval excludes its end."""

from collections import Counter
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np

from svmcrf.arrays import Floats, Ints
from svmcrf.data.sequences import UNKNOWN, Column, Sequences
from svmcrf.errors import InputError, require
from svmcrf.io.readers.cells import parse_numbers_either_mark
from svmcrf.io.readers.options import ReadOptions
from svmcrf.io.readers.rows import open_table
from svmcrf.io.readers.source import Source, counted, opened
from svmcrf.io.readers.times import parse_times

_NAMES = ("sequence", "start", "end", "label")
_BLOCK_CHARACTERS = 1 << 22


@dataclass(frozen=True, eq=False)
class _Intervals:
    source: Source
    lines: Ints
    cells: dict[str, list[str]]

    def error(self, row: int, message: str) -> InputError:
        return self.source.error(self.lines[row], f"{self.shown(row)} {message}")

    def shown(self, row: int) -> str:
        return f"the interval from {self.cells['start'][row]!r} to {self.cells['end'][row]!r}"


def labelled(data: Sequences, options: ReadOptions) -> Sequences:
    """Label each item by the interval that contains it, or as `UNKNOWN` if none does."""
    table = _read(options, len(data))
    sequences = _sequence_indices(table, data)
    places, starts, ends = _places(table, data, options)
    if len(wrong := np.flatnonzero(~(starts < ends) | np.isinf(ends))):
        spelling = "as the time column is" if options.time else "as a whole number, or give --time"
        raise table.error(
            wrong[0], f"is empty or unreadable; write each bound {spelling}, with `end` excluded"
        )
    rows = np.lexsort((starts, sequences))
    rows = rows[sequences[rows] >= 0]
    clashes = (np.diff(sequences[rows]) == 0) & (starts[rows[1:]] < ends[rows[:-1]])
    if clashes.any():
        earlier, later = rows[clashes.argmax() :][:2]
        raise table.error(later, f"overlaps that on line {table.lines[earlier]}; shorten one")
    labels = Column.of([*(label or UNKNOWN for label in table.cells["label"]), UNKNOWN])
    interval_of_item = np.full(data.items, -1)  # -1 picks the last label, `UNKNOWN`
    for own in np.split(rows, np.flatnonzero(np.diff(sequences[rows])) + 1):
        items = slice(*data.offsets[sequences[own[0]] :][:2])
        _check_within(table, own, starts[own], ends[own], places[items], options)
        latest = own[np.maximum(np.searchsorted(starts[own], places[items], "right") - 1, 0)]
        inside = (starts[latest] <= places[items]) & (places[items] < ends[latest])
        interval_of_item[items] = np.where(inside, latest, -1)
    return replace(data, labels=labels.take(interval_of_item))


def _read(options: ReadOptions, sequences: int) -> _Intervals:
    assert options.intervals
    with opened(options.intervals, options.encoding, _BLOCK_CHARACTERS, False) as source:
        remedy = f"start it with the header {','.join(_NAMES)}"
        header, chunks = open_table(source, ReadOptions(), _NAMES, remedy)
        parts = list(chunks)
    cells = {}
    for name in _NAMES:
        if (place := header.find(name)) is not None:
            cells[name] = [cell.strip() for cell in chain(*(c.columns[place] for c in parts))]
        elif name != "sequence" or sequences > 1:
            raise source.error(header.line, f"has no column {name!r}; {remedy}")
    return _Intervals(source, np.concatenate([part.lines for part in parts]), cells)


def _sequence_indices(table: _Intervals, data: Sequences) -> Ints:
    """Return the index of each interval's sequence, or -1 if the data has no such sequence.

    That is not an error, because one table may label both the training and the test files.
    """
    if "sequence" not in table.cells:
        return np.zeros(len(table.lines), np.int32)
    assert data.names is not None
    names, given = data.names.strings(), table.cells["sequence"]
    name, count = Counter(names).most_common(1)[0]
    require(
        count == 1,
        f"{count} sequences are named {name!r}, so intervals cannot tell them apart; rename them",
    )
    sequences = Column.of(given).coded_as(names)
    if len(unmatched := np.flatnonzero(sequences < 0)):
        line, cause = table.lines[unmatched[0]], f"no sequence is named {given[unmatched[0]]!r}"
        if len(unmatched) == len(sequences):
            raise table.source.error(line, f"{cause}; use the data's names, like {names[0]!r}")
        table.source.warn(line, f"{cause}; skipped {counted(len(unmatched), 'such interval')}")
    if len(uncovered := np.setdiff1d(np.arange(len(names)), sequences)):
        table.source.warn(
            None,
            f"has no interval for {len(uncovered):,} of the sequences, "
            f"such as {names[uncovered[0]]!r}",
        )
    return sequences


def _places(
    table: _Intervals, data: Sequences, options: ReadOptions
) -> tuple[Floats, Floats, Floats]:
    """Return the positions of the items, the intervals' starts and their ends, on one scale."""
    bounds = [*table.cells["start"], *table.cells["end"]]
    if not options.time:
        if options.clock:
            table.source.warn(
                None, f"counts items from 0; if it counts time, give --time {options.clock}"
            )
        counts = parse_numbers_either_mark(bounds)
        starts, ends = np.where(np.round(counts) == counts, counts, np.nan).reshape(2, -1)
        items = np.arange(data.items) - np.repeat(data.offsets[:-1], data.lengths)
        return items.astype(np.float64), starts, ends
    require(data.times is not None, f"the intervals go by {options.time!r}; add it, or give --time")
    assert data.times is not None and data.files is not None and data.lines is not None
    values = parse_times([*data.times.values, *bounds])
    places = values[data.times.codes]
    if len(wrong := np.flatnonzero(np.isnan(places))[:1]):
        file = data.files.take(np.searchsorted(data.offsets, wrong, "right") - 1).strings()[0]
        time = data.times.take(wrong).strings()[0]
        raise InputError(
            f"{file}, line {data.lines[wrong[0]]}: the time {time!r} cannot be read; "
            "write times and intervals alike, as numbers or like 2024-05-31 14:30:00"
        )
    starts, ends = values[len(data.times.values) :].reshape(2, -1)
    return places, starts, ends


def _check_within(
    table: _Intervals,
    rows: Ints,
    starts: Floats,
    ends: Floats,
    places: Floats,
    options: ReadOptions,
) -> None:
    """Check that one sequence's intervals lie within it.

    Times may reach one sampling step beyond it, since an annotation seldom ends exactly at an item.
    """
    first, last = places.min(), places.max()
    if not options.time:
        if len(wrong := rows[(starts < 0) | (ends > len(places))]):
            raise table.error(
                wrong[0],
                f"lies outside its sequence, of {len(places):,} items; count items from 0 and "
                "exclude the end, or give --time",
            )
        return
    step = 1.001 * np.abs(np.diff(places)).max(initial=0)
    if len(wrong := rows[(ends <= first - step) | (starts > last + step)]):
        raise table.error(wrong[0], "lies outside its sequence's times; check their unit and start")
    if step and len(wrong := rows[(starts < first - step) | (ends > last + step)]):
        message = f"{table.shown(wrong[0])} reaches outside its sequence's times"
        table.source.warn(table.lines[wrong[0]], message)
