"""The search's folds keep recordings whole, and leave training the labels that they hold out."""

from dataclasses import replace

import numpy as np
import pytest

from svmcrf import TwoStage
from svmcrf.data.sequences import Column, Sequences
from svmcrf.selection.folds import assign_folds, sample_for_folds


def recordings(count, length, labels):
    """Each has one label, and its own number as its only input."""
    number = np.arange(count).repeat(length)
    truth = Column.of([str(each % labels) for each in number])
    return Sequences(
        np.arange(count + 1) * length, number[:, None].astype(np.float32), labels=truth
    )


def folds_of_each_recording(data, folds):
    of_items, number = np.repeat(folds, data.lengths), data.numbers[:, 0]
    return [set(of_items[number == each].tolist()) for each in np.unique(number)]


def test_stretches_that_are_sampled_from_one_recording_share_a_fold():
    sample = sample_for_folds(recordings(12, 10_000, 2), 40_000, 3)
    assert len(sample) > 12 and sample.items < 45_000
    found = folds_of_each_recording(*assign_folds(sample, 3, 0))
    assert {len(each) for each in found} == {1} and set.union(*found) == {0, 1, 2}


@pytest.mark.parametrize(("count", "most_items"), [(3, 10**6), (7, 10**6), (3, 600)])
def test_where_each_label_has_one_recording_there_is_nothing_to_validate_on(count, most_items):
    sample = sample_for_folds(recordings(count, 400, count), most_items, 3)
    assert not assign_folds(sample, 3, 0)[1].any()


def test_a_few_labels_with_one_recording_do_not_stop_validation():
    data = recordings(21, 50, 2)
    rare = Column.of(["rare"] * 50 + data.truth.strings()[50:])
    assert set(assign_folds(replace(data, labels=rare), 3, 0)[1]) == {0, 1, 2}


@pytest.mark.parametrize("groups", [None, ["a", "b", "c"]])
def test_one_recording_for_each_label_gives_confidence_that_fits_the_accuracy(groups):
    rng = np.random.default_rng(0)
    X, new = ([rng.normal(3 * label, 1, (400, 2)) for label in range(3)] for _ in range(2))
    y = [[label] * 400 for label in range(3)]
    model = TwoStage().fit(X, y, groups)
    confidence = np.vstack(model.predict_marginals(new)).max(axis=1).mean()
    assert confidence == pytest.approx(model.score(new, y), abs=0.05)
    assert "default stands" in model.choices_[0].notes[0]
