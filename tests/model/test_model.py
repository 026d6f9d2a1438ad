"""Whole models: trained, stored and asked."""

from dataclasses import replace

import numpy as np
import pytest
from learners.reference import Problem, sequences
from scipy.special import softmax

from svmcrf.config.checking import check_values
from svmcrf.data.sequences import Column, Sequences
from svmcrf.errors import InputError
from svmcrf.features.bins import dense_rows
from svmcrf.model import labeller as module
from svmcrf.model.defaults import defaults_for
from svmcrf.model.model import Model
from svmcrf.selection.training import train
from svmcrf.settings.sections import Settings
from svmcrf.storage import archive

TRAIN, TEST = (sequences([1, 4, 7] * 25, columns=8, seed=seed) for seed in (0, 1))
BASE = Settings().updated({"svm.kernel": "rbf", "svm.C": 1.0, "crf.kernel": "rbf"})
METHODS = [
    {"features.set": "none"},
    {"features.set": "hoefel-56"},
    {"features.set": "hoefel-345", "discretize.rule": "quantile", "discretize.window": 1},
    {"features.set": "keerthi-5", "crf.learner": "ssvm", "crf.sigma": 0.3},
    {"features.set": "chain", "features.order": 3, "features.window": 1},
    {"features.set": "transitions", "crf.learner": "m3n"},
    {"features.set": "transitions", "crf.learner": "cgm", "crf.clique": 3},
    {"features.set": "two-stage", "crf.learner": "lexicon"},
]


def accuracy(model, data):
    return np.mean(np.array(model.predict(data).strings()) == data.truth.strings())


@pytest.mark.parametrize("values", METHODS, ids=str)
def test_a_model_learns_and_tags_alike_however_it_is_stored_or_batched(
    values, tmp_path, monkeypatch
):
    model = train(TRAIN, BASE.updated(values))
    assert accuracy(model, TEST) > 0.55  # chance is a third
    expected, unlabelled = model.predict(TEST).strings(), replace(TEST, labels=None)
    archive.save(tmp_path / "model", model)
    loaded = archive.load(tmp_path / "model", Model)
    monkeypatch.setattr(module, "_BATCH_CELLS", 1)
    assert loaded.predict(unlabelled, threads=2).strings() == expected
    assert loaded.predict(unlabelled.take([0])).strings() == expected[:1]


@pytest.mark.parametrize("order", [1, 2])
def test_confidence_is_the_marginal_probability(order):
    problem = Problem(sequences([4, 1, 3, 4]), "keerthi-5", order=order)
    model = Model(Settings(), None, problem.fit())
    labels, confidence = model.predict_with_confidence(problem.data)
    w, expected = model.labeller.decoder.vector[problem.live], []
    for (paths, phi, _), best in zip(problem.tables, problem.data.split(labels.codes), strict=True):
        assert np.array_equal(best, paths[np.argmax(phi @ w)])
        expected.extend(softmax(phi @ w) @ (paths == best))
    assert confidence == pytest.approx(expected, abs=1e-5)


def test_only_a_crf_gives_confidence():
    model = train(TRAIN, BASE.updated({"features.set": "chain", "crf.learner": "ssvm"}))
    with pytest.raises(InputError, match="only a CRF gives probabilities"):
        model.predict_with_confidence(TEST)


def test_a_model_that_lost_its_first_stage_is_refused():
    with pytest.raises(InputError, match="first stage is missing"):
        replace(train(TRAIN, BASE), first_stage=None)


def as_words(data):
    words = Column.of([f"w{label}s" for label in data.truth.strings()])
    return replace(data, numbers=data.numbers[:, :0], text={"word": words})


@pytest.mark.parametrize(
    "form",
    [
        lambda data: data,
        lambda data: replace(data, numbers=data.numbers * 1e4 + 1e6),
        lambda data: replace(data, numbers=dense_rows(data.numbers)),
        as_words,
    ],
    ids=["dense", "unscaled", "sparse", "text"],
)
@pytest.mark.filterwarnings("error")
def test_suggested_settings_are_valid_and_suit_the_data(form):
    values, candidates = check_values(defaults_for(form(TRAIN)))
    model = train(form(TRAIN), Settings().updated(values), candidates)
    assert accuracy(model, form(TEST)) > 0.75


def test_the_suggested_scores_beat_the_papers_bins_where_items_are_noisy():
    """The SVMs memorise noisy items, and bins then leave the transitions nothing to learn."""
    random = np.random.default_rng(0)
    y = np.cumsum(random.integers(1, 3, 4000)) % 12
    x = random.normal(0, 0.6, (12, 10))[y] + random.normal(size=(len(y), 10))
    data = Sequences(np.arange(201) * 20, x.astype(np.float32), labels=Column.of([*map(str, y)]))
    fit, test = data.take(np.arange(100)), data.take(np.arange(100, 200))
    suggested = Settings().updated(defaults_for(fit) | {"choose.effort": "none"})
    bins = suggested.updated({"discretize.rule": "ceiling", "discretize.pool": False})

    assert accuracy(train(fit, suggested), test) > accuracy(train(fit, bins), test) + 0.05
