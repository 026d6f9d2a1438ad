"""Seeded ways to part sequences, keeping together those that must not be told apart."""

from typing import Literal

import numpy as np

from svmcrf.arrays import Ints
from svmcrf.data.sequences import Column, Sequences
from svmcrf.errors import require

Unit = Literal["sequence", "group", "spelling"]


def natural_unit(data: Sequences) -> Unit:
    """Groups where the data has several, else sequences."""
    return "group" if data.groups is not None and len(data.groups.distinct()) > 1 else "sequence"


def units(data: Sequences, by: Unit) -> Ints:
    """For each sequence, the number of its unit. A spelling is a whole label sequence."""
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
    """Each sequence's fold. There are fewer than `count` folds if there are fewer units."""
    ranks = _shuffled_units(data, by, seed)
    return ranks % count


def hold_out(data: Sequences, size: float, by: Unit, seed: int) -> tuple[Ints, Ints]:
    """The sequences kept, and the whole units held out: `size` sequences, or that share below 1."""
    ranks = _shuffled_units(data, by, seed)
    wanted = size if size >= 1 else round(size * len(data))
    filled = np.cumsum(np.bincount(ranks))
    held = ranks <= min(int(np.searchsorted(filled, wanted)), len(filled) - 2)
    return np.flatnonzero(~held), np.flatnonzero(held)


def _shuffled_units(data: Sequences, by: Unit, seed: int) -> Ints:
    unit = units(data, by)
    count = int(unit.max()) + 1
    require(count > 1, f"the data has only one {by}, and splitting needs two; add more")
    return np.random.default_rng(seed).permutation(count)[unit]
