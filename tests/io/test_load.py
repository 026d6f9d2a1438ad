import gzip
import os
import pickle
import subprocess
import sys
import zipfile

import numpy as np
import pytest

from svmcrf.errors import InputError
from svmcrf.io.datasets import load, ocr
from svmcrf.io.datasets.catalogue import MIRROR_VARIABLE, OCR_WHEEL
from svmcrf.io.datasets.load import load_dataset

real = pytest.mark.skipif(not os.environ.get(MIRROR_VARIABLE), reason="needs the data mirror")


def write_wheel(path, content):
    # NumPy 1, which made the real wheel, had no underscore in this module's name.
    pickled = pickle.dumps(content, protocol=3).replace(b"numpy._core", b"numpy.core")
    with zipfile.ZipFile(path, "w") as wheel:
        wheel.writestr("pystruct/datasets/letters.pickle", pickled)
    return path


def test_both_forms_of_ocr_give_the_same_arrays(tmp_path):
    pixels = np.random.default_rng(0).integers(0, 2, (3, 128), np.uint8)
    heads = ["1\tb\t2\t1\t1\t7", "2\tz\t-1\t1\t2\t7", "3\ta\t-1\t2\t1\t0"]
    with gzip.open(tmp_path / "letters.gz", "wt") as file:
        for head, row in zip(heads, pixels, strict=True):
            print(head, *row, "", sep="\t", file=file)
    labels = [np.array([1, 25]), np.array([0])]
    words = {"data": [pixels[:2], pixels[2:]], "labels": labels, "folds": np.array([7, 0])}
    wheel = write_wheel(tmp_path / "letters.whl", words)
    for data in (ocr.parse_letters(tmp_path / "letters.gz"), ocr.parse_wheel(wheel)):
        assert data.split(data.truth.strings()) == [["b", "z"], ["a"]]
        assert data.folds.tolist() == [7, 0]
        assert np.array_equal(data.numbers, pixels)


def test_the_wheel_may_hold_only_arrays(tmp_path):
    with pytest.raises(InputError, match=r"builtins\.range"):
        ocr.parse_wheel(write_wheel(tmp_path / "other.whl", {"data": range(3)}))


@pytest.mark.parametrize(
    ("source", "mirror", "held", "wanted"),
    [
        ("auto", "", None, "wheel"),
        ("auto", "copies", None, "letters"),
        ("auto", "copies", "wheel", "wheel"),
        ("auto", "", "letters", "letters"),
        ("index", "copies", "letters", "wheel"),
        ("original", "", "wheel", "letters"),
    ],
)
def test_ocr_source(tmp_path, monkeypatch, source, mirror, held, wanted):
    def form(file):
        return "wheel" if file == OCR_WHEEL else "letters"

    def fetch(file, folder, mirror):
        raise LookupError(form(file))

    monkeypatch.setenv(MIRROR_VARIABLE, mirror)
    monkeypatch.setattr(load, "is_intact", lambda file, _: form(file) == held)
    monkeypatch.setattr(load, "fetch", fetch)
    with pytest.raises(LookupError, match=wanted):
        load_dataset("ocr", tmp_path, source)


def test_references_keep_ampersands_and_drop_untagged_stops(tmp_path):
    path = tmp_path / "references.txt"
    path.write_text("<author> A. & B, </author> <date> 1992 </date>.\n<title> On x </title>\n")
    data = load.parse_references(path)
    assert data.split(data.text["token"].strings()) == [["A.", "&", "B,", "1992"], ["On", "x"]]
    assert data.truth.strings() == ["author"] * 3 + ["date", "title", "title"]


def test_unknown_names_are_refused_with_the_choices(tmp_path):
    with pytest.raises(InputError, match=r"ocr, cora, ewt, conll2000, .*gesture"):
        load_dataset("OCR", tmp_path)
    with pytest.raises(InputError, match="auto, index, original"):
        load_dataset("ocr", tmp_path, "web")


def test_the_catalogue_imports_no_numpy():
    code = "import sys, svmcrf.io.datasets.catalogue; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@real
@pytest.mark.parametrize(
    ("name", "sequences", "items", "labels", "numbers", "text", "folds"),
    [
        ("ocr", 6877, 52152, 26, 128, [], [626, 704, 684, 698, 693, 651, 739, 717, 690, 675]),
        ("cora", 500, 11604, 13, 0, ["token"], None),
        ("ewt", 14621, 229671, 49, 0, ["FORM"], [12544, 2077]),
        ("conll2000", 10948, 259104, 23, 0, ["0", "1"], [8936, 2012]),
        ("gesture", 7, 9901, 5, 18, [], None),
    ],
)
def test_real_sizes(tmp_path, name, sequences, items, labels, numbers, text, folds):
    data = load_dataset(name, tmp_path)
    assert (len(data), data.items, len(data.truth.distinct())) == (sequences, items, labels)
    assert (data.numbers.shape[1], list(data.text)) == (numbers, text)
    assert folds == (None if data.folds is None else np.bincount(data.folds).tolist())


@real
def test_gesture_is_grouped_by_person(tmp_path):
    assert "".join(load_dataset("gesture", tmp_path).groups.strings()) == "aaabbcc"


@real
@pytest.mark.parametrize(
    ("name", "parts", "items", "labels"),
    [
        ("wnut17", [3394, 1287, 1009], 101_857, 13),
        ("ncbi-disease", [5424, 940, 923], 184_167, 3),
        ("snips", [13_084, 700, 700], 130_438, 72),
    ],
)
def test_the_sets_of_names_have_their_published_parts(tmp_path, name, parts, items, labels):
    data = load_dataset(name, tmp_path)
    assert np.bincount(data.folds).tolist() == parts
    assert (data.items, len(data.truth.distinct())) == (items, labels)
