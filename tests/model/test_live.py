"""Answers while a sequence still arrives."""

import subprocess
import sys
import warnings
from subprocess import PIPE

import numpy as np
import pandas as pd
import pytest
from estimators.miniatures import as_dicts, sentences

from benchmarks.fields.synthetic import made
from svmcrf import CRF, Choose, TwoStage
from svmcrf.cli import main

LAG = 24


def frames(sequences, length, seed):
    data = made("profiles", sequences, length, seed)
    X = [
        pd.DataFrame(x.round(3), columns=list("abcd"), dtype=float)
        for x in data.split(data.numbers)
    ]
    return X, data.split(data.truth.strings())


@pytest.fixture(scope="module")
def model():
    return TwoStage(parts=[Choose(effort="fast", lag=LAG)]).fit(*frames(4, 300, 0))


def streamed(live, sequence, size):
    answers = []
    for start in range(0, len(sequence), size):
        answers += live.push(sequence[start : start + size])
        assert len(answers) >= min(start + size, len(sequence)) - live._live._lag
    return answers + live.finish()


def test_answers_come_in_time_and_do_not_depend_on_how_items_arrive(model):
    (x,), _ = frames(1, 1500, 1)
    with warnings.catch_warnings(action="error"):
        live = model.live(LAG)
    answers = streamed(live, x, 7)
    assert answers == streamed(live, x, 1500)
    assert np.mean(np.equal(answers, model.predict([x])[0])) > 0.98
    live.push(x)
    assert live._live._held.items <= 512 + LAG


def test_a_lag_as_long_as_the_sequence_loses_nothing(model):
    (x,), _ = frames(1, 90, 1)
    labels, confidence = zip(*streamed(model.live(90, confidence=True), x, 1), strict=True)
    assert list(labels) == model.predict([x])[0]
    marginals = model.predict_marginals([x])[0][range(90), np.searchsorted(model.classes_, labels)]
    assert confidence == pytest.approx(marginals, abs=1e-5)


@pytest.mark.parametrize("form", [lambda X: X, as_dicts], ids=["tokens", "dicts"])
def test_with_no_lag_an_answer_is_the_last_label_of_what_has_come(form):
    X, y = sentences()
    tagger, words = CRF().fit(form(X), y), form([[word for each in X[:5] for word in each]])[0]
    expected = [tagger.predict([words[: end + 1]])[0][-1] for end in range(len(words))]
    with warnings.catch_warnings(action="ignore"):
        assert streamed(tagger.live(0), words, 1) == expected


def test_a_model_that_needs_more_says_what_it_loses(model):
    with pytest.warns(UserWarning, match="items ahead, and a lag of 1 hides the last"):
        model.live(1)
    with pytest.warns(UserWarning, match="own mean"):
        TwoStage(centre=True).fit(*frames(2, 50, 0)).live(100)


def test_the_command_answers_before_its_input_ends(model, tmp_path, capsys):
    model.save(tmp_path / "model")
    X, _ = frames(2, 60, 2)
    text = pd.concat([x.assign(sequence=n) for n, x in enumerate(X)]).to_csv(index=False)
    (tmp_path / "rows.csv").write_text(text)
    assert (
        main(["tag", str(tmp_path / "model"), str(tmp_path / "rows.csv"), "--lag", str(LAG)]) == 0
    )
    expected = capsys.readouterr().out
    live = model.live(LAG)
    labels = [label for x in X for label in streamed(live, x, 60)]
    lines = text.splitlines(keepends=True)
    assert expected == "".join(
        f"{a[:-1]},{b}\n" for a, b in zip(lines, ["prediction", *labels], strict=True)
    )

    program = "import sys; from svmcrf.cli import main; sys.exit(main())"
    command = [sys.executable, "-c", program, "tag", tmp_path / "model", "-", "--lag", str(LAG)]
    with subprocess.Popen(command, stdin=PIPE, stdout=PIPE, text=True) as process:
        written = []
        for row, line in enumerate(lines):
            print(line, end="", file=process.stdin, flush=True)
            while row > LAG and len(written) <= row - LAG:
                written.append(
                    process.stdout.readline()
                )  # it would wait for ever if this were late
        process.stdin.close()
        assert "".join(written) + process.stdout.read() == expected


@pytest.mark.parametrize(
    ("encoding", "end"), [("utf-8-sig", "\r\n"), ("utf-16", "\n"), ("cp1252", "\r")]
)
def test_the_command_does_not_depend_on_how_bytes_arrive(
    model, tmp_path, capsys, monkeypatch, encoding, end
):
    model.save(tmp_path / "model")
    X, _ = frames(2, 60, 2)
    text = pd.concat([x.assign(sequence=f"é{n}") for n, x in enumerate(X)]).to_csv(index=False)
    (tmp_path / "clean.csv").write_text(text, "utf-8")
    (tmp_path / "rows.csv").write_text(text.rstrip(), encoding, newline=end)

    def tagged(name, *flags):
        assert main(["tag", str(tmp_path / "model"), str(tmp_path / name), "--lag=9", *flags]) == 0
        return capsys.readouterr().out

    expected = tagged("clean.csv")
    for size in (1, 7, 500):
        monkeypatch.setattr("svmcrf.io.readers.source._ARRIVAL_BYTES", size)
        assert tagged("rows.csv", "--encoding", encoding) == expected
