"""What one run writes, read back as its users would read it."""

import csv
import json
import os
import re
import shutil
import subprocess
from base64 import b64decode
from dataclasses import replace
from html.parser import HTMLParser
from xml.etree import ElementTree

import numpy as np
import pytest
from scipy.sparse import csr_array

from svmcrf.arrays import offsets_of
from svmcrf.data.sequences import UNKNOWN, Column, Sequences, SparseRows
from svmcrf.errors import InputError
from svmcrf.evaluation.csv_files import write_item_files, write_plot_data
from svmcrf.evaluation.disagreements import disagreements
from svmcrf.evaluation.durations import durations
from svmcrf.evaluation.examples import outcomes
from svmcrf.evaluation.metrics import measure
from svmcrf.evaluation.pages import write_examples
from svmcrf.evaluation.predictions import PooledPredictions, Predictions
from svmcrf.evaluation.report import ReportHeader, write_report
from svmcrf.evaluation.results import Curve, FoldResult, Result
from svmcrf.evaluation.run_summary import closing_table, metrics_json
from svmcrf.evaluation.span_errors import span_errors
from svmcrf.evaluation.timelines import timelines
from svmcrf.evaluation.unit_metrics import by_sequence

PER_ITEM = ["accuracy_per_char"]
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
    names = Column.of([labels[sequence % len(labels)] for sequence in range(count)])
    origins = {"groups": names, "names": names, "files": names, "lines": np.arange(items) + 2}
    return Sequences(offsets_of([length] * count), numbers, text=words, labels=truth, **origins)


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
        guess, sure = misread(part.truth, 7), np.linspace(0.5, 1, part.items)
        predictions.append(Predictions(tested, guess, misread(part.truth, 4), sure, fold=number))
        metrics = measure(part.truth, guess, part.offsets, confidence=sure)
        measured.append(
            FoldResult(number, metrics, Curve("sgd", "loss", (9.0, 3.0, 2.5), converged))
        )
    return Result("mine", "folds", method, "chain", tuple(measured)), PooledPredictions(
        data, predictions
    )


def scored(*accuracies, **published):
    folds = (FoldResult(n, {"accuracy_per_char": value}) for n, value in enumerate(accuracies))
    return Result("ocr", "small", "svm", "none", tuple(folds), published)


def test_metrics_json_has_the_sample_sd_and_none_for_one_split():
    assert json.loads(metrics_json(scored(0.7, 0.8, 0.9))) == {
        "accuracy_per_char": {"mean": 0.8, "sd": 0.1}
    }
    assert json.loads(metrics_json(scored(0.7))) == {"accuracy_per_char": {"mean": 0.7}}


def test_closing_table_shows_the_papers_figure_only_where_there_is_one():
    assert closing_table(
        [scored(0.7, 0.8, 0.9, accuracy_per_char=0.8257)], PER_ITEM
    ).splitlines() == [
        "Mean ± standard deviation over 3 folds:",
        "method  accuracy per character   paper",
        "svm            0.8000 ± 0.1000  0.8257",
    ]
    assert "paper" not in closing_table([scored(0.7)], PER_ITEM)


def test_only_handwriting_has_characters_and_words():
    assert "character" not in closing_table([replace(scored(0.7), dataset="mine")], PER_ITEM)


def test_plot_data_counts_every_item_and_holds_no_formula(tmp_path):
    data = sequences(AWKWARD)
    result, tested = run(data)
    write_plot_data(tmp_path, [result, scored(0.5)], tested)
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
        ({"length": 90}, None, "i"),
    ],
    ids=["handwriting", "tokens", "timelines"],
)
def test_report_stands_alone_and_shows_users_text_as_text(tmp_path, shape, image, drawn_with):
    data = sequences(AWKWARD, **shape)
    result, tested = run(data, method="_$\\frac{$<i>")
    write_report(
        tmp_path / "report.html",
        [result],
        replace(tested, image=image),
        ReportHeader(AWKWARD, AWKWARD[0], {"a": AWKWARD[0]}, AWKWARD),
    )
    page = Page(tmp_path / "report.html")
    assert drawn_with in page.tags
    assert "script" not in page.tags
    assert set(AWKWARD) <= set(page.texts)
    assert all(source.startswith("data:") for source in page.sources)
    assert result.name in page.charts()[-2]


