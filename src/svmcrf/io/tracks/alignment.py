"""Label items from label tracks. An item gets the label of the interval that holds its time."""

from collections import Counter
from dataclasses import dataclass, replace

import numpy as np

from svmcrf.arrays import Bools, Floats, Ints
from svmcrf.data.sequences import UNKNOWN, Column, Sequences
from svmcrf.errors import require
from svmcrf.io.readers.options import ReadOptions
from svmcrf.io.readers.source import counted, warn
from svmcrf.io.tracks.formats import from_recordings_start, read_track
from svmcrf.io.tracks.pairing import Pairing
from svmcrf.io.tracks.timing import FULL_TIMES, Clock, Timeline, restart_of
from svmcrf.io.tracks.track import Track

UNPAIRED = "label files with no recording"
# An item's label is coded as one of these two, or else by its interval, counting on from 2.
_UNLABELLED, _BACKGROUND = 0, 1
_ROUNDING = 6e-7  # seconds; tools write six decimals, so a bound may fall just after its item


def with_interval_labels(
    data: Sequences, options: ReadOptions, must_match: bool, is_batch: bool = False
) -> tuple[Sequences, Counter[str]]:
    """Return the data with the labels of `options.intervals`, and counts of what was skipped.

    Items that no interval covers get the background label, if their recording was annotated.
    `must_match` is as for `read_track`, and `is_batch` as for `Pairing`.
    """
    pairing, clock = Pairing(data, options, is_batch), Clock(data, options)
    labels = [UNKNOWN, options.background or UNKNOWN]  # by code
    codes = np.full(data.items, _UNLABELLED, np.int64)
    end_code = _BACKGROUND if options.ends == "background" else _UNLABELLED
    annotated = np.zeros(len(data), bool)
    skipped = Counter[str]()
    faults: dict[str, _Fault] = {}  # by message
    empty_files = []
    lacks_tier = []  # for each file
    for path, candidates in pairing.files():
        track = read_track(path, options, must_match, pairing.paths[candidates[0]])
        sequences, own = pairing.sequences(track, candidates)
        annotated[own] = True
        if own:
            track = from_recordings_start(track, pairing.paths[own[0]], options)
        lacks_tier.append(track.picked is not None and not track.picked.any())
        if track.picked is not None:
            track, sequences = track.take(track.picked), sequences[track.picked]
        if not len(track):
            empty_files.append(path)
        skipped["intervals with no label"] += track.labels.count("")
        for sequence in own:
            codes[data.offsets[sequence] : data.offsets[sequence + 1]] = end_code
        aligner = _Aligner(track, options, clock.counts_items, faults)
        for timed in clock.timed(track, sequences):
            rows = aligner.interval_of_each_item(timed)
            uncovered = np.where(_between_first_and_last(rows >= 0), _BACKGROUND, end_code)
            codes[timed.items] = np.where(rows < 0, uncovered, rows + len(labels))
        labels += [label or UNKNOWN for label in track.labels]
        skipped.update(track.source.skipped)
    require(
        not (must_match and all(lacks_tier)),
        f"{options.intervals}: has no column, tier or annotator {options.tier!r}, nor has the data "
        "such a column; check --label",
    )
    for message, fault in faults.items():
        fault.report(message)
    skipped[UNPAIRED] += pairing.unpaired
    if empty_files and options.background and options.ends == "background":
        warn(
            f"label files with no interval: {len(empty_files):,}, such as {empty_files[0]}; "
            f"their recordings were read as {options.background!r} throughout"
        )
    if not (annotated.all() or is_batch):
        warn(
            f"{options.intervals}: has no interval for {(~annotated).sum():,} of the sequences, "
            f"such as {pairing.names[annotated.argmin()]!r}, which stay unlabelled"
        )
    return replace(data, labels=Column.of(labels).take(codes)), +skipped


def _between_first_and_last(covered: Bools) -> Bools:
    """Return a mask of the items from the first covered one to the last."""
    return np.maximum.accumulate(covered) & np.maximum.accumulate(covered[::-1])[::-1]


@dataclass
class _Fault:
    """The first interval that has some fault, and how many have it in all the label files."""

    track: Track
    row: int
    count: int
    files: set[str]

    def report(self, message: str) -> None:
        files = f", in {len(self.files):,} files" if len(self.files) > 1 else ""
        more = f" ({counted(self.count, 'such interval')} in all{files})" if self.count > 1 else ""
        self.track.warn(self.row, message + more)


