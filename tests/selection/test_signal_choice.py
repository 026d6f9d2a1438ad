"""A signal's model is chosen for its segments and rare labels too, and the user sees how it did."""

from itertools import groupby

import numpy as np
import pytest
from sklearn.metrics import accuracy_score, f1_score

from benchmarks.fields.synthetic import made
from svmcrf import Choose, Counts, InputError, Trees, TwoStage
from svmcrf.config.resolve import resolve
from svmcrf.data.sequences import Column, Sequences
from svmcrf.model.defaults import defaults_for
from svmcrf.selection.search import Choice
from svmcrf.selection.smoothing import Smoother, Smoothing
from svmcrf.selection.training import train
from svmcrf.selection.unlike_folds import warnings_if_unlike_folds
from svmcrf.selection.validation import HeldOutLabels, Validation
from svmcrf.settings.sections import Settings


def test_the_blend_and_the_table_of_labels_agree_with_a_hand_count():
    true, predicted = (np.array(list(map(int, s)), np.int32) for s in ("0000111100", "0100111000"))
    data = Sequences(np.array([0, 10]), np.empty((10, 0)), labels=Column(true, ("a", "b")))
    validation = Validation(Settings().updated({"choose.metric": "blend"}), [(data, data)])
    segment_f1 = 2 * 3 / (3 + 5)  # all three true segments are matched, among five predicted
    parts = accuracy_score(true, predicted), f1_score(true, predicted, average="macro"), segment_f1
    assert 1 - validation.loss(HeldOutLabels(predicted)) == pytest.approx(
        np.dot(parts, [2, 1, 1]) / 4
    )
    by_label = validation.by_label(HeldOutLabels(predicted))
    assert by_label == {"a": (5 / 6, 3, 2), "b": (3 / 4, 2, 1)}
    assert Choice({}, by_label=by_label).text("blend").splitlines()[-1].split() == [
        *("b", "0.750", "2", "1")
    ]


def test_only_a_signal_is_chosen_by_the_blend_and_a_given_metric_stands():
    signal, symbols = made("levels", 2, 600, seed=0), made("motifs", 2, 600, seed=0)
    cases = (signal, {}), (symbols, {}), (signal, {"choose.metric": "kappa"})
    metrics = [
        resolve(given, defaults_for(data)).settings.choose.criterion for data, given in cases
    ]
    assert metrics == ["blend", "average_loss", "kappa"]


def test_an_effort_given_in_python_leaves_the_metric_to_the_data():
    data = made("levels", 3, 400, seed=0)
    model = TwoStage(first_stage=Trees(rounds=5), parts=[Choose("fast")])
    model.fit(data.split(data.numbers), data.split(data.truth.strings()))
    assert "0.25 segment F1" in model.choices_[-1].notes[0]


def test_the_search_tries_longer_windows_and_a_network_and_reports_each_label():
    data, choices = made("tones", 3, 400, seed=0), []
    train(data, resolve({}, defaults_for(data)).settings, show=choices.append)
    tried = [values["name"] for values, _ in choices[0].trials]
    for words in ("longer windows", "averaged with a TCN", "a TCN on the items"):
        assert any(words in name for name in tried)
    assert tuple(choices[1].by_label) == data.truth.distinct()


def test_a_written_minimum_duration_holds_and_its_labels_are_checked():
    data, test = (made("levels", 3, 400, seed) for seed in (0, 1))

    def briefest(min_duration):
        parts = [Counts(weight=4, min_duration=min_duration), Choose("fast")]
        model = TwoStage(first_stage=Trees(rounds=5), parts=parts)
        model.fit(data.split(data.numbers), data.split(data.truth.strings()))
        runs = [
            [(label, len(list(run))) for label, run in groupby(each)][1:-1]
            for each in model.predict(test.split(test.numbers))
        ]
        return min(length for each in runs for label, length in each if label == "2")

    assert briefest({"2": 1}) < 25 <= briefest({"2": 25})
    with pytest.raises(InputError, match="min_duration: no item has the labels"):
        briefest({"two": 25})
    with pytest.raises(InputError, match="not a whole number of items"):
        briefest({"2": 0.5})


def test_a_model_for_live_use_gets_no_minimum_durations_and_warns_of_written_ones():
    data = made("levels", 3, 400, seed=0)

    def trained(written):
        resolved = resolve(
            {"choose.effort": "fast", "choose.lag": 50} | written, defaults_for(data)
        )
        return train(data, resolved.settings, explicit=resolved.explicit)

    assert trained({}).labeller.min_durations is None
    with pytest.warns(UserWarning, match="briefer segments may remain"):
        trained({"counts.min_duration": {"2": 5}})


def test_a_final_choice_far_from_every_folds_draws_a_warning():
    def smoothing(weight):
        return {"crf.learner": "counts", "features.order": 1, "counts.weight": weight}

    folds, counted = [smoothing(0.25), smoothing(1.0)], [(60, 90), (70, 100)]

    def warned(values, predicted=500):
        final = Choice(values, by_label={"a": (0.9, predicted, 546)})
        return " ".join(warnings_if_unlike_folds(final, folds, counted))

    assert warned(smoothing(0.06)) == warned(smoothing(4.0)) == ""
    assert "counts.weight is 0.015" in warned(smoothing(0.015))
    assert "a trained chain" in warned({"crf.sigma": 1.0})
    assert "75 segments where there are 546" in warned(smoothing(1.0), predicted=75)


@pytest.mark.parametrize("flickers, is_chosen", [(1, False), (30, True)])
def test_a_minimum_duration_needs_a_gain_beyond_noise(flickers, is_chosen):
    true = np.repeat(np.arange(30, dtype=np.int32) % 2, 20)
    data = Sequences(np.array([0, 600]), np.empty((600, 0)), labels=Column(true, ("a", "b")))
    seen = true.copy()
    seen[10 : 20 * flickers : 20] ^= 1
    logs = np.where(np.eye(2, dtype=bool)[seen], 0, -30).astype(np.float32)
    validation = Validation(Settings().updated({"choose.metric": "blend"}), [(data, data)])
    best = Smoother(validation, [logs]).tune(Smoothing(), ["weight"], [(5, 5)])
    assert best.min_durations == ((5, 5) if is_chosen else ())
