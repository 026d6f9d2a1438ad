"""The segments that a model predicts for data files, in items, seconds or characters."""

import shlex
import warnings
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Literal

import numpy as np

from svmcrf.arrays import Floats
from svmcrf.data.sequences import Sequences
from svmcrf.errors import require
from svmcrf.evaluation.item_times import without_pauses
from svmcrf.evaluation.origins import one_step_on, sequence_names
from svmcrf.io.readers.options import ReadOptions
from svmcrf.io.readers.pieces import SourceLines
from svmcrf.io.readers.read import stream
from svmcrf.io.readers.texts import Documents
from svmcrf.io.tracks.timing import Clock
from svmcrf.io.tracks.track import format_seconds
from svmcrf.model.documents import find_spans
from svmcrf.model.model import Model
from svmcrf.model.profile import usual_time_step
from svmcrf.model.segments import Segment, segments
from svmcrf.tagging.files import warn_of_unknown_values

SegmentFormat = Literal["csv", "audacity", "raven"]
Purpose = SegmentFormat | Literal["summary"]  # what the segments are for, which sets their unit
_TOOLS = ("audacity", "raven")


@dataclass(frozen=True)
class Segmented:
    """One sequence or document, with its segments as rows (start, end, label, confidence)."""

    name: str | int
    rows: list[tuple[Any, ...]]
    length: float  # in the unit of the rows: seconds, items or characters
    rate: float = 0  # samples per second, where the rows count seconds


def predict_segments(
    model: Model, paths: Sequence[str], options: ReadOptions, to: Purpose, threads: int = 1
) -> Iterator[list[Segmented]]:
    """Yield the files' sequences or documents with the model's segments, a batch at a time."""
    done = 0  # the documents of earlier batches
    for data, source_lines in batches_to_segment(model, paths, options, to):
        if isinstance(source_lines, Documents):
            require(to not in _TOOLS, f"{to} marks recordings, not texts; leave --to out")
            documents = source_lines.documents
            found = enumerate(
                zip(documents, find_spans(model, documents, threads), strict=True), done
            )
            yield [
                Segmented(each.name or at, [*spans], len(each.text)) for at, (each, spans) in found
            ]
            done += len(documents)
        else:
            find = partial(segments, model, threads=threads)
            recordings = list(with_segments(data, find, options, to))
            if any(start == end for each in recordings for start, end, *_ in each.rows):
                warnings.warn(
                    f"some segments have no length, as the column {options.time!r} does not move "
                    "on within them; give finer times, or --rate HZ",
                    stacklevel=1,
                )
            yield recordings


def batches_to_segment(
    model: Model, paths: Sequence[str], options: ReadOptions, to: Purpose
) -> Iterator[tuple[Sequences, SourceLines]]:
    """Yield what `stream` does, but with times only if segments are to be measured in them."""
    clock = shlex.quote(options.clock or "COL")
    require(
        to not in _TOOLS or options.time or options.rate,
        f"{to} counts seconds, so the data needs times; give --time {clock} or --rate HZ",
    )
    for number, (data, source_lines) in enumerate(stream(paths, options)):
        if not options.time:  # a time column that was only guessed does not set the unit
            if data.times is not None and number == 0 and not options.rate:
                counted = "durations" if to == "summary" else "start and end"
                hint = f"{counted} count items; for times, give --time {clock}"
                warnings.warn(hint, stacklevel=1)
            data = _without_times(data)
        if number == 0 and data.items:
            warn_of_unknown_values(model, replace(data, labels=None))
        yield data, source_lines


def _without_times(data: Sequences) -> Sequences:
    """Drop the times, so that segments count items. The model still checks their step."""
    return replace(data, times=None, time_step=usual_time_step(data) if len(data) else None)


def with_segments(
    data: Sequences,
    find: Callable[[Sequences], list[Segment]],
    options: ReadOptions,
    to: Purpose,
) -> Iterator[Segmented]:
    """Yield each sequence with the segments that `find` gives it, in the unit that `to` needs."""
    in_seconds = options.rate or (options.time and to != "csv")
    clock, lengths = Clock(data, options) if len(data) and in_seconds else None, data.lengths
    found: dict[int, list[Any]] = defaultdict(list)
    for each in find(_without_times(data) if clock else data):
        found[each.sequence].append(each[1:])
    for sequence, name in enumerate(sequence_names(data).strings()):
        if clock is None:
            yield Segmented(name, found[sequence], lengths[sequence])
            continue
        times = clock.seconds(sequence)
        edges = np.append(times, _end(times, options.rate))
        if to == "summary":
            yield _timed_without_pauses(name, found[sequence], edges)
            continue
        rows = [(edges[start], edges[end], *rest) for start, end, *rest in found[sequence]]
        if to == "csv":  # as text, since CSV cells of numbers are rounded
            rows = [(*format_seconds([start, end]), *rest) for start, end, *rest in rows]
        rate = options.rate or round(len(times) / np.ptp(edges), 3)
        if options.framing:
            rate = max(channel.rate for channel in options.framing.channels)
        yield Segmented(name, rows, np.ptp(edges), rate)


def _timed_without_pauses(name: str, rows: list[Any], edges: Floats) -> Segmented:
    """Convert rows from items to seconds, and leave any pause out of the segment that spans it."""
    elapsed = np.append(0, np.cumsum(without_pauses(np.abs(np.diff(edges)))))
    timed = [(edges[a], edges[a] + elapsed[b] - elapsed[a], *rest) for a, b, *rest in rows]
    return Segmented(name, timed, elapsed[-1])


def _end(times: Floats, rate: float | None) -> float:
    """Return the time at which a recording ends, one step after its latest distinct time."""
    latest = np.unique(times)[-2:].tolist()
    if len(latest) == 1:
        return float(latest[0] + 1 / (rate or 1))
    return float(one_step_on(*map(str, latest)))
