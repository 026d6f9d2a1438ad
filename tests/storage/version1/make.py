"""Writes the models of format version 1, and what they predict, beside this file.

They stand for users' files, so they are not made again after a release.
From the repository's root: PYTHONPATH=tests python tests/storage/version1/make.py
"""

import json
from pathlib import Path

from estimators.miniatures import readings, sentences

from svmcrf import CRF, TwoStage

HERE = Path(__file__).parent


def keep(name, model, X):
    model.save(HERE / f"{name}.model")
    marginals = [each.round(5).tolist() for each in model.predict_marginals(X)]
    expected = {"X": X, "labels": model.predict(X), "marginals": marginals}
    (HERE / f"{name}.json").write_text(json.dumps(expected) + "\n", "utf-8")


if __name__ == "__main__":
    arrays = [each.round(3).tolist() for each in readings(6, seed=1)[0]]
    keep("two_stage", TwoStage().fit(*readings()), arrays)
    tokens = [*sentences(6, seed=1)[0], ["That", "x-ray", "ran", "42"]]
    keep("text", CRF(order=2).fit(*sentences()), tokens)
