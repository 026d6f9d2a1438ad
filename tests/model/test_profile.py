"""New data that is unlike the training data draws a warning, and ordinary new data does not."""

import os
import warnings
from dataclasses import replace
from itertools import islice

import numpy as np
import pytest

from benchmarks.fields import data as fields
from benchmarks.fields.synthetic import KINDS, made
from svmcrf import CRF, Tagger
from svmcrf.data.sequences import Column, Sequences
from svmcrf.model.profile import Profile, rows_without_inputs
from svmcrf.settings.sections import Settings

PLAIN = Settings()
NORMALISING = PLAIN.updated({"svm.normalise": True})


def recordings(seed, labels=(0, 1, 2) * 3, step=0.02, count=6):
    rng = np.random.default_rng(seed)
    codes = np.concatenate([np.repeat(rng.permutation(labels), 30) for _ in range(count)])
    numbers = 20 + codes[:, None] + rng.normal(0, 0.3, (len(codes), 2))
    return Sequences(
        np.arange(count + 1) * (length := len(codes) // count),
        numbers - [0, 21],
        ("heat", "tilt"),
        labels=Column(codes.astype(np.int32), ("0", "1", "2")),
        times=Column.of([f"{item % length * step:.3f}" for item in range(len(codes))]),
    )


PROFILE, NEW = Profile.of(recordings(0)), recordings(1)


@pytest.mark.parametrize(
    ("data", "settings", "said"),
    [
        (replace(NEW, numbers=NEW.numbers + np.array([273, 0])), PLAIN, "'heat' is about 290"),
        (replace(NEW, numbers=NEW.numbers * [1, 57]), PLAIN, "the column 'tilt'"),
        (replace(NEW, numbers=NEW.numbers / [1, 57]), PLAIN, "'tilt' varies by about 0.02"),
        (recordings(1, step=0.01), PLAIN, "time step is 0.01, and in training it was 0.02"),
        (recordings(1, labels=(0,) * 9), NORMALISING, "only one label"),
        (NEW.cut(np.arange(0, NEW.items, 20)), NORMALISING, "far shorter than the usual 270 items"),
    ],
)
def test_a_difference_is_named(data, settings, said):
    (message,) = PROFILE.shift_warnings(data, settings)
    assert said in message


@pytest.mark.parametrize(
    ("data", "settings"),
    [
        (NEW, PLAIN),
        (recordings(1, labels=(0,) * 9), PLAIN),
        (recordings(1, step=0.0205), PLAIN),
        (replace(NEW, numbers=NEW.numbers[:, ::-1], number_names=("tilt", "heat")), PLAIN),
        (replace(NEW, numbers=NEW.numbers * 57 + 273), NORMALISING),
    ],
)
def test_what_does_not_mislead_the_model_draws_no_warning(data, settings):
    assert PROFILE.shift_warnings(data, settings) == []


@pytest.mark.parametrize("name", [*KINDS, "hapt", "occupancy", "gesture", "bach", "handwriting"])
def test_held_out_data_draws_no_warning(name):
    if name in KINDS:
        parts = [(made(name, 8, 1000, seed=0), made(name, 20, 1000, seed=1))]
    elif os.environ.get("SVMCRF_DATA_MIRROR"):
        parts = islice(getattr(fields, name)(), 3)
    else:
        pytest.skip("needs SVMCRF_DATA_MIRROR")
    for train, test in parts:
        profile = Profile.of(train)
        alone = (test.take(np.array([place])) for place in range(min(len(test), 50)))
        for data in (test, *alone):
            assert (
                profile.shift_warnings(data, PLAIN) + profile.shift_warnings(data, NORMALISING)
                == []
            )


def test_a_column_that_is_mostly_missing_is_still_compared():
    numbers = NEW.numbers + np.array([273, 0])
    numbers[np.arange(NEW.items) % 4 > 0, 0] = np.nan
    numbers[:, 1] /= 57
    numbers[:200, 1] = np.nan
    heat, tilt = PROFILE.shift_warnings(replace(NEW, numbers=numbers), PLAIN)
    assert "'heat' is about 290" in heat and "'tilt' varies by" in tilt


def test_rows_with_no_inputs_are_counted():
    numbers = NEW.numbers.copy()
    numbers[:7], numbers[7:20, 0] = np.nan, np.nan
    (message,) = rows_without_inputs(replace(NEW, numbers=numbers))
    assert message.startswith("7 of 1,620 rows have no inputs")
    assert rows_without_inputs(NEW) == []


def test_estimators_taggers_and_live_use_all_warn(tmp_path):
    X, y = NEW.split(NEW.numbers), NEW.split(NEW.truth.strings())
    model = CRF(scale=True).fit(X, y)
    model.save(tmp_path / "model")
    tagger, kelvin = Tagger.load(tmp_path / "model"), X[0] + [273, 0]
    with warnings.catch_warnings(action="error"):
        tagger.predict(X)
    for use in (model.predict, model.predict_marginals, tagger.predict):
        with pytest.warns(UserWarning, match="numeric column 0 is about"):
            use([kelvin])
    with pytest.warns(UserWarning, match="numeric column 0 is about"):
        model.live(lag=5).push(kelvin)
