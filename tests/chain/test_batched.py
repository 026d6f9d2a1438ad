"""Sequences side by side, against the same sequences one by one."""

import string

import numpy as np
import pytest
from scipy import sparse

from svmcrf.arrays import offsets_of
from svmcrf.chain.batched import BatchedLikelihood, suits_batches
from svmcrf.data.sequences import Column, Sequences, SparseRows
from svmcrf.features.layout import fit_features
from svmcrf.learners import lbfgs
from svmcrf.settings.sections import FeatureSettings


def problem(labels, sequences=150, **settings):
    chance = np.random.default_rng(0)
    offsets = offsets_of(chance.integers(1, 12, sequences))
    numbers = SparseRows.of(sparse.random(offsets[-1], 30, 0.1, random_state=0))
    y = chance.integers(labels, size=offsets[-1]).astype(np.int32)
    data = Sequences(offsets, numbers, labels=Column(y, tuple(string.ascii_letters[:labels])))
    design = fit_features(data, None, None, FeatureSettings(**settings)).design(data, None)
    return design, y, chance.normal(size=design.size).astype(np.float32)


@pytest.mark.parametrize(
    ("labels", "size", "settings"),
    [
        (1, 1, {"set": "chain"}),
        (3, 40, {"set": "chain", "window": 1}),
        (26, 1, {"set": "chain"}),
        (16, 1, {"set": "keerthi-2"}),
    ],
)
def test_the_loss_and_gradient_are_the_same(labels, size, settings):
    design, y, w = problem(labels, **settings)
    assert suits_batches(design, y)
    loss, gradient = BatchedLikelihood(design, y, 1).loss(size * w)
    wanted = lbfgs._likelihood(design, y, 1)(size * w)
    assert loss == pytest.approx(wanted[0], rel=1e-6, abs=1e-3)
    assert gradient == pytest.approx(wanted[1], abs=2e-3)


def test_threads_change_nothing():
    design, y, w = problem(3, 12_000, set="chain")
    batched = BatchedLikelihood(design, y, 2)
    one, two = BatchedLikelihood(design, y, 1).loss(w), batched.loss(w)
    assert len(batched._shards) > 1
    assert one[0] == two[0] and np.array_equal(one[1], two[1])


def test_all_else_goes_one_by_one():
    for labels, settings in ((33, {}), (3, {"order": 2}), (3, {"order": 0})):
        assert not suits_batches(*problem(labels, set="chain", **settings)[:2])
    assert not suits_batches(*problem(3, set="keerthi-5")[:2])
    design, y, w = problem(3, set="chain")
    assert not suits_batches(design, np.minimum(y, 1) - 1)
    assert BatchedLikelihood(design, y, 1).loss(1000 * w) is None
    loss = lbfgs.penalised_likelihood(design, y, 1e10, 1)(1000 * w)[0]
    assert loss == pytest.approx(lbfgs._likelihood(design, y, 1)(1000 * w)[0])
