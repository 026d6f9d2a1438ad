"""Read a pool of data files a batch at a time, with a mask of the items that need a label."""

import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain, islice

import numpy as np

from svmcrf.arrays import Bools
from svmcrf.data.sequences import UNKNOWN, Sequences
from svmcrf.errors import require
from svmcrf.io.readers.options import ReadOptions
from svmcrf.io.readers.pieces import SourceLines, renamed
from svmcrf.io.readers.texts import Documents
from svmcrf.io.tracks.alignment import with_interval_labels

Batch = tuple[Sequences, SourceLines]


@dataclass
class Pool:
    """Finds the unlabelled items in batches that were read with `keeps_labels`, and counts them."""

    options: ReadOptions
    items: int = 0
    labelled: int = 0  # of those items

    def batches(self, stream: Iterable[Batch]) -> Iterator[tuple[Sequences, SourceLines, Bools]]:
        """Yield each batch with the labels of any intervals, and a mask of its unlabelled items."""
        if self.options.intervals:
            stream = self._with_intervals(stream)
        for data, source_lines in stream:
            is_unlabelled = ~data.truth.known()
            if isinstance(source_lines, Documents):
                documents = source_lines.documents
                lengths = [len(each.bounds) for each in documents]
                is_unlabelled &= np.repeat(
                    np.array([not d.annotated for d in documents], bool), lengths
                )
            self.items += data.items
            self.labelled += data.items - int(is_unlabelled.sum())
            yield data, source_lines, is_unlabelled
        require(
            self.labelled < self.items,
            "all of the pool is labelled already; give data without labels, or name a label that "
            "only fills the column with --unlabelled",
        )
        if self.options.intervals and not self.labelled:
            message = (
                f"{self.options.intervals}: labels nothing in the pool, so nothing was skipped"
            )
            warnings.warn(f"{message}; check that the names pair", stacklevel=1)

    def _with_intervals(self, stream: Iterable[Batch]) -> Iterator[Batch]:
        batches = (batch for batch in stream if len(batch[0]))
        first_two = list(islice(batches, 2))
        has_several = sum(len(data) for data, _ in first_two) > 1
        for data, source_lines in chain(first_two, batches):
            data, _ = with_interval_labels(
                data, self.options, must_match=False, is_batch=has_several
            )
            if (mark := self.options.unlabelled) is not None:
                data = replace(data, labels=renamed(data.truth, {mark: UNKNOWN}))
            yield data, source_lines
