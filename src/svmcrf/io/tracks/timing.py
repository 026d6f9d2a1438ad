"""Bring the items' times and a track's bounds onto one scale.

The two sides are parsed separately, since they seldom come from the same program. Where either can
be read in several ways, the pair of interpretations that overlap best is used.

The bounds (columns) are placed among the data's times (rows) as follows. "From start" means as
seconds since the recording's first item. Unix time is first converted to seconds, on either side.

                   small numbers     Unix time      clock times             dates
    small numbers  as they are       as they are    as seconds              refused
    Unix time      from start (1)    as they are    on the right day (2)    as they are (3)
    clock times    from start        as they are    on the right day        refused
    dates          from start        as they are    on the right day (2)    as they are

(1) Only a tool's; a plain table's stay as they are. (2) From start, if they then miss the
recording. (3) In UTC, if they have no zone.
"""

import shlex
from dataclasses import dataclass, replace

import numpy as np

from svmcrf.arrays import Floats, Ints
from svmcrf.data.sequences import Sequences
from svmcrf.errors import InputError, require
from svmcrf.io.readers.options import ReadOptions
from svmcrf.io.readers.source import warn
from svmcrf.io.readers.times import (
    DAY,
    UNIX_SECONDS,
    UNIX_UNITS,
    Times,
    interpretations,
    past_midnight,
    steadiest,
)
from svmcrf.io.tracks.track import Track

_EPOCH = 1e8  # a number this large counts from 1970, and not from the recording's start
_GOES_BACK = 1800  # seconds; a clock that falls by less only jitters
_JITTER_STEPS = 20  # a time that falls by more than this many usual steps has restarted
# The fit of an interpretation is divided by the first of these if it rests on an assumption, and
# by the second if an interval starts after the last item.
_ASSUMPTION_PENALTY, _LATE_PENALTY = 2, 1000
_RIVAL_RATIO = 1000  # another interpretation that fits within this factor is worth a warning
FULL_TIMES = "write the times in full, as in 2024-05-31 14:30:00"
_FROM_START = (
    "which were read as the time since each recording's first item, in seconds; write them as the "
    "time column is if that is wrong"
)
_CLOCK_RESTARTS = (
    "the data's clock goes back, so each interval labels its times wherever they recur; "
    f"in both files, {FULL_TIMES}"
)
_ANOTHER_DAY = (
    "has times of day, and the recording comes round to the same times on other days; they were "
    "read in order from its first day, so add dates if that is wrong"
)


@dataclass(frozen=True, eq=False)
class Timeline:
    """One sequence's items and intervals, on one scale."""

    rows: Ints  # the intervals' positions in their track
    items: slice
    times: Floats
    starts: Floats
    ends: Floats
    assumed: str = ""  # what the user should be told of how the bounds were read

    @property
    def fit(self) -> float:
        """The overlap of the intervals' extent with the items', as a share of their union.

        It is halved if it rests on an assumption, is far smaller if an interval starts after the
        last item, and is 0 if one ends before it starts.
        """
        if (self.ends < self.starts).any():
            return 0.0
        first, last = self.times.min(), self.times.max()
        start, end = self.starts.min(), self.ends.max()
        overlap = max(min(end, last) - max(start, first), 0)
        union = max(end, last) - min(start, first)
        share = overlap / (union or 1)
        if self.starts.max() > last:
            share /= _LATE_PENALTY
        return share / _ASSUMPTION_PENALTY if self.assumed else share


