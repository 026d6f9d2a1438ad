"""Models pass between Python and the command line, both ways."""

import io

import numpy as np
import pandas as pd
import pytest
from estimators.miniatures import as_dicts, readings, sentences

from svmcrf import CRF, TwoStage, load
from svmcrf.cli import main

X, y = readings()
TOKENS, TAGS = sentences()
FRAMES = [pd.DataFrame(x, columns=[*"abcd"]).assign(word=w) for x, w in zip(X, TOKENS, strict=True)]


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table = pd.concat(frame.assign(sequence=s, label=y[s]) for s, frame in enumerate(FRAMES))
    table.iloc[:, ::-1].to_csv("data.csv", index=False)
    np.savez("data.npz", X=np.vstack(X), lengths=list(map(len, X)))
    lines = ("".join(map("{} {}\n".format, *pair)) for pair in zip(TOKENS, TAGS, strict=True))
    (tmp_path / "data.txt").write_text("\n".join(lines), "utf-8")


def flat(lists):
    return [str(label) for each in lists for label in each]


@pytest.mark.parametrize(("inputs", "path"), [(FRAMES, "data.csv"), (X, "data.npz")])
def test_tag_uses_a_model_of_frames_or_arrays(inputs, path, capsys):
    model = TwoStage().fit(inputs, y)
    model.save("model")
    assert main(["tag", "model", path]) == 0
    tagged = pd.read_csv(io.StringIO(capsys.readouterr().out), dtype=str)
    assert tagged.iloc[:, -1].tolist() == flat(model.predict(inputs))


def test_tag_uses_a_model_of_tokens(capsys):
    model = CRF().fit(TOKENS, TAGS)
    model.save("model")
    assert main(["tag", "model", "data.txt"]) == 0
    assert capsys.readouterr().out.split()[2::3] == flat(model.predict(TOKENS))


@pytest.mark.parametrize("command", ["tag", "evaluate"])
def test_a_model_of_feature_dicts_points_to_python(command, capsys):
    CRF().fit(as_dicts(TOKENS), TAGS).save("model")
    assert main([command, "model", "data.txt"]) != 0
    assert "trained on feature dicts" in capsys.readouterr().err


def test_load_opens_what_train_wrote(capsys):
    assert main(["train", "data.csv", "-o", "table", "-q"]) == 0
    assert main(["train", "data.txt", "-o", "text", "-q"]) == 0
    table, text = load("table"), load("text")
    assert (type(table), type(text)) == (TwoStage, CRF)
    assert flat(table.predict(FRAMES)) == flat(TwoStage().fit(FRAMES, y).predict(FRAMES))
    assert text.score(TOKENS, TAGS) > 0.9
