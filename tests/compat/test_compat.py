"""`svmcrf.compat.CRF` beside sklearn-crfsuite, which is the oracle."""

import copy
import gc
import inspect
import pickle
import re
from decimal import Decimal
from pathlib import Path

import joblib
import numpy as np
import pycrfsuite
import pytest
import sklearn_crfsuite
from estimators.miniatures import sentences
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.metrics import make_scorer
from sklearn.model_selection import GridSearchCV, RandomizedSearchCV
from sklearn_crfsuite import metrics, scorers

from svmcrf import InputError
from svmcrf.compat import CRF


def described(tokens):
    """Every kind of value: `below` sums to less than 0, and `short` is at times only False."""
    return [
        [
            {"word": w, "short": len(w) < 4, "size": len(w) / 4, "below": -0.5}
            | {"ends": {"with": [w[-1], w[-2:]]}, "long" * 9: w * 7}
            for w in each
        ]
        for each in tokens
    ]


(X, y), (X_NEW, Y_NEW) = ((described(x), y) for x, y in (sentences(60), sentences(20, seed=1)))


def both(*data, **arguments):
    return (kind(**arguments).fit(*data or (X, y)) for kind in (CRF, sklearn_crfsuite.CRF))


def same_weights(ours, theirs, tolerance):
    for name in ("state_features_", "transition_features_"):
        a, b = getattr(ours, name), getattr(theirs, name)
        assert {key: a.get(key, 0) for key in a | b} == pytest.approx(
            {key: b.get(key, 0) for key in a | b}, abs=tolerance
        )


def test_it_has_the_same_arguments_and_attributes():
    def defaults(kind):
        return [(p.name, p.default) for p in inspect.signature(kind).parameters.values()]

    assert defaults(CRF) == defaults(sklearn_crfsuite.CRF)
    ours, theirs = CRF(), sklearn_crfsuite.CRF()
    public = {name for name in dir(theirs) if name[0] != "_"}
    assert public <= set(dir(ours))
    assert all(getattr(ours, name) is None for name in public if name.endswith("_"))
    with pytest.raises(NotFittedError):
        ours.predict(X)


@pytest.mark.parametrize(
    "arguments",
    [
        {},
        {"c1": 0.1, "c2": 0.1, "all_possible_transitions": True, "algorithm": "lbfgs"},
        {"all_possible_states": True, "c2": 0.3, "num_memories": 6},
        {"min_freq": 9, "all_possible_states": True, "all_possible_transitions": True},
        {"min_freq": -99, "c2": 50},
    ],
)
def test_it_reaches_crfsuites_optimum_with_the_same_weights(arguments):
    ours, theirs = both(**arguments, delta=1e-8)
    logs = ours.training_log_, theirs.training_log_
    assert ours.backend_ == "native"
    assert logs[0].featgen_num_features == logs[1].featgen_num_features
    assert logs[0].last_iteration["loss"] == pytest.approx(logs[1].last_iteration["loss"], rel=1e-5)
    same_weights(ours, theirs, 0.02)
    assert ours.classes_ == theirs.classes_
    assert (ours.attributes_, ours.num_attributes_) == (theirs.attributes_, theirs.num_attributes_)
    accuracy = metrics.flat_accuracy_score(Y_NEW, ours.predict(X_NEW))
    assert ours.score(X_NEW, Y_NEW) == pytest.approx(accuracy)
    for new in (X_NEW, X_NEW[:1], [[], X_NEW[0]], []):
        found, wanted = ours.predict(new), theirs.predict(new)
        assert (found.tolist(), found.shape) == (list(map(ours.tagger_.tag, new)), wanted.shape)
        for items, *labellings in zip(new, found.tolist(), wanted.tolist(), strict=True):
            theirs.tagger_.set(items)  # a repeated word can make two labellings tie
            chances = [theirs.tagger_.probability(each) if items else 1 for each in labellings]
            assert chances[0] == pytest.approx(chances[1], rel=1e-9)
    assert ours.predict_single(X_NEW[0]) == theirs.predict_single(X_NEW[0])
    assert ours.predict_marginals_single(X_NEW[1]) == ours.predict_marginals(X_NEW)[1]
    for a, b in zip(*(np.concatenate(m.predict_marginals(X_NEW)) for m in (ours, theirs))):  # noqa: B905
        assert a == pytest.approx(b, abs=2e-3)


@pytest.mark.parametrize("c1", [0.0, 0.5])
def test_it_needs_no_l2_penalty(c1):
    ours, theirs = (m.training_log_.last_iteration["loss"] for m in both(c1=c1, c2=0))
    assert ours <= theirs * 1.002


