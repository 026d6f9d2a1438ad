"""The store, which is the cache of jobs' outputs, and the kinds of job that write to it.

A job's outputs are in `STAGE/KEY/`, with its description, its log, its costs and their checksums.
"""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from svmcrf.model.steps import CRF, FITTING, SVM, VIEW, Step
from svmcrf.selection.plan import CHOOSING

STAGES = ("download", "split", *(step.stage for step in FITTING), "evaluate")
STEPS = {step.name: step for step in (VIEW, *CHOOSING, *FITTING)}
JOB, LOG, BENCHMARK = "job.json", "log.txt", "benchmark.json"
SPECS = ".specs"  # the store's folder for what `specs.py` writes, and for a run's other records


@dataclass(frozen=True)
class Kind:
    """A kind of job: the stage that it belongs to, the code that runs it and its output files."""

    stage: str
    module: str  # in `jobs/`
    files: tuple[str, ...]  # later jobs ask for a file by its role: its name without the suffix
    function: str = "run"  # of that module; it takes a `Task`


def _kind(
    step: Step, module: str = "step", function: str = "run", more: tuple[str, ...] = ()
) -> Kind:
    """Return the kind of job that runs a step of the training plan, and saves what that makes."""
    files = (f"{name}.json" if name.endswith("_choice") else f"{name}.npz" for name in step.makes)
    return Kind(step.stage, module, (*files, *more), function)


KINDS = {name: _kind(step) for name, step in STEPS.items()} | {
    # These three steps' jobs do a little more.
    VIEW.name: _kind(VIEW, function="run_view"),
    SVM.name: _kind(SVM, "first_stage"),
    CRF.name: _kind(CRF, "second_stage", more=("predicted.npz", "confidence.npz", "history.json")),
    # The other jobs come before or after the training plan.
    "download": Kind("download", "download", ("dataset.npz",)),
    "frames": Kind("download", "frames", ("frames.npz", "frame_warnings.json")),
    "read": Kind(
        "download", "download", ("sequences.npz", "reading.npz", "warnings.json"), "run_read"
    ),
    "split": Kind("split", "split", ("parts.npz",)),
    "svm_shard": Kind("svm", "first_stage", ("shard.npz",), "run_shard"),
    "evaluate": Kind("evaluate", "evaluate", ("folds.json",)),
    "export": Kind("evaluate", "export", ("model.npz",)),
    "tag": Kind("evaluate", "tag", ("tagged.txt", "warnings.txt")),
    "report": Kind(
        "evaluate",
        "report",
        (
            *("metrics.json", "summary.json", "closing.txt", "report.html", "resolved.yaml"),
            *("predictions.csv", "sequences.csv", "groups.csv"),
            *("accuracy.csv", "training.csv", "confusion.csv"),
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
