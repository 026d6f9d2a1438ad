"""True and predicted labels side by side, with the matches that several metrics share."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from svmcrf.arrays import Bools, Floats, Ints, offsets_of
from svmcrf.data.sequences import UNKNOWN, Column
from svmcrf.data.spans import SpanArrays, Tags, are_span_labels, runs
from svmcrf.errors import require

BINS = 10  # the number of confidence bins in the calibration error


@dataclass(frozen=True, eq=False)
class Matching:
    """True and predicted spans or segments, and which of them match one on the other side."""

    true: SpanArrays
    predicted: SpanArrays
    found: Bools  # for each true one, whether a predicted one matches it
    right: Bools  # for each predicted one, whether a true one matches it


@dataclass(frozen=True, eq=False)
class LabelComparison:
    """The true and predicted labels of some sequences. Only labelled items are scored."""

    truth: Column
    predicted: Column
    offsets: Ints
    span_mode: str = "conlleval"
    confidence: Floats | None = None  # the confidence of each item's predicted label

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

    @cached_property
    def scored(self) -> Ints:
        """The labelled items' indices. `true`, `guessed`, `right` and `bins` follow these."""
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
    def bins(self) -> Ints:
        """Each item's bin, among `BINS` bins of equal count in order of rising confidence."""
        assert self.confidence is not None
        order = np.argsort(self.confidence[self.scored], kind="stable")
        bins = np.empty(len(order), np.int64)
        for number, members in enumerate(np.array_split(order, BINS)):
            bins[members] = number
        return bins

    @cached_property
    def has_spans(self) -> bool:
        return are_span_labels(self.labels)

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
