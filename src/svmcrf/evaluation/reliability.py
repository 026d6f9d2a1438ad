"""Whether confidence can be trusted: predictions sorted into bins by their confidence."""

from dataclasses import dataclass

import numpy as np

from svmcrf.arrays import Bools, Floats, Ints
from svmcrf.evaluation.label_comparison import LabelComparison
from svmcrf.evaluation.tally import Count, Tally, ratio

BINS = 10


@dataclass(frozen=True, eq=False)
class Reliability:
    """The confidence in each predicted item or span, and whether it is right."""

    unit: str  # items or spans
    items: Ints  # where each one starts
    confidence: Floats
    right: Bools

    @classmethod
    def of_items(cls, comparison: LabelComparison) -> "Reliability":
        assert comparison.confidence is not None
        scored = comparison.scored
        return cls("items", scored, comparison.confidence[scored], comparison.right)

    @classmethod
    def of_spans(cls, comparison: LabelComparison) -> "Reliability":
        assert comparison.span_confidence is not None
        firsts = comparison.spans.predicted.first
        return cls("spans", firsts, comparison.span_confidence[firsts], comparison.spans.right)

    def bins(self) -> Ints:
        """Return each one's bin, among `BINS` bins of equal count in order of rising confidence."""
        order = np.argsort(self.confidence, kind="stable")
        bins = np.empty(len(order), np.int64)
        for number, members in enumerate(np.array_split(order, BINS)):
            bins[members] = number
        return bins

    def calibration_error(self) -> Tally:
        gaps = Count(self.items, self.confidence.astype(float) - self.right, self.bins(), BINS)
        counts = gaps, Count(self.items)
        return Tally(lambda gap, count: ratio(np.abs(gap).sum(-1), count.sum(-1)), counts)
