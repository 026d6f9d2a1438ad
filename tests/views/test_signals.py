import numpy as np

from svmcrf.data.sequences import Column, Sequences
from svmcrf.model.defaults import defaults_for
from svmcrf.scorers.first_stage import fit_first_stage
from svmcrf.settings.sections import SvmSettings
from svmcrf.views.preparation import centred, with_changes


def recordings(*columns, labels=None):
    offsets = np.cumsum([0, *map(len, columns)])
    values = np.concatenate(columns).astype(np.float32)[:, None]
    return Sequences(offsets, values, labels=labels and Column.of(labels))


def test_centring_and_changes_stay_within_a_sequence():
    data = recordings([0, 1, 5], [9], [8, 4])

    assert centred(data, data.numbers).ravel().tolist() == [-2, -1, 3, 0, 2, -2]
    changes = with_changes(data, data.numbers, 1)[:, 1:]
    expected = [[1, 5], [5, 5], [4, 5], [0, 0], [-4, -4], [-4, -4]]
    np.testing.assert_allclose(changes * np.abs(changes), expected, rtol=1e-6)


def test_changes_tell_rising_from_falling_and_are_suggested_for_non_text():
    time = np.arange(400) / 20
    labels = ["up" if slope > 0 else "down" for slope in np.cos(time)]
    wave = recordings(np.sin(time), labels=labels)
    noise = recordings(np.random.default_rng(0).normal(size=400), labels=labels)

    stage = fit_first_stage(wave, SvmSettings(kernel="rbf", scale=True, changes=2))

    assert np.mean(np.array(stage.scores(wave).vote().strings()) == labels) > 0.95
    assert (defaults_for(wave)["svm.changes"], defaults_for(noise)["svm.changes"]) == (2, 0)