class _Aligner:
    """Aligns one track, a sequence at a time, and adds its faults to those of the other tracks."""

    def __init__(
        self, track: Track, options: ReadOptions, counts_items: bool, faults: dict[str, _Fault]
    ) -> None:
        self._track, self._counts_items, self._faults = track, counts_items, faults
        self._labels = Column.of(track.labels).codes
        self._has_label = np.array([each not in ("", options.unlabelled) for each in track.labels])
        self._to_check = "their unit and start" + ("" if options.framing else ", or --rate")

    def interval_of_each_item(self, timed: Timeline) -> Ints:
        """Return the row of the interval that labels each item, or -1 if none does."""
        if len(wrong := timed.rows[timed.ends < timed.starts]):
            remedy = "swap its bounds"
            if restart_of(timed.times) is not None:
                remedy = f"the data's clock goes back too, so in both files {FULL_TIMES}"
            raise self._track.error(wrong[0], f"ends before it starts; {remedy}")
        lasting = np.flatnonzero(timed.starts < timed.ends)
        self._track.source.skipped["events of no length"] += len(timed.rows) - len(lasting)
        if not len(lasting):
            return np.full(len(timed.times), -1)
        # Sort by start, and put the longer of two first, so that an inner interval wins.
        kept = lasting[np.lexsort((-timed.ends[lasting], timed.starts[lasting]))]
        timed = replace(
            timed, rows=timed.rows[kept], starts=timed.starts[kept], ends=timed.ends[kept]
        )
        order = np.argsort(timed.times, kind="stable")
        times = timed.times[order]
        steps = np.diff(times)
        step = float(np.median(steps[steps > 0])) if steps.any() else float(self._counts_items)
        self._check_within(timed, 1.001 * steps.max(initial=0))
        self._check_overlaps(timed, step)
        slack = min(_ROUNDING, step / 10)
        if 2 * np.count_nonzero(steps) < len(steps):
            self._check_resolution(timed, np.unique(times), slack)
        firsts, ends = (np.searchsorted(times, at - slack) for at in (timed.starts, timed.ends))
        self._track.source.skipped["intervals that hold no item"] += int((firsts == ends).sum())
        rows = np.empty(len(times), np.int64)
        rows[order] = np.append(timed.rows, -1)[_latest_open(firsts, ends, len(times))]
        return rows

    def _note(self, message: str, rows: Ints) -> None:
        if len(rows):
            fault = self._faults.setdefault(message, _Fault(self._track, int(rows[0]), 0, set()))
            fault.count += len(rows)
            fault.files.add(self._track.source.name)

    def _check_within(self, timed: Timeline, step: float) -> None:
        """Check that the intervals lie within their sequence.

        Times may reach one step beyond it, since an annotation seldom ends exactly at an item. A
        tool's track may go on after an excerpt of its recording has ended, and so may an interval
        that gives no label.
        """
        rows, starts, ends, track = timed.rows, timed.starts, timed.ends, self._track
        if self._counts_items:
            if len(wrong := rows[(starts < 0) | (ends > len(timed.times))]):
                raise track.error(
                    wrong[0],
                    f"lies outside its sequence, of {len(timed.times):,} items; count items from 0 "
                    "and exclude the end, or give --time or --rate",
                )
            return
        first, last = timed.times.min(), timed.times.max()
        outside = (ends <= first - step) | (starts > last + step)
        fault = f"lies outside its sequence's times; check {self._to_check}"
        if outside.all() or (outside.any() and not track.tool):
            raise track.error(rows[outside][0], fault)
        has_label = self._has_label[rows]
        self._note(fault, rows[outside & has_label])
        if step:
            beyond = (starts < first - step) | (ends > last + step)
            self._note("reaches outside its sequence's times", rows[beyond & ~outside & has_label])

    def _check_resolution(self, timed: Timeline, times: Floats, slack: float) -> None:
        """Find the bounds that fall between two distinct `times`, each of which many items share.

        Spreadsheets cut times to the minute, and a label then changes up to a minute late.
        """
        bounds = np.array([timed.starts, timed.ends])
        at_or_after = np.searchsorted(times, bounds - slack)
        is_inside = (at_or_after > 0) & (at_or_after < len(times))
        is_between = is_inside & (at_or_after == np.searchsorted(times, bounds + slack, "right"))
        self._note(
            "is finer than the data's times, which many rows share, so some of those get the "
            "wrong label; write the data's times in full, or give --rate HZ and bounds in seconds",
            timed.rows[is_between.any(axis=0)],
        )

    def _check_overlaps(self, timed: Timeline, step: float) -> None:
        """Find the intervals that share an item's length or more with one of another label."""
        rows, track = timed.rows, self._track
        # Each interval is compared with the earlier one that reaches furthest.
        reach = np.maximum.accumulate(timed.ends)
        furthest = np.maximum.accumulate(np.arange(len(rows)) * (timed.ends == reach))
        earlier, later = rows[furthest[:-1]], rows[1:]
        shared = np.minimum(reach[:-1], timed.ends[1:]) - timed.starts[1:]
        clashes = (shared > 0.999 * step) & (self._labels[earlier] != self._labels[later])
        if clashes.any() and not track.tool:
            line = track.line(earlier[clashes][0])
            raise track.error(
                later[clashes][0],
                f"overlaps that on line {line}; shorten one, or pick one tier with --label",
            )
        self._note("overlaps an earlier one, and labels the items that they share", later[clashes])


def _latest_open(firsts: Ints, ends: Ints, items: int) -> Ints:
    """Return, for each item, the last of the ranges `firsts[i]:ends[i]` that holds it, or -1.

    The ranges are sorted by their first item. Each item is written once, however they nest.
    """
    latest = np.full(items, -1)
    limits = ends.tolist()
    opened: list[int] = []  # a stack of the ranges that have begun
    done = 0  # the items before this one are settled
    for index, first in enumerate([*firsts.tolist(), items]):
        while opened and done < first:
            stop = min(limits[opened[-1]], first)
            latest[done:stop] = opened[-1]
            done = max(done, stop)
            if limits[opened[-1]] <= done:
                opened.pop()
        done = first
        opened.append(index)
    return latest
