"""The warning of sequences that can lie on both sides of a split."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.sparse import csr_array

from svmcrf.data.sequences import Column, Sequences, SparseRows
from svmcrf.io.copies import warn_of_copies

pytestmark = pytest.mark.filterwarnings("error")


def recordings(seeds, length=10, form=np.asarray):
    """Return a sequence for each seed, so that equal seeds give copies."""
    numbers = np.vstack([np.random.default_rng(seed).random((length, 2)) for seed in seeds])
    return Sequences(np.arange(len(seeds) + 1) * length, form(numbers))


@pytest.mark.parametrize("form", [np.asarray, lambda rows: SparseRows.of(csr_array(rows))])
def test_copies_are_counted_and_one_is_named(form):
    warn_of_copies(recordings([0, 1, 2, 3], form=form))
    with pytest.warns(match=r"^1 of 4 sequences .*\(25.0% .* '3' repeats sequence '1'"):
        warn_of_copies(recordings([0, 1, 2, 1], form=form))


def test_every_input_counts():
    data = replace(recordings([0, 0], length=2), text={"word": Column.of(["a", "b", "a", "c"])})
    warn_of_copies(data)
    with pytest.warns(match="1 of 2 sequences"):
        warn_of_copies(replace(data, text={"word": Column.of(["a", "b", "a", "b"])}))


def test_a_group_keeps_copies_in_one_fold():
    data = recordings([0, 1, 1])
    warn_of_copies(replace(data, groups=Column.of(["a", "b", "b"])))
    with pytest.warns(match="1 of 3 sequences"):
        warn_of_copies(replace(data, groups=Column.of(["a", "a", "b"])))


def test_with_given_folds_only_copies_of_training_sequences_count():
    folds = np.array([0, 0, 1, 1])
    warn_of_copies(replace(recordings([0, 0, 1, 1]), folds=folds))
    with pytest.warns(match="data.test: 1 of 2 test sequences are duplicates of training"):
        warn_of_copies(replace(recordings([0, 1, 1, 2]), folds=folds))


def test_a_few_short_copies_are_chance_and_a_long_one_is_not():
    warn_of_copies(recordings([0, *range(50)]))
    with pytest.warns(match="1 of 51 sequences"):
        warn_of_copies(recordings([0, *range(50)], length=200))
