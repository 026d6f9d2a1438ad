"""Choosing among candidates."""

import itertools

import numpy as np
import pytest
from estimators.miniatures import readings
from learners.reference import sequences

from svmcrf import InputError, TwoStage
from svmcrf.data.splits import hold_out
from svmcrf.evaluation.metrics import METRICS, measure
from svmcrf.model.steps import Run
from svmcrf.selection.listed import choose_first_stage, choose_model, grid_search
from svmcrf.selection.plan import FIRST_STAGE_GRID, MODEL_GRID, TrainingPlan
from svmcrf.selection.training import VALIDATION, train
from svmcrf.settings.sections import Settings

DATA = sequences([2, 5, 8] * 20)
FIT, HELD = map(DATA.take, hold_out(DATA, VALIDATION, "sequence", seed=0))
CHAIN = Settings().updated({"features.set": "chain"})


def chosen(settings, lists):
    return choose_model(Run(settings, candidates=lists), FIT, HELD, None, None, None)[0]


def held_out_loss(settings):
    wrong = np.array(train(FIT, settings).predict(HELD).strings()) != HELD.truth.strings()
    return np.mean([part.mean() for part in HELD.split(wrong)])


def test_a_small_grid_is_searched_whole_and_a_tie_goes_to_the_earlier():
    choice = grid_search({"a": [0, 1, 2], "b": [0, 1, 2]}, lambda v: -float(v["a"] * v["b"] == 2))
    assert (choice.values, choice.loss) == ({"a": 1, "b": 2}, -1)
    tried = [tuple(values.values()) for values, _ in choice.trials]
    assert tried == list(itertools.product(range(3), repeat=2))


def test_a_large_grid_is_searched_a_list_at_a_time_and_nothing_is_tried_twice():
    calls = []

    def loss(values):
        calls.append(values)
        return abs(values["a"] - 3) + abs(values["b"] - 1) + abs(values["c"] - 4)

    choice = grid_search({name: list(range(5)) for name in "abc"}, loss)
    assert choice.values == {"a": 3, "b": 1, "c": 4}
    assert len(calls) == len(choice.trials) == 5 + 4 + 4


def test_each_trial_has_the_loss_of_a_model_trained_with_its_values():
    candidates = {"svm.C": [0.01, 1.0], "crf.sigma": [0.01, 1.0], "features.order": [0, 1]}
    candidates["crf.decoding"] = ["viterbi", "marginal"]
    alone = Settings().updated({"features.set": "none", "svm.kernel": "rbf"})
    lists = TrainingPlan(CHAIN, candidates, (), False).lists
    (first,) = choose_first_stage(Run(alone, candidates=lists(FIRST_STAGE_GRID)), FIT, HELD)
    second = chosen(CHAIN, lists(MODEL_GRID))
    assert (set(first.values), set(second.values)) == ({"svm.C"}, set(candidates) - {"svm.C"})
    for settings, choice in ((alone, first), (CHAIN, second)):
        losses = [held_out_loss(settings.updated(values)) for values, _ in choice.trials]
        assert [loss for _, loss in choice.trials] == pytest.approx(losses)
        assert choice.loss == pytest.approx(min(losses))
        assert min(losses) < max(losses)


def test_training_refits_the_winner_on_all_the_data():
    sigmas = [0.001, 1.0]
    winner = min((CHAIN.updated({"crf.sigma": sigma}) for sigma in sigmas), key=held_out_loss)
    model = train(DATA, CHAIN, {"crf.sigma": sigmas})
    assert model.settings == winner
    assert model.labeller.history == train(DATA, winner).labeller.history


def test_candidates_may_bring_in_a_first_stage():
    candidates = {"features.set": ["transitions", "two-stage"], "svm.C": [0.001, 1.0]}
    model = train(DATA, CHAIN.updated({"svm.kernel": "rbf"}), candidates)
    assert (model.settings.features.set, model.settings.svm.C) == ("two-stage", 1.0)


def test_cross_fit_candidates_are_told_apart():
    settings = Settings().updated(
        {
            "svm.kernel": "rbf",
            "svm.gamma": 20.0,
            "features.set": "two-stage",
            "discretize.rule": "real",
        }
    )
    choice = chosen(settings, {"svm.cross_fit": [0, 3]})
    losses = [held_out_loss(settings.updated(values)) for values, _ in choice.trials]
    assert [loss for _, loss in choice.trials] == pytest.approx(losses)
    assert losses[0] != losses[1]


def test_an_argument_for_both_stages_is_one_search():
    X, y = readings()
    model = TwoStage(window={"select": [0, 1, 2]}).fit(X, y)
    (choice,) = (each for each in model.choices_ if "features.window+svm.window" in each.values)
    assert len(choice.trials) == 3
    assert (
        [model.settings_["window"]]
        == [model.settings_["first_window"]]
        == [*choice.values.values()]
    )


@pytest.mark.parametrize("metric", ["macro_f1", "segment_f1", "calibration_error"])
def test_the_choice_aims_at_the_metric(metric):
    settings = CHAIN.updated({"choose.metric": metric})
    choice = chosen(settings, {"crf.sigma": [0.01, 1.0]})
    for values, found in choice.trials:
        predicted, confidence = train(FIT, CHAIN.updated(values)).predict_with_confidence(HELD)
        value = measure(HELD.truth, predicted, HELD.offsets, confidence=confidence)[metric]
        assert found == pytest.approx(value if METRICS[metric].lower_is_better else 1 - value)


def test_too_many_labels_are_refused_before_any_machine_is_trained(monkeypatch):
    monkeypatch.setattr("svmcrf.scorers.svms.Svms.fit", None)
    X, y = [np.ones((2001, 1))], [list(range(2001))]
    with pytest.raises(InputError, match="2,001 labels"):
        TwoStage().fit(X, y)
    with pytest.raises(InputError, match="weights in hoefel-56"):
        TwoStage(preset="hoefel-elkan").fit(X, [[label % 300 for label in y[0]]])
