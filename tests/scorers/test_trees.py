"""Boosted trees, kernel logistic regression and their average, against their libraries."""

import os
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from scipy.special import softmax
from sklearn.kernel_approximation import Nystroem
from sklearn.linear_model import LogisticRegression

from svmcrf import Average, InputError, Softmax, Trees
from svmcrf.config.resolve import resolve
from svmcrf.data.sequences import Column, Sequences, SparseRows
from svmcrf.scorers.first_stage import (
    FirstStage,
    FirstStageParts,
    fit_first_stage,
    prepare_for_training,
)
from svmcrf.settings.sections import Settings, SvmSettings
from svmcrf.storage.archive import load, save
from svmcrf.views.preparation import PreparedSequences

PLAIN = SvmSettings()


def probabilities(stage, data):
    return np.exp(stage.scores(data).log_probabilities())


@pytest.mark.parametrize(
    ("labels", "form", "leaves"),
    [("ba", "real", 2), ("cab", "bits", 15), ("cabd", "real", 32), ("cab", "sparse", 9)],
)
def test_stored_trees_give_lightgbms_own_probabilities(clouds, tmp_path, labels, form, leaves):
    train, test = (
        clouds(900, labels, 300 if form == "sparse" else 12, form, seed=s) for s in (0, 1)
    )
    parts = FirstStageParts(Trees(rounds=20, leaves=leaves))
    save(tmp_path / "stage", fit_first_stage(train, PLAIN, parts=parts))
    prepared = prepare_for_training(train, PLAIN, parts)
    inputs = PreparedSequences(prepared.inputs.preparation, test).at(np.arange(test.items))
    expected = parts.scorer.booster(prepared, prepared.codes).predict(inputs)
    expected = np.column_stack([1 - expected, expected]) if expected.ndim == 1 else expected
    found = probabilities(load(tmp_path / "stage", FirstStage), test)
    np.testing.assert_allclose(found, expected, atol=1e-5)


@pytest.mark.parametrize("scorer", [Trees(rounds=10), Softmax(landmarks=50)], ids=repr)
def test_threads_change_nothing_and_an_absent_label_is_never_given(clouds, scorer):
    train, labels = clouds(3000, "ac"), ("a", "b", "c")
    one, three = (
        fit_first_stage(train, PLAIN, n, False, FirstStageParts(scorer), labels) for n in (1, 3)
    )
    assert np.array_equal(one.scores(train).values, three.scores(train, 3).values)
    assert one.scores(train).vote().distinct() == ("a", "c")
    single = fit_first_stage(clouds(5, "c"), PLAIN, 1, False, FirstStageParts(scorer), labels)
    assert single.scores(train).vote().distinct() == ("c",)


@pytest.mark.parametrize("labels", ["ba", "cab"])
def test_softmax_is_logistic_regression_on_the_kernels_coordinates(clouds, labels):
    train = clouds(200, labels, 5)
    stage = fit_first_stage(train, PLAIN, parts=FirstStageParts(Softmax(landmarks=200, C=1.0)))
    mapped = Nystroem(gamma=stage.machines.kernel.gamma, n_components=200, random_state=0)
    coordinates = mapped.fit_transform(train.numbers.astype(float))
    peer = LogisticRegression(tol=1e-8).fit(coordinates, train.truth.strings())
    np.testing.assert_allclose(
        probabilities(stage, train), peer.predict_proba(coordinates), atol=0.01
    )


def test_an_average_is_the_mean_of_its_members_probabilities(clouds, tmp_path):
    train = clouds(300, "cab")
    values = Average([Trees(rounds=5), "logistic", "svm"]).written() | {"svm.kernel": "rbf"}
    settings = Settings().updated(values | {"average.scorers": tuple(values["average.scorers"])})
    save(
        tmp_path / "stage", fit_first_stage(train, settings.svm, parts=FirstStageParts.of(settings))
    )
    members = [
        fit_first_stage(
            train, settings.svm, parts=FirstStageParts.of(settings.updated({"svm.model": name}))
        )
        for name in ("trees", "logistic", "svm")
    ]
    expected = np.mean([softmax(each.scores(train).pooled(), axis=1) for each in members], axis=0)
    np.testing.assert_allclose(
        probabilities(load(tmp_path / "stage", FirstStage), train), expected, atol=1e-5
    )


