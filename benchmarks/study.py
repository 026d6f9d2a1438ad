"""A sample of the study `hoefel`, cold, against release 0.1."""

import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd
import yaml

from benchmarks import release
from benchmarks.measuring import ROOT, Ratio

_KERNEL = "quadratic"
_COMPILING = {"split.protocol": "large", "split.train_size": 250}


def hoefel() -> Iterator[Ratio]:
    """CPU seconds of Snakemake and its jobs, after a little run that fetches and compiles."""
    runs = [run for protocol in ("small", "large") for run in _sample(protocol)]
    seconds, accuracy = [], []
    for side in release.sides("0.1"):
        with tempfile.TemporaryDirectory() as folder:
            release.run(side, "svmcrf", "init", ".", folder=folder)
            _study(side, Path(folder), [runs[-1] | _COMPILING])
            seconds.append(_study(side, Path(folder), runs))
            table = pd.read_csv(Path(folder, "results/studies/sample/table.csv"))
        accuracy.append(float(table["mean"].mean()))
    work = f"the study `hoefel`, cold: one fold of each protocol, {_KERNEL} SVMs"
    yield release.ratio(work, seconds, accuracy, 1.5, "svmcrf 0.1", measure="mean accuracy")


def _sample(protocol: str) -> list[dict[str, Any]]:
    study = yaml.safe_load((ROOT / f"workflow/studies/hoefel_{protocol}.yaml").read_text())
    return [study["base"] | run for run in study["runs"] if run.get("svm.kernel") == _KERNEL]


def _study(side: Path, project: Path, runs: list[dict[str, Any]]) -> float:
    study = {
        "title": "A sample",
        "metrics": ["accuracy_per_char"],
        "base": {"split.folds": [0]},
        "runs": runs,
    }
    path = project / "workflow/studies/sample.yaml"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(yaml.safe_dump(study))
    return release.run(side, "snakemake", "--cores", "2", "sample", folder=str(project)).seconds
