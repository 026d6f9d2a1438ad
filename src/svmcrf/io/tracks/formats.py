"""Recognise a label file's format, and read its intervals. Tables are read by `tables.py`."""

import re
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from svmcrf.io.readers.binary_tables import binary_format
from svmcrf.io.readers.cells import looks_like_number
from svmcrf.io.readers.lines import split_line
from svmcrf.io.readers.options import ReadOptions
from svmcrf.io.readers.source import Source, library_errors, opened
from svmcrf.io.readers.unsupported import refuse_unsupported
from svmcrf.io.recordings.formats import edf_start, open_recording, recording_format
from svmcrf.io.tracks import wfdb_marks
from svmcrf.io.tracks.tables import read_table
from svmcrf.io.tracks.track import Track, format_seconds, with_points

_BLOCK_CHARACTERS = 1 << 22
# The first bytes of a file of Audacity's, which may be empty, or of Raven's.
_AUDACITY_OR_RAVEN = re.compile(
    rb"(\xef\xbb\xbf)?(\s*\Z|\s*[-\d.,]+\t[-\d.,]+\s|.*Begin Time \(s\))"
)


def read_track(path: str, options: ReadOptions, must_match: bool, recording: str) -> Track:
    """Read one label file. `options.tier` picks its tier, annotator or column of labels.

    Unless that name `must_match`, a file that lacks it is read as if no name had been given. So
    a model that was trained on one tool's files can be evaluated on another's. `recording` is a
    data file that it labels.
    """
    with opened(path, options.encoding, _BLOCK_CHARACTERS, False) as source:
        if source.suffix == ".textgrid" or b"ooTextFile" in source.start()[:40]:
            return _praat(source, options.tier, must_match)
        kind = recording_format(source)
        if kind == "edf":
            track = _edf(source)
        elif kind:
            raise source.error(None, "is a recording; give --intervals only the label files")
        elif wfdb_marks.is_annotation_file(source, recording):
            track = _of_seconds(source, "WFDB", wfdb_marks.read_intervals(source, recording))
        else:
            # These two tools write UTF-8, whatever the encoding of the data.
            is_utf8 = not options.interval_columns and _AUDACITY_OR_RAVEN.match(source.start())
            if is_utf8:
                source.fix_encoding("utf-8")
            refuse_unsupported(source)
            if options.interval_columns or binary_format(source) or not _is_audacity(source):
                track = read_table(source, options, must_match)
                if not (is_utf8 or binary_format(source)):
                    _show_decoded_label(track, options.encoding)
                return track
            track = _audacity(source)
    if options.tier and must_match:
        raise source.error(
            None, f"has no tiers, nor has the data a column {options.tier!r}; leave --label out"
        )
    return track


def _show_decoded_label(track: Track, encoding: str) -> None:
    """Show a label beyond ASCII, since an 8-bit encoding reads any bytes, even those of UTF-8."""
    label = next((label for label in track.labels if not label.isascii()), None)
    if label and not encoding.lower().startswith("utf"):
        track.source.warn(
            None,
            f"was read as {encoding}, like the data, which gives the label {label!r}; "
            "if that is garbled, save both in one encoding",
        )


def _is_audacity(source: Source) -> bool:
    """Return whether the file is empty, or starts with two numbers and at most a label."""
    cells = split_line(source.head.lstrip().partition("\n")[0].rstrip(), "\t")
    return cells == [""] or (len(cells) in (2, 3) and all(map(looks_like_number, cells[:2])))


def _audacity(source: Source) -> Track:
    """Read lines of start, end and label. A line that starts with `\\` holds frequencies."""
    rows, lines = [], []
    for first, block in source.blocks():
        for line, text in enumerate(block.split("\n"), first):
            if text.strip() and not text.startswith("\\"):
                # Audacity has no quoting, but a spreadsheet may have added some.
                cells = split_line(text, "\t") if text.startswith('"') else text.split("\t", 2)
                start, end, label, *_ = (*map(str.strip, cells), "", "")
                if not (looks_like_number(start) and looks_like_number(end)):
                    raise source.error(
                        line, "is not an Audacity label; write start, end and label between tabs"
                    )
                rows.append((*with_points([start, end]), label))
                lines.append(line)
    starts, ends, labels = ([row[place] for row in rows] for place in range(3))
    return Track(source, starts, ends, labels, np.array(lines, np.int64), "Audacity")


def _praat(source: Source, wanted: str | None, must_match: bool) -> Track:
    """Read one tier of a TextGrid. Its intervals with no text are the gaps between the labels."""
    from praatio import textgrid

    with library_errors(source, "a TextGrid"):
        grid = textgrid.openTextgrid(
            source.name,
            includeEmptyIntervals=False,
            reportingMode="silence",
            duplicateNamesMode="rename",
        )
    names = list(grid.tierNames)
    if wanted not in names:
        interval_tiers = [name for name in names if grid.getTier(name).tierType == "IntervalTier"]
        if (wanted and must_match) or len(interval_tiers) != 1:
            raise source.error(None, _asking_for_tier(wanted, names))
        if wanted:
            source.warn(None, f"has no tier {wanted!r}, so {interval_tiers[0]!r} was read")
        wanted = interval_tiers[0]
    assert wanted is not None
    entries = grid.getTier(wanted).entries  # a point has one time, and an interval two
    return _of_seconds(source, "Praat", [(each[0], each[-2], each[-1]) for each in entries])


def _asking_for_tier(wanted: str | None, names: Collection[str]) -> str:
    cause = f"has no tier {wanted!r} among" if wanted else "has the tiers"
    return f"{cause} {', '.join(map(repr, names))}; name a tier of intervals with --label"


def _edf(source: Source) -> Track:
    import edfio

    with library_errors(source, "EDF+"):
        read = edfio.read_bdf if source.starts_with(b"\xff") else edfio.read_edf
        found = read(source.name).annotations
    rows = [(each.onset, each.onset + (each.duration or 0), each.text) for each in found]
    return replace(_of_seconds(source, "EDF+", rows), origin=edf_start(source))


def from_recordings_start(track: Track, recording: str, options: ReadOptions) -> Track:
    """Return a track whose times count from the start of this recording, if both files give one.

    Starts that lie further apart than the recording is long are not trusted, since anonymised
    headers have made-up dates.
    """
    if not (track.origin and Path(recording).is_file()):
        return track
    with opened(recording, options.encoding, 1, False) as source:
        start = edf_start(source) if recording_format(source) == "edf" else None
        if start is None or start == track.origin:
            return track
        length = open_recording(source, "edf").seconds
    delay = (track.origin - start).total_seconds()
    is_trusted = abs(delay) < length
    done = (
        f"were moved by {delay:+g} s" if is_trusted else "were counted from the recording's start"
    )
    track.source.warn(
        None,
        f"its header starts at {track.origin}, and that of {recording} at {start}, so its "
        f"intervals {done}; if that is wrong, correct the headers",
    )
    if not is_trusted:
        return track
    starts, ends = (format_seconds(np.array(t, float) + delay) for t in (track.starts, track.ends))
    return replace(track, starts=starts, ends=ends, origin=start)


def _of_seconds(source: Source, tool: str, rows: list[tuple[Any, Any, str]]) -> Track:
    """Return a tool's track, from rows of a start and an end in seconds, and a label."""
    starts = format_seconds([start for start, _, _ in rows])
    ends = format_seconds([end for _, end, _ in rows])
    return Track(source, starts, ends, [label.strip() for _, _, label in rows], tool=tool)
