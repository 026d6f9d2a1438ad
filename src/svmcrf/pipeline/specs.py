"""Specs: JSON files through which a run tells the processes of its rules what to do.

A spec also controls whether Snakemake runs a rule. Snakemake judges an output by its age, but a
published file is right only if it is a copy of the current job's. So a rule that publishes has its
spec as an input, whose time is set to look new if the copy is wrong, and old if it is right. The
published files' own times are left alone.
"""

import json
import os
import time
import uuid
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path
from typing import Any

from svmcrf.pipeline.checksums import read_record
from svmcrf.pipeline.store import SPECS, Job
from svmcrf.storage.atomic import write_text


def job_spec(store: Path, key: str) -> Path:
    """Return the path of the spec of the job with this key."""
    return store / SPECS / "jobs" / f"{key}.json"


def write_job_spec(store: Path, job: Job) -> None:
    _write(job_spec(store, job.key), asdict(job))


def write_threads(store: Path, key: str, threads: int) -> None:
    """Record a job's threads for a cluster's node, which evaluates the rule with no plan."""
    path = _threads_file(store, key)
    if threads > 1:
        _write(path, {"threads": threads})
    else:
        path.unlink(missing_ok=True)


def read_threads(store: Path, key: str) -> int:
    return read_record(_threads_file(store, key)).get("threads", 1)


def _threads_file(store: Path, key: str) -> Path:
    return job_spec(store, key).with_suffix(".threads")


def read_spec(path: str) -> Any:
    """Return the content that `write_spec` was given."""
    return json.loads(Path(path).read_bytes())["content"]


def write_spec(path: Path, content: Any, due: bool, outputs: Iterable[Path] = ()) -> Path:
    """Write a spec. If the rule is `due`, the spec is made newer than `outputs`, and else old."""
    # A new time is not enough, as Snakemake also compares a small file's checksum with its record.
    _write(path, {"content": content, "salt": uuid.uuid4().hex if due else ""})
    if due:
        _date_after(path, outputs, margin=2)  # some file systems count in whole seconds
    else:
        os.utime(path, (0, 0))
    return path


def postdate(path: Path, others: Iterable[Path] = (), seconds: float = 0) -> Path:
    """Write a marker file that is newer than `others`, and dated at least `seconds` from now."""
    _write(path, None)
    _date_after(path, others, margin=1e-3, seconds=seconds)
    return path


def _date_after(path: Path, others: Iterable[Path], margin: float, seconds: float = 0) -> None:
    times = (other.stat().st_mtime + margin for other in others if other.exists())
    moment = max([time.time() + seconds, *times])
    os.utime(path, (moment, moment))


def _write(path: Path, content: Any) -> None:
    text = json.dumps(content, default=str)
    if not path.is_file() or path.read_bytes() != text.encode():
        write_text(path, text)
