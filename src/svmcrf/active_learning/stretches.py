"""Pick stretches of recordings from a pool's files, and give them the model's segments."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np

from svmcrf.active_learning.choosers import Query, StretchChooser
from svmcrf.active_learning.pool import Pool
from svmcrf.active_learning.uncertainty import Uncertainty, uncertainty
from svmcrf.arrays import owner_of
from svmcrf.data.sequences import UNKNOWN, Column, Sequences
from svmcrf.data.spans import runs
from svmcrf.io.readers.options import ReadOptions
from svmcrf.model.model import Model
from svmcrf.model.segments import segment_rows
from svmcrf.tagging.segmenting import Segmented, SegmentFormat, batches_to_segment, with_segments


class _Interval(NamedTuple):
    """The items `first:stop` of a recording. The other fields are their row in a label file."""

    first: int
    stop: int
    start: Any
    end: Any
    label: str
    confidence: float | None  # None unless the label is the model's


@dataclass(frozen=True, eq=False)
class _KeptRecording:
    """What is needed to write a recording's label file, after its items have been freed."""

    recording: Segmented  # without rows
    whole: _Interval  # only its bounds are used
    known: list[_Interval]  # the pool's own labels, if they are to be written again

    @classmethod
    def of(cls, recording: Segmented, partition: list[_Interval]) -> "_KeptRecording":
        whole = partition[0]._replace(stop=partition[-1].stop, end=partition[-1].end)
        known = [each for each in partition if each.label != UNKNOWN and each.confidence is None]
        return cls(replace(recording, rows=[]), whole, known)

    def with_intervals(self, suggested: list[_Interval], options: ReadOptions) -> Segmented:
        """Return the recording with these intervals and the known ones.

        With a background, all time between intervals would be read as that label. So intervals
        with no label then cover the rest.
        """
        rows: list[tuple[Any, ...]] = []
        done, since, blank = 0, self.whole.start, options.unlabelled or ""
        for each in sorted(suggested + self.known):
            if options.background and done < each.first:
                rows.append((since, each.start, blank, None))
            rows.append((each.start, each.end, each.label, each.confidence))
            done, since = each.stop, each.end
        if options.background and done < self.whole.stop:
            rows.append((since, self.whole.end, blank, None))
        return replace(self.recording, rows=rows)


def suggest_stretches(
    model: Model,
    paths: Sequence[str],
    pool: Pool,
    chooser: StretchChooser,
    to: SegmentFormat = "csv",
    merge: bool = False,
    threads: int = 1,
) -> tuple[list[Query], list[Segmented]]:
    """Return the chosen stretches, and their recordings with the model's segments in them.

    With `merge`, the result also has all the labels that the pool had.
    """
    kept: dict[int, _KeptRecording] = {}  # by position in the pool
    done = 0  # the recordings of earlier batches
    for data, _, is_unlabelled in pool.batches(batches_to_segment(model, paths, pool.options, to)):
        if not len(data):
            continue
        found = uncertainty(model, data, threads)
        shortlisted = chooser.offer(done, found, is_unlabelled)
        has_labels_to_keep = merge and not is_unlabelled.all()
        if shortlisted or has_labels_to_keep:
            stretches = [(each.sequence - done, each.start, each.end) for each in shortlisted]
            partitions = _partitions(data, found, stretches, merge, pool.options, to)
            recordings = [_KeptRecording.of(*each) for each in partitions]
            kept |= {done + at: each for at, each in enumerate(recordings) if each.known}
            # A stretch carries its own intervals, so they are freed if it leaves the shortlist.
            for query, (at, start, end) in zip(shortlisted, stretches, strict=True):
                _, intervals = partitions[at]
                query.content = recordings[at], _between(intervals, start, end)
        done += len(data)

    chosen = chooser.chosen()
    suggested: dict[int, list[_Interval]] = defaultdict(list)
    for query in chosen:
        kept[query.sequence], intervals = query.content
        suggested[query.sequence] += intervals
    return chosen, [kept[at].with_intervals(suggested[at], pool.options) for at in sorted(kept)]


def _between(intervals: list[_Interval], start: int, end: int) -> list[_Interval]:
    """Return those of some sorted intervals that begin within the items `start:end`."""
    low = bisect_left(intervals, start, key=attrgetter("first"))
    high = bisect_left(intervals, end, key=attrgetter("first"))
    return intervals[low:high]


def _partitions(
    data: Sequences,
    found: Uncertainty,
    stretches: list[tuple[int, int, int]],
    merge: bool,
    options: ReadOptions,
    to: SegmentFormat,
) -> list[tuple[Segmented, list[_Interval]]]:
    """Cut each recording into intervals of one label, of which none crosses a stretch's bounds.

    Within the stretches (sequence, start, end), they have the model's labels. Elsewhere they have
    the pool's labels if `merge` is set, and otherwise `UNKNOWN`.
    """
    # The model's labels and the pool's get separate codes, so that their intervals never join.
    labels = (*found.predicted.values, UNKNOWN, *data.truth.values)
    unknown = len(found.predicted.values)
    codes = data.truth.codes + unknown + 1 if merge else np.full(data.items, unknown, np.int32)
    cuts = data.offsets.tolist()
    for sequence, start, end in stretches:
        items = slice(cuts[sequence] + start, cuts[sequence] + end)
        codes[items] = found.predicted.codes[items]
        cuts += [items.start, items.stop]
    spans = runs(Column(codes, labels), np.array(cuts))
    confidence = spans.means(found.confidence).astype(object)
    confidence[spans.types.codes >= unknown] = None
    origins = data.offsets[owner_of(data.offsets, spans.first)]
    bounds = zip((spans.first - origins).tolist(), (spans.end - origins).tolist(), strict=True)
    recordings = with_segments(data, lambda d: segment_rows(d, spans, [*confidence]), options, to)
    return [(each, [_Interval(*next(bounds), *row) for row in each.rows]) for each in recordings]
