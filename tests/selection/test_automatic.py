"""With nothing written, the model is chosen on out-of-fold data."""

import itertools
from dataclasses import replace

import numpy as np
import pytest
from scipy.special import logsumexp

from benchmarks.fields.synthetic import made
from svmcrf import (
    CRF,
    Boundaries,
    Choose,
    ClassWeights,
    Counts,
    InputError,
    Scales,
    Trees,
    TwoStage,
    load,
)
from svmcrf.config.resolve import resolve
from svmcrf.data.sequences import UNKNOWN, Column, Sequences
from svmcrf.evaluation.metrics import measure
from svmcrf.model.calibration import Calibration
from svmcrf.model.defaults import defaults_for
from svmcrf.selection.folds import assign_folds, some_of
from svmcrf.selection.training import train
from svmcrf.storage import archive

FAST = [Choose(effort="fast")]


def trained(data, written=(), threads=1):
    resolved, choices = resolve(dict(written), defaults_for(data)), []
    model = train(
        data,
        resolved.settings,
        resolved.candidates,
        threads,
        explicit=resolved.explicit,
        show=choices.append,
    )
    return model, [values.get("name", "") for choice in choices for values, _ in choice.trials]


def figures(model, test):
    predicted, confidence = model.predict_with_confidence(test)
    return measure(test.truth, predicted, test.offsets, confidence=confidence)


def lists(data):
    return data.split(data.numbers), data.split(list(map(int, data.truth.strings())))


@pytest.mark.parametrize("kind", ["spikes", "drifting", "motifs"])
def test_the_choice_beats_the_fixed_rules_and_knows_how_sure_it_is(kind, tmp_path):
    data, test = made(kind, 8, 600, seed=10), made(kind, 20, 600, seed=11)
    model, tried = trained(data)
    assert any("CRF" in name for name in tried) and any("no smoothing" in name for name in tried)
    archive.save(tmp_path / "model", model)
    found = figures(archive.load(tmp_path / "model", type(model)), test)
    rules = figures(trained(data, {"choose.effort": "none"})[0], test)
    assert found["macro_f1"] > max(0.75, rules["macro_f1"] + 0.05)
    assert found["calibration_error"] < 0.07


def test_threads_do_not_change_the_choice(tmp_path):
    data = made("textures", 4, 400, seed=0)
    for threads in (1, 3):
        archive.save(tmp_path / str(threads), trained(data, {"choose.effort": "fast"}, threads)[0])
    assert (tmp_path / "1").read_bytes() == (tmp_path / "3").read_bytes()


def test_a_written_value_rules_out_what_would_ignore_it():
    data = made("profiles", 4, 260, seed=0)
    model, tried = trained(data, {"svm.kernel": "cubic", "svm.centre": False})
    assert (model.settings.svm.model, model.settings.svm.kernel) == ("svm", "cubic")
    assert tried and not any(
        word in name for name in tried for word in ("trees", "softmax", "normalised")
    )
    model, tried = trained(data, {"features.set": "chain"})
    assert model.first_stage is None and tried[0].startswith("a CRF on the inputs")
    model, tried = trained(
        data, {"trees.leaves": 4, "counts.weight": 0.123, "choose.effort": "fast"}
    )
    assert (model.first_stage.machines.values.shape[1], model.labeller.decoder.weight) == (4, 0.123)
    assert trained(data, {"preset": "hoefel-elkan"})[1] == []
    assert trained(made("profiles", 4, 100, seed=0))[1] == []  # too few to choose on


CHAIN_SETTINGS = [
    {"crf.sigma": 2},
    {"crf.seed": 5},
    {"crf.learner": "ssvm", "crf.max_iterations": 3},
    {"features.set": "none"},
    {"features.set": "hoefel-56", "discretize.rule": "ceiling"},
    {"discretize.rule": "quantile"},
]


