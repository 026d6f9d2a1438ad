"""A small tracked file for each stage. It tells DVC, and the user, what has changed.

A manifest holds only what its own stage and those before it depend on, so a later stage's
parameters never disturb it.
"""

import json
from collections import Counter
from pathlib import Path
from typing import Any

from svmcrf.pipeline.checksums import digest
from svmcrf.pipeline.code import fingerprint
from svmcrf.pipeline.configuration import Configuration
from svmcrf.pipeline.plan import job_code
from svmcrf.pipeline.store import KINDS, STAGES, Job
from svmcrf.storage.atomic import write_text

Manifest = dict[str, Any]

_FOLDER = Path("results/manifests")
_LONGEST_VALUE = 60


def make_manifests(configuration: Configuration) -> dict[str, Manifest]:
    manifests, key = {}, ""
    for stage in STAGES:
        kinds = [kind for kind, (own, _) in KINDS.items() if own == stage]
        values = {k: v for k, v in configuration.parameters.items() if k.startswith(f"{stage}.")}
        if stage == "download":
            data = configuration.data
            kinds, values = ["read" if data.train else "download"], {"data.name": data.name}
            if data.train:
                values |= {f"data.{option}": value for option, value in data.reading.items()}
                values["the data's hash"] = digest([data.train, data.test])
        prints = [fingerprint(*job_code(kind, configuration.data.name)) for kind in kinds]
        code = {k: v for each in prints for k, v in each.items()} | {
            "code": digest([each["code"] for each in prints])
        }
        key = digest([key, values, code])
        manifests[stage] = {"key": key, "depends_on": values | code}
    return manifests


def write_manifest(stage: str, manifest: Manifest) -> None:
    write_text(_FOLDER / f"{stage}.json", json.dumps(manifest, indent=1) + "\n")


def explain(manifests: dict[str, Manifest], jobs: list[Job], pending: list[Job]) -> str:
    """A line for each of these stages: how many of its jobs will run, and why."""
    total, running = Counter(job.stage for job in jobs), Counter(job.stage for job in pending)
    lines = []
    for stage, manifest in manifests.items():
        state = "cached" if total[stage] else "not needed"
        if running[stage]:
            state = f"{running[stage]} of {total[stage]} to run: {_reason(stage, manifest)}"
        lines.append(f"  {stage:<11}{state}")
    return "\n".join(lines)


def count_by_stage(jobs: list[Job], pending: list[Job]) -> str:
    total, running = Counter(job.stage for job in jobs), Counter(job.stage for job in pending)
    return "\n".join(f"  {stage:<11}{running[stage]} of {total[stage]} to run" for stage in STAGES)


def _reason(stage: str, now: Manifest) -> str:
    try:
        before = json.loads((_FOLDER / f"{stage}.json").read_bytes())
    except (FileNotFoundError, ValueError):
        before = now
    if before["key"] == now["key"]:
        return "not in the store"
    old = before["depends_on"]
    changes = [
        "its code changed" if key == "code" else f"{key} {_shown(old[key])} -> {_shown(value)}"
        for key, value in now["depends_on"].items()
        if key in old and digest(old[key]) != digest(value)
    ]
    return ", ".join(changes) or "an earlier stage changed"


def _shown(value: Any) -> str:
    text = json.dumps(value).strip('"')
    return text if len(text) <= _LONGEST_VALUE else f"{text[:_LONGEST_VALUE]}..."
