"""Shards, threads, storage, cross-fitting, degenerate data and bad input."""

from dataclasses import replace

import numpy as np
import pytest

from svmcrf.data.sequences import Column
from svmcrf.data.splits import k_folds
from svmcrf.errors import InputError
from svmcrf.scorers.first_stage import (
    FirstStage,
    fit_first_stage,
    fit_shard,
    join_shards,
    training_scores,
)
from svmcrf.scorers.svms import Shard
from svmcrf.settings.sections import SvmSettings
from svmcrf.storage.archive import load, save

pytestmark = pytest.mark.filterwarnings("error")
KINDS = {
    "quadratic": SvmSettings(),
    "linear": SvmSettings(kernel="linear"),
    "logistic": SvmSettings(model="logistic"),
    "prepared": SvmSettings(kernel="rbf", relative_gamma=1.0, scale=True, pca=3, window=1),
    "all": SvmSettings(kernel="rbf", scheme="one-against-all", scale=True, window=1),
    "landmarks": SvmSettings(kernel="rbf", landmarks=20, scheme="one-against-all"),
    "logistic-landmarks": SvmSettings(model="logistic", kernel="rbf", landmarks=20),
}
every_kind = pytest.mark.parametrize("settings", KINDS.values(), ids=KINDS)


@every_kind
@pytest.mark.parametrize(("form", "columns"), [("real", 6), ("sparse", 300)])
def test_shards_threads_and_files_change_nothing(clouds, tmp_path, settings, form, columns):
    train = clouds(300, "dcab", columns, form)
    whole = fit_first_stage(train, settings)
    save(tmp_path / "whole", whole)
    for count in (3, 7):
        shards = []
        for index in reversed(range(count)):
            save(tmp_path / "shard", fit_shard(train, settings, index, count, threads=2))
            shards.append(load(tmp_path / "shard", Shard))
        save(tmp_path / "joined", join_shards(train, settings, shards))
        assert (tmp_path / "joined").read_bytes() == (tmp_path / "whole").read_bytes()
    again = load(tmp_path / "joined", FirstStage).scores(train, threads=3)
    np.testing.assert_array_equal(again.values, whole.scores(train).values)


def test_wrong_shards_are_refused(clouds):
    train, settings = clouds(), SvmSettings()
    first = fit_shard(train, settings, 0, 2)
    for shards in ([], [first], [first, first], [first, fit_shard(clouds(90), settings, 1, 2)]):
        with pytest.raises(InputError, match="not the shards of one first stage"):
            join_shards(train, settings, shards)
    with pytest.raises(InputError, match="no shard 2"):
        fit_shard(train, settings, 2, 2)


@every_kind
def test_one_label(clouds, tmp_path, settings):
    train = clouds(10, "x")
    save(tmp_path / "stage", fit_first_stage(train, settings))
    assert load(tmp_path / "stage", FirstStage).scores(train).vote().strings() == ["x"] * 10


@every_kind
def test_one_item_a_label(sequences, settings):
    train = sequences(3 * np.eye(3), ["b", "c", "a"])
    assert fit_first_stage(train, settings).scores(train).vote().strings() == ["b", "c", "a"]


@every_kind
@pytest.mark.parametrize("value", [0, 7])
def test_constant_inputs_give_the_commonest_label(sequences, settings, value):
    train = sequences(np.full((400, 4), value), list("bbba") * 100)
    assert set(fit_first_stage(train, settings).scores(train).vote().strings()) == {"b"}


@every_kind
def test_no_items_to_score(clouds, settings):
    stage = fit_first_stage(clouds(30), settings)
    assert stage.scores(clouds().take(np.zeros(0, int))).values.shape == (0, 3)


@pytest.mark.parametrize("grouped", [False, True])
def test_cross_fitted_scores_come_from_the_other_folds(clouds, grouped):
    train, settings = clouds(), SvmSettings(cross_fit=3, scale=True)
    if grouped:
        train = replace(train, groups=Column.of(list("uvwxyz") * 10))
    stage = fit_first_stage(train, settings)
    scores = training_scores(stage, train, settings)
    folds = k_folds(train, 3, "group" if grouped else "sequence", 0)
    for fold in range(3):
        held, kept = np.flatnonzero(folds == fold), np.flatnonzero(folds != fold)
        expected = fit_first_stage(train.take(kept), settings).scores(train.take(held))
        np.testing.assert_array_equal(scores.values[train.rows(held)], expected.values)
    own = training_scores(stage, train, replace(settings, cross_fit=0))
    np.testing.assert_array_equal(own.values, stage.scores(train).values)


@every_kind
def test_a_label_that_a_fold_lacks_never_wins_there(clouds, sequences, settings):
    data = clouds(100, "ad")
    train = sequences(data.numbers, ["b", "c", *data.truth.strings()[2:]])
    settings = replace(settings, cross_fit=2)
    scores = training_scores(fit_first_stage(train, settings), train, settings)
    assert scores.labels == ("a", "b", "c", "d")
    assert set(scores.vote().strings()[:5]) <= {"a", "d"}


def test_columns_are_matched_by_name(clouds):
    train = replace(clouds(), number_names=tuple("uvwxyz"))
    stage = fit_first_stage(train, SvmSettings())
    mirrored = replace(train, numbers=train.numbers[:, ::-1], number_names=tuple("zyxwvu"))
    np.testing.assert_allclose(stage.scores(mirrored).values, stage.scores(train).values, atol=1e-3)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"smooth": 1.0}, "set svm.image"),
        ({"image": (2, 2)}, "2 x 2, and the data has 6"),
        ({"gamma": 1.0, "relative_gamma": 1.0}, "both set"),
        ({"gamma": 1e20}, "set svm.scale"),
    ],
)
def test_bad_settings_are_named(clouds, change, message):
    with pytest.raises(InputError, match=message):
        fit_first_stage(clouds(), SvmSettings(**change))


def test_bad_data_is_named(clouds, sequences):
    with pytest.raises(InputError, match="reads numeric columns"):
        fit_first_stage(clouds(columns=0), SvmSettings())
    with pytest.raises(InputError, match="one-against-all"):
        fit_first_stage(sequences(np.ones((600, 1)), list(map(str, range(600)))), SvmSettings())
    stage = fit_first_stage(clouds(), SvmSettings())
    with pytest.raises(InputError, match="too large to score"):
        stage.scores(sequences(np.full((1, 6), 1e30), ["a"]))


def test_a_damaged_stage_is_refused(clouds):
    stage = fit_first_stage(clouds(), SvmSettings())
    machines = stage.machines
    for damage in (
        lambda: replace(stage, labels=("a", "b")),
        lambda: replace(stage, labels=("b", "a", "c")),
        lambda: replace(stage, machines=replace(machines, vectors=machines.vectors[:, :3])),
        lambda: replace(machines, vectors=machines.vectors[1:]),
        lambda: replace(machines, bias=machines.bias[1:]),
    ):
        with pytest.raises(InputError):
            damage()
