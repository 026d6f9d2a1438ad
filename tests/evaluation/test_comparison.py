"""Intervals, on simulated models whose true difference is known."""

import numpy as np
import pytest
from scipy.signal import lfilter
from scipy.stats import norm, ttest_rel

from svmcrf.arrays import offsets_of
from svmcrf.data.sequences import Column, Sequences
from svmcrf.errors import InputError
from svmcrf.evaluation import bootstrap
from svmcrf.evaluation.model_comparison import compare
from svmcrf.evaluation.predictions import PooledPredictions, Predictions

ACCURACIES = 0.75, 0.8


def compared(right, lengths, groups=None, metric="accuracy", folds=1):
    """Two models that are right on the given items."""
    truth = (np.arange(sum(lengths)) // 20 % 2).astype(np.int32)
    numbers, labels = np.zeros((len(truth), 0), np.float32), Column(truth, ("a", "b"))
    data = Sequences(offsets_of(lengths), numbers, labels=labels, groups=groups)
    guesses = (Column(np.where(each, truth, 1 - truth), labels.values) for each in right)
    a, b = (
        PooledPredictions(data, [Predictions(np.arange(len(data)), guess)] * folds)
        for guess in guesses
    )
    return compare(metric, a.comparison, b.comparison, a)


def luck(rng, owner, shared, memory):
    """Standard normal noise, of which a share is the owner's, and the rest drifts."""
    own = lfilter([np.sqrt(1 - memory**2)], [1, -memory], rng.normal(size=len(owner) + 200))[200:]
    return np.sqrt(shared) * rng.normal(size=owner.max() + 1)[owner] + np.sqrt(1 - shared) * own


@pytest.mark.parametrize(
    ("unit", "sequences", "length", "per_group", "shared", "memory"),
    [
        ("sequence", 100, 10, 1, 0.0, 0.0),
        ("sequence", 12, 80, 1, 0.2, 0.8),
        ("group", 20, 30, 5, 0.1, 0.5),
        ("block", 2, 1500, 1, 0.0, 0.9),
    ],
    ids=["independent", "correlated sequences", "four groups", "two long recordings"],
)
def test_the_interval_covers_the_truth_95_times_in_100(
    unit, sequences, length, per_group, shared, memory, monkeypatch
):
    monkeypatch.setattr(bootstrap, "RESAMPLES", 200)
    rng, covered = np.random.default_rng(0), []
    group = np.arange(sequences) // per_group
    groups = Column.of(list(map(str, group))) if unit == "group" else None
    for _ in range(400):
        lengths = rng.integers(length // 2, 3 * length // 2, sequences)
        owner = np.repeat(group, lengths)
        right = [luck(rng, owner, shared, memory) < norm.ppf(each) for each in ACCURACIES]
        found = compared(right, lengths, groups)
        covered.append(found.low <= ACCURACIES[1] - ACCURACIES[0] <= found.high)
    assert found.unit == unit
    assert 0.92 <= np.mean(covered) <= 0.98


@pytest.mark.parametrize("count", [6, 3000])
def test_on_equal_sequences_it_is_the_paired_t_interval_however_many_folds_test_them(count):
    right = np.random.default_rng(0).random((2, count, 10)) < np.reshape(ACCURACIES, (2, 1, 1))
    low, high = ttest_rel(*right.mean(axis=2)[::-1]).confidence_interval()
    found = compared(right.reshape(2, -1), [10] * count, folds=3)
    assert (found.low + found.high) / 2 == pytest.approx((low + high) / 2)
    assert found.high - found.low == pytest.approx(high - low, rel=0.08)
    assert found == compared(right.reshape(2, -1), [10] * count, folds=3)


@pytest.mark.parametrize("metric", ["macro_f1", "kappa", "segment_f1", "average_loss"])
def test_the_sentence_names_the_better_model_or_neither(metric):
    poor, good = np.random.default_rng(0).random((2, 1000)) < [[0.6], [0.97]]
    for pair, verdict in (
        ((poor, good), "B is better than A"),
        ((good, poor), "A is better than B"),
        ((good, good), "This data cannot tell B from A"),
    ):
        assert compared(pair, [50] * 20, metric=metric).sentence("A", "B").startswith(verdict)


def test_one_sequence_cannot_be_compared_by_a_mean_over_sequences():
    with pytest.raises(InputError, match="at least two sequences"):
        compared(np.ones((2, 500), bool), [500], metric="sequence_accuracy")
