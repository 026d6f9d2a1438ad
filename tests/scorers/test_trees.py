"""Boosted trees, kernel logistic regression and their average, against their libraries."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.special import softmax
from sklearn.kernel_approximation import Nystroem
from sklearn.linear_model import LogisticRegression

from svmcrf import Average, Softmax, Trees
from svmcrf.scorers.first_stage import (
    FirstStage,
    FirstStageParts,
    fit_first_stage,
    prepare_for_training,
)
from svmcrf.settings.sections import Settings, SvmSettings
from svmcrf.storage.archive import load, save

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
    inputs = prepared.inputs.preparation.reader(test)(np.arange(test.items))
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
