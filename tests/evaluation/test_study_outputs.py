"""A study's folder, on figures small enough to check by hand."""

import csv
import re
from dataclasses import replace
from xml.etree import ElementTree

import pytest

from svmcrf.evaluation.results import FoldResult, Quoted, Result, Study
from svmcrf.evaluation.study import write_study

ACCURACY, LOSS = "accuracy_per_char", "average_loss"


def result(method, losses, features="chain", protocol="small", published=None, **by_fold):
    """`by_fold` gives further fields of FoldResult, each as a list with an entry a fold."""
    folds = tuple(
        FoldResult(
            n, {ACCURACY: 1 - loss, LOSS: loss}, **{name: v[n] for name, v in by_fold.items()}
        )
        for n, loss in enumerate(losses)
    )
    return Result("ocr", protocol, method, features, folds, published or {})


@pytest.fixture
def tables(tmp_path):
    """Writes a study, and returns the rows of the README's tables by (section, heading)."""

    def write(*results, metrics=(ACCURACY,), **more):
        write_study(tmp_path, Study("A study", results, metrics, **more))
        found = {}
        for line in (tmp_path / "README.md").read_text(encoding="utf-8").splitlines():
            if line.startswith("## "):
                section = line[3:]
            elif line.startswith("### "):
                rows = found[section, line[4:]] = []
            elif line.startswith("|") and not line.startswith("| :--"):
                rows.append([cell.strip() for cell in re.split(r"(?<!\\)\|", line)[1:-1]])
        return found

    return write


def test_table_csv(tables, tmp_path):
    tables(
        result("crf", [0.1, 0.2, 0.3], published={ACCURACY: 0.7945}),
        result("lr", [0.25], "none", "large"),
        metrics=(ACCURACY, LOSS, "span_f1"),
        quoted=(Quoted("ocr", "small", "m3n", {ACCURACY: 0.87}),),
    )
    assert (tmp_path / "table.csv").read_text().splitlines() == [
        "dataset,protocol,method,features,metric,mean,sd,published",
        "ocr,small,crf,chain,accuracy_per_char,0.8,0.1,0.7945",
        "ocr,small,crf,chain,average_loss,0.2,0.1,",
        "ocr,large,lr,none,accuracy_per_char,0.75,,",
        "ocr,large,lr,none,average_loss,0.25,,",
    ]


def test_published_and_quoted_figures_stand_beside_ours(tables):
    found = tables(
        result("crf", [0.1, 0.2, 0.3], published={ACCURACY: 0.7945}),
        result("lr", [0.25], "none"),
        quoted=(
            Quoted("ocr", "small", "m3n", {ACCURACY: 0.87}, "Taskar"),
            Quoted("ocr", "large", "cgm-3", {ACCURACY: 0.973}),
        ),
    )
    assert found == {
        ("Results", "ocr, small: accuracy per character"): [
            ["method", "features", "source", "ours", "published", "difference"],
            ["crf", "chain", "", "0.8000 ± 0.1000", "0.7945", "+0.0055"],
            ["lr", "", "", "0.7500 †", "", ""],
            ["m3n", "", "Taskar", "", "0.87", ""],
        ],
        ("Results", "ocr, large: accuracy per character"): [
            ["method", "source", "published"],
            ["cgm-3", "quoted", "0.9730"],
        ],
    }


def test_training_sizes_become_columns(tables):
    sizes = result("crf", [0.3], protocol="500"), result("crf", [0.2], protocol="1000")
    assert tables(*sizes, metrics=(LOSS,))["Results", "ocr: average loss"] == [
        ["method", "features", "500", "1000"],
        ["crf", "chain", "0.3000 †", "0.2000 †"],
    ]


@pytest.mark.parametrize(("metric", "sign"), [(ACCURACY, "+"), (LOSS, "-")])
def test_differences_are_paired_by_fold_and_a_lower_loss_wins(tables, metric, sign):
    better, baseline = result("a", [0.9, 0.1, 0.2, 0.3]), result("b", [0.0, 0.1, 0.3, 0.5])
    baseline = replace(baseline, folds=baseline.folds[:0:-1])
    found = tables(better, baseline, metrics=(metric,), comparisons=((better, baseline),))
    assert found["Paired differences", "ocr, small"][1:] == [
        ["a chain", "b chain", f"{sign}0.1000 ± 0.1000", "2 of 3, 1 tied"]
    ]


def test_choices_are_counted(tables):
    run = result("crf", [0.1] * 3, chosen=[{"crf.sigma": sigma} for sigma in (1, 3, 3)])
    assert tables(run)["Selected settings", "ocr, small"][1:] == [
        ["crf", "chain", "crf.sigma", "3 (2), 1 (1)"]
    ]


def test_validations_picks_are_judged_on_test(tables):
    found = tables(
        result("crf", [0.1, 0.1, 0.1], "f1", validation_loss=[0.2, 0.2, 0.9]),
        result("crf", [0.2, 0.2, 0.4], "f2", validation_loss=[0.3, 0.3, 0.3]),
        result("ssvm", [0.0, 0.0, 0.0], "f1", validation_loss=[0.0, 0.0, 0.0]),
    )
    assert found["Feature sets chosen by validation", "ocr"][1:] == [
        ["small", "crf", "f2", "f1", "2 of 3", "0.2000"]
    ]


def test_times_keep_the_stages_apart(tables, tmp_path):
    small = [{"svm": 1, "scores": 1, "crf": 3}, {"svm": 3, "scores": 1, "features": 1, "crf": 4}]
    found = tables(
        result("svm+crf", [0.1, 0.1], seconds=small, megabytes=[300, 1200]),
        result("svm+crf", [0.1], protocol="large", seconds=[{"svm": 27, "crf": 10}]),
        result("svm", [0.1], "none", seconds=[{"svm": 2, "crf": 0.5}]),
        seconds=90,
    )
    assert found["Time", "ocr"][1:] == [
        ["svm+crf", "chain", "3.0", "27.0", "9.0", "4.0", "10.0", "2.5"],
        ["svm", "", "2.0", "", "", "0.5", "", ""],
    ]
    assert re.search(r"1\.5 CPU minutes.*1,200 MB", (tmp_path / "README.md").read_text("utf-8"))


def test_the_plot_is_there_only_while_something_is_published(tables, tmp_path):
    tables(result("crf", [0.1], published={ACCURACY: 0.8}))
    assert "ocr, small" in "".join(
        ElementTree.parse(tmp_path / "published.svg").getroot().itertext()
    )
    tables(result("crf", [0.1]))
    assert sorted(path.name for path in tmp_path.iterdir()) == ["README.md", "table.csv"]


def test_names_stay_text(tables, tmp_path):
    found = tables(result("=a|<b>\n$", [0.1], " @[x](y)"))
    assert found["Results", "ocr, small: accuracy per character"][1][:2] == [
        r"=a\|\<b\> \$",
        r"@\[x\](y)",
    ]
    with (tmp_path / "table.csv").open(newline="") as file:
        (row,) = csv.DictReader(file)
    assert (row["method"], row["features"]) == ("'=a|<b>\n$", "' @[x](y)")
