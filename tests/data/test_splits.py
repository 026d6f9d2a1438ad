"""No unit falls on both sides of a split."""

from dataclasses import replace

import numpy as np
import pytest
from learners.reference import sequences

from svmcrf.data.sequences import Column
from svmcrf.data.splits import hold_out, k_folds, natural_unit
from svmcrf.errors import InputError

WRITERS = [f"writer {i % 7}" for i in range(60)]
DATA = replace(sequences([2, 3, 1] * 20), groups=Column.of(WRITERS))
UNITS = {
    "sequence": range(60),
    "group": WRITERS,
    "spelling": list(map(tuple, DATA.split(DATA.truth.strings()))),
}


@pytest.mark.parametrize("by", UNITS)
def test_folds_keep_units_whole_and_share_them_evenly(by):
    folds = k_folds(DATA, 3, by, seed=0)
    placed = set(zip(UNITS[by], folds, strict=True))
    assert len(placed) == len(set(UNITS[by]))
    assert np.ptp(np.bincount([fold for _, fold in placed], minlength=3)) <= 1
    assert np.array_equal(folds, k_folds(DATA, 3, by, seed=0))
    assert not np.array_equal(folds, k_folds(DATA, 3, by, seed=1))


@pytest.mark.parametrize("by", UNITS)
@pytest.mark.parametrize("size", [0.001, 0.2, 0.999, 25, 1000])
def test_holding_out_keeps_units_whole_and_leaves_neither_side_empty(by, size):
    kept, held = hold_out(DATA, size, by, seed=0)
    assert sorted([*kept, *held]) == list(range(60))
    assert len(kept) > 0 < len(held)
    assert {UNITS[by][s] for s in kept}.isdisjoint(UNITS[by][s] for s in held)


def test_the_size_held_out_is_a_share_or_a_count():
    assert [len(hold_out(DATA, size, "sequence", 0)[1]) for size in (0.2, 1, 25)] == [12, 1, 25]


def test_a_subset_has_only_as_many_folds_as_its_own_groups():
    assert sorted(k_folds(DATA.take([2, 5, 9]), 5, "group", 0)) in ([0, 0, 1], [0, 1, 1])


def test_one_group_cannot_be_split_but_its_sequences_can():
    one = DATA.take([0, 7, 14])
    assert (natural_unit(DATA), natural_unit(one)) == ("group", "sequence")
    with pytest.raises(InputError, match="only one group"):
        k_folds(one, 2, "group", 0)
    with pytest.raises(InputError, match="no groups"):
        k_folds(replace(DATA, groups=None), 2, "group", 0)
