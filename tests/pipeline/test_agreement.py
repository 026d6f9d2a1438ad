"""The command line, the estimators and the pipeline give the same predictions and refusals."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from svmcrf import InputError, Tagger, TwoStage
from svmcrf.cli import main
from svmcrf.scorers.class_weights import ClassWeights

SIGMAS = {"select": [100, 1]}


def recordings(name, count, length, seed, labels=3):
    """Write a table of noisy signals, and return it as an estimator's `X` and `y`."""
    random = np.random.default_rng(seed)
    codes = np.arange(count * length) // 5 % labels
    numbers = (np.eye(3)[codes % 3] + random.normal(0, 0.7, (len(codes), 3))).round(2)
    table = pd.DataFrame(numbers, columns=["x", "y", "z"])
    X = [table[start : start + length] for start in range(0, len(table), length)]
    names = np.char.add("phase", codes.astype(str))
    table.assign(sequence=np.repeat(range(count), length), label=names).to_csv(name, index=False)
    return X, names.reshape(count, length).tolist()


def train_command(settings):
    flags = [f"--set={key}={json.dumps(value)}" for key, value in settings.items()]
    return main(["train", "data/train.csv", "-o", "command.model", "-q", *flags])


@pytest.mark.parametrize("count", [1, 8], ids=["one recording", "several recordings"])
def test_all_three_select_the_same_value_and_predict_alike(here, count):
    X, y = recordings("data/train.csv", count, 240 // count, seed=0)
    new, _ = recordings("data/test.csv", 1, 100, seed=1)
    settings = {"features.set": "two-stage", "crf.sigma": SIGMAS}

    assert train_command(settings) == 0
    command = Tagger.load("command.model")
    estimator = TwoStage(features="two-stage", sigma=SIGMAS).fit(X, y)
    here.set(settings | {"data.path": "data/train.csv", "data.test": "data/test.csv"})
    here.snakemake()

    # The pipeline's one fold is trained on the same file as the other two.
    choice = json.loads(Path("results/current/crf/fold-0-validation/crf_choice.json").read_text())
    (in_memory,) = estimator.choices_
    losses = [loss for _, loss in choice["trials"]]
    assert losses == [loss for _, loss in in_memory.trials] and len(set(losses)) == 2
    assert choice["values"] == in_memory.values == {"crf.sigma": command.model.settings.crf.sigma}
    predicted = pd.read_csv("results/predictions.csv")["predicted"].tolist()
    assert predicted == list(estimator.predict(new)[0]) == list(command.predict(new)[0])


@pytest.mark.parametrize(
    ("labels", "settings", "arguments", "message"),
    [
        (
            3,
            {"weights.classes": {"typo": 10}},
            {"parts": [ClassWeights(("typo=10",))]},
            "no item has the labels ['typo']; check their spelling",
        ),
        (200, {"preset": "hoefel-elkan"}, {"preset": "hoefel-elkan"}, "200 labels need over"),
        (2001, {}, {}, "the data has 2,001 labels, and the limit is 2,000"),
    ],
)
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_all_three_refuse_alike_before_any_training(
    here, capsys, labels, settings, arguments, message
):
    X, y = recordings("data/train.csv", 5, 10 * labels, seed=0, labels=labels)

    assert train_command(settings) == 1 and message in capsys.readouterr().err
    with pytest.raises(InputError) as refusal:
        TwoStage(**arguments).fit(X, y)
    assert message in str(refusal.value)
    here.set(settings | {"data.path": "data/train.csv"})
    assert message in here.snakemake(succeeds=False) and not here.ran