def test_it_stops_where_it_is_told_to():
    assert len(CRF(max_iterations=np.int64(3)).fit(X, y).training_log_.iterations) == 3
    log = CRF(period=2, delta=0.01).fit(X, y).training_log_
    losses = np.array([each["loss"] for each in log.iterations])
    slow = losses[:-2] - losses[2:] < 0.01 * losses[2:]
    assert slow[-1] and not slow[:-1].any()


@pytest.mark.parametrize(
    "form",
    [
        lambda words: words,  # a string is a collection of letters
        lambda words: [("w=" + w, "bias", "bias") for w in words],
        lambda words: ({b"w": w.encode(), "n": np.float16(len(w)), "s": {w}} for w in words),
        lambda words: pycrfsuite.ItemSequence([{"w": np.str_(w)} for w in words]),
        lambda words: np.array([[w, w[0]] for w in words]),
        lambda words: [words[0], *({"w": w, "n": len(w) / 4} for w in words[1:])],
        lambda words: [np.array(words[:1]), *({"n": len(w) / 4, w: 2} for w in words[1:])],
        lambda words: [{"first": 2}, *words[1:]],
        lambda words: [{"w": w, "n": Decimal(len(w)) / 4} for w in words],
        lambda words: [{w: 5, "bias": 5}.keys() for w in words],
        lambda words: [{0: w, 1: w}.values() for w in words],
    ],
)
def test_items_may_have_any_form_that_crfsuite_takes(form):
    tokens, tags = sentences()
    ours, theirs = (kind().fit(map(form, tokens), tags) for kind in (CRF, sklearn_crfsuite.CRF))
    same_weights(ours, theirs, 0.01)
    assert ours.predict(map(form, tokens)).tolist() == theirs.predict(map(form, tokens)).tolist()


@pytest.mark.parametrize(
    "form",
    [lambda tags: "".join(tag[0] for tag in tags), lambda tags: [f"é{t}".encode() for t in tags]],
)
def test_labels_may_be_a_string_or_bytes(form):
    ours, theirs = both(X, list(map(form, y)))
    assert ours.classes_ == theirs.classes_
    same_weights(ours, theirs, 0.02)


def test_a_repeat_counts_in_a_list_and_not_in_an_item_sequence():
    once, twice, labels = [["a"], ["b"]], [["a", "a"], ["b"]], [["x", "y"]]
    same_weights(*both([twice], labels), 0.001)
    prepared = CRF().fit([pycrfsuite.ItemSequence(twice)], labels)
    same_weights(prepared, sklearn_crfsuite.CRF().fit([once], labels), 0.001)


def test_a_negative_limit_ends_training_as_in_crfsuite_and_says_so():
    with pytest.warns(UserWarning, match="max_iterations=-1 ends training at once"):
        ours, theirs = both(max_iterations=-1)
    assert len(ours.training_log_.iterations) == len(theirs.training_log_.iterations) == 1


def test_a_missing_model_file_fails_on_first_use_as_in_crfsuite(tmp_path):
    for kind in (CRF, sklearn_crfsuite.CRF):
        model = kind(model_filename=str(tmp_path / "missing.crfsuite"))
        with pytest.raises(FileNotFoundError, match=r"missing\.crfsuite"):
            model.predict(X)


def test_development_data_is_scored_as_crfsuite_scores_it(capsys):
    dev = [*Y_NEW[:-1], ["NEW"] * len(Y_NEW[-1])]
    ours = CRF(verbose=True).fit(X, y, X_NEW, dev)
    assert re.search(r"iteration 2: loss .* accuracy 0\.\d+", capsys.readouterr().out)
    theirs = sklearn_crfsuite.CRF().fit(X, y, X_NEW, dev)
    assert ours.classes_ == theirs.classes_
    found, wanted = (each.training_log_.last_iteration for each in (ours, theirs))
    for label, score in wanted["scores"].items():
        assert found["scores"][label] == pytest.approx(score, abs=1e-4)
    for name in found.keys() - {"num", "time", "scores"}:
        assert found[name] == pytest.approx(wanted[name], rel=2e-3), name


@pytest.mark.parametrize(
    "arguments", [{"num_memories": 3, "c1": 0.1}, {"trainer_cls": pycrfsuite.Trainer}]
)
def test_what_our_solver_cannot_honour_is_trained_by_crfsuite(arguments):
    ours, theirs = both(**arguments)
    assert ours.backend_ == "crfsuite"
    assert Path(ours.modelfile.name).read_bytes() == Path(theirs.modelfile.name).read_bytes()
    assert ours.size_ == theirs.size_


