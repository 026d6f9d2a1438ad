import json
from pathlib import Path

import edfio
import numpy as np
import pandas as pd
import pytest

from svmcrf import CRF, InputError, load


def signal(seed):
    """`level` and, less clearly, `weak` follow the label. `drift` and `hiss` are noise."""
    rng = np.random.default_rng(seed)
    state = np.repeat(rng.integers(2, size=(200, 2)), 10, axis=0)
    return pd.DataFrame(
        {
            "sequence": np.arange(2000) // 200,
            "drift": np.sin(np.arange(2000) / 30 + seed),
            "weak": state[:, 1] * state[:, 0] + rng.normal(0, 0.3, 2000),
            "hiss": rng.normal(size=2000),
            "level": state[:, 0] + rng.normal(0, 0.3, 2000),
            "label": np.array(["rest", "walk", "run"])[state[:, 0] * (1 + state[:, 1])],
        }
    )


def test_planted_inputs_rank_above_noise_on_the_command_line_and_in_python(svmcrf):
    signal(0).to_csv("train.csv", index=False)
    signal(1).to_csv("test.csv", index=False)
    assert not svmcrf("train", "train.csv", "-o", "model", "--effort", "none").status
    result = svmcrf("explain", "model", "test.csv", "--json")
    explained = json.loads(result.out)
    planted, noise = explained["importance"][:2], explained["importance"][2:]
    assert {each["input"] for each in planted} == {"level", "weak"} and not result.err
    assert min(each["low"] for each in planted) > 0.05 > max(each["high"] for each in noise)
    measured = json.loads(svmcrf("evaluate", "model", "test.csv", "--json").out)
    assert explained["value"] == pytest.approx(measured["accuracy"])

    frames = [frame for _, frame in pd.read_csv("test.csv").groupby("sequence")]
    assert load("model").explain(frames, [frame["label"] for frame in frames]) == explained
    printed = svmcrf("explain", "model", "test.csv", "--threads", 2).out.splitlines()
    assert printed[3].split()[:2] == [planted[0]["input"], f"{planted[0]['drop']:+.4f}"]


def test_words_get_the_strongest_features_of_each_type(svmcrf, files):
    explained = json.loads(svmcrf("explain", files.text_model, files.text_test, "--json").out)
    assert explained["metric"] == "span_f1" and list(explained["features"]) == ["NP", "VP"]
    weights = load(files.text_model).strongest_weights(10**6)
    of_verbs = [w for w in weights if w.labels == ("B-VP",) and "constant" not in w.attribute]
    expected = sorted(of_verbs, key=lambda w: -w.value)[:10]
    listed = [(each["feature"], each["weight"]) for each in explained["features"]["VP"]]
    assert listed == [(w.attribute, w.value) for w in expected]
    assert "strongest features of 'VP'" in svmcrf("explain", files.text_model, files.text_test).out


def test_what_cannot_be_explained_is_refused(svmcrf, files):
    pd.read_csv(files.table_test).drop(columns="phase").to_csv("new.csv", index=False)
    assert "has no label column" in svmcrf("explain", files.table_model, "new.csv").err
    result = svmcrf("explain", files.table_model, files.table_test, "--metric", "luck")
    assert result.status == 1 and "'luck' is unknown" in result.err
    X, y = [[{"a": 1}, {"b": 1}]], [["A", "B"]]
    with pytest.raises(InputError, match="use strongest_weights"):
        CRF().fit(X, y).explain(X, y)


def test_a_channel_is_also_shuffled_whole(svmcrf):
    rng = np.random.default_rng(0)
    stages = rng.integers(2, size=60)
    wave = np.sin(np.repeat(np.where(stages, 3, 12), 1000) * np.arange(60_000) * 2 * np.pi / 100)
    signals = {"EMG": rng.normal(size=60_000), "EEG": wave + rng.normal(size=60_000)}
    edfio.Edf([edfio.EdfSignal(x, 100, label=name) for name, x in signals.items()]).write("a.edf")
    Path("a.txt").write_text("".join(f"{i}0\t{i + 1}0\t{'WS'[s]}\n" for i, s in enumerate(stages)))
    flags = ["--step", 10, "--effort", "none", "--set", "features.set=chain"]
    assert not svmcrf("train", "a.edf", "--intervals", "a.txt", "-o", "model", *flags).status
    result = svmcrf("explain", "model", "a.edf", "--intervals", "a.txt", "--json")
    drops = {each["input"]: each["drop"] for each in json.loads(result.out)["importance"]}
    assert drops["EEG, all bands"] > 0.3 > 0.05 > drops["EMG, all bands"] and "EEG mean" in drops
