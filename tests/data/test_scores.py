"""Voting and pooling."""

import itertools

import numpy as np
import pytest

from svmcrf.data.scores import Scores
from svmcrf.errors import InputError

LABELS = tuple("abcd")
PAIRS = list(itertools.combinations(range(4), 2))


@pytest.mark.parametrize("probability", [False, True])
def test_the_vote_counts_wins_and_gives_a_tie_to_the_earlier_label(probability):
    signs = np.array(list(itertools.product([-1, 0, 1], repeat=6)), np.float32)
    expected = []
    for row in signs:
        winners = [a if sign > 0 else b for (a, b), sign in zip(PAIRS, row, strict=True)]
        expected.append(max(range(4), key=winners.count))
    values = 0.5 + signs / 4 if probability else signs
    assert Scores(values, LABELS, True, probability).vote().codes.tolist() == expected


def test_pooling_recovers_the_probabilities_that_the_pairs_came_from():
    p = np.random.default_rng(0).dirichlet([5] * 4, 2500).astype(np.float32)
    pairs = np.column_stack([p[:, a] / (p[:, a] + p[:, b]) for a, b in PAIRS])
    assert np.allclose(np.exp(Scores(pairs, LABELS, True, True).pooled()), p, atol=1e-4)


@pytest.mark.parametrize(("row", "probability"), [([1e30, -1e30, 0], False), ([1, 0, 0.5], True)])
def test_pooling_certain_scores_stays_finite_and_favours_the_winner(row, probability):
    pooled = Scores(np.array([row], np.float32), LABELS[:3], True, probability).pooled()
    assert np.isfinite(pooled).all()
    assert pooled.argmax() == 2


def test_scores_must_fit_the_labels_and_be_finite():
    with pytest.raises(InputError, match="wrong shape"):
        Scores(np.zeros((1, 4), np.float32), LABELS, True, False)
    with pytest.raises(InputError, match="not finite"):
        Scores(np.full((1, 4), np.nan, np.float32), LABELS, False, False)