@pytest.mark.parametrize(
    ("algorithm", "arguments"),
    [("l2sgd", {"calibration_eta": 0.2}), ("ap", {}), ("PA", {"pa_type": 2}), ("arow", {})],
)
def test_other_algorithms_give_crfsuites_labels(algorithm, arguments):
    model = CRF(algorithm, max_iterations=5, **arguments).fit(X, y, X_NEW, Y_NEW)
    assert model.predict(X_NEW).tolist() == list(map(model.tagger_.tag, X_NEW))
    assert model.score(X_NEW, Y_NEW) > 0.75


@pytest.mark.parametrize("c1", [0.1, 1e6])
def test_crfsuite_reads_our_file_and_we_read_its(c1, tmp_path):
    ours, theirs = (tmp_path / name for name in "ab")
    model = CRF(c1=c1, model_filename=ours).fit(X, y)
    for kind in (CRF, sklearn_crfsuite.CRF):
        opened = kind(model_filename=str(ours))
        same_weights(model, opened, 1e-6)
        assert opened.predict(X_NEW).tolist() == model.predict(X_NEW).tolist()
    sklearn_crfsuite.CRF(c1=c1, model_filename=str(theirs)).fit(X, y)
    assert CRF(model_filename=theirs)._trained_or_none().content == theirs.read_bytes()


@pytest.mark.parametrize("keep", [False, True])
def test_the_temporary_file_goes_with_the_model_unless_kept(keep):
    path = Path(CRF(keep_tempfiles=keep).fit(X, y).modelfile.name)
    gc.collect()
    assert path.exists() == keep
    path.unlink(missing_ok=True)


def test_search_cloning_and_pickling(tmp_path):
    grid = {"c1": [0.01, 30], "c2": np.array([0.1])}
    ours, theirs = (
        GridSearchCV(kind(), grid, cv=2, scoring=scorers.flat_accuracy).fit(X, y)
        for kind in (CRF, sklearn_crfsuite.CRF)
    )
    scores = [each.cv_results_["mean_test_score"] for each in (ours, theirs)]
    assert scores[0] == pytest.approx(scores[1], abs=0.01)
    scorer = make_scorer(metrics.flat_f1_score, average="weighted", labels=["B-NP", "I-NP"])
    search = RandomizedSearchCV(CRF(), grid, n_iter=2, cv=2, scoring=scorer).fit(X, y)
    assert search.best_params_["c1"] == 0.01

    model = search.best_estimator_
    assert model.tagger_ and clone(model).classes_ is None
    joblib.dump(model, tmp_path / "model")
    for each in (joblib.load(tmp_path / "model"), copy.deepcopy(model)):
        assert each.state_features_ == model.state_features_
        assert metrics.sequence_accuracy_score(model.predict(X), each.predict(X)) == 1
    assert len(pickle.dumps(model._trained)) < model.size_


@pytest.mark.parametrize(
    ("arguments", "data", "message"),
    [
        ({"algorithm": "adam"}, (X, y), "'adam' is unknown; use lbfgs"),
        ({"algorithm": "ap", "c1": 1}, (X, y), "c1 is not an argument of the algorithm ap"),
        ({"gamma": 1}, (X, y), "gamma is not an argument of the algorithm lbfgs"),
        ({"c2": -1}, (X, y), "c2: -1 is not allowed"),
        ({"c1": "much"}, (X, y), "c1: 'much' is not allowed"),
        ({}, (X, y, X), "both X_dev and y_dev"),
        ({}, (X, y[1:]), "60 sequences and y has 59"),
        ({}, ([[]], [[]]), "X has no items"),
        ({}, ([[{"a": 1}]], [[1]]), "of type int; use strings"),
        ({}, ([[{"a": None}]], [["x"]]), "None for the feature 'a'"),
        ({}, ([[{"a": np.nan}]], [["x"]]), "nan for the feature 'a'"),
        ({}, ([[{"a": 10**400}]], [["x"]]), "inf for the feature 'a'"),
        ({}, ([{"a": 1}], [["x"]]), "of type dict; give a list of dicts"),
    ],
)
def test_refusals(arguments, data, message):
    with pytest.raises(InputError, match=message):
        CRF(**arguments).fit(*data)


def test_the_manuals_example_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text = (Path(__file__).parents[2] / "docs" / "guides" / "crfsuite.md").read_text("utf-8")
    exec("\n".join(re.findall(r"```python\n(.*?)```", text, re.DOTALL)), made := {})
    assert made["tagger"].predict(made["X"]) == made["crf"].predict(made["X"]).tolist() == made["y"]


def test_refusals_when_predicting():
    with pytest.raises(InputError, match="item 0: column 'size' is inf"):
        CRF().fit(X, y).predict_single([{"size": np.inf}])
    with pytest.raises(InputError, match="nowhere is missing"):
        CRF(model_filename="nowhere").predict(X)
