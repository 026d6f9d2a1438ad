"""`svmcrf suggest`: its output is what `tag` writes, and can be trained on as it stands."""

import io
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from svmcrf import InputError, StructuredSVM, load
from svmcrf.cli import main
from svmcrf.io.readers import read as reading
from svmcrf.io.readers.options import ReadOptions

RATE = 10
QUICK = ["-q", "--effort", "none", "--set", "features.set=chain"]
NAMES = ["Ada", "Bob", "Cy", "Di"]


def recording(seed, rows=300):
    rng = np.random.default_rng(seed)
    state = np.repeat(rng.choice(3, rows // 15, p=[0.7, 0.2, 0.1]), 15)
    values = np.eye(3)[state, 1:] + rng.normal(0, 0.4, (rows, 2))
    labels = np.array(["quiet", "call", "song"])[state]
    return pd.DataFrame({"x": values[:, 0], "y": values[:, 1], "label": labels}).round(3)


def sentence(name, verb="ran"):
    return f"{name} {verb} to the shop"


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    """A model of recordings with a pool for it, and a model of names."""
    folder = tmp_path_factory.mktemp("suggest")
    (folder / "pool").mkdir()
    for seed, name in enumerate("abcd"):
        recording(seed).drop(columns="label").to_csv(folder / f"pool/{name}.csv", index=False)
    recording(9, 900).to_csv(folder / "train.csv", index=False)
    lines = [f"{name} B-PER\nran O\nto O\nthe O\nshop O\n\nthe O\nshop O\n\n" for name in NAMES]
    (folder / "train.conll").write_text("".join(lines * 5))
    for data, model, flags in (("csv", "signal", ["--rate", "10"]), ("conll", "names", [])):
        arguments = ["train", str(folder / f"train.{data}"), "-o", str(folder / model)]
        assert main([*arguments, *QUICK, *flags]) == 0
    return folder


def labels_of(paths, intervals, **options):
    """Read recordings as training would, and return each item's label or None."""
    options = ReadOptions(intervals=intervals, rate=RATE, **options)
    data, _ = reading.read(list(map(str, paths)), options)
    return np.where(data.truth.known(), np.array(data.truth.strings(), object), None)


def table(text):
    return pd.read_csv(io.StringIO(text))


@pytest.mark.filterwarnings("ignore:.*has no interval for")
@pytest.mark.parametrize("background", [None, "quiet"])
@pytest.mark.parametrize("to", ["csv", "audacity", "raven"])
def test_training_reads_the_stretches_and_nothing_else(svmcrf, made, to, background):
    flags = ["--budget", 200, "--stretch", 20, *(["--background", background] * bool(background))]
    result = svmcrf("suggest", made / "signal", made / "pool", *flags, "--to", to, "-o", "next")
    assert "10 stretches of up to 20 items (2 s) in 4 recordings" in result.err
    labels = labels_of([made / "pool"], "next", background=background)
    asked = np.not_equal(labels, None)
    tagged = table(svmcrf("tag", made / "signal", made / "pool").out)["prediction"]
    assert asked.sum() == 200 and (labels[asked] == tagged[asked]).all()
    assert min(np.unique(labels[asked], return_counts=True)[1]) > 200 / 6  # `song` is a tenth
    training = ["--intervals", "next", "--rate", RATE, *flags[4:], *QUICK]
    assert not svmcrf("train", made / "pool", "-o", "again", *training).status


@pytest.mark.filterwarnings("ignore:.*has no interval for")
@pytest.mark.parametrize(("to", "output"), [("audacity", "round"), ("csv", None)])
def test_rounds_skip_and_keep_the_labels_of_earlier_ones(svmcrf, made, monkeypatch, to, output):
    monkeypatch.setattr(reading, "BATCH_VALUES", 100)  # so each recording is a batch
    earlier, given = np.full(1200, None), []
    for number in range(3):
        name = f"{output}{number}" if output else f"round{number}.csv"
        flags = ["--budget", 60, "--stretch", 30, "--background", "quiet", "--to", to]
        flags += ["-o", name] if output else []
        result = svmcrf("suggest", made / "signal", made / "pool", *flags, *given)
        assert not result.status and "warning" not in result.err
        if not output:
            Path(name).write_text(result.out)
        labels, known = labels_of([made / "pool"], name, background="quiet"), earlier.astype(bool)
        assert (labels[known] == earlier[known]).all()
        assert labels.astype(bool).sum() == 60 * (number + 1)
        earlier, given = labels, ["--intervals", name, "--merge"]


def test_merging_without_the_earlier_labels_is_refused_and_leaves_them(svmcrf, made):
    arguments = "suggest", made / "signal", made / "pool", "--stretch", 30, "-o", "round"
    svmcrf(*arguments, "--budget", 30)
    before = {path: path.read_text() for path in Path("round").iterdir()}
    result = svmcrf(*arguments, "--budget", 600, "--merge", "--force")
    assert result.status and "the pool has no labels to merge" in result.err
    assert before and before == {path: path.read_text() for path in Path("round").iterdir()}


def test_a_column_of_labels_is_skipped_and_times_are_kept(svmcrf, made):
    frame = recording(1).assign(t=100 + np.arange(300) / RATE)
    frame.loc[100:149, "label"] = None
    frame.to_csv("part.csv", index=False)
    pool = ["part.csv", "--time", "t", "--budget", 1000]
    rows = table(svmcrf("suggest", made / "signal", *pool).out)
    assert list(rows) == ["sequence", "start", "end", "label", "confidence"]
    assert (rows.start.min(), rows.end.max()) == (110, 115)
    assert (rows.end - rows.start).sum() == pytest.approx(5)
    result = svmcrf("suggest", made / "signal", made / "train.csv", made / "pool", "--budget", 50)
    assert "Skipped 900 labelled items" in result.err and "train" not in result.out


def test_python_and_any_batches_choose_the_same_stretches(svmcrf, made, monkeypatch):
    arguments = "suggest", made / "signal", made / "pool", "--budget", 150
    whole = svmcrf(*arguments).out
    monkeypatch.setattr(reading, "BATCH_VALUES", 100)
    assert svmcrf(*arguments, "--threads", 1).out == whole
    Path("next.csv").write_text(whole)
    X, expected = [recording(seed)[["x", "y"]] for seed in range(4)], np.full((4, 300), None)
    for sequence, start, end, labels in load(made / "signal").suggest(X, budget=150):
        expected[sequence, start:end] = labels
    assert (labels_of([made / "pool"], "next.csv") == expected.ravel()).all()
    for each in load(made / "signal").suggest(X, expected.tolist(), budget=1000):
        assert not expected[each.sequence, each.start : each.end].any()


def test_records_are_uncertain_varied_and_written_as_tag_writes_them(svmcrf, made, monkeypatch):
    texts = [sentence("Ada")] * 30 + ["Zed Qux met Wim"] * 3 + [sentence("Bob"), "Kai saw Lev Orr"]
    Path("pool.conll").write_text("\n".join(text.replace(" ", "\n") + "\n" for text in texts))
    monkeypatch.setattr(reading, "BATCH_VALUES", 10)
    monkeypatch.setattr(reading, "TAGGING_BLOCK_CHARACTERS", 50)
    result = svmcrf("suggest", made / "names", "pool.conll", "--budget", 9)
    tagged = svmcrf("tag", made / "names", "pool.conll").out.split("\n\n")
    assert result.out == f"{tagged[30]}\n\n{tagged[34]}\n\n"
    Path("next.conll").write_text(result.out)
    assert not svmcrf("train", made / "train.conll", "next.conll", "-o", "again", *QUICK).status

    model = load(made / "names")
    assert [each[:3] for each in model.suggest([t.split() for t in texts], budget=9)] == [
        (30, 0, 4),
        (34, 0, 4),
    ]
    assert model.suggest(["", *texts], budget=9)[0] == (31, 0, 15, model.tag(texts[30]))


def test_annotated_records_and_documents_are_skipped(svmcrf, made):
    marks = [{"label": [[0, 3, "PER"]]}, {"spans": []}, {"answer": "reject"}, {"label": []}, {}]
    records = [{"id": at, "text": sentence(f"Zo{at}")} | mark for at, mark in enumerate(marks)]
    Path("pool.jsonl").write_text("".join(json.dumps(each) + "\n" for each in records))
    result = svmcrf("suggest", made / "names", "pool.jsonl", "--budget", 100)
    tagged = svmcrf("tag", made / "names", "pool.jsonl").out.splitlines(keepends=True)
    assert result.out == "".join(tagged[3:]) and "Skipped 15 labelled tokens" in result.err

    Path("brat").mkdir()
    for name, annotations in (("done", "T1\tPER 0 3\tZoe\n"), ("new", "")):
        Path(f"brat/{name}.txt").write_text(f"{sentence('Zoe')}\n{name}\n")
        Path(f"brat/{name}.ann").write_text(annotations)
    assert json.loads(svmcrf("suggest", made / "names", "brat", "--budget", 99).out)["id"] == "new"


def test_conllu_keeps_its_comments_and_a_table_its_sentences(svmcrf, monkeypatch):
    def conllu(tagged):
        text = ""
        for at, name in enumerate(NAMES):
            tags = ("PROPN", "VERB") if at < tagged else "__"
            text += f"# id = {at}\n1-2\t{name}'s" + "\t_" * 8 + "\n"
            for place, (word, tag) in enumerate(zip((name, "'s"), tags, strict=True), 1):
                text += f"{place}\t{word}\t_\t{tag}\t_\t_\t0\t_\t_\t_\n"
            text += "\n"
        return text

    monkeypatch.setattr(reading, "BATCH_VALUES", 1)
    monkeypatch.setattr(reading, "TAGGING_BLOCK_CHARACTERS", 40)
    Path("train.conllu").write_text(conllu(4))
    Path("pool.conllu").write_text(conllu(1))
    svmcrf("train", "train.conllu", "-o", "model", *QUICK)
    expected = conllu(4).partition("\n\n")[2]
    assert svmcrf("suggest", "model", "pool.conllu", "--budget", 99).out == expected

    Path("train.csv").write_text("word,label\n" + "".join(f"{n},N\nran,V\n\n" for n in NAMES))
    Path("pool.csv").write_text("word,label\nAda,N\nran,V\n\nBob,\nran,\n\nCy,\nran,\n")
    svmcrf("train", "train.csv", "-o", "model", "--word", "word", *QUICK)
    expected = "word,label,prediction\nBob,,N\nran,,V\n\nCy,,N\nran,,V\n"
    assert svmcrf("suggest", "model", "pool.csv", "--budget", 99).out == expected


def test_what_cannot_work_is_refused(svmcrf, made):
    Path("pool.conll").write_text("a\nb\nc\n")
    svmcrf("train", made / "train.conll", "-o", "margin", *QUICK, "--set", "crf.learner=ssvm")
    for arguments, message in (
        (("margin", "pool.conll"), "gives no probabilities"),
        ((made / "names", "pool.conll"), "no unlabelled record fits in 2 tokens"),
        ((made / "names", "pool.conll", "--to", "raven"), "--to is for recordings"),
        ((made / "names", made / "train.conll"), "labelled already"),
        ((made / "signal", made / "train.csv"), "labelled already"),
        ((made / "signal", made / "pool", "--stretch", 1, "--to", "raven"), "a folder with -o"),
        ((made / "signal", made / "pool", "-o", made / "pool"), "is one of the inputs"),
    ):
        result = svmcrf("suggest", *arguments, "--budget", 2)
        assert result.status == 1 and message in result.err and not result.out
    with pytest.raises(InputError, match="gives no probabilities"):
        StructuredSVM().fit([["a", "b"]], [["A", "B"]]).suggest([["a"]], budget=1)
