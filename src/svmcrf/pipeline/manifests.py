"""Manifests: a small file for each stage, kept in git, that tells DVC and the user what changed.

A manifest hashes its own stage's explicit values and code, and the key of the manifest before. So a
change to a later stage's parameters leaves it as it is.
"""

import json
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from svmcrf.model.steps import VIEW
from svmcrf.pipeline.checksums import digest, read_record
from svmcrf.pipeline.code import fingerprint
from svmcrf.pipeline.configuration import Configuration
from svmcrf.pipeline.keys import job_code
from svmcrf.pipeline.store import KINDS, STAGES, Job
from svmcrf.settings.sections import section_of

Manifest = dict[str, Any]

_LONGEST_VALUE = 60
_CAUSES = 3  # that are named for a stage
# The stage under which `dvc.yaml` lists each section. Any other section counts for the last stage.
_STAGE_OF = {"preset": "download", "data": "download", "choose": "svm", **{s: s for s in STAGES}}
_UNHASHED = ("svm.jobs", "data.source", "data.predict", "data.predict_as")


def make_manifests(configuration: Configuration) -> dict[str, Manifest]:
    manifests, key, data = {}, "", configuration.data
    for stage in STAGES:
        kinds = [name for name, kind in KINDS.items() if kind.stage == stage]
        if not configuration.views:  # so that installing PyTorch changes no manifest
            kinds = [name for name in kinds if name != VIEW.name]
        values = {
            name: value
            for name, value in configuration.explicit.items()
            if _STAGE_OF.get(section_of(name), STAGES[-1]) == stage and name not in _UNHASHED
        }
        if stage == "download":
            kinds = ["read" if data.train else "download"]
            if data.train:
                values["the data's hash"] = digest([data.train, data.test, data.intervals])
        if "features.template" in values:
            values["the template's hash"] = digest(configuration.options("features.template"))
        if stage == STAGES[-1] and configuration.views:
            values["the views' hash"] = digest(configuration.views.files)
        prints = [fingerprint(*job_code(kind, data.name)) for kind in kinds]
        code = {k: v for each in prints for k, v in each.items()} | {
            "code": digest([each["code"] for each in prints])
        }
        key = digest([key, values, code])
        manifests[stage] = {"key": key, "depends_on": values | code}
    return manifests


def manifest_texts(manifests: dict[str, Manifest], stages: Iterable[str]) -> dict[str, str]:
    """Return the text of these stages' manifests, by their paths in `results/`."""
    return {_path(stage): json.dumps(manifests[stage], indent=1) + "\n" for stage in stages}


def explain(
    results: Path,
    manifests: dict[str, Manifest],
    stages: Iterable[str],
    jobs: list[Job],
    pending: list[Job],
) -> str:
    """Return a line for each of these stages that says how many of its jobs will run, and why."""
    total, running = Counter(job.stage for job in jobs), Counter(job.stage for job in pending)
    lines = ["Stages:"]
    for stage in stages:
        state = "cached" if total[stage] else "not needed"
        if running[stage]:
            reason = _reason(read_record(results / _path(stage)), manifests[stage])
            state = f"{running[stage]} of {total[stage]} to run: {reason}"
        lines.append(f"  {stage:<11}{state}")
    return "\n".join(lines)


def count_by_stage(jobs: list[Job], pending: list[Job]) -> str:
    total, running = Counter(job.stage for job in jobs), Counter(job.stage for job in pending)
    return "\n".join(f"  {stage:<11}{running[stage]} of {total[stage]} to run" for stage in STAGES)


def _path(stage: str) -> str:
    return f"manifests/{stage}.json"


def _reason(before: Manifest, now: Manifest) -> str:
    """Say what differs between a stage's last manifest and its new one."""
    if before.get("key", now["key"]) == now["key"]:
        return "not in the store"
    old, new = before.get("depends_on", {}), now["depends_on"]
    changes = []
    # The user's settings come first. They have dotted keys, and are at `auto` where absent.
    for key in sorted(old | new, key=lambda key: "." not in key):
        before_and_now = [each.get(key, "auto" if "." in key else "absent") for each in (old, new)]
        if digest(before_and_now[0]) != digest(before_and_now[1]):
            change = f"{key} {' -> '.join(map(_shown, before_and_now))}"
            changes.append("its code changed" if key == "code" else change)
    if len(changes) > _CAUSES + 1:
        changes[_CAUSES:] = [f"and {len(changes) - _CAUSES} more changes"]
    return ", ".join(changes) or "an earlier stage changed"


def _shown(value: Any) -> str:
    text = json.dumps(value).strip('"')
    return text if len(text) <= _LONGEST_VALUE else f"{text[:_LONGEST_VALUE]}..."
