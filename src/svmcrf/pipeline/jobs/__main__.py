"""Runs the job that a spec describes: `python -m svmcrf.pipeline.jobs SPEC THREADS`."""

import importlib
import json
import os
import re
import resource
import sys
import time
from dataclasses import asdict
from pathlib import Path

from svmcrf.pipeline.checksums import CHECKSUMS, write_checksums
from svmcrf.pipeline.locking import take_a_core
from svmcrf.pipeline.process import run_process
from svmcrf.pipeline.store import BENCHMARK, JOB, KINDS, STEPS, Job
from svmcrf.storage.atomic import write_text


def main(job_file: str, threads: str) -> None:
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # see `blas.py`; idle threads would only spin
    os.environ.setdefault("OMP_WAIT_POLICY", "passive")  # so would LightGBM's, on a busy machine
    take_a_core(Path(job_file).parents[2])
    run_job(Job.read(Path(job_file)), Path(job_file).parents[2], int(threads))


def run_job(job: Job, store: Path, threads: int) -> None:
    """Run a job, then record its costs and its outputs' checksums."""
    started, folder = time.perf_counter(), store.absolute() / job.folder
    from svmcrf.pipeline.jobs.task import Task  # NumPy is imported once the job has a core

    (folder / CHECKSUMS).unlink(missing_ok=True)
    write_text(folder / JOB, json.dumps(asdict(job)))
    inputs = {role: store.absolute() / path for role, path in job.inputs.items()}
    task = Task(job.kind, folder, job.values | job.unhashed, inputs, threads, STEPS.get(job.kind))
    kind = KINDS[job.kind]
    getattr(importlib.import_module(f"svmcrf.pipeline.jobs.{kind.module}"), kind.function)(task)
    record = {
        "cpu_seconds": round(time.process_time(), 3),
        "wall_seconds": round(time.perf_counter() - started, 3),
        "peak_megabytes": round(_peak_megabytes(), 1),
        "threads": threads,
    }
    write_text(folder / BENCHMARK, json.dumps(record))
    write_checksums(folder, job.file_names)
    print(f"{job.kind} done: {record}")


def _peak_megabytes() -> float:
    if sys.platform != "linux":
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    # On Linux, getrusage also counts the peak of the process that started this one.
    status = Path("/proc/self/status").read_text()
    return int(re.findall(r"VmHWM:\s*(\d+)", status)[0]) * 1024 / 1e6


if __name__ == "__main__":
    run_process(main)
