"""Released models, one of every kind, give the answers that their release gave.

Release 0.1 wrote `version1/`, and release 0.2 wrote `version2/`. These tests use only the public
interface, so that they hold however the package is rearranged.
"""

import json
import zipfile
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest
from storage.released_inputs import FORMS

from svmcrf import compat, load
from svmcrf.cli import main

HERE = Path(__file__).parent
ENCODER_MODEL = HERE / "version2/encoder/names.model"
# Kinds that the pipeline's cache holds, and a model file never does.
ONLY_CACHED = {"confidence", "part", "parts", "scores", "sequences", "shard", "viewers"}
ONLY_CACHED |= {"fold-scores"}
# Kinds that joined format 2 after release 0.2, and so are in none of its models.
ADDED_LATER = {"channel", "framing", "profile", "pose-view", "tcn", "tcn-inputs", "tcn-weights"}


def each_file(*patterns):
    paths = sorted(path for pattern in patterns for path in HERE.glob(f"version*/{pattern}"))
    assert paths, patterns
    return pytest.mark.parametrize("path", paths, ids=lambda p: p.relative_to(HERE).as_posix())


def recorded(path):
    return json.loads(path.with_suffix(".json").read_text("utf-8"))


def typed(labels):
    """Each label with its type, since 1, 1.0 and True are equal."""
    return [(type(label), label) for label in labels]


def check(model, expected):
    X = FORMS[expected.get("form", "arrays")](expected["X"])
    assert list(map(typed, model.predict(X))) == list(map(typed, expected["labels"]))
    if "classes" in expected:
        assert list(model.classes_) == expected["classes"]
    if "marginals" in expected:
        found = np.vstack(model.predict_marginals(X))
        assert found == pytest.approx(np.vstack(expected["marginals"]), abs=1e-4)
    if "values" in expected:
        found = [value for best in model.predict_n_best(X, 2) for _, value in best]
        assert found == pytest.approx(expected["values"], rel=1e-3, abs=1e-4)
    if "spans" in expected:
        for found, spans in zip(model.tag(expected["texts"]), expected["spans"], strict=True):
            assert list(map(list, found)) == [pytest.approx(span, abs=1e-4) for span in spans]


@each_file("*.model", "*.crfsuite")
def test_it_predicts_the_same_saved_again_or_not(path, tmp_path):
    check(load(path), recorded(path))
    load(path).save(tmp_path / "again")
    check(load(tmp_path / "again"), recorded(path))


@each_file("*.crfsuite")
def test_the_compatible_estimator_opens_its_crfsuite_files(path):
    model, expected = compat.CRF(model_filename=path), recorded(path)
    assert list(map(list, model.predict(expected["X"]))) == expected["labels"]
    items = [item for each in model.predict_marginals(expected["X"]) for item in each]
    found = np.array([[item[label] for label in expected["classes"]] for item in items])
    assert found == pytest.approx(np.vstack(expected["marginals"]), abs=1e-4)


def test_a_model_with_an_encoder_loads_without_it():
    assert list(load(ENCODER_MODEL).classes_) == recorded(ENCODER_MODEL)["classes"]


@pytest.mark.skipif(not find_spec("transformers"), reason="needs the extra `encoder`")
def test_a_model_with_an_encoder_predicts_the_same(monkeypatch):
    monkeypatch.setenv("SVMCRF_ENCODER", str(ENCODER_MODEL.with_name("bert")))
    check(load(ENCODER_MODEL), recorded(ENCODER_MODEL))


@each_file("files/*.model")
def test_it_reads_and_tags_files_as_it_did(path, capsys):
    data = path.with_suffix("")
    assert main(["tag", str(path), str(data)]) == 0
    found, expected = capsys.readouterr().out, path.with_suffix(".tagged").read_text("utf-8")
    if data.suffix == ".jsonl":  # a confidence's last digit may differ between processors
        found = [json.loads(line) for line in found.splitlines()]
        expected = [json.loads(line, parse_float=roughly) for line in expected.splitlines()]
    assert found == expected


def roughly(number):
    return pytest.approx(float(number), abs=2e-4)


def test_every_kind_of_format_2_that_a_model_can_hold_is_among_them():
    held = set()

    def note_kind(record):
        if record.keys() == {"kind", "fields"}:
            held.add(record["kind"])

    for path in (HERE / "version2").rglob("*.model"):
        with zipfile.ZipFile(path) as archive:
            json.loads(archive.read("header.json"), object_hook=note_kind)
    kinds = json.loads((HERE / "version2/schema.json").read_text("utf-8"))
    assert kinds.keys() - held == ONLY_CACHED | ADDED_LATER