@pytest.mark.filterwarnings("ignore::svmcrf.ConvergenceWarning")
def test_the_chains_settings_leave_the_first_stage_as_it_is_and_work_on_any_scorer():
    data, test = (made("spikes", 4, 300, seed) for seed in (0, 1))
    fast = {"choose.effort": "fast"}
    expected = trained(data, fast)[0].first_stage.scores(test).values
    for values in CHAIN_SETTINGS:
        model = trained(data, fast | values)[0]
        assert model.settings.svm.model == "trees"
        assert values.items() <= model.settings.values().items()
        assert np.array_equal(model.first_stage.scores(test).values, expected)
        assert np.mean(np.equal(model.predict(test).strings(), test.truth.strings())) > 0.9


def test_effort_none_restores_the_first_stage_of_the_fixed_rules():
    model, tried = trained(made("spikes", 4, 300, 0), {"crf.sigma": 2, "choose.effort": "none"})
    assert (model.settings.svm.model, model.settings.svm.kernel, tried) == ("svm", "rbf", [])


def test_the_penalty_of_n_grams_is_tuned():
    """Each label depends on three letters, and each such run is too rare for a strong penalty."""
    rng = np.random.default_rng(0)
    letters, table = rng.integers(7, size=(120, 25)), rng.random((7, 7, 7)) < 0.2
    y = table[np.roll(letters, 1, axis=1), letters, np.roll(letters, -1, axis=1)]
    data = Sequences(
        np.arange(0, 3001, 25),
        np.empty((3000, 0), np.float32),
        text={"letter": Column.of(list(map(str, letters.ravel())))},
        labels=Column.of(list(map(str, y.ravel()))),
    )
    settings = trained(data, {"features.set": "chain"})[0].settings
    assert settings.features.text == "symbols" and settings.crf.sigma > 0.3


def test_on_noise_the_default_stays_and_the_user_is_told_that_nothing_was_learnt():
    rng, choices = np.random.default_rng(0), []
    labels = Column((rng.random(1200) < 0.2).astype(np.int32), ("a", "b"))
    data = Sequences(np.arange(0, 1201, 20), rng.normal(size=(1200, 2)), labels=labels)
    resolved = resolve({}, defaults_for(data))
    train(data, resolved.settings, show=choices.append)
    assert len(choices) == 2
    for choice in choices:
        assert f": {choice.trials[0][0]['name']} (" in choice.notes[0]
        assert choice.trials[-1] == (
            {"name": "always the most frequent label"},
            pytest.approx(0.2, abs=0.03),
        )
        assert "not clearly better than always" in choice.notes[-1]


def test_folds_keep_groups_whole_or_else_cut_stretches():
    data = made("levels", 8, 100, seed=0)
    grouped = replace(data, groups=Column.of(list("aabbccdd")))
    same, folds = assign_folds(grouped, 3, seed=0)
    assert same is grouped and set(folds) == {0, 1, 2} and (folds[::2] == folds[1::2]).all()
    cut, folds = assign_folds(made("levels", 1, 600, seed=0), 3, seed=0)
    assert (cut.lengths.tolist(), folds.tolist()) == ([100] * 6, [0, 1, 2] * 2)
    assert some_of(grouped, 240).items == 240


def test_unlabelled_items_and_sequences_of_one_item_are_no_obstacle():
    data = made("levels", 6, 500, seed=0)
    hidden = [
        UNKNOWN if item // 40 % 2 or item < 500 else y
        for item, y in enumerate(data.truth.strings())
    ]
    partial = replace(data, labels=Column.of(hidden)).cut(np.array([1, 2, 4, 2999]))
    assert figures(trained(partial, {"choose.effort": "fast"})[0], data)["accuracy"] > 0.65


