"""How long labels last, which tells a signal from other data and sets the scale of its models."""

import numpy as np

from svmcrf.arrays import Ints
from svmcrf.data.sequences import Sequences, SparseRows

_LASTING = 3  # data is a signal if its typical run of one label has at least this many items
_FEWER_CHANGES = 0.8  # segments need fewer changes of label than this share of a shuffle's
_ITEMS_A_RUN = 8  # a stride must leave this many items in the briefest label's median run


def label_runs(data: Sequences) -> tuple[Ints, Ints, Ints]:
    """Return the length, the count of labelled items and the label code of each run of a label.

    Unlabelled items between two items with the same label count as part of their run.
    """
    known = np.flatnonzero(data.truth.known())
    codes, sequence = data.truth.codes[known], np.searchsorted(data.offsets, known, "right")
    firsts = np.flatnonzero(np.diff(codes, prepend=-1) | np.diff(sequence, prepend=-1))
    ends = np.append(firsts, len(known))[1:]
    return known[ends - 1] - known[firsts] + 1, ends - firsts, codes[firsts]


def typical_run(data: Sequences) -> float:
    """Return the length of the run in which the median labelled item lies, or 0 if none has one."""
    lengths, items, _ = label_runs(data)
    return float(np.median(np.repeat(lengths, items))) if len(lengths) else 0.0


def is_signal(data: Sequences) -> bool:
    """Whether the data is dense, and its labels last for several items."""
    return not isinstance(data.numbers, SparseRows) and typical_run(data) >= _LASTING


def has_segments(data: Sequences) -> bool:
    """Whether the data is a signal, and not merely because one label is very common."""
    if not is_signal(data):
        return False
    _, items, codes = label_runs(data)
    shares = np.bincount(codes, items) / items.sum()
    changes_by_chance = (1 - shares @ shares) * (items.sum() - len(data))
    return bool(len(codes) - len(data) < _FEWER_CHANGES * changes_by_chance)


def longest_stride(data: Sequences) -> int:
    """Return the largest k for which every k-th item still shows each label's usual run well."""
    lengths, _, codes = label_runs(data)
    briefest = min(np.median(lengths[codes == code]) for code in np.unique(codes))
    return max(1, int(briefest // _ITEMS_A_RUN))
