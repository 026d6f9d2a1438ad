"""Run the job that a store folder describes: `python -m svmcrf.pipeline.jobs JOB_FILE THREADS`."""

import gc
import importlib
import json
import re
import resource
import signal
import sys
import time
from pathlib import Path

from svmcrf.errors import InputError
from svmcrf.pipeline.jobs.task import Task
from svmcrf.pipeline.store import BENCHMARK, Job, seal
from svmcrf.storage.atomic import write_text


def main(job_file: str, threads: str) -> None:
    started = time.perf_counter()
    job, folder = Job.read(Path(job_file)), Path(job_file).parent
    inputs = {role: folder.parent.parent / path for role, path in job.inputs.items()}
    task = Task(folder, job.values | job.unhashed, inputs, int(threads))
    importlib.import_module(f"svmcrf.pipeline.jobs.{job.kind}").run(task)
    record = {
        "cpu_seconds": round(time.process_time(), 3),
        "wall_seconds": round(time.perf_counter() - started, 3),
        "peak_megabytes": round(_peak_megabytes(), 1),
        "threads": task.threads,
    }
    write_text(folder / BENCHMARK, json.dumps(record))
    seal(folder, job.file_names)
    print(f"{job.kind} done: {record}")


def _peak_megabytes() -> float:
    if sys.platform != "linux":
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    # On Linux, getrusage also counts the peak of the process that started this one.
    status = Path("/proc/self/status").read_text()
    return int(re.findall(r"VmHWM:\s*(\d+)", status)[0]) * 1024 / 1e6


if __name__ == "__main__":
    # The rule holds Ctrl-C off until here. From now on it ends the job at once, with no traceback.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    gc.set_threshold(200_000)  # collecting while numba is imported would cost a third of a second
    try:
        main(*sys.argv[1:])
        gc.freeze()  # and so would collecting on the way out
    except InputError as error:
        sys.exit(f"error: {error}")