def test_a_counted_chain_gives_the_marginals_of_its_definition():
    X, y = lists(made("profiles", 3, 100, seed=0))
    model = TwoStage(first_stage=Trees(rounds=5), parts=[Counts(weight=0.7, prior=0.5)]).fit(X, y)
    short = X[0][:4]
    inner = model._model
    logs = inner.first_stage.scores(made("profiles", 3, 100, seed=0)).log_probabilities()[:4]
    pairs = np.full((5, 5), 0.1)
    for each in y:
        np.add.at(pairs, (each[:-1], each[1:]), 1)
    steps, singles = (
        np.log(pairs / pairs.sum(1, keepdims=True)),
        np.log(np.bincount(np.ravel(y)) + 1),
    )
    paths = np.array(list(itertools.product(range(5), repeat=4)))
    scores = 0.7 * (logs[np.arange(4), paths] - 0.5 * singles[paths]).sum(1)
    scores += steps[paths[:, :-1], paths[:, 1:]].sum(1)
    chances = np.exp(scores - logsumexp(scores))
    expected = [np.bincount(paths[:, t], chances) for t in range(4)]
    np.testing.assert_allclose(model.predict_marginals([short])[0], expected, atol=1e-4)
    listed = {w.labels: w.value for w in model.strongest_weights(99) if len(w.labels) == 2}
    assert listed == pytest.approx(dict(np.ndenumerate(steps)), abs=1e-5)
    (((best, chance),),) = model.predict_n_best([short], 1)
    assert (best, chance) == (
        paths[scores.argmax()].tolist(),
        pytest.approx(chances.max(), abs=1e-4),
    )


def test_the_winner_takes_constraints_and_its_settings_train_it_again(tmp_path):
    X, y = lists(made("profiles", 4, 300, seed=0))
    model = TwoStage(parts=FAST).fit(X, y)
    fixed = [[3] + [None] * 299]
    assert model.predict(X[:1], fixed=fixed)[0][0] == 3
    marginals = model.predict_marginals(X[:1], fixed=fixed)[0]
    assert marginals[0].tolist() == [0, 0, 0, 1, 0] and marginals.sum(1) == pytest.approx(
        1, abs=1e-5
    )
    model.save(tmp_path / "model")
    for again in (TwoStage(**model.settings_), load(tmp_path / "model")):
        assert again.fit(X, y).predict(X) == model.predict(X)


def test_weights_move_the_labels_towards_what_counts():
    X, y = lists(made("levels", 4, 400, seed=0))
    new = lists(made("levels", 4, 400, seed=1))[0]

    def share(parts=(), **weights):
        model = TwoStage(parts=[*FAST, *parts]).fit(X, y, **weights)
        return np.mean(np.array(model.predict(new)) == 1)

    by_class = share([ClassWeights({1: 8})])
    assert by_class > share([ClassWeights({1: 0.125})]) + 0.1
    assert share(sample_weight=[np.where(np.equal(each, 1), 8, 1) for each in y]) == pytest.approx(
        by_class, abs=0.03
    )
    with pytest.raises(InputError, match="sample_weight needs"):
        TwoStage(learner="crf").fit(X, y, sample_weight=[1] * 4)
    with pytest.raises(InputError, match="no item has the labels"):
        TwoStage(parts=[ClassWeights({"one": 2})]).fit(X, y)


def test_calibration_undoes_a_known_sharpening():
    chance = np.random.default_rng(0)
    truth = chance.dirichlet([0.5] * 3, 20_000)
    codes = (truth.cumsum(1) < chance.random((20_000, 1))).sum(1)
    sharp = truth**3 / (truth**3).sum(1, keepdims=True)
    np.testing.assert_allclose(Calibration.fit(sharp, codes).applied(sharp), truth, atol=0.01)


def test_a_view_can_be_given_as_a_part():
    X, y = lists(made("tones", 3, 200, seed=0))
    model = TwoStage(first_stage=Trees(rounds=5), parts=[Scales(reaches=[3, 9])]).fit(X, y)
    assert model._model.first_stage.preparation.view.reaches == (3, 9)


def test_what_cannot_take_effect_is_said():
    X, y = lists(made("profiles", 2, 60, seed=0))
    with pytest.warns(UserWarning, match="scales.reaches.*without effect"):
        CRF(parts=[Scales(reaches=[2])]).fit(X, y)
    with pytest.warns(UserWarning, match="reads 10 items ahead.*that you wrote"):
        TwoStage(window=10, features="none", changes=0, parts=[Choose("none", lag=2)]).fit(X, y)
    with pytest.raises(InputError, match="twice"):
        TwoStage(parts=[Scales(), Scales()]).fit(X, y)
    with pytest.raises(InputError, match="changes no label"):
        resolve({"calibration.temperature": {"select": [1, 2]}}, {})


