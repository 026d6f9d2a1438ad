"""The numbers that a paper reports for each recording and label, such as its time and its bouts."""

from collections.abc import Sequence
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from svmcrf.arrays import Floats, Ints
from svmcrf.data.spans import Tags, are_span_labels
from svmcrf.evaluation.tally import ratio


class LabelSummary(NamedTuple):
    """One label in one sequence. The last two fields are None if the label does not occur there."""

    sequence: Any
    label: Any
    duration: float  # of all its segments together
    share: float  # of the sequence's length
    segments: int
    mean_duration: float | None
    first_start: float | None


def segment_labels(labels: Sequence[str]) -> Sequence[str]:
    """Return what a model's segments are labelled with: the types of its spans, or its labels."""
    if not are_span_labels(labels):
        return labels
    tags = Tags.of(labels)
    return tags.types.take(np.flatnonzero(tags.inside)).distinct()


def summary_arrays(
    sequence: Ints, label: Ints, start: Floats, duration: Floats, lengths: Floats, labels: int
) -> dict[str, Floats]:
    """Return each measure of `LabelSummary` with shape (sequences, labels), and NaN for None.

    The first four arrays have an entry for each segment, in order. `lengths` are the sequences'.
    """
    cell, shape = sequence * labels + label, (len(lengths), labels)
    total = np.bincount(cell, duration, len(lengths) * labels).reshape(shape).astype(float)
    count: Any = np.bincount(cell, None, total.size).reshape(shape)
    cells, firsts = np.unique(cell, return_index=True)
    first_start = np.full(shape, np.nan)
    first_start.flat[cells] = start[firsts]
    return {
        "duration": total,
        "share": np.nan_to_num(ratio(total, lengths[:, None])),
        "segments": count,
        "mean_duration": ratio(total, count),
        "first_start": first_start,
    }


def summarise(
    names: Sequence[Any],
    lengths: Sequence[float],
    segments: Sequence[Sequence[tuple[Any, ...]]],
    labels: Sequence[Any],
) -> list[LabelSummary]:
    """Return a row for each sequence and label, given each sequence's (start, end, label, ...)."""
    codes = {label: code for code, label in enumerate(labels)}
    rows = [(at, codes[row[2]], *row[:2]) for at, own in enumerate(segments) for row in own]
    sequence, label, start, end = np.array(rows, float).reshape(-1, 4).T
    whole = np.array(lengths, float)
    found = summary_arrays(
        sequence.astype(int), label.astype(int), start, abs(end - start), whole, len(labels)
    )
    columns = (np.where(np.isnan(v), np.array(None), v).ravel().tolist() for v in found.values())
    return [
        LabelSummary(*key, *values)
        for key, *values in zip(product(names, labels), *columns, strict=True)
    ]