class Clock:
    """The times of the data's items: from a column, from a sampling rate, or their positions."""

    def __init__(self, data: Sequences, options: ReadOptions) -> None:
        self._data, self._options = data, options
        self.counts_items = not (options.time or options.rate)
        if options.time:
            self._interpretations = _column_interpretations(data, options.time)
        else:
            self._interpretations = [Times("numbers", data.positions / (options.rate or 1))]
        self._labelled_at = self._interpretations
        if options.framing and options.framing.has_frames:  # a frame has the label at its middle
            middles = self._interpretations[0].values + options.framing.step / 2
            self._labelled_at = [Times("numbers", middles)]

    def seconds(self, sequence: int) -> Floats:
        """Return a sequence's times as an annotation tool counts them. They must not restart."""
        items = self._items(sequence)
        ways = [(times, _continuous(times, times.at(items))) for times in self._interpretations]
        backward_steps = [(np.diff(own) < 0).sum() for _, own in ways]
        times, own = ways[np.argmin(backward_steps)]
        if times.assumption and times.kind == "clock times":
            warn(
                f"the column {self._options.time!r} was read {times.assumption}; "
                "write hh:mm:ss to be sure"
            )
        if (item := restart_of(own)) is not None:
            raise self._restart_error(items.start + item)
        origin = _origin(times, own)
        # A float holds the seconds since 1970 only to about a microsecond.
        return np.round(own - origin, 6) if origin >= _EPOCH else own - origin

    def timed(self, track: Track, sequences: Ints) -> list[Timeline]:
        """Return the items and intervals of each sequence that has intervals in the track."""
        order = np.argsort(sequences, kind="stable")
        order = order[sequences[order] >= 0]
        if not len(order):
            return []
        groups = np.split(order, np.flatnonzero(np.diff(sequences[order])) + 1)
        choices = []
        for times in self._labelled_at:
            for bounds in self._bounds(track, times):
                timed = [
                    _on_one_scale(track, times, bounds, rows, self._items(sequences[rows[0]]))
                    for rows in groups
                ]
                choices.append((timed, bounds.assumption))
        fits = [round(sum(each.fit for each in timed), 9) for timed, _ in choices]
        best, assumption = choices[int(np.argmax(fits))]
        has_rival = any(
            other != assumption and max(fits) / _RIVAL_RATIO < fit < max(fits)
            for (_, other), fit in zip(choices, fits, strict=True)
        )
        if assumption and has_rival and not self._interpretations[0].assumption:
            track.source.warn(
                None, f"its times were read {assumption}, as that fits the data's best"
            )
        for assumed in dict.fromkeys(each.assumed for each in best if each.assumed):
            track.source.warn(None, assumed)
        return best

    def _items(self, sequence: int) -> slice:
        return slice(*self._data.offsets[sequence : sequence + 2].tolist())

    def _restart_error(self, item: int) -> InputError:
        assert self._data.times is not None
        before, after = self._data.times.take(slice(item - 1, item + 1)).strings()
        return InputError(
            f"{self._data.place_of(item)}: the time goes back from {before!r} to {after!r}, so "
            f"segments cannot be timed; {FULL_TIMES}, start a new sequence there, or give --rate HZ"
        )

    def _bounds(self, track: Track, times: Times) -> list[Times]:
        """Return the interpretations of a track's starts followed by its ends."""
        cells = [*track.starts, *track.ends]
        dates = track.dates if times.kind == "dates" else None
        if dates:
            cells = list(map(" ".join, zip(dates * 2, cells, strict=True)))
        found = interpretations(cells)
        values, kind = found[0].values, found[0].kind
        unread = np.isnan(values)
        if self.counts_items:
            self._check_counts(track, kind)
            unread |= values % 1 != 0
        if unread.any():
            spelling = "as the others are"
            if self.counts_items:
                spelling = "as a whole number of items, or give --time or --rate"
            raise track.error(
                int(unread.argmax()) % len(track), f"cannot be read; write it {spelling}"
            )
        if kind == "dates" and times.kind != "dates" and not times.values.min() >= _EPOCH:
            raise track.error(0, f"has dates, and the data has {times.kind}; give both dates")
        if dates:  # an interval that passes midnight ends on the day after its date
            for bounds in found:
                starts, ends = bounds.values.reshape(2, -1)
                ends += DAY * (ends < starts)
        is_absolute = times.kind == "dates" or _unix_unit(times)
        return list(map(_in_seconds, found)) if is_absolute else found

    def _check_counts(self, track: Track, kind: str) -> None:
        """Refuse bounds that are times, where the data has none and so they must count items."""
        clock = shlex.quote(self._options.clock or "COL")
        if track.tool or kind != "numbers":
            what = f"{track.tool} counts seconds" if track.tool else f"has {kind}"
            raise track.source.error(
                None, f"{what}, so the data needs times; give --time {clock} or --rate HZ"
            )
        if self._options.clock:
            track.source.warn(None, f"counts items from 0; if it counts time, give --time {clock}")


