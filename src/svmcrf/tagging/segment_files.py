"""Write predicted segments: as one CSV table, as a file for each recording, or as a summary."""

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any, TextIO

from svmcrf.errors import require
from svmcrf.evaluation.label_summary import LabelSummary, segment_labels, summarise
from svmcrf.evaluation.tables import csv_lines
from svmcrf.io.names import as_file_name
from svmcrf.io.readers.options import TEXT_FORMATS, ReadOptions
from svmcrf.io.tracks.writing import SUFFIXES, Interval, audacity_labels, raven_selections
from svmcrf.model.model import Model
from svmcrf.model.segments import Segment
from svmcrf.tagging.segmenting import Segmented, SegmentFormat, predict_segments


def write_segments(
    batches: Iterable[list[Segmented]], output: TextIO, to: SegmentFormat, background: str | None
) -> None:
    """Write all the segments as one CSV table, or those of a single recording for a tool."""
    if to == "csv":
        _write_table(Segment._fields, map(_csv_rows, batches), output)
        return
    recordings = chain.from_iterable(batches)
    first = next(recordings)
    require(
        next(recordings, None) is None,
        f"{to} keeps a label file for each recording, and there are several; "
        "give svmcrf a folder with -o, or write the segments as CSV",
    )
    output.write(_label_file(first, to, background))


def label_files(
    batches: Iterable[list[Segmented]], to: SegmentFormat, background: str | None
) -> dict[str, str]:
    """Return the text of a label file for each recording, by a name that pairs with it."""
    texts: dict[str, str] = {}
    taken = set()
    for each in chain.from_iterable(batches):
        name = as_file_name(str(each.name)) + SUFFIXES[to]
        require(
            name.casefold() not in taken,
            f"two recordings are named {each.name!r}; tag their files into separate folders",
        )
        taken.add(name.casefold())
        texts[name] = _label_file(each, to, background)
    return texts


def write_summary(
    model: Model, paths: Sequence[str], options: ReadOptions, output: TextIO, threads: int = 1
) -> None:
    """Write a CSV table with each label's totals in each recording, in seconds if it has times."""
    labels = segment_labels(model.labels)
    if options.format in TEXT_FORMATS:  # there `O` is never a segment
        labels = [label for label in labels if label != "O"]

    def rows(batch: list[Segmented]) -> list[LabelSummary]:
        names, lengths = [each.name for each in batch], [each.length for each in batch]
        found = summarise(names, lengths, [each.rows for each in batch], labels)
        return found if options.rate or options.time else list(map(_with_whole_counts, found))

    batches = predict_segments(model, paths, options, "summary", threads)
    _write_table(LabelSummary._fields, map(rows, batches), output)


def _with_whole_counts(row: LabelSummary) -> LabelSummary:
    """Make integers of a row's counts of items or characters, so that they are written as such."""
    first_start = None if row.first_start is None else int(row.first_start)
    return row._replace(duration=int(row.duration), first_start=first_start)


def _label_file(recording: Segmented, to: SegmentFormat, background: str | None) -> str:
    """Return one recording's segments as a whole file. A tool's file leaves the background out."""
    if to == "csv":
        return csv_lines([Segment._fields, *_csv_rows([recording])])
    events = [Interval(*row) for row in recording.rows if row[2] != background]
    if to == "audacity":
        return audacity_labels(events)
    return raven_selections(events, recording.rate / 2)


def _csv_rows(batch: list[Segmented]) -> list[tuple[Any, ...]]:
    return [(each.name, *row) for each in batch for row in each.rows]


def _write_table(
    header: tuple[str, ...], batches: Iterable[Sequence[tuple[Any, ...]]], output: TextIO
) -> None:
    """Write each batch of rows as it comes. The header waits for the first, which may fail."""
    for number, rows in enumerate(batches):
        output.write(csv_lines(rows if number else [header, *rows]))
        output.flush()
