"""Folds for cross-validation, in which no held-out item has a near copy in the training part."""

from dataclasses import replace

import numpy as np

from svmcrf.arrays import Ints, offsets_of
from svmcrf.data.sequences import Column, Sequences
from svmcrf.data.splits import natural_unit, units

_STRETCHES = 2  # in each fold, where sequences have to be cut
_PIECES = 24  # the least number of stretches in a sample
_BLOCKS = 25  # of neighbouring sentences
_MOST_UNSEEN = 0.25  # the share of held-out items whose label the training part may lack


def assign_folds(data: Sequences, count: int, seed: int) -> tuple[Sequences, Ints]:
    """Return the same items, and each sequence's fold. There are at most `count`, of like size.

    Groups stay whole. Without groups, sequences stay whole too, unless they are too few or too
    unequal to fill the folds. The data then comes back cut into a few long stretches.

    Folds that hold out many items whose label their training part lacks can tell nothing about a
    candidate. In that case all the sequences are put in one fold, so that nothing is chosen.
    """
    by = natural_unit(data)
    if by == "sequence" and not _can_stay_whole(data, count):
        data, folds = _in_stretches(data, count)
    else:
        folds = _deal(data, units(data, by), count, seed)
    return data, folds if _unseen_share(data, folds) <= _MOST_UNSEEN else np.zeros_like(folds)


def in_blocks(text: Sequences) -> Sequences:
    """Group neighbouring sentences, which often share names, so that they share a fold."""
    if text.groups is not None or len(text) < 4 * _BLOCKS:
        return text
    blocks = (np.arange(len(text)) * _BLOCKS // len(text)).astype(np.int32)
    return replace(text, groups=Column(blocks, tuple(map(str, range(_BLOCKS)))))


def sample_for_folds(data: Sequences, items: int, count: int) -> Sequences:
    """Return `some_of` the data, in which stretches of one recording will share a fold."""
    will_be_cut = data.items > items and data.lengths.max() > items // _PIECES
    if will_be_cut and natural_unit(data) == "sequence" and _can_stay_whole(data, count):
        data = replace(data, groups=Column.of([str(place) for place in range(len(data))]))
    return some_of(data, items)


def some_of(data: Sequences, items: int) -> Sequences:
    """Return about `items` items, as whole sequences or long stretches from all over the data."""
    if data.items <= items:
        return data
    data = data.cut(_cuts(data, max(items // _PIECES, 1)))
    usable = np.flatnonzero(_labelled(data))
    count = max(2, round(items / data.lengths[usable].mean()))
    return data.take(np.unique(usable[np.linspace(0, len(usable) - 1, count).astype(np.int64)]))


def _cuts(data: Sequences, longest: int) -> Ints:
    return np.flatnonzero(data.positions % longest == 0)


def _labelled(data: Sequences) -> Ints:
    """Return the number of labelled items in each sequence."""
    return np.add.reduceat(data.truth.known(), data.offsets[:-1], dtype=np.int64)


def _in_stretches(data: Sequences, count: int) -> tuple[Sequences, Ints]:
    """Cut the data, end to end, into a few stretches of equal size, and deal them to the folds."""
    labelled = offsets_of(data.truth.known())
    pieces = count * _STRETCHES
    cuts = np.searchsorted(labelled, np.arange(1, pieces) * labelled[-1] / pieces)
    cut = data.cut(cuts)
    folds = np.searchsorted(cuts, cut.offsets[:-1], "right") % count
    return cut, np.unique(folds, return_inverse=True)[1]


def _can_stay_whole(data: Sequences, count: int) -> bool:
    """Whether there are enough labelled sequences for the folds, and none outweighs the rest."""
    sizes = _labelled(data)
    return bool((sizes > 0).sum() >= count and sizes.max() <= sizes.sum() / 2)


def _deal(data: Sequences, unit: Ints, count: int, seed: int) -> Ints:
    """Return each sequence's fold, where sequences with the same `unit` stay together."""
    sizes = np.bincount(unit, _labelled(data))
    order = np.random.default_rng(seed).permutation(len(sizes))
    before = np.cumsum(sizes[order]) - sizes[order] / 2
    folds = np.empty(len(sizes), np.int64)
    few = len(sizes) <= count
    folds[order] = np.arange(len(sizes)) if few else before * count // (sizes.sum() + 1)
    return np.unique(folds[unit], return_inverse=True)[1]


def _unseen_share(data: Sequences, folds: Ints) -> float:
    """Return the share of the labelled items whose label occurs in no fold but their own."""
    known = data.truth.known()
    counts = np.zeros((len(data.truth.values), folds.max() + 1), np.int64)
    np.add.at(counts, (data.truth.codes[known], np.repeat(folds, data.lengths)[known]), 1)
    return counts[np.count_nonzero(counts, axis=1) == 1].sum() / max(1, known.sum())
