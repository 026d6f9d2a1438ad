"""CRFsuite's files, small files of our own, and the warning's class."""

import pickle
import subprocess
import sys

import numpy as np
import pycrfsuite
import pytest
from estimators.miniatures import as_dicts, sentences

from svmcrf import CRF, InputError, load
from svmcrf.estimators import base

(TOKENS, TAGS), (NEW, _) = sentences(), sentences(20, seed=1)
TIED = [[word] * n for word in ("unseen", "run") for n in range(1, 20)]  # rounding picks the path


def crfsuite_model(path, **parameters):
    trainer, tagger = pycrfsuite.Trainer("lbfgs", parameters, verbose=False), pycrfsuite.Tagger()
    for items, labels in zip(as_dicts(TOKENS), TAGS, strict=True):
        trainer.append(items, labels)
    trainer.train(str(path))
    tagger.open(str(path))
    return tagger


@pytest.mark.parametrize("parameters", [{"c1": 0.1}, {"c2": 1e9}, {"c1": 1e6}])
@pytest.mark.filterwarnings("ignore:no attribute of X")
def test_a_crfsuite_file_gives_crfsuites_answers_and_can_be_saved(parameters, tmp_path):
    tagger, X = crfsuite_model(tmp_path / "m", **parameters), as_dicts([*NEW, *TIED])
    load(tmp_path / "m").save(tmp_path / "ours")
    for model in (load(tmp_path / "m"), pickle.loads(pickle.dumps(load(tmp_path / "ours")))):
        assert type(model) is CRF
        assert model.predict(X) == model.predict(tuple(X)) == list(map(tagger.tag, X))
        tagger.set(X[0])
        wanted = [[tagger.marginal(y, t) for y in model.classes_] for t in range(len(X[0]))]
        assert model.predict_marginals(X)[0] == pytest.approx(np.array(wanted), abs=1e-10)


def test_a_damaged_crfsuite_file_is_refused(tmp_path):
    crfsuite_model(path := tmp_path / "m.crfsuite")
    path.write_bytes(path.read_bytes()[:-9])
    with pytest.raises(InputError, match=r"m\.crfsuite is damaged"):
        load(path)


@pytest.mark.parametrize(
    "arguments", [{}, {"features": "keerthi-5", "window": 1}, {"order": 2, "decoding": "marginal"}]
)
def test_a_model_without_its_zeros_gives_the_same_answers(arguments, monkeypatch):
    X, new = as_dicts(TOKENS), as_dicts(NEW)
    small = CRF(l1=2.0, **arguments).fit(X, TAGS)
    monkeypatch.setattr(base, "pruned", lambda model: model)
    whole = CRF(l1=2.0, **arguments).fit(X, TAGS)
    assert small._model.labeller.features.size < whole._model.labeller.features.size
    assert small.strongest_weights(1000) == whole.strongest_weights(1000)
    assert small.predict(new) == whole.predict(new)
    assert np.vstack(small.predict_marginals(new)) == pytest.approx(
        np.vstack(whole.predict_marginals(new)), abs=1e-6
    )


def test_the_file_is_no_larger_than_crfsuites(tmp_path):
    words = np.random.default_rng(0).integers(3000, size=(300, 8))
    X, y = [[{"w": str(w)} for w in each] for each in words], (words % 5).astype(str).tolist()
    trainer = pycrfsuite.Trainer("lbfgs", {"c1": 0.9, "c2": 0.5}, verbose=False)
    for example in zip(X, y, strict=True):
        trainer.append(*example)
    trainer.train(str(tmp_path / "theirs"))
    CRF(l1=0.9).fit(X, y).save(tmp_path / "ours")
    assert (tmp_path / "ours").stat().st_size < (tmp_path / "theirs").stat().st_size


@pytest.mark.parametrize("features", ["chain", "hoefel-12"])
def test_one_sentence_under_a_wide_model_is_scored_as_in_a_batch(features):
    words = np.random.default_rng(0).integers(3000, size=(200, 4))
    X, y = words.astype(str).tolist(), (words % 3).tolist()
    model = CRF(features=features, min_count=1, tolerance=0.5).fit(X, y)
    design = model._model.labeller.features.design(base.Input(X[:1]).for_training(1), None)
    assert design.with_rows_read()
    assert np.array_equal(model.predict_marginals(X[:1])[0], model.predict_marginals(X)[0])
    assert model.predict(X) == model.predict(tuple(X))


@pytest.mark.parametrize("arguments", [{"text": "words"}, {"template": "U00:%x[0,0]"}])
def test_text_features_are_refused_for_dicts(arguments):
    with pytest.raises(InputError, match=rf"{next(iter(arguments))}: feature dicts .* of tokens"):
        CRF(**arguments).fit(as_dicts(TOKENS), TAGS)


def test_the_convergence_warning_is_scikit_learns_whatever_is_imported_first():
    script = """if True:
        from svmcrf import ConvergenceWarning
        from sklearn import exceptions
        assert issubclass(ConvergenceWarning, exceptions.ConvergenceWarning)
    """
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
