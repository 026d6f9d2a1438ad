"""What one run writes, read back as its users would read it."""

import csv
import json
import re
from base64 import b64decode
from dataclasses import replace
from html.parser import HTMLParser
from xml.etree import ElementTree

import numpy as np
import pytest
from scipy.sparse import csr_array

from svmcrf.arrays import offsets_of
from svmcrf.data.sequences import Column, Sequences, SparseRows
from svmcrf.errors import InputError
from svmcrf.evaluation.examples import outcomes
from svmcrf.evaluation.metrics import measure
from svmcrf.evaluation.pictures import write_examples
from svmcrf.evaluation.plot_data import write_plot_data
from svmcrf.evaluation.predictions import Predictions
from svmcrf.evaluation.report import write_report
from svmcrf.evaluation.results import Curve, Fold, Result
from svmcrf.evaluation.run import closing_table, metrics_json

AWKWARD = ["<script>x</script>", '"><b>', "$\\frac{$", "=1+1", "{{ 7*7 }}", "名詞"]


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.texts, self.sources = [], [], []
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)
        self.sources += [value for name, value in attrs if name in ("src", "href")]

    def handle_data(self, data):
        self.texts.append(data.strip())

    def charts(self):
        """The text in each chart."""
        files = (b64decode(source.split(",")[1]) for source in self.sources)
        return ["".join(ElementTree.fromstring(file).itertext()) for file in files]


def sequences(labels, length=5, count=8, columns=6, text=False):
    items = length * count
    truth = Column.of([labels[item % len(labels)] for item in range(items)])
    numbers = np.random.default_rng(0).integers(0, 2, (items, columns)).astype(np.float32)
    words = {"word": truth} if text else {}
    return Sequences(offsets_of([length] * count), numbers, text=words, labels=truth)


def misread(truth, every):
    codes = truth.codes.copy()
    codes[::every] = (codes[::every] + 1) % len(truth.values)
    return Column(codes, truth.values)


def run(data, method="svm+crf", folds=2, converged=True):
    """A result and its predictions, with a wrong label every seven items."""
    measured, predictions = [], []
    for number in range(folds):
        tested = np.arange(number, len(data), folds)
        part = data.take(tested)
        predictions.append(Predictions(tested, misread(part.truth, 7), misread(part.truth, 4)))
        metrics = measure(part.truth, predictions[-1].predicted, part.offsets)
        measured.append(Fold(number, metrics, Curve("sgd", "loss", (9.0, 3.0, 2.5), converged)))
    return Result("mine", "folds", method, "chain", tuple(measured)), predictions


def scored(*accuracies, **published):
    folds = (Fold(n, {"accuracy_per_char": value}) for n, value in enumerate(accuracies))
    return Result("ocr", "small", "svm", "none", tuple(folds), published)


def test_metrics_json_has_the_sample_sd_and_none_for_one_split():
    assert json.loads(metrics_json(scored(0.7, 0.8, 0.9))) == {
        "accuracy_per_char": {"mean": 0.8, "sd": 0.1}
    }
    assert json.loads(metrics_json(scored(0.7))) == {"accuracy_per_char": {"mean": 0.7}}


def test_closing_table_shows_the_papers_figure_only_where_there_is_one():
    assert closing_table([scored(0.7, 0.8, 0.9, accuracy_per_char=0.8257)]).splitlines() == [
        "method  accuracy per character   paper",
        "svm            0.8000 ± 0.1000  0.8257",
    ]
    assert "paper" not in closing_table([scored(0.7)])


def test_plot_data_counts_every_item_and_holds_no_formula(tmp_path):
    data = sequences(AWKWARD)
    result, predictions = run(data)
    write_plot_data(tmp_path, result, [scored(0.5)], data, predictions)
    accuracy, training, confusion = (
        list(csv.DictReader((tmp_path / f"{name}.csv").read_text(encoding="utf-8").splitlines()))
        for name in ("accuracy", "training", "confusion")
    )
    assert [row["method"] for row in accuracy] == ["svm+crf chain", "svm+crf chain", "svm"]
    assert [row["value"] for row in training if row["fold"] == "1"] == ["9.0", "3.0", "2.5"]
    assert sum(int(row["count"]) for row in confusion) == data.items
    assert sum(int(row["count"]) for row in confusion if row["actual"] != row["predicted"]) == 6
    assert {row["actual"] for row in confusion} == {*AWKWARD, "'=1+1"} - {"=1+1"}


