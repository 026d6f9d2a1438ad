"""Read tables of intervals: our own, Raven's, BORIS's, BIDS's, and any whose columns are named."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np

from svmcrf.arrays import Floats, Ints
from svmcrf.errors import InputError
from svmcrf.io.readers.binary_tables import binary_format
from svmcrf.io.readers.cells import (
    NumberReader,
    holds_numbers,
    is_missing,
    parse_numbers,
)
from svmcrf.io.readers.header import Header
from svmcrf.io.readers.headerless import numbered_columns, starts_with_data
from svmcrf.io.readers.options import ReadOptions
from svmcrf.io.readers.rows import open_table
from svmcrf.io.readers.source import Source, quoted_names
from svmcrf.io.readers.times import is_date_alone, is_time_of_day, parse_times
from svmcrf.io.readers.workbook import as_text
from svmcrf.io.tracks.track import Track, format_seconds, with_points

_OWN = ("start", "end", "label")
_RAVEN = ("Begin Time (s)", "End Time (s)")
_BORIS = ("Start (s)", "Stop (s)", "Behavior")
_BIDS = ("onset", "duration")
_RECORDING_NAMES = ("sequence", "recording", "file", "filename", "file_name", "video", "session")
_TIER_NAMES = ("Subject", "tier", "layer")
_ANNOTATOR = "annotator"
_RAVEN_DETAILS = re.compile(
    r"selection|view|channel|confidence|(begin|end) .*|.*\(.*\)", re.IGNORECASE
)
_REMEDY = (
    f"start it with the header sequence,{','.join(_OWN)}, or name its columns with "
    "--interval-columns START,END,LABEL"
)


@dataclass(frozen=True, eq=False)
class _Table:
    """A whole table of intervals, as columns of stripped text that are looked up by name."""

    source: Source
    header: Header
    lines: Ints
    columns: list[list[str]]
    options: ReadOptions

    def has(self, *names: str) -> bool:
        return all(self.header.find(name) is not None for name in names)

    def __getitem__(self, name: str) -> list[str]:
        if (place := self.header.find(name)) is None:
            raise self.error(f"has no column {name!r} among {self.listed}; {_REMEDY}")
        return self.columns[place]

    @property
    def listed(self) -> str:
        return quoted_names(self.header.names)

    def error(self, message: str) -> InputError:
        return self.source.error(self.header.line, message)

    def no_label_column(self) -> InputError:
        return self.error(f"name its column of labels with --label; it has {self.listed}")

    def seconds(self, name: str) -> Floats:
        values = parse_numbers(with_points(self[name]), ".")
        return np.where(np.isinf(values), np.nan, values)

    def track(self, start: str, end: str, label: str, tool: str | None = None) -> Track:
        return Track(self.source, self[start], self[end], self[label], self.lines, tool)

    def present(self, names: Sequence[str]) -> tuple[tuple[str, list[str]], ...]:
        """Return the name and the cells of each of these columns that the table has."""
        return tuple((name, self[name]) for name in names if self.has(name))


def read_table(source: Source, options: ReadOptions, must_match: bool) -> Track:
    """Read a table of intervals.

    `options.tier` names the column of labels or else a value, such as a tier or an annotator, that
    the rows to be read have in another column.
    """
    table, wanted = _opened(source, options), options.tier
    column = wanted if wanted and table.has(wanted) else None
    if given := options.interval_columns:
        start, end, label, *sequence = given
        track = table.track(start, end, column or label)
        track = replace(track, recordings=_recordings(table, *sequence))
    elif table.has(*_RAVEN):
        track = _raven(table, column)
    elif table.has(*_BORIS):
        track = _boris(table, column)
    elif table.has(*_BIDS) and not table.has(*_OWN[:2]):
        track = _bids(table, column)
    elif table.has("Behavior", "Time") and not table.has(*_OWN[:2]):
        raise table.error("is BORIS's list of tabular events; export the aggregated events instead")
    else:
        track = table.track("start", "end", column or "label")
        track = replace(track, recordings=_recordings(table))
    if not track.tool:
        track = _with_dates(table, track)
    if not column:
        track = _one_tier(table, track, wanted, must_match)
    if not track.tool:
        return _with_decimal_mark(table, track)
    return replace(track, starts=with_points(track.starts), ends=with_points(track.ends))


def _opened(source: Source, options: ReadOptions) -> _Table:
    """Read the table whole. Its columns are numbered if `--interval-columns` gives numbers."""
    given, layout = options.interval_columns, ReadOptions()
    by_number = given and all(map(str.isdecimal, given)) and binary_format(source) != "parquet"
    if by_number and starts_with_data(as_text(source, layout)):
        layout = ReadOptions(columns=numbered_columns(source))
    expected = given or (*_OWN, "sequence", *_RAVEN, *_BORIS, *_BIDS, "trial_type")
    header, chunks = open_table(source, layout, expected, _REMEDY, may_be_empty=True)
    parts = list(chunks)
    columns = [
        [cell.strip() for cell in chain(*(part.columns[place] for part in parts))]
        for place in range(len(header.names))
    ]
    if by_number:
        header = replace(header, names=tuple(map(str, range(len(header.names)))))
    lines = np.concatenate([np.zeros(0, np.int64), *(part.lines for part in parts)])
    return _Table(source, header, lines, columns, options)


def _recordings(table: _Table, column: str | None = None) -> tuple[tuple[str, list[str]], ...]:
    """Return the columns that may name each interval's recording: the given one, or the usual."""
    return table.present(_RECORDING_NAMES) if column is None else (("sequence", table[column]),)


