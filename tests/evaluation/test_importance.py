"""Permutation importance, against a rule whose true importance can be worked out by hand."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse

from svmcrf.arrays import offsets_of
from svmcrf.data.sequences import UNKNOWN, Column, Sequences, SparseRows
from svmcrf.evaluation.importance import MOST_INPUTS, permutation_importance

LABELS = ("off", "on")


def recordings(rng, count, length, run, width=1, planted=0):
    """Each column is 0 or 1 for `run` items at a time. One of them is the label 9 times in 10."""
    values = rng.integers(2, size=(count * length // run, width))
    labels = values[:, planted] ^ (rng.random(len(values)) < 0.1)
    numbers = np.repeat(values, run, axis=0).astype(np.float32)
    truth = Column(np.repeat(labels, run).astype(np.int32), LABELS)
    return Sequences(offsets_of([length] * count), numbers, labels=truth)


def reading(column, seen=None):
    """A rule that has an accuracy of .9, and of .5 once its column is shuffled."""

    def predict(data):
        dense = data.numbers if isinstance(data.numbers, np.ndarray) else data.numbers.scipy()
        values = dense[:, [column]] @ np.ones(1)
        if seen is not None:
            seen.append(values)
        return Column(values.astype(np.int32), LABELS)

    return predict


@pytest.mark.parametrize(
    ("count", "length", "run", "groups"),
    [(60, 8, 1, None), (10, 200, 10, None), (12, 100, 10, 4), (1, 2000, 10, None)],
    ids=["short sequences", "recordings", "four groups", "one recording"],
)
def test_the_interval_covers_the_true_drop(count, length, run, groups):
    rng, covered = np.random.default_rng(0), 0
    for _ in range(400):
        data = recordings(rng, count, length, run)
        if groups:
            data = replace(data, groups=Column.of([str(at % groups) for at in range(count)]))
        (found,) = permutation_importance(reading(0), data).importance
        covered += found.low <= 0.4 <= found.high
    assert 92 <= covered / 4 <= 98


@pytest.mark.parametrize("is_sparse", [False, True])
def test_only_the_column_that_is_read_matters(is_sparse):
    data = recordings(np.random.default_rng(0), 20, 300, 10, width=3, planted=1)
    if is_sparse:
        data = replace(data, numbers=SparseRows.of(sparse.csr_array(data.numbers)))
    first, *others = permutation_importance(reading(1), data).importance
    assert first.input == "1" and first.drop == pytest.approx(0.4, abs=0.04)
    assert others == [("0", 0, 0, 0), ("2", 0, 0, 0)]


def test_a_metric_for_which_lower_is_better_still_gives_a_positive_drop():
    data = recordings(np.random.default_rng(0), 20, 100, 10)
    accuracy, loss = (permutation_importance(reading(0), data, m) for m in (None, "average_loss"))
    assert loss.value == pytest.approx(1 - accuracy.value)
    assert loss.importance[0][1:] == pytest.approx(accuracy.importance[0][1:])


def test_a_shuffled_signal_keeps_its_values_and_stays_smooth():
    data, seen = recordings(np.random.default_rng(0), 5, 1000, 20), []
    permutation_importance(reading(0, seen), data)
    intact, shuffled = seen[:2]
    assert shuffled.sum() == intact.sum() and (shuffled != intact).mean() > 0.3
    assert np.count_nonzero(np.diff(shuffled)) < 1.5 * np.count_nonzero(np.diff(intact))


def test_wide_and_long_data_costs_no_more_than_the_limit():
    data, seen = recordings(np.random.default_rng(0), 2, 2000, 5, 3 * MOST_INPUTS, planted=7), []
    hidden = np.where(np.arange(4000) < 1000, 2, data.truth.codes).astype(np.int32)
    data = replace(data, labels=Column(hidden, (*LABELS, UNKNOWN)))
    found = permutation_importance(reading(7, seen), data, work=100_000)
    assert len(found.importance) == MOST_INPUTS and found.importance[0].input == "6 to 8"
    assert sum(map(len, seen)) < 110_000
