"""A small tracked file for each stage, with its keys. It tells DVC, and the user, what changed."""

import json
from collections import Counter
from pathlib import Path
from typing import Any

from svmcrf.pipeline.checksums import digest
from svmcrf.pipeline.code import fingerprint
from svmcrf.pipeline.plan import job_code
from svmcrf.pipeline.store import Job
from svmcrf.storage.atomic import write_text

MANIFESTS = Path("results/manifests")
_LONGEST_VALUE = 60


def write_manifest(stage: str, jobs: list[Job]) -> None:
    write_text(MANIFESTS / f"{stage}.json", json.dumps(_manifest(stage, jobs), indent=1) + "\n")


def explain(stages: tuple[str, ...], jobs: list[Job], pending: list[Job]) -> str:
    """A line a stage: how many of its jobs will run, and why."""
    lines = []
    for stage in stages:
        total = sum(job.stage == stage for job in jobs)
        running = [job for job in pending if job.stage == stage]
        if running:
            state = f"{len(running)} of {total} to run: {_reason(stage, jobs, running)}"
        else:
            state = "cached" if total else "not needed"
        lines.append(f"  {stage:<11}{state}")
    return "\n".join(lines)


def count_by_stage(stages: tuple[str, ...], jobs: list[Job], pending: list[Job]) -> str:
    total, running = Counter(job.stage for job in jobs), Counter(job.stage for job in pending)
    return "\n".join(f"  {stage:<11}{running[stage]} of {total[stage]} to run" for stage in stages)


def _manifest(stage: str, jobs: list[Job]) -> dict[str, Any]:
    """The jobs of the configured method come first, so theirs are the values shown."""
    own = [job for job in jobs if job.stage == stage]
    values: dict[str, Any] = {}
    code: dict[str, Any] = {}
    for job in own:
        values = _described(job) | values
        code = fingerprint(*job_code(job.kind, job.values)) | code
    return {"values": values, "code": code, "keys": [job.key for job in own]}


def _described(job: Job) -> dict[str, Any]:
    """The values that a job's key hashes, named as in `params.yaml`."""
    values = job.values
    if job.kind == "read":
        described = {f"data.{key}": value for key, value in values["reading"].items()}
        return described | {"the data's hash": digest([values["train"], values["test"]])}
    if job.kind == "download":
        return {"data.name": values["name"]}
    if job.kind == "split":
        return {f"split.{key}": value for key, value in values.items()}
    if job.kind == "evaluate":
        return {"split.folds": values["folds"], "evaluate.span_mode": values["span_mode"]}
    lists = {key: {"select": each} for key, each in values.get("candidates", [])}
    settings = values.get("settings", {}) | lists
    return {key: value for key, value in settings.items() if key.startswith(f"{job.stage}.")}


def _reason(stage: str, jobs: list[Job], running: list[Job]) -> str:
    try:
        before = json.loads((MANIFESTS / f"{stage}.json").read_bytes())
    except (FileNotFoundError, ValueError):
        return "not in the store"
    if {job.key for job in running} <= set(before["keys"]) or not before["keys"]:
        return "not in the store"
    now = _manifest(stage, jobs)
    old, new = before["values"] | before["code"], now["values"] | now["code"]
    changes = [
        "its code changed" if key == "code" else f"{key} {_shown(old[key])} -> {_shown(value)}"
        for key, value in new.items()
        if key in old and json.dumps(old[key]) != json.dumps(value)
    ]
    return ", ".join(changes) or "its inputs are new"


def _shown(value: Any) -> str:
    text = json.dumps(value).strip('"')
    return text if len(text) <= _LONGEST_VALUE else f"{text[:_LONGEST_VALUE]}..."
