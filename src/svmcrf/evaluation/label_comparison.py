"""True and predicted labels side by side, with the matches that several metrics share."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from svmcrf.arrays import Bools, Floats, Ints, offsets_of
from svmcrf.data.sequences import UNKNOWN, Column
from svmcrf.data.spans import SpanArrays, Tags, are_span_labels, runs
from svmcrf.errors import require
from svmcrf.evaluation.matching import edit_distance, nearest_first
from svmcrf.evaluation.time_scale import TimeScale

NO_SPAN = "(no span)"
_TOLERANCES_A_SEGMENT = 4  # by default, the tolerance is a quarter of the median true segment


@dataclass(frozen=True, eq=False)
class Matching:
    """True and predicted spans or segments, and which of them match one on the other side."""

    true: SpanArrays
    predicted: SpanArrays
    found: Bools  # for each true one, whether a predicted one matches it
    right: Bools  # for each predicted one, whether a true one matches it


@dataclass(frozen=True, eq=False)
class BoundaryMatching:
    """The onsets and offsets of true and predicted segments, and how well they match."""

    items: Ints  # the first or the last item of each one's segment
    distances: Ints  # in items, to its match on the other side, or -1 if it has none


@dataclass(frozen=True, eq=False)
class LabelComparison:
    """The true and predicted labels of some sequences. Only labelled items are scored."""

    truth: Column
    predicted: Column
    offsets: Ints
    span_mode: str = "conlleval"
    confidence: Floats | None = None  # the confidence of each item's predicted label
    background: str | None = None  # the label between events, whose runs are not events themselves
    scale: TimeScale = TimeScale()  # noqa: RUF009
    tolerance: float | None = None  # for boundaries, in the unit of `scale`; None is the default
    span_confidence: Floats | None = None  # of the predicted span that starts at each item

    def __post_init__(self) -> None:
        require(
            len(self.truth) == len(self.predicted),
            f"there are {len(self.truth)} true labels and {len(self.predicted)} predictions; "
            "give one for each",
        )
        require(
            len(self.scored) and len(self.truth) == self.offsets[-1],
            "there is nothing to evaluate; give labelled sequences",
        )
        require(
            self.scale.unit != "items" or not (self.tolerance or 0) % 1,
            f"the data has no rate or times, so the tolerance of {self.tolerance} counts items; "
            "give a whole number, or give --rate HZ or --time COL",
        )

    @cached_property
    def scored(self) -> Ints:
        """The labelled items' indices. `true`, `guessed` and `right` follow these."""
        return np.flatnonzero(self.truth.known())

    @cached_property
    def scored_offsets(self) -> Ints:
        """The offsets, among the scored items, of the sequences that have any."""
        return np.unique(np.searchsorted(self.scored, self.offsets))

    @cached_property
    def labels(self) -> tuple[str, ...]:
        """The labels that are true or predicted for any scored item, sorted."""
        return tuple(sorted({*self.truth.distinct(), *self.predicted.take(self.scored).distinct()}))

    @cached_property
    def true(self) -> Ints:
        return self.truth.take(self.scored).coded_as(self.labels)

    @cached_property
    def guessed(self) -> Ints:
        return self.predicted.take(self.scored).coded_as(self.labels)

    @cached_property
    def right(self) -> Bools:
        return self.true == self.guessed

    @cached_property
    def has_spans(self) -> bool:
        return are_span_labels(self.labels)

    @cached_property
    def of_types(self) -> "LabelComparison":
        """The same comparison, with each span tag replaced by its type."""
        tags = Tags.of(self.labels)
        types = [kind or "(span)" for kind in tags.types.strings()]
        names = dict(zip(self.labels, np.where(tags.inside, types, NO_SPAN).tolist(), strict=True))

        def typed(column: Column) -> Column:
            values = Column.of([names.get(value, UNKNOWN) for value in column.values])
            return values.take(column.codes)

        return replace(self, truth=typed(self.truth), predicted=typed(self.predicted))

    @cached_property
    def segments(self) -> Matching:
        """The matching of runs of one label, with their positions counted in `scored`.

        Two match if they have the same label and share at least half of their union. No run can
        match twice, as two halves with one label would be one run.
        """
        offsets = self.scored_offsets
        true, predicted = (runs(Column(c, self.labels), offsets) for c in (self.true, self.guessed))
        agreed = np.where(self.right, self.true + 1, 0)
        overlaps = runs(Column(agreed, (UNKNOWN, *self.labels)), offsets)
        overlaps = overlaps.take(overlaps.types.codes > 0)
        i, j = (np.searchsorted(s.first, overlaps.first, "right") - 1 for s in (true, predicted))
        match = 3 * overlaps.lengths >= true.lengths[i] + predicted.lengths[j]
        found, right = np.zeros(len(true), bool), np.zeros(len(predicted), bool)
        found[i[match]] = right[j[match]] = True
        return Matching(true, predicted, found, right)

    def without_background(self, segments: SpanArrays) -> SpanArrays:
        """Return the segments that have a label other than the background."""
        return segments.take(segments.types.coded_as([self.background or UNKNOWN, UNKNOWN]) < 0)

    @cached_property
    def event_lists(self) -> list[tuple[Ints, Ints]]:
        """The true and the predicted segments' labels, without the background.

        Each side is its labels' codes, and their offsets by scored sequence.
        """
        sides = map(self.without_background, (self.segments.true, self.segments.predicted))
        return [(s.types.codes, np.searchsorted(s.first, self.scored_offsets)) for s in sides]

    @cached_property
    def edit_errors(self) -> Floats:
        """Each scored sequence's edit distance between its `event_lists`, over its true count."""
        true, predicted = (
            [labels[first:end].tolist() for first, end in pairwise(offsets.tolist())]
            for labels, offsets in self.event_lists
        )
        distances = np.array(list(map(edit_distance, true, predicted)))
        return distances / np.maximum(list(map(len, true)), 1)

    @cached_property
    def boundary_tolerance(self) -> float:
        """The tolerance that was given, or else the default, in the unit of `scale`."""
        if self.tolerance is not None:
            return self.tolerance
        lengths = self.without_background(runs(self.truth, self.offsets)).lengths
        usual = np.median(lengths) if len(lengths) else 0
        return max(int(usual // _TOLERANCES_A_SEGMENT), 1) * self.scale.step

    @property
    def tolerance_in_items(self) -> float:
        return round(self.boundary_tolerance / self.scale.step, 4)

    @cached_property
    def boundaries(self) -> BoundaryMatching:
        """The matching of onsets with onsets, and offsets with offsets, of one label and sequence.

        A predicted boundary on an unlabelled item is left out, unless it matches.
        """
        true, predicted = (
            self.without_background(runs(side, self.offsets))
            for side in (self.truth, self.predicted)
        )
        items = np.concatenate([true.first, predicted.first, true.end - 1, predicted.end - 1])
        is_true = np.tile(np.arange(len(true) + len(predicted)) < len(true), 2)
        labels = np.append(*(side.types.coded_as(self.labels) for side in (true, predicted)))
        sequence = np.searchsorted(self.offsets, items, "right")
        # Only boundaries of one kind may match: the same label, end of a segment, and sequence.
        kinds = np.append(2 * labels, 2 * labels + 1) * np.int64(len(self.offsets)) + sequence
        distances = nearest_first(items, kinds, is_true, self.tolerance_in_items)
        counted = (distances >= 0) | self.truth.known()[items]
        return BoundaryMatching(items[counted], distances[counted])

    @cached_property
    def spans(self) -> Matching:
        """The matching of spans, with their positions counted among all items.

        Spans that unlabelled items make impossible to judge are left out.
        """
        tags = Tags.of((*self.labels, UNKNOWN))
        true, guessed = np.full((2, len(self.truth)), len(self.labels), np.int32)
        true[self.scored] = self.true
        guessed[:] = self.predicted.coded_as(self.labels) % (len(self.labels) + 1)
        wanted, found = (tags.spans(c, self.offsets, self.span_mode) for c in (true, guessed))
        if len(self.scored) < len(self.truth):
            wanted, found = (s.take(self._decidable(s, tags, true)) for s in (wanted, found))
        return Matching(wanted, found, wanted.among(found), found.among(wanted))

    def _decidable(self, spans: SpanArrays, tags: Tags, true: Ints) -> Bools:
        """Mark the spans with no unlabelled item inside, or beside them that could extend them."""
        unknown = true == len(self.labels)
        gaps = offsets_of(unknown)
        open_left = np.append(False, unknown[:-1] & (tags.inside & ~tags.opens)[true[1:]])
        open_right = np.append(unknown[1:] & (tags.inside & ~tags.closes)[true[:-1]], False)
        open_left[self.offsets[:-1]] = open_right[self.offsets[1:] - 1] = False
        whole = gaps[spans.end] == gaps[spans.first]
        return whole & ~open_left[spans.first] & ~open_right[spans.end - 1]
