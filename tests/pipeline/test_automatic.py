"""With the model left open, each fold chooses for itself as the library would."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from benchmarks.fields.synthetic import made
from svmcrf.config.resolve import resolve
from svmcrf.data.splits import k_folds
from svmcrf.io.readers.options import ReadOptions
from svmcrf.io.readers.read import read
from svmcrf.model.defaults import defaults_for
from svmcrf.pipeline.keys import Jobs
from svmcrf.pipeline.location import Folders
from svmcrf.pipeline.main_run import MainRun
from svmcrf.pipeline.parameters import read_parameters
from svmcrf.selection.training import train

CHAIN_SETTINGS = [
    *(("discretize.rule", "quantile"), ("discretize.pool", False), ("discretize.window", 1)),
    *(("features.set", name) for name in ("none", "hoefel-56", "two-stage", "chain")),
    *(("features.order", 2), ("features.min_count", 2), ("features.window", 1)),
    *(("crf.learner", name) for name in ("counts", "ssvm", "lexicon")),
    *(("crf.sigma", 3), ("crf.l1", 0.1), ("crf.seed", 1), ("crf.decoding", "marginal")),
]


@pytest.mark.parametrize("kind", ["profiles", "motifs"])
def test_a_fold_gives_what_training_on_its_own_part_gives(here, kind):
    data = made(kind, 6, 200, seed=0)
    table = pd.DataFrame(data.numbers.round(3)).add_prefix("x")
    table = table.assign(**{name: column.strings() for name, column in data.text.items()})
    table = table.assign(sequence=np.repeat(list("abcdef"), 200), label=data.truth.strings())
    table.to_csv("data/mine.csv", index=False)
    written = {"choose.effort": "fast" if kind == "profiles" else "normal"}
    here.set({"data.path": "data/mine.csv", "split.count": 3, "split.folds": [0]} | written)
    output = here.snakemake_watching_imports()
    assert {"method_choice", "chain_choice"} <= here.kinds
    assert "The selected model on mine" in output and "\nA CRF on the inputs" in output

    data, reading = read(["data/mine.csv"], ReadOptions())
    tested = k_folds(data, 3, "sequence", 0) == 0
    fit, test = data.take(np.flatnonzero(~tested)), data.take(np.flatnonzero(tested))
    resolved, choices = resolve(written, defaults_for(data, reading.tokens)), []
    model = train(fit, resolved.settings, explicit=resolved.explicit, show=choices.append)
    labels, confidence = model.predict_with_confidence(replace(test, labels=None))
    found = pd.read_csv("results/predictions.csv", dtype={"predicted": str})
    assert found["predicted"].tolist() == labels.strings()
    assert found["confidence"].tolist() == pytest.approx(confidence, abs=1e-3)
    choice = json.loads((here / "results/current/svm/fold-0/method_choice.json").read_text())
    assert choice["loss"] == choices[0].loss
    report = (here / "results/report.html").read_text()
    assert all(each.notes[0] in output for each in choices)
    assert choice["trials"][0][0]["name"] in report
    if kind == "profiles":  # it takes a second run, so once is enough
        check_that_the_chain_refits_no_first_stage(here)
        here.check_resolved_file()


def check_that_the_chain_refits_no_first_stage(project):
    def first_stage_jobs(values):
        parameters = read_parameters({}) | values
        jobs = MainRun(parameters, Jobs(Folders()), Folders(), "params.yaml").jobs
        return {job.key for job in jobs if job.stage in ("svm", "scores")}

    for effort in ("auto", "none"):
        before = first_stage_jobs({"choose.effort": effort})
        for key, value in CHAIN_SETTINGS:
            after = first_stage_jobs({"choose.effort": effort, key: value})
            assert after == (set() if value == "chain" else before), key

    project.set({"crf.sigma": 3, "discretize.rule": "quantile"})
    project.snakemake()
    assert "crf" in project.ran and not project.ran.keys() & {"split", "svm", "scores"}