def test_a_weight_of_two_is_an_item_given_twice(clouds):
    train = clouds(100, "ba", 3)
    twice = train.take(np.concatenate([np.arange(len(train)), np.arange(5)]))
    weights = 1.0 + (np.arange(train.items) < train.offsets[5])
    total = weights.mean()  # weights are brought to a mean of 1
    gamma = 0.5 * twice.numbers.var(axis=0).sum() / train.numbers.var(axis=0).sum()
    weighed = fit_first_stage(
        replace(train, weights=weights), PLAIN, parts=FirstStageParts(Softmax(C=total))
    )
    repeated = fit_first_stage(
        twice, PLAIN, parts=FirstStageParts(Softmax(C=1.0, relative_gamma=float(gamma)))
    )
    np.testing.assert_allclose(
        probabilities(weighed, train), probabilities(repeated, train), atol=0.01
    )


def test_a_sample_keeps_rare_labels(sequences):
    labels = ["rare" if item % 500 == 0 else "ab"[item % 2] for item in range(10_000)]
    train = sequences(np.zeros((10_000, 1), np.float32), labels)
    examples = prepare_for_training(train, SvmSettings(examples=300), FirstStageParts(Trees()))
    assert np.bincount(examples.codes).tolist() == [150, 150, 20]


def labelled(values, labels):
    numbers = np.asarray(values, np.float32).reshape(len(labels), -1)
    return Sequences(np.array([0, len(labels)]), numbers, labels=Column.of(list(map(str, labels))))


EVERY_SCORER = pytest.mark.parametrize("name", ["trees", "softmax", "average", "svm", "logistic"])


def predicted(name, train, test):
    values = {"svm.model": name, "svm.kernel": "rbf", "svm.scale": True, "svm.landmarks": 50}
    settings = resolve(values | {"svm.C": 100}, {}).settings
    stage = fit_first_stage(train, settings.svm, parts=FirstStageParts.of(settings))
    return np.array(stage.scores(test).vote().strings())


@EVERY_SCORER
@pytest.mark.parametrize("sign", [1, -1])
def test_either_tail_of_a_column_can_be_split_off(name, sign):
    values = np.random.default_rng(0).normal(size=(2, 3000, 3))
    train, test = (labelled(each, sign * each[:, 0] > 2.15) for each in values)
    clear = abs(sign * values[1, :, 0] - 2.15) > 0.25
    found, truth = predicted(name, train, test)[clear], np.array(test.truth.strings())[clear]
    assert np.mean(found[truth == "True"] == "True") > 0.85 and np.mean(found == truth) > 0.995


@EVERY_SCORER
@pytest.mark.parametrize("count", [2, 3, 5])
def test_every_value_of_a_column_with_few_can_be_told_apart(name, count):
    values = np.random.default_rng(0).integers(1, count + 1, 500)
    data = labelled(values, values)
    assert predicted(name, data, data).tolist() == data.truth.strings()


def test_the_highest_value_of_a_sparse_column_can_be_split_off():
    values = np.random.default_rng(0).integers(0, 4, 600)
    numbers = SparseRows(np.arange(601), np.zeros(600, np.int32), values.astype(np.float32), 300)
    data = replace(labelled(values, values), numbers=numbers)
    stage = fit_first_stage(data, PLAIN, parts=FirstStageParts(Trees(columns=1.0)))
    assert stage.scores(data).vote().strings() == data.truth.strings()


def test_trees_can_be_fitted_again_in_a_forked_worker():
    script = """if True:
        import multiprocessing, numpy as np
        from svmcrf import Trees, TwoStage
        def fit(_):
            X, y = [np.arange(200.0)[:, None]], [np.arange(200) // 100]
            return TwoStage(first_stage=Trees(rounds=5), threads=2).fit(X, y).score(X, y)
        expected = fit(0)
        with multiprocessing.get_context("fork").Pool(1) as pool:
            assert pool.map_async(fit, [0]).get(60) == [expected]
    """
    environment = {k: v for k, v in os.environ.items() if k != "OMP_NUM_THREADS"}
    subprocess.run([sys.executable, "-c", script], env=environment, check=True)


def test_a_missing_openmp_library_is_explained(monkeypatch, clouds):
    class Failing:
        def find_spec(self, name, *_):
            if name == "lightgbm":
                raise OSError("Library not loaded: libomp.dylib")

    monkeypatch.delitem(sys.modules, "lightgbm", raising=False)
    monkeypatch.setattr(sys, "meta_path", [Failing(), *sys.meta_path])
    with pytest.raises(InputError, match="brew install libomp"):
        fit_first_stage(clouds(50, "ab"), PLAIN, parts=FirstStageParts(Trees()))
