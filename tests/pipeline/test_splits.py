"""Every protocol's splits, on generated sequences."""

from dataclasses import asdict, replace

import numpy as np
import pytest

from svmcrf.config.project import SplitSection
from svmcrf.data.sequences import Column, Sequences
from svmcrf.errors import InputError
from svmcrf.pipeline.jobs.split import make_splits

COUNT = 500
SPELLINGS = [f"{n % 5}{n % 7}" for n in range(COUNT)]
DATA = Sequences(
    np.arange(0, 2 * COUNT + 1, 2),
    np.zeros((2 * COUNT, 0), np.float32),
    labels=Column.of("".join(SPELLINGS)),
    folds=np.arange(COUNT) // 50,
)
GROUPED = replace(DATA, groups=Column.of([str(n % 4) for n in range(COUNT)]), folds=None)


def folds(data=DATA, **split):
    """For each fold, the sets of training, test, fit and validation sequences."""
    split = asdict(SplitSection(count=10, validation=0.2)) | split
    parts = make_splits(data, split).by_name
    assert parts["all"].fit.tolist() == list(range(COUNT))
    found = []
    for fold in range(split["count"]):
        outer, inner = parts[f"fold-{fold}"], parts[f"fold-{fold}-validation"]
        train, test, fit, held = map(set, (outer.fit, outer.apply, inner.fit, inner.apply))
        assert test and fit and held and not train & test and not fit & held and fit | held == train
        found.append((train, test, fit, held))
    return found


def test_small_and_large_are_the_given_folds_either_way_round():
    both = zip(folds(protocol="small", validation=10), folds(protocol="large"), strict=True)
    for number, (small, large) in enumerate(both):
        assert small[0] == large[1] == set(range(50 * number, 50 * number + 50))
        assert small[1] == large[0] and len(small[3]) == 10


@pytest.mark.parametrize(
    ("data", "split", "unit"),
    [
        (DATA, {"protocol": "unseen"}, SPELLINGS.__getitem__),
        (GROUPED, {"protocol": "k-fold", "count": 4}, lambda n: n % 4),
        (DATA, {"protocol": "k-fold", "count": 5}, int),
    ],
)
def test_folds_test_everything_once_and_split_no_unit(data, split, unit):
    found = folds(data, **split)
    assert sorted(n for _, test, _, _ in found for n in test) == list(range(COUNT))
    for _, *sides in found:
        units = [set(map(unit, side)) for side in sides]
        assert sum(map(len, units)) == len(set.union(*units))


def test_a_single_training_group_is_validated_by_sequence():
    assert len(folds(GROUPED, protocol="small", count=4)[0][3]) == 25


def test_random_splits_have_the_sizes_asked_for_and_follow_the_seed():
    split = {"protocol": "random", "test_size": 100, "validation": 80}
    found = folds(**split)
    assert {(len(fit), len(held), len(test)) for _, test, fit, held in found} == {(320, 80, 100)}
    assert len({frozenset(test) for _, test, _, _ in found}) == 10
    assert found == folds(**split) != folds(**split, seed=100)


def test_training_samples_are_nested():
    data = replace(DATA, folds=(np.arange(COUNT) >= 400).astype(np.int64))
    split = {"protocol": "given", "count": 1, "validation": 0.1}
    (small,), (large,) = (folds(data, **split, train_size=size) for size in (100, 200))
    assert small[0] < large[0] and small[1] == large[1] == set(range(400, COUNT))
    assert (len(small[2]), len(small[3])) == (90, 10)


def test_more_folds_than_units_are_refused():
    with pytest.raises(InputError, match="only 35 spellings"):
        folds(protocol="unseen", count=36)


def test_a_single_training_sequence_is_validated_on_its_own_stretches():
    numbers = np.arange(60, dtype=np.float32)[:, None]
    data = Sequences(np.array([0, 20, 60]), numbers, folds=np.array([1, 0]))
    split = asdict(SplitSection(protocol="given", count=1, validation=0.2))
    splits = make_splits(data, split)
    fit, held = (splits.take(data, "fold-0-validation", side) for side in ("fit", "apply"))
    assert (fit.lengths.tolist(), held.lengths.tolist()) == ([4] * 8, [4] * 2)
    assert sorted([*fit.numbers[:, 0], *held.numbers[:, 0]]) == list(range(20, 60))
