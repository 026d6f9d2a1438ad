"""A candidate replaces an earlier one only for a gain that validation can tell from noise."""

import numpy as np
import pytest

from svmcrf.data.sequences import Column, Sequences
from svmcrf.selection.search import Candidate, Search, Trial
from svmcrf.selection.validation import HeldOutLabels, Validation
from svmcrf.settings.sections import Settings

ITEMS = 4000
TRUTH = np.arange(ITEMS, dtype=np.int32) // 10 % 2


def validation(sequences):
    offsets, numbers = np.linspace(0, ITEMS, sequences + 1).astype(int), np.empty((ITEMS, 0))
    data = Sequences(offsets, numbers, labels=Column(TRUTH, ("a", "b")))
    return Validation(Settings(), [(data, data)])


def wrong_in_runs(rng, share):
    """Errors come 25 at a time, as they do in a signal."""
    return HeldOutLabels(TRUTH ^ np.repeat(rng.random(ITEMS // 25) < share, 25))


@pytest.mark.parametrize("sequences", [2, 100])
def test_equal_models_differ_one_time_in_twenty_and_a_real_gain_is_found(sequences):
    rng, held_out = np.random.default_rng(0), validation(sequences)

    def share_of_wins(new, old):
        pairs = ((wrong_in_runs(rng, new), wrong_in_runs(rng, old)) for _ in range(300))
        return np.mean([held_out.is_better(*pair) for pair in pairs])

    assert 0.02 < share_of_wins(0.2, 0.2) < 0.09
    assert share_of_wins(0.1, 0.3) > 0.95


@pytest.mark.parametrize(
    ("errors", "assumption", "wins"),
    [(799, "", False), (760, "", True), (760, "It assumes more.", False), (600, "It does.", True)],
)
def test_a_candidate_that_assumes_more_needs_a_larger_gain(errors, assumption, wins):
    order, search = np.random.default_rng(0).permutation(ITEMS), Search(validation(100))
    for candidate, count in (Candidate("a", {}), 800), (Candidate("b", {}, 0, assumption), errors):
        trial = Trial(candidate, HeldOutLabels(TRUTH ^ (order < count)), dict)
        search.add(lambda _, trial=trial: trial)
    winner = search.winner()
    assert winner.candidate.name == "ab"[wins]
    assert (assumption in search.choice("it", winner, {}).notes) == (wins and bool(assumption))


def test_a_sliver_that_the_folds_cut_off_counts_for_only_its_items():
    labels = Column(TRUTH[:2001], ("a", "b"))
    data = Sequences(np.array([0, 1000, 2001]), np.zeros((2001, 1)), labels=labels)
    held_out = Validation.for_non_text(data, Settings().updated({"choose.effort": "normal"}))
    judged = held_out.judged
    codes = judged.truth.codes.copy()
    codes[judged.offsets[judged.lengths.argmin()]] ^= 1
    assert judged.lengths.min() == 1
    assert held_out.loss(HeldOutLabels(codes)) == pytest.approx(1 / 2001)