@pytest.mark.parametrize("gave_spans", [True, False])
def test_a_report_on_spans_leads_with_them_and_shows_tags_only_to_who_gave_tags(
    tmp_path, gave_spans
):
    data = sequences(["B-PER", "I-PER", "O", "B-ORG"], length=300)
    words = {"word": Column(data.truth.codes, ("Ann", "Lee", "of", "Acme"))}
    result, tested = run(replace(data, text=words, names=None, groups=None, files=None))
    folds = [replace(fold, span_confidence=fold.confidence) for fold in tested.folds]
    header = ReportHeader(gave_spans=gave_spans)
    write_report(tmp_path / "r", [result], replace(tested, folds=folds), header)
    text = " ".join(Page(tmp_path / "r").texts)
    assert text.index("span F1") < text.index("Types of span") < text.index("Metrics")
    assert ("B-PER" in text) != gave_spans
    assert "Calibration of spans" in text and "nothing about the spans that were missed" in text
    assert "Timelines" not in text and "commonest label" not in text
    assert "pooled over 2 folds" in text and "per fold: mean" in text


def test_report_bytes_do_not_depend_on_timings(tmp_path):
    data = sequences("abc")
    result, tested = run(data)
    slow = tuple(replace(fold, seconds={"crf": 99.0}, megabytes=500.0) for fold in result.folds)
    for name, each in ("a", result), ("b", replace(result, folds=slow)):
        write_report(tmp_path / name, [each, scored(0.5, 0.6)], replace(tested, image=(3, 2)))
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()


@pytest.mark.parametrize("converged", [True, False])
def test_a_solver_that_stopped_early_is_flagged(tmp_path, converged):
    data = sequences("abc")
    result, tested = run(data, converged=converged)
    write_report(tmp_path / "report.html", [result], tested)
    page = Page(tmp_path / "report.html")
    assert ("not converged" in page.charts()[-1]) != converged
    for text in " ".join(page.texts), closing_table([result], PER_ITEM):
        assert ("did not converge on 2 of 2 folds" in text) != converged


def test_report_lists_hundreds_of_labels_in_a_small_file(tmp_path):
    labels = [f"label {number}" for number in range(600)]
    data = sequences(labels, length=5000, count=2)
    result, tested = run(data, folds=1)
    write_report(tmp_path / "report.html", [result], tested)
    assert set(labels) <= set(Page(tmp_path / "report.html").texts)
    assert (tmp_path / "report.html").stat().st_size < 1_000_000


def test_report_of_one_item_with_no_first_stage_and_no_curve(tmp_path):
    data = sequences("a", length=1, count=1, text=True, columns=0)
    write_report(
        tmp_path / "r",
        [scored(1.0)],
        PooledPredictions(data, [Predictions(np.arange(1), data.truth)]),
    )
    page = Page(tmp_path / "r")
    assert "Wholly right" in page.texts
    assert not page.charts()


