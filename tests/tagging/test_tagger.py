"""`Tagger`: its answers are the estimators', and it needs little besides NumPy."""

import json
import pickle
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import joblib
import numpy as np
import pycrfsuite
import pytest
import usaddress
from estimators.miniatures import as_dicts, sentences
from storage.released_inputs import FORMS

from svmcrf import CRF, Choose, InputError, Tagger
from svmcrf.model import labeller

TESTS = Path(__file__).parents[1]
(TOKENS, TAGS), (NEW, _) = sentences(), sentences(40, seed=1)


def test_released_models_give_their_answers_without_the_large_libraries():
    command = [sys.executable, TESTS / "tagging/serve_released_models.py"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout)["models"] > 50


def test_usaddress_gives_what_it_does_with_crfsuite():
    texts = ["123 N Main St. Suite 100, Chicago, IL 60601", "PO Box 7", "Elm & 5th Avenue", "x"]
    X = [usaddress.tokens2features(usaddress.tokenize(text)) for text in texts]
    peer, tagger = pycrfsuite.Tagger(), Tagger.load(usaddress.MODEL_PATH)
    peer.open(usaddress.MODEL_PATH)
    assert tagger.predict(X) == list(map(peer.tag, X))
    peer.set(X[0])
    wanted = [[peer.marginal(label, t) for label in tagger.classes_] for t in range(len(X[0]))]
    assert tagger.predict_marginals(X)[0] == pytest.approx(np.array(wanted), abs=1e-10)


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    def save(model):
        model.save(path := tmp_path_factory.mktemp("tagger") / "model")
        return Tagger.load(path)

    return save


@pytest.mark.parametrize(
    "arguments", [{}, {"features": "keerthi-2", "l1": 0.1}, {"features": "keerthi-5", "order": 2}]
)
def test_dicts_get_the_same_answers_straight_and_as_sequences(arguments, saved, monkeypatch):
    monkeypatch.setattr(labeller, "_BATCH_CELLS", 1)  # several batches
    straight = saved(CRF(**arguments).fit(as_dicts(TOKENS), TAGS))
    long_way = pickle.loads(pickle.dumps(straight))
    long_way._dict_lattices = None
    X = [[], *as_dicts(NEW), []]
    fixed = [
        [TAGS[0][0] if t == 0 and s % 3 else None for t in range(len(x))] for s, x in enumerate(X)
    ]
    for asked in ({}, {"fixed": fixed, "threads": 2}):
        assert straight.predict(X, **asked) == long_way.predict(X, **asked)
        found, wanted = (
            np.vstack(each.predict_marginals(X, **asked)) for each in (straight, long_way)
        )
        assert found == pytest.approx(wanted, abs=1e-5)
    assert straight._dict_lattices
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda x: straight.predict([x])[0], X)) == straight.predict(X)


def test_raw_text_is_tagged_and_tokenised_as_in_training(saved):
    texts = [f"{name} flew to Saint-Denis." for name in ("Ada", "Bob", "Eve") * 5]
    model = CRF(parts=[Choose(effort="none")])
    tagger = saved(model.fit_spans(texts, [[(0, 3, "name"), (12, 23, "place")]] * len(texts)))
    assert tagger.tokenize(texts[0]) == ["Ada", "flew", "to", "Saint", "-", "Denis", "."]
    assert [span[:3] for span in tagger.tag(texts[0])] == [(0, 3, "name"), (12, 23, "place")]
    assert tagger.tag([texts[0], ""]) == [model.tag(texts[0]), []]
    assert tagger.predict([tagger.tokenize(texts[0])])[0][:2] == ["B-name", "O"]
    with pytest.raises(InputError, match="give a string"):
        tagger.tokenize(texts)


@pytest.mark.parametrize("form", [list, as_dicts])
def test_a_model_predicts_from_read_only_arrays_and_its_pickle_does_not_grow(form, tmp_path):
    model = CRF().fit(form(TOKENS), TAGS)
    size, wanted = len(pickle.dumps(model._model.labeller.decoder)), model.predict(form(NEW))
    assert len(pickle.dumps(model._model.labeller.decoder)) == size
    joblib.dump(model, tmp_path / "model")
    assert joblib.load(tmp_path / "model", mmap_mode="r").predict(form(NEW)) == wanted


@pytest.mark.parametrize(
    "path", sorted(TESTS.glob("storage/version2/*.model")), ids=lambda p: p.stem
)
def test_every_kind_of_model_predicts_from_read_only_arrays(path, tmp_path):
    expected = json.loads(path.with_suffix(".json").read_text("utf-8"))
    X, tagger = FORMS[expected.get("form", "arrays")](expected["X"]), Tagger.load(path)
    tagger.predict(X)  # whatever that caches is pickled too
    joblib.dump(tagger, tmp_path / "tagger")
    assert joblib.load(tmp_path / "tagger", mmap_mode="r").predict(X) == expected["labels"]


def test_the_manuals_example_runs(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    page = (TESTS.parent / "docs/guides/serving.md").read_text("utf-8")
    exec(re.findall(r"```python\n(.*?)```", page, re.DOTALL)[0], {})
    assert capsys.readouterr().out.endswith("[['B-name', 'O', 'O', 'B-place']]\n")


def test_likely_mistakes_get_a_remedy():
    with pytest.raises(InputError, match=r"Tagger\.load\(path\)"):
        Tagger("my.model")
    tagger = Tagger.load(TESTS / "storage/version2/raw-names.model")
    for threads in (None, "2", 0):
        for ask in (partial(tagger.tag, "a"), partial(tagger.predict, [["a"]])):
            with pytest.raises(InputError, match=r"threads: .* use a whole number"):
                ask(threads=threads)
