"""Seeded splits of sequences into folds, or into a training and a validation part.

A split never divides a unit. A unit is one sequence, a group of sequences such as a patient's, or a
`spelling`: all the sequences that have the same labels, such as copies of a handwritten word.
"""

from typing import Literal

import numpy as np

from svmcrf.arrays import Ints
from svmcrf.data.sequences import Column, Sequences
from svmcrf.errors import require

Unit = Literal["sequence", "group", "spelling"]

VALIDATION = 0.2  # the default share of the training sequences on which candidates are judged
_STRETCHES = 10  # a single training sequence is cut into this many, so that some can be held out


def natural_unit(data: Sequences) -> Unit:
    """Return `group` if the data has more than one group, and otherwise `sequence`."""
    return "group" if data.groups is not None and len(data.groups.distinct()) > 1 else "sequence"


def units(data: Sequences, by: Unit) -> Ints:
    """Return, for each sequence, the index of the unit that it belongs to."""
    if by == "sequence":
        return np.arange(len(data))
    if by == "spelling":
        names = Column.of(["\0".join(labels) for labels in data.split(data.truth.strings())])
    else:
        require(data.groups is not None, "the data has no groups; name the group column")
        assert data.groups is not None
        names = data.groups
    return names.coded_as(names.distinct())


def k_folds(data: Sequences, count: int, by: Unit, seed: int) -> Ints:
    """Return each sequence's fold. There are fewer than `count` folds if there are fewer units."""
    ranks = _shuffled_units(data, by, seed)
    return ranks % count


def hold_out(data: Sequences, size: float, by: Unit, seed: int) -> tuple[Ints, Ints]:
    """Return the indices of the sequences to keep, and of those to hold out.

    `size` is the number of sequences to hold out or, if it is below 1, their share. It is rounded
    up to whole units, and at least one unit is kept.
    """
    ranks = _shuffled_units(data, by, seed)
    wanted = size if size >= 1 else round(size * len(data))
    filled = np.cumsum(np.bincount(ranks))
    held = ranks <= min(int(np.searchsorted(filled, wanted)), len(filled) - 2)
    return np.flatnonzero(~held), np.flatnonzero(held)


def cut_if_single(data: Sequences, train: Ints) -> tuple[Sequences, Ints]:
    """If `train` is the position of just one sequence, cut that sequence into stretches.

    Return the data, and the positions in it of the training sequences or stretches.
    """
    if len(train) != 1:
        return data, train
    start, length = data.offsets[train[0]], data.lengths[train[0]]
    cuts = start + np.unique(np.linspace(0, length, _STRETCHES + 1).astype(np.int64))
    return data.cut(cuts), train[0] + np.arange(len(cuts) - 1)


def validation_split(
    data: Sequences, train: Ints, size: float, by: Unit, seed: int
) -> tuple[Ints, Ints]:
    """Divide the positions `train` into those to fit candidates on and those to judge them on.

    Whole units are held out, or sequences if all are of one unit. Nothing is held out of a single
    sequence, so call `cut_if_single` first.
    """
    if len(train) < 2:
        return train, train[:0]
    training = data.take(train)
    kept, held = hold_out(training, size, by if units(training, by).any() else "sequence", seed)
    return train[kept], train[held]


def _shuffled_units(data: Sequences, by: Unit, seed: int) -> Ints:
    """Return, for each sequence, the rank of its unit in a random order."""
    unit = units(data, by)
    count = int(unit.max()) + 1
    require(count > 1, f"the data has only one {by}, and splitting needs two; add more")
    return np.random.default_rng(seed).permutation(count)[unit]
