"""The store, which is the cache of jobs' outputs, and the kinds of job that write to it.

A job's outputs are in `STAGE/KEY/`, with its description, its log, its costs and their checksums.
"""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

STAGES = ("download", "split", "svm", "scores", "discretize", "features", "crf", "evaluate")
JOB, LOG, BENCHMARK = "job.json", "log.txt", "benchmark.json"
SPECS = ".specs"  # the store's folder for what `specs.py` writes, and for a run's other records


@dataclass(frozen=True)
class Kind:
    """A kind of job: the stage that it belongs to, the code that runs it and its output files."""

    stage: str
    module: str  # in `jobs/`
    files: tuple[str, ...]  # later jobs ask for a file by its role: its name without the suffix
    function: str = "run"  # of that module; it takes a `Task`


KINDS = {
    "download": Kind("download", "download", ("dataset.npz",)),
    "read": Kind(
        "download", "download", ("sequences.npz", "reading.npz", "warnings.json"), "run_read"
    ),
    "split": Kind("split", "split", ("parts.npz",)),
    "view": Kind("split", "stages", ("viewed.npz", "viewers.npz"), "run_view"),
    "method_choice": Kind("svm", "method", ("method_choice.json",)),
    "svm_choice": Kind("svm", "choice", ("svm_choice.json",)),
    "svm_shard": Kind("svm", "first_stage", ("shard.npz",), "run_shard"),
    "svm": Kind("svm", "first_stage", ("first_stage.npz",)),
    "scores": Kind("scores", "stages", ("fit_scores.npz", "apply_scores.npz")),
    "discretize": Kind("discretize", "stages", ("bins.npz",)),
    "features": Kind("features", "stages", ("features.npz",)),
    "crf_choice": Kind("crf", "choice", ("crf_choice.json",)),
    "crf": Kind(
        "crf", "second_stage", ("labeller.npz", "predicted.npz", "confidence.npz", "history.json")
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
# The exceptions to that rule: each of these files has the role `data`.
_ROLES = {"dataset.npz": "data", "sequences.npz": "data", "viewed.npz": "data"}


@dataclass(frozen=True)
class Job:
    """One unit of work. Its key hashes its kind, code and values, and the keys of its inputs."""

    kind: str
    key: str
    values: dict[str, Any]
    inputs: dict[str, str]  # paths from the store's root, by role
    unhashed: dict[str, Any] = field(default_factory=dict)  # values that change no output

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
        """The paths of its files from the store's root, by role."""
        return {
            _ROLES.get(name, name.partition(".")[0]): f"{self.folder}/{name}"
            for name in self.file_names
        }


def stages_to(last: str) -> tuple[str, ...]:
    return STAGES[: STAGES.index(last) + 1]
