"""Folds of the training data, in which nothing held out has a near copy among what is fitted."""

import numpy as np

from svmcrf.arrays import Ints, offsets_of
from svmcrf.data.sequences import Sequences
from svmcrf.data.splits import natural_unit, units

_STRETCHES = 2  # a fold, where sequences have to be cut
_PIECES = 24  # stretches of a sample, at least


def out_of_fold(data: Sequences, count: int, seed: int) -> tuple[Sequences, Ints]:
    """The same items, and each sequence's fold. Folds are of like size, and at most `count`.

    Groups stay whole, or else sequences do. Where those are too few or too unequal to fill the
    folds, the sequences are cut into a few long stretches, and the data comes back cut.
    """
    by = natural_unit(data)
    unit = units(data, by)
    sizes = np.bincount(unit, _labelled(data))
    if by == "sequence" and ((sizes > 0).sum() < count or sizes.max() > sizes.sum() / 2):
        return _in_stretches(data, count)
    order = np.random.default_rng(seed).permutation(len(sizes))
    before = np.cumsum(sizes[order]) - sizes[order] / 2
    folds = np.empty(len(sizes), np.int64)
    few = len(sizes) <= count
    folds[order] = np.arange(len(sizes)) if few else before * count // (sizes.sum() + 1)
    return data, np.unique(folds[unit], return_inverse=True)[1]


def some_of(data: Sequences, items: int) -> Sequences:
    """About so many items, as whole sequences or long stretches from all over the data."""
    if data.items <= items:
        return data
    data = data.cut(_cuts(data, max(items // _PIECES, 1)))
    usable = np.flatnonzero(_labelled(data))
    count = max(2, round(items / data.lengths[usable].mean()))
    return data.take(np.unique(usable[np.linspace(0, len(usable) - 1, count).astype(np.int64)]))


def _cuts(data: Sequences, longest: int) -> Ints:
    position = np.arange(data.items) - np.repeat(data.offsets[:-1], data.lengths)
    return np.flatnonzero(position % longest == 0)


def _labelled(data: Sequences) -> Ints:
    return np.add.reduceat(data.truth.known(), data.offsets[:-1], dtype=np.int64)


def _in_stretches(data: Sequences, count: int) -> tuple[Sequences, Ints]:
    labelled = offsets_of(data.truth.known())
    pieces = count * _STRETCHES
    cuts = np.searchsorted(labelled, np.arange(1, pieces) * labelled[-1] / pieces)
    cut = data.cut(cuts)
    folds = np.searchsorted(cuts, cut.offsets[:-1], "right") % count
    return cut, np.unique(folds, return_inverse=True)[1]
