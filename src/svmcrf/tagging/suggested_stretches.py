"""Pick stretches of recordings from a pool's files, and give them the model's segments."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from svmcrf.data.sequences import UNKNOWN, Column, Sequences
from svmcrf.data.spans import runs
from svmcrf.io.readers.options import ReadOptions
from svmcrf.model.active_learning import Assessment, Candidate, StretchChooser, assess
from svmcrf.model.model import Model
from svmcrf.model.segments import segment_rows
from svmcrf.tagging.pool import Pool
from svmcrf.tagging.segment_files import Recording, SegmentFormat, as_recordings, batches_to_segment


class _Run(NamedTuple):
    """The items `first:stop` of a recording, followed by their segment as it is written."""

    first: int
    stop: int
    start: Any
    end: Any
    label: str
    confidence: float | None  # None unless the label is the model's


@dataclass(frozen=True, eq=False)
class _Outline:
    """What is kept of a recording once its batch has gone."""

    recording: Recording  # without rows
    whole: _Run
    known: list[_Run]  # the pool's own labels, if they are to be written again

    @classmethod
    def of(cls, recording: Recording, cover: list[_Run]) -> "_Outline":
        whole = cover[0]._replace(stop=cover[-1].stop, end=cover[-1].end)
        known = [run for run in cover if run.label != UNKNOWN and run.confidence is None]
        return cls(replace(recording, rows=[]), whole, known)

    def with_runs(self, suggested: list[_Run], options: ReadOptions) -> Recording:
        """Return the recording with these runs and the known ones.

        With a background, all time between intervals would be read as that label. So intervals
        with no label then cover the rest.
        """
        rows: list[tuple[Any, ...]] = []
        done, since, blank = 0, self.whole.start, options.unlabelled or ""
        for run in sorted(suggested + self.known):
            if options.background and done < run.first:
                rows.append((since, run.start, blank, None))
            rows.append(run[2:])
            done, since = run.stop, run.end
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
) -> tuple[list[Candidate], list[Recording]]:
    """Return the chosen stretches, and their recordings with the model's segments in them.

    With `merge`, the result also has all the labels that the pool had.
    """
    options, done, outlines = pool.options, 0, dict[int, _Outline]()
    for data, _, is_open in pool.batches(batches_to_segment(model, paths, options, to)):
        if not len(data):
            continue
        found = assess(model, data, threads)
        entered = chooser.offer(done, found, is_open)
        if entered or (merge and not is_open.all()):
            stretches = [(each.sequence - done, each.start, each.end) for each in entered]
            covers = _covers(data, found, stretches, merge, options, to)
            own = [_Outline.of(*each) for each in covers]
            outlines |= {done + at: outline for at, outline in enumerate(own) if outline.known}
            for each in entered:
                cover = covers[each.sequence - done][1]
                first, stop = (bisect_left(cover, (item,)) for item in (each.start, each.end))
                each.content = own[each.sequence - done], cover[first:stop]
        done += len(data)
    chosen, suggested = chooser.chosen(), dict[int, list[_Run]]()
    for each in chosen:
        outlines[each.sequence], its_runs = each.content
        suggested.setdefault(each.sequence, []).extend(its_runs)
    return chosen, [
        outlines[at].with_runs(suggested.get(at, []), options) for at in sorted(outlines)
    ]


def _covers(
    data: Sequences,
    found: Assessment,
    stretches: list[tuple[int, int, int]],
    merge: bool,
    options: ReadOptions,
    to: SegmentFormat,
) -> list[tuple[Recording, list[_Run]]]:
    """Cover each recording with runs, of which none crosses the end of a stretch.

    They have the model's labels in the stretches (sequence, start, end). Elsewhere they have the
    pool's labels under `merge`, and are otherwise `UNKNOWN`.
    """
    labels = (*found.predicted.values, UNKNOWN, *data.truth.values)
    unknown = len(found.predicted.values)
    codes = data.truth.codes + unknown + 1 if merge else np.full(data.items, unknown, np.int32)
    cuts = data.offsets.tolist()
    for sequence, start, end in stretches:
        items = slice(cuts[sequence] + start, cuts[sequence] + end)
        codes[items] = found.predicted.codes[items]
        cuts += [items.start, items.stop]
    spans = runs(Column(codes, labels), np.array(cuts))
    means = np.add.reduceat(found.confidence, spans.first, dtype=float) / spans.lengths
    confidence = means.astype(object)
    confidence[spans.types.codes >= unknown] = None
    origins = data.offsets[np.searchsorted(data.offsets, spans.first, "right") - 1]
    bounds = zip((spans.first - origins).tolist(), (spans.end - origins).tolist(), strict=True)
    recordings = as_recordings(data, lambda d: segment_rows(d, spans, [*confidence]), options, to)
    return [(each, [_Run(*next(bounds), *row) for row in each.rows]) for each in recordings]
