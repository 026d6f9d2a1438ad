"""The store: a job's files lie in `STAGE/KEY/`, with its description, log and benchmark record."""

import json
import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from svmcrf.storage.atomic import write_text

STAGES = ("download", "split", "svm", "scores", "discretize", "features", "crf", "evaluate")
JOB, LOG, BENCHMARK, SIZES = "job.json", "log.txt", "benchmark.json", "sizes.json"

# Each kind of job is a module of `jobs/`. Here are its stage, and its outputs by role.
KINDS = {
    "download": ("download", {"data": "dataset.npz"}),
    "read": ("download", {"data": "sequences.npz", "reading": "reading.npz"}),
    "split": ("split", {"parts": "parts.npz"}),
    "svm_choice": ("svm", {"svm_choice": "svm_choice.json"}),
    "svm_shard": ("svm", {"shard": "shard.npz"}),
    "svm": ("svm", {"first_stage": "first_stage.npz"}),
    "scores": ("scores", {"fit_scores": "fit_scores.npz", "apply_scores": "apply_scores.npz"}),
    "discretize": ("discretize", {"bins": "bins.npz"}),
    "features": ("features", {"features": "features.npz"}),
    "crf_choice": ("crf", {"crf_choice": "crf_choice.json"}),
    "crf": (
        "crf",
        {"labeller": "labeller.npz", "predicted": "predicted.npz", "history": "history.json"},
    ),
    "evaluate": ("evaluate", {"folds": "folds.json"}),
    "export": ("evaluate", {"model": "model.npz"}),
    "report": (
        "evaluate",
        {
            "report": "report.html",
            "predictions": "predictions.csv",
            "accuracy": "accuracy.csv",
            "training": "training.csv",
            "confusion": "confusion.csv",
        },
    ),
}


@dataclass(frozen=True)
class Places:
    """Where files are kept between runs."""

    store: Path
    downloads: Path

    @classmethod
    def find(cls) -> "Places":
        """`dvc exp run --temp` works in a copy of the project, and shares the original's store."""
        root = Path(os.path.relpath(os.environ.get("DVC_ROOT", ".")))
        return cls(root / "results/store", root / "data/downloads")


@dataclass(frozen=True)
class Job:
    """The key hashes the kind, its code, the values, and the inputs' paths with their keys."""

    kind: str
    key: str
    values: dict[str, Any]
    inputs: dict[str, str]  # by role, below the store's root
    unhashed: dict[str, Any] = field(default_factory=dict)  # cannot change the outputs

    @classmethod
    def read(cls, path: Path) -> "Job":
        return cls(**json.loads(path.read_bytes()))

    @property
    def stage(self) -> str:
        return KINDS[self.kind][0]

    @property
    def folder(self) -> str:
        return f"{self.stage}/{self.key}"

    @property
    def file_names(self) -> list[str]:
        return list(KINDS[self.kind][1].values())

    @property
    def outputs(self) -> dict[str, str]:
        return {role: f"{self.folder}/{name}" for role, name in KINDS[self.kind][1].items()}


def stages_to(last: str) -> tuple[str, ...]:
    return STAGES[: STAGES.index(last) + 1]


def seal(folder: Path, names: Iterable[str]) -> None:
    """Record that these outputs are complete, and how long each is."""
    write_text(folder / SIZES, json.dumps({name: (folder / name).stat().st_size for name in names}))


def is_whole(folder: Path) -> bool:
    """Whether a job finished, and none of its outputs has been removed or cut short since."""
    try:
        sizes = json.loads((folder / SIZES).read_bytes())
        return all((folder / name).stat().st_size == size for name, size in sizes.items())
    except (FileNotFoundError, ValueError):
        return False