def _column_interpretations(data: Sequences, name: str) -> list[Times]:
    """Return the plausible ways to read the data's time column, and refuse an unreadable time."""
    require(
        data.times is not None,
        f"the data has no time column {name!r}; add it, or give --time COL or --rate HZ",
    )
    assert data.times is not None
    found = steadiest(interpretations(data.times.strings()), data.offsets)
    wrong = np.flatnonzero(np.isnan(found[0].values))[:1]
    if len(wrong):
        raise InputError(
            f"{data.place_of(wrong[0])}: the time "
            f"{data.times.take(wrong).strings()[0]!r} cannot be read; "
            "write all the times alike, as numbers or like 2024-05-31 14:30:00"
        )
    return list(map(_in_seconds, found))


def restart_of(times: Floats) -> int | None:
    """Return the first item at which a sequence's time falls by more than jitter would explain.

    A clock with no hours does that every hour, and a 12-hour clock does at one o'clock.
    """
    steps = np.diff(times)
    if not (steps > 0).any():
        return None
    (falls,) = np.nonzero(steps < -_JITTER_STEPS * np.median(steps[steps > 0]))
    return int(falls[0]) + 1 if len(falls) else None


def _unix_unit(times: Times) -> float | None:
    """Return how many of the numbers' unit make a second, or None if they are not Unix time."""
    if times.kind != "numbers":
        return None
    (low, high), usual = UNIX_SECONDS, np.median(times.values)
    return next((unit for unit in UNIX_UNITS if low <= usual / unit <= high), None)


def _in_seconds(times: Times) -> Times:
    return replace(times, values=times.values / (_unix_unit(times) or 1))


def _continuous(times: Times, own: Floats) -> Floats:
    return past_midnight(own) if times.kind == "clock times" else own


def _origin(times: Times, own: Floats) -> float:
    """Return the time from which a recording's seconds count."""
    return 0.0 if times.kind == "numbers" and own.min() < _EPOCH else float(own.min())


def _on_one_scale(track: Track, times: Times, bounds: Times, rows: Ints, items: slice) -> Timeline:
    """Place one sequence's intervals among its times, by the table at the top of this module."""
    only_one_has_zone = (times.zones is None) != (bounds.zones is None)
    local = only_one_has_zone and "numbers" not in (times.kind, bounds.kind)
    own = _continuous(times, times.at(items, local))
    timed = Timeline(rows, items, own, bounds.at(rows, local), bounds.at(rows + len(track), local))
    origin = _origin(times, own)
    from_start = replace(timed, starts=timed.starts + origin, ends=timed.ends + origin)
    if origin and not track.tool:
        from_start = replace(from_start, assumed=f"has {bounds.kind}, {_FROM_START}")
    if local:
        which = "the data's times" if bounds.zones is None else "its times"
        timed = replace(timed, assumed=f"only {which} have a zone, so the others were read in it")

    if bounds.kind == "numbers":
        counts_from_start = track.tool or times.kind != "numbers"
        return from_start if counts_from_start and timed.ends.max() < _EPOCH else timed
    if times.kind == "numbers" and not origin:
        return timed
    if times.kind == "numbers" and bounds.zones is None:
        timed = replace(timed, assumed=f"its {bounds.kind} have no zone, and were read as UTC")
    if bounds.kind == "dates":
        return timed
    timed = _on_the_right_day(timed)
    return timed if timed.fit or times.kind == "clock times" else from_start


def _on_the_right_day(timed: Timeline) -> Timeline:
    """Move intervals that are times of day to the days of the recording."""
    starts, ends, first, last = timed.starts, timed.ends, timed.times.min(), timed.times.max()
    if starts.max() >= DAY:  # they count hours since the start
        return timed
    # An end before its start is on the next day, unless that is likelier to be a slip.
    passes_midnight = first // DAY != last // DAY
    ends = ends + DAY * (starts - ends > (0 if passes_midnight else DAY / 2))
    if last < DAY and np.diff(timed.times).min(initial=0) < -_GOES_BACK:
        return replace(timed, ends=ends, assumed=_CLOCK_RESTARTS)
    if last - first <= DAY:  # each goes to the day that brings it nearest the recording's middle
        days = np.round((first + last - starts - ends) / 2 / DAY)
        return replace(timed, starts=starts + DAY * days, ends=ends + DAY * days)
    # The first goes to the first day on which it ends within the recording, and a day passes
    # whenever a start is earlier than the one before.
    days = np.cumsum(np.diff(starts, prepend=starts[0]) < 0) + (first - ends[0]) // DAY + 1
    return replace(timed, starts=starts + DAY * days, ends=ends + DAY * days, assumed=_ANOTHER_DAY)
