"""The choosers, on made-up uncertainties."""

import math
import weakref
from collections import Counter

import numpy as np
import pytest

from svmcrf import CRF
from svmcrf.active_learning.choosers import RecordChooser, StretchChooser
from svmcrf.active_learning.uncertainty import Uncertainty, uncertainty
from svmcrf.arrays import offsets_of
from svmcrf.data.sequences import Column
from svmcrf.tagging.inputs import Expected, Input


def made_up(lengths, entropy, labels=None, words=None):
    codes = np.zeros(len(entropy), np.int32) if labels is None else np.int32(labels)
    predicted = Column(codes, ("a", "b", "c"))
    return Uncertainty(offsets_of(lengths), predicted, entropy, entropy, words and Column.of(words))


def test_entropy_is_that_of_the_marginals():
    model, X = CRF().fit([["a", "b", "c"]], [["A", "B", "C"]]), [["a", "z"], ["c"]]
    marginals = np.concatenate(model.predict_marginals(X))
    found = uncertainty(model._model, Input(X).for_model(Expected(model._model)))
    assert found.entropy == pytest.approx(-(marginals * np.log(marginals)).sum(axis=1), abs=1e-5)


def test_records_are_those_of_a_plain_greedy_search():
    rng = np.random.default_rng(0)
    records = [
        {f"w{word}": rng.random() for word in rng.choice(30, rng.integers(3, 9), replace=False)}
        for _ in range(60)
    ]
    counts, uses = Counter(word for each in records for word in each), Counter()

    def gain(at):
        worth = (h * math.log(1 + counts[w]) / 2 ** uses[w] for w, h in records[at].items())
        return sum(worth) / (len(records[at]) + 5)

    expected, room = set(), 50
    while fitting := [at for at in {*range(60)} - expected if len(records[at]) <= room]:
        expected.add(best := max(fitting, key=gain))
        uses.update(list(records[best]))
        room -= len(records[best])

    words, entropy = zip(*(pair for each in records for pair in each.items()), strict=True)
    chooser = RecordChooser(50)
    found = made_up(list(map(len, records)), np.array(entropy), words=words)
    chooser.offer(0, found, np.ones(len(words), bool))
    assert [each.sequence for each in chooser.chosen()] == sorted(expected)


def test_stretches_are_spread_over_labels_and_recordings_and_lean_to_uncertainty():
    labels = np.tile(np.repeat([0, 1, 2], [8000, 1000, 1000]), 4)
    is_unsure = np.arange(40_000) // 10 % 2 == 0
    entropy = np.where(is_unsure, 1, 0.001) * np.repeat([1, 0.01, 0.01, 0.01], 10_000)
    chooser = StretchChooser(600, 10)
    chooser.offer(0, made_up([10_000] * 4, entropy, labels), np.ones(40_000, bool))
    starts = np.array([10_000 * each.sequence + each.start for each in chooser.chosen()])
    assert np.bincount(labels[starts]).tolist() == [20, 20, 20]
    assert np.bincount(starts // 10_000).tolist() == [15, 15, 15, 15]
    assert is_unsure[starts].mean() > 0.85


@pytest.mark.parametrize(("make", "kept"), [(RecordChooser, 100), (StretchChooser, 10)])
def test_what_is_kept_does_not_grow_with_the_pool(make, kept):
    rng, chooser, alive = np.random.default_rng(0), make(100), weakref.WeakSet()
    for batch in range(50):
        found = made_up([10] * 100, rng.random(1000))
        alive.update(chooser.offer(100 * batch, found, np.ones(1000, bool)))
    assert len(alive) == kept and len(chooser.chosen()) == 10
