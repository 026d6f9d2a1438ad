"""The store: a job's files lie in `STAGE/KEY/`, with its description, log, record and seal."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from svmcrf.pipeline.checksums import checksum, has_checksum
from svmcrf.storage.atomic import write_text

STAGES = ("download", "split", "svm", "scores", "discretize", "features", "crf", "evaluate")
JOB, LOG, BENCHMARK, SEAL = "job.json", "log.txt", "benchmark.json", "sha256.json"
NOTES = ".notes"  # what a run tells its jobs; each run writes them anew


@dataclass(frozen=True)
class Kind:
    stage: str
    module: str  # of `jobs/`
    files: tuple[str, ...]  # a file's role is its name without the suffix


KINDS = {
    "download": Kind("download", "download", ("dataset.npz",)),
    "read": Kind("download", "read", ("sequences.npz", "reading.npz", "warnings.json")),
    "split": Kind("split", "split", ("parts.npz",)),
    "view": Kind("split", "view", ("viewed.npz", "viewers.npz")),
    "method_choice": Kind("svm", "method", ("method_choice.json",)),
    "svm_choice": Kind("svm", "choice", ("svm_choice.json",)),
    "svm_shard": Kind("svm", "shards", ("shard.npz",)),
    "svm": Kind("svm", "shards", ("first_stage.npz",)),
    "scores": Kind("scores", "stage", ("fit_scores.npz", "apply_scores.npz")),
    "discretize": Kind("discretize", "stage", ("bins.npz",)),
    "features": Kind("features", "stage", ("features.npz",)),
    "crf_choice": Kind("crf", "choice", ("crf_choice.json",)),
    "crf": Kind(
        "crf", "labels", ("labeller.npz", "predicted.npz", "confidence.npz", "history.json")
    ),
    "evaluate": Kind("evaluate", "evaluate", ("folds.json",)),
    "export": Kind("evaluate", "export", ("model.npz",)),
    "tag": Kind("evaluate", "tag", ("tagged.txt", "warnings.txt")),
    "report": Kind(
        "evaluate",
        "report",
        (
            *("metrics.json", "summary.txt", "report.html", "resolved.yaml", "predictions.csv"),
            *("sequences.csv", "groups.csv", "accuracy.csv", "training.csv", "confusion.csv"),
        ),
    ),
}
_ROLES = {"dataset.npz": "data", "sequences.npz": "data", "viewed.npz": "data"}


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
        return KINDS[self.kind].stage

    @property
    def folder(self) -> str:
        return f"{self.stage}/{self.key}"

    @property
    def file_names(self) -> tuple[str, ...]:
        return KINDS[self.kind].files

    @property
    def outputs(self) -> dict[str, str]:
        return {
            _ROLES.get(name, name.partition(".")[0]): f"{self.folder}/{name}"
            for name in self.file_names
        }


def stages_to(last: str) -> tuple[str, ...]:
    return STAGES[: STAGES.index(last) + 1]


def seal(folder: Path, names: Iterable[str]) -> None:
    """Record that these outputs are complete, and the SHA-256 of each."""
    write_text(folder / SEAL, json.dumps({name: checksum(folder / name) for name in names}))


def sealed(folder: Path) -> dict[str, str]:
    """The hashes of a finished job's outputs, by name. Any other folder has none."""
    return read_record(folder / SEAL)


def is_whole(folder: Path) -> bool:
    """Whether a job finished, and each of its outputs still has the bytes that it wrote."""
    hashes = sealed(folder)
    return bool(hashes) and all(has_checksum(folder / name, hashes[name]) for name in hashes)


def read_record(path: Path) -> dict[str, Any]:
    """A JSON object. One that is missing or damaged counts as empty."""
    try:
        record = json.loads(path.read_bytes())
    except (FileNotFoundError, ValueError):
        return {}
    return record if isinstance(record, dict) else {}