def test_a_list_of_candidates_gives_the_same_model_in_any_order_and_on_one_sequence():
    data = made("levels", 1, 1500, seed=0)
    written = [
        {"choose.effort": "fast", "counts.weight": {"select": weights}}
        for weights in ([0.001, 0.5, 900], [900, 0.5, 0.001])
    ]
    first, second = (trained(data, each)[0].settings for each in written)
    assert first == second and first.features.order == 1


def test_weightless_sequences_and_a_wild_value_do_no_harm():
    X, y = lists(made("profiles", 4, 400, seed=0))
    assert TwoStage(parts=FAST).fit(X, y, sample_weight=[1, 0, 0, 0]).score(X[:1], y[:1]) > 0.8
    clean = TwoStage(parts=FAST).fit(X, y).score(X, y)
    wild = [x.copy() for x in X]
    wild[0][5] = 1e9
    assert TwoStage(parts=FAST).fit(wild, y).score(X, y) > clean - 0.03


def test_boundaries_add_their_odds_to_each_change_and_find_the_beat(tmp_path):
    chance = np.random.default_rng(0)
    beats = chance.random((60, 30)) < 0.3
    y = (np.cumsum(beats * chance.integers(1, 4, beats.shape), axis=1) % 4).tolist()
    noisy = [np.eye(4)[each] + chance.normal(0, 1, (30, 4)) for each in y]
    X = [np.column_stack([x, beat]) for x, beat in zip(noisy, beats, strict=True)]
    plain = CRF().fit(X[:30], y[:30])
    CRF(parts=[Boundaries(1.0)]).fit(X[:30], y[:30]).save(tmp_path / "model")
    model = load(tmp_path / "model")
    assert model.score(X[30:], y[30:]) > plain.score(X[30:], y[30:]) + 0.03

    (before,), (after,) = (each.predict_n_best([X[30][:3]], 64) for each in (plain, model))
    chances = {tuple(path): value for path, value in before}
    gains = {}
    for path, value in after:
        gains.setdefault(tuple(np.diff(path) != 0), []).append(value / chances[tuple(path)])
    assert len(gains) == 4 and all(max(each) < 1.001 * min(each) for each in gains.values())


@pytest.mark.parametrize(("noise", "exact"), [(1.0, False), (0.0, True)])
def test_on_many_items_an_exact_svm_must_lead_to_be_trained(monkeypatch, noise, exact):
    """Where classes overlap it is slow and no better. It wins where many shapes share a label."""
    monkeypatch.setattr("svmcrf.selection.context.COSTLY_ITEMS", 1000)
    rng = np.random.default_rng(0)
    kinds = rng.integers(2 if noise else 400, size=3000)
    X = rng.normal(size=(400, 60))[kinds] + 5 * noise * rng.normal(size=(3000, 60))
    labels = Column((kinds % 2).astype(np.int32), ("a", "b"))
    model, _ = trained(Sequences(np.arange(0, 3001, 20), X.astype(np.float32), labels=labels))
    assert (model.settings.reads_scores and model.settings.svm.model == "svm") == exact


def test_text_features_for_data_without_text_draw_a_warning():
    with pytest.warns(UserWarning, match="no text column, so the text features words do nothing"):
        CRF(text="words").fit([np.eye(2)], [["a", "b"]])


@pytest.mark.filterwarnings("ignore::svmcrf.ConvergenceWarning")
def test_a_list_of_learners_inherits_nothing_that_was_tuned_for_one():
    values = {"choose.effort": "fast", "crf.learner": {"select": ["counts", "ssvm"]}}
    settings = trained(made("spikes", 4, 300, seed=0), values)[0].settings
    assert settings.crf.decoding == "viterbi" and settings.section("counts")["weight"] is None