def test_examples_are_grouped_by_what_the_second_stage_changed():
    data = sequences("ab", length=2, count=5)
    first, second = Column.of("ab" "aa" "ab" "bb"), Column.of("ab" "ab" "ba" "aa")  # fmt: skip
    found = outcomes(data, Predictions(np.arange(1, 5), second, first), None, each=3, items=9)
    assert {
        outcome.title: ["".join(example.labellings["two-stage"]) for example in outcome.examples]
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
    assert example.tokens[example.labellings["predicted"].index("b")] == "71"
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
    predictions = run(data)[1].folds[0]
    write_examples(tmp_path / "words.svg", data, predictions, (3, 2))
    texts = set(ElementTree.parse(tmp_path / "words.svg").getroot().itertext())
    assert {"true", "first stage", "two-stage", "<", "&"} <= texts
    with pytest.raises(InputError, match="6 columns are not a 16 x 8 image"):
        write_examples(tmp_path / "words.svg", data, predictions, (16, 8))


def one_fold(truth, predicted, lengths=None, confidence=None, **fields):
    """Sequences with these labels, of which `?` is unknown, and no inputs."""
    labels = Column.of([UNKNOWN if label == "?" else label for label in truth])
    numbers = fields.pop("numbers", np.zeros((len(truth), 0), np.float32))
    data = Sequences(offsets_of(lengths or [len(truth)]), numbers, labels=labels, **fields)
    sure = None if confidence is None else np.array(confidence)
    return PooledPredictions(
        data, [Predictions(np.arange(len(data)), Column.of(predicted), None, sure)]
    )


def test_tables_carry_each_items_origin_and_each_parts_figures(tmp_path):
    origins = {"names": ["=walk", "run"], "files": ["a.csv", "b.csv"], "groups": ["ann", "ann"]}
    origins["times"] = ["0.5", "1.0", "1.5", "-2", "-1"]
    columns = {name: Column.of(values) for name, values in origins.items()}
    tested = one_fold("ab?aa", "abbab", [3, 2], [0.9] * 5, lines=np.arange(2, 7), **columns)
    write_item_files(tmp_path, tested)
    assert (tmp_path / "predictions.csv").read_text().splitlines()[::3] == [
        "fold,sequence,position,label,predicted,confidence,file,line,name,group,time",
        "0,0,2,,b,0.9,a.csv,4,'=walk,ann,1.5",
    ]
    each, (group,) = (
        list(csv.DictReader((tmp_path / f"{name}.csv").read_text().splitlines()))
        for name in ("sequences", "groups")
    )
    assert [(row["name"], row["items"], row["accuracy"]) for row in each] == [
        ("'=walk", "2", "1.0"),
        ("run", "2", "0.5"),
    ]
    readings = tested.comparison
    whole = measure(readings.truth, readings.predicted, readings.offsets, scale=readings.scale)
    for name in whole.keys() - {"accuracy_per_char", "unlabelled_items"}:
        assert float(group[name]) == pytest.approx(whole[name], abs=1e-6)


def test_span_errors_are_told_apart():
    truth = ["B-A", "O", "O", "B-A", "B-A", "I-A", "O", "B-B"]
    predicted = ["O", "B-A", "O", "B-B", "B-A", "O", "O", "B-B"]
    kinds = span_errors(one_fold(truth, predicted, text={"w": Column.of("stuvwxyz")}), each=2)
    shown = {
        kind.title: [(p.text, p.type) for line in s.labellings.values() for p in line if p.shown]
        for kind in kinds
        for s in kind.sentences
    }
    assert [kind.count for kind in kinds] == [1] * 5
    assert shown == {
        "Missed": [("s", "A")],
        "Spurious": [("t", "A")],
        "Wrong type": [("v", "A"), ("v", "B")],
        "Wrong boundary": [("w x", "A"), ("w", "A")],
        "Right": [("z", "B"), ("z", "B")],
    }


def test_disagreements_are_stretches_with_their_lines_the_surest_first():
    sure = [0.6, 0.8, 1, 1, 0.95, 0.99, 1]
    tested = one_fold("aaaaaa?", "bbaabbb", [5, 2], sure, lines=np.arange(10, 17))
    found = [(each.lines, each.confidence) for each in disagreements(tested, most=9)]
    assert found == [("15", 0.99), ("14", 0.95), ("10 to 11", 0.7)]


def test_a_timeline_is_drawn_to_the_scale_of_its_times_and_shows_the_worst_first():
    times = Column.of(["10", "20", "30", "40", "10", "11", "12", "40"])
    numbers = np.array([[0, 1, np.nan, 3] * 2], np.float32).T
    tested = one_fold("aabbaab?", "aabbbbbb", [4, 4], times=times, numbers=numbers)
    worst, typical = timelines(tested, by_sequence(tested))
    assert (worst.place, typical.place) == ("sequence 1", "sequence 0")
    assert worst.bands["true"].captions == [(0, 50, "a"), (50, 700, "b")]
    assert dict(worst.ticks)[500] == "30"
    assert worst.inputs["column 1"].count("M") == 2  # broken at the missing value


def test_a_pause_in_a_recording_is_left_blank():
    tested = one_fold("aaaaaa", "aaaaaa", times=Column.of(["0", "1", "2", "98", "99", "100"]))
    (line,) = timelines(tested, by_sequence(tested))
    assert line.pauses == "M25.0 0H816.7V100H25.0z"  # from 3 to 98, of 120


def test_durations_are_in_seconds_where_times_are_dates():
    times = Column.of([f"2024-05-01 10:0{minute}:00" for minute in range(5)])
    found = durations(one_fold("aaabb", "ababb", times=times))
    assert found.unit == "seconds"
    assert found.by_label.rows == [["a", "1", "2", "180", "60"], ["b", "1", "2", "120", "90"]]


def test_the_report_shows_what_selection_tried_and_chose(tmp_path):
    result, tested = run(sequences("abc", text=True, columns=0))
    trials = [({"crf.sigma": 1}, 0.25), ({"crf.sigma": 2}, 0.125)]
    folds = tuple(replace(f, trials=trials, won=[{"crf.sigma": 2}]) for f in result.folds)
    write_report(tmp_path / "r", [replace(result, folds=folds)], tested)
    text = " ".join(filter(None, Page(tmp_path / "r").texts))
    assert "crf.sigma: 1 0.2500 0 of 2 crf.sigma: 2 0.1250 2 of 2" in text


@pytest.mark.parametrize("labels", ["abc", ["B-X", "I-X", "O"]], ids=["signal", "spans"])
def test_a_million_items_make_a_small_report(tmp_path, labels):
    rng = np.random.default_rng(0)
    truth = Column(rng.integers(0, 3, 10**6, np.int32), tuple(labels))
    words = {} if labels == "abc" else {"word": Column(truth.codes, ("x" * 10**5, "y", "z"))}
    numbers = rng.random((10**6, 0 if words else 2), np.float32)
    data = Sequences(offsets_of([10**5] * 10), numbers, text=words, labels=truth)
    predictions = Predictions(np.arange(10), misread(truth, 5), confidence=rng.random(10**6))
    write_report(tmp_path / "r", [scored(0.8)], PooledPredictions(data, [predictions]))
    assert (tmp_path / "r").stat().st_size < 1_000_000


BROWSER = next(filter(None, map(shutil.which, ("chromium", "chromium-browser"))), None)
PROBE = """<script>addEventListener("load", () => document.title = JSON.stringify({
  overflow: document.documentElement.scrollWidth > document.documentElement.clientWidth,
  charts: [...document.images].map(image => image.naturalWidth > 0),
  bands: [...document.querySelectorAll(".band path")].map(path => path.getBBox().width > 0),
  requests: performance.getEntriesByType("resource").length,
  scripts: document.scripts.length,
}))</script>"""


@pytest.mark.skipif(not BROWSER, reason="no Chromium")
def test_a_browser_draws_the_report_within_a_narrow_window(tmp_path):
    result, tested = run(sequences([*AWKWARD, "long" * 50], length=90))
    write_report(tmp_path / "r.html", [result], tested, header=ReportHeader(warnings=["long" * 50]))
    with (tmp_path / "r.html").open("a") as page:
        page.write(PROBE)
    flags = ["headless", "disable-gpu", "disable-quic", "no-first-run", "disable-sync"]
    flags += ["disable-background-networking", "disable-component-update", "dump-dom"]
    flags += ["window-size=500,800", f"user-data-dir={tmp_path / 'profile'}"]
    flags += ["no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0)
    command = [BROWSER, *(f"--{flag}" for flag in flags), (tmp_path / "r.html").as_uri()]
    shown = subprocess.run(command, capture_output=True, text=True, timeout=180, check=True).stdout
    seen = json.loads(re.search("<title>(.*?)</title>", shown)[1])
    assert set(seen.pop("bands")) == {True}
    assert set(seen.pop("charts")) == {True}
    assert seen == {"overflow": False, "requests": 0, "scripts": 1}