def _raven(table: _Table, label: str | None) -> Track:
    """Read a selection table. Its labels are in a column that the annotator added."""
    track = table.track(*_RAVEN, label or _raven_label_column(table), "Raven")
    files = table.present(["Begin File"])
    if files and not table.has("File Offset (s)") and len(set(table["Begin File"])) > 1:
        raise table.error("covers several files; add the measurement File Offset in Raven")
    if files and table.has("File Offset (s)"):  # the other times run on from file to file
        starts = table.seconds("File Offset (s)")
        ends = starts + table.seconds(_RAVEN[1]) - table.seconds(_RAVEN[0])
        track = replace(track, starts=format_seconds(starts), ends=format_seconds(ends))
    return replace(track, recordings=files)


def _raven_label_column(table: _Table) -> str:
    """Return `Annotation` if it is filled in, and else the one added column, preferring text."""
    added = [name for name in table.header.names if name and not _RAVEN_DETAILS.fullmatch(name)]
    if "Annotation" in added and any(table["Annotation"]):
        return "Annotation"
    if not len(table.lines):
        return _RAVEN[0]  # with no rows, any column will do
    with_text = [name for name in added if any(table[name]) and not holds_numbers(table[name])]
    choices = with_text or added
    if len(choices) != 1:
        raise table.no_label_column()
    return choices[0]


def _boris(table: _Table, label: str | None) -> Track:
    """Read aggregated events. Times run on through all the media files of an observation."""
    track = table.track(*_BORIS[:2], label or _BORIS[2], "BORIS")
    observations = table.present(["Observation id"])
    count = len(set(table["Observation id"])) if observations else 1
    # A media file names the recording only if there are as many such files as observations.
    media = table.present(["Media file", "Media file name"])
    one_each = [(name, cells) for name, cells in media if len(set(cells)) == count]
    return replace(track, recordings=(*observations, *one_each))


def _bids(table: _Table, label: str | None) -> Track:
    """Read an events file, in which `n/a` marks a missing duration or label."""
    label = label or next(filter(table.has, ("trial_type", "label", "description", "value")), None)
    if not label:
        raise table.no_label_column()
    instant = np.array(list(map(is_missing, table["duration"])), bool)
    ends = table.seconds("onset") + np.where(instant, 0, table.seconds("duration"))
    labels = ["" if cell == "n/a" else cell for cell in table[label]]
    return Track(table.source, table["onset"], format_seconds(ends), labels, table.lines, "BIDS")


def _with_decimal_mark(table: _Table, track: Track) -> Track:
    """Settle what commas in the bounds mean, as for the numbers of any other table."""
    bounds = {"start": track.starts, "end": track.ends}
    if not any("," in cell for cell in chain(*bounds.values())) or not holds_numbers(track.starts):
        return track
    numbers = NumberReader(table.source, table.header.separator, table.options.decimal)
    starts, ends = numbers.read(dict(bounds), np.asarray(track.lines)).T.tolist()
    return replace(track, starts=format_seconds(starts), ends=format_seconds(ends))


def _with_dates(table: _Table, track: Track) -> Track:
    """Find the column of dates in a diary whose bounds are times of day."""
    if len(track) and all(map(is_time_of_day, track.starts)):
        for cells in table.columns:
            if all(map(is_date_alone, cells)) and not np.isnan(parse_times(cells)).any():
                return replace(track, dates=cells)
    return track


def _one_tier(table: _Table, track: Track, wanted: str | None, must_match: bool) -> Track:
    """Pick the rows that have `wanted` in a column of subjects, tiers, annotators or the like."""
    if wanted:
        if (cells := _column_with(table, track, wanted)) is not None:
            picked = np.array(cells, object) == wanted
            # An annotator who has no rows for a recording may never have seen it.
            is_annotator = table.has(_ANNOTATOR) and cells is table[_ANNOTATOR]
            return track.take(picked) if is_annotator else replace(track, picked=picked)
        if table.present(_TIER_NAMES) and not table.has(_ANNOTATOR):  # it has no event in this file
            return replace(track, picked=np.zeros(len(track), bool))
        if must_match and len(track):
            raise table.error(
                f"has no column, tier or annotator {wanted!r}, nor has the data such a column; "
                f"its columns are {table.listed}"
            )
        if len(track):
            table.source.warn(None, f"has no column or tier {wanted!r}, so all of it was read")
    names = ("Subject",) if track.tool == "BORIS" else ("tier", "annotator", "layer")
    for name, cells in table.present(names):
        if len(tiers := list(dict.fromkeys(cells))) > 1:
            listed = ", ".join(map(repr, tiers[:10]))
            table.source.warn(
                None, f"its column {name!r} has {listed}, which were all read; --label picks one"
            )
    return track


def _column_with(table: _Table, track: Track, wanted: str) -> list[str] | None:
    """Return the one column that holds `wanted`, preferring those that are named like tiers."""
    taken = [track.starts, track.ends, track.labels, *(cells for _, cells in track.recordings)]
    others = [
        (name, cells)
        for name, cells in zip(table.header.names, table.columns, strict=True)
        if not any(cells is each for each in taken)
    ]
    for columns in (table.present((*_TIER_NAMES, _ANNOTATOR)), others):
        found = [(name, cells) for name, cells in columns if wanted in cells]
        if len(found) > 1:
            raise table.error(
                f"has {wanted!r} in the columns {found[0][0]!r} and {found[1][0]!r}; "
                "name the one that --label means 'tier', and give the other another name",
            )
        if found:
            return found[0][1]
    return None