@pytest.mark.parametrize(
    ("shape", "image", "drawn_with"),
    [
        ({}, (3, 2), "path"),
        ({"text": True, "columns": 0}, None, "b"),
        ({"length": 90}, None, "rect"),
    ],
    ids=["handwriting", "tokens", "ribbons"],
)
def test_report_stands_alone_and_shows_users_text_as_text(tmp_path, shape, image, drawn_with):
    data = sequences(AWKWARD, **shape)
    result, predictions = run(data, method="_$\\frac{$<i>")
    write_report(tmp_path / "report.html", result, [], data, predictions, image)
    page = Page(tmp_path / "report.html")
    assert drawn_with in page.tags
    assert "script" not in page.tags
    assert set(AWKWARD) <= set(page.texts)
    assert all(source.startswith("data:") for source in page.sources)
    assert result.name in page.charts()[0]


def test_report_bytes_do_not_depend_on_timings(tmp_path):
    data = sequences("abc")
    result, predictions = run(data)
    slow = tuple(replace(fold, seconds={"crf": 99.0}, megabytes=500.0) for fold in result.folds)
    for name, each in ("a", result), ("b", replace(result, folds=slow)):
        write_report(tmp_path / name, each, [scored(0.5, 0.6)], data, predictions, (3, 2))
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()


@pytest.mark.parametrize("converged", [True, False])
def test_a_solver_that_stopped_early_is_flagged(tmp_path, converged):
    data = sequences("abc")
    result, predictions = run(data, converged=converged)
    write_report(tmp_path / "report.html", result, [], data, predictions)
    page = Page(tmp_path / "report.html")
    assert ("not converged" in page.charts()[1]) != converged
    for text in " ".join(page.texts), closing_table([result]):
        assert ("did not converge on 2 of 2 folds" in text) != converged


def test_report_lists_hundreds_of_labels_in_a_small_file(tmp_path):
    labels = [f"label {number}" for number in range(600)]
    data = sequences(labels, length=5000, count=2)
    result, predictions = run(data, folds=1)
    write_report(tmp_path / "report.html", result, [], data, predictions)
    assert set(labels) <= set(Page(tmp_path / "report.html").texts)
    assert (tmp_path / "report.html").stat().st_size < 1_000_000


def test_report_of_one_item_with_no_first_stage_and_no_curve(tmp_path):
    data = sequences("a", length=1, count=1)
    write_report(tmp_path / "r", scored(1.0), [], data, [Predictions(np.arange(1), data.truth)])
    page = Page(tmp_path / "r")
    assert "Wholly right" in page.texts
    assert len(page.charts()) == 1


def test_examples_are_grouped_by_what_the_second_stage_changed():
    data = sequences("ab", length=2, count=5)
    first, second = Column.of("ab" "aa" "ab" "bb"), Column.of("ab" "ab" "ba" "aa")  # fmt: skip
    found = outcomes(data, Predictions(np.arange(1, 5), second, first), None, each=3, items=9)
    assert {
        outcome.title: ["".join(example.readings["two-stage"]) for example in outcome.examples]
        for outcome in found
    } == {
        "The second stage makes fewer errors": ["ab"],
        "The second stage makes more errors": ["ba"],
        "Both stages make as many errors": ["aa"],
        "Both stages are right": ["ab"],
    }


def test_a_long_example_is_cut_around_its_first_error():
    data = sequences("a", length=100, count=1)
    predictions = Predictions(np.arange(1), Column.of("a" * 70 + "b" + "a" * 29))
    (example,) = outcomes(data, predictions, None, each=1, items=8)[0].examples
    assert example.tokens[example.readings["predicted"].index("b")] == "71"
    assert len(example.tokens) == 8


@pytest.mark.parametrize("sparse", [False, True])
def test_drawings_ink_exactly_the_pixels_that_are_on(sparse):
    data = sequences("ab", count=1, columns=128)
    given = replace(data, numbers=SparseRows.of(csr_array(data.numbers))) if sparse else data
    (outcome,) = outcomes(given, Predictions(np.arange(1), data.truth), (16, 8), each=1, items=9)
    for drawing, pixels in zip(outcome.examples[0].drawings, data.numbers, strict=True):
        inked = np.zeros((16, 8))
        for left, row, right in re.findall(r"M(\d+) (\d+)H(\d+)", drawing.paths[-1]):
            inked[int(row), int(left) : int(right)] = 1
        assert inked.ravel().tolist() == pixels.tolist()


def test_the_picture_is_an_svg_file_with_the_three_readings(tmp_path):
    data = sequences(["<", "&", "a"])
    predictions = run(data)[1][0]
    write_examples(tmp_path / "words.svg", data, predictions, (3, 2))
    texts = set(ElementTree.parse(tmp_path / "words.svg").getroot().itertext())
    assert {"true", "first stage", "two-stage", "<", "&"} <= texts
    with pytest.raises(InputError, match="6 columns are no 16 x 8 image"):
        write_examples(tmp_path / "words.svg", data, predictions, (16, 8))
