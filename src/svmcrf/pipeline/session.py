"""One call of Snakemake: what its rules ask for, from the first check to the closing table."""

import json
import os
import sys
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict
from functools import cached_property
from pathlib import Path
from typing import Any

from svmcrf.errors import InputError
from svmcrf.pipeline import current, manifests
from svmcrf.pipeline.costs import measured_study
from svmcrf.pipeline.locking import lock_store
from svmcrf.pipeline.main_run import MainRun, read_parameters
from svmcrf.pipeline.plan import Plan
from svmcrf.pipeline.store import JOB, KINDS, LOG, STAGES, Job, Places, is_whole, stages_to
from svmcrf.pipeline.studies import StudyPlan, load_study, study_names
from svmcrf.storage.atomic import write_text

InputFunction = Callable[[Any], list[str]]


class Session:
    """`workflow` is Snakemake's. Nothing is read or planned until a target asks for its inputs."""

    def __init__(self, workflow: Any, overrides: Mapping[str, Any]) -> None:
        self._workflow, self._overrides = workflow, overrides
        self._places = Places.find()
        self._store = self._places.store
        self._plan = Plan(self._places.downloads)
        self._studies: dict[str, StudyPlan] = {}
        self._requests: dict[str, list[str]] = {}  # the files that each target asked for
        self._folds_at_once = sys.maxsize
        self._publishing = threading.Lock()
        self._cores = _cap_cores(workflow)

    def outputs(self, kind: str) -> list[str]:
        stage, names = KINDS[kind]
        return [f"{self._store}/{stage}/{{key}}/{name}" for name in names.values()]

    def log(self, kind: str) -> str:
        return f"{self._store}/{KINDS[kind][0]}/{{key}}/{LOG}"

    def inputs(self, kind: str) -> InputFunction:
        stage = KINDS[kind][0]
        return lambda wildcards: self._paths(self._job(stage, wildcards.key).inputs.values())

    def job_file(self, wildcards: Any, output: Any) -> str:
        return str(Path(output[0]).with_name(JOB))

    def part(self, wildcards: Any, output: Any) -> str:
        return self._job(Path(output[0]).parent.parent.name, wildcards.key).values.get("part", "")

    def threads(self, wildcards: Any) -> int:
        """Folds side by side use the cores best. With few folds, each job gets several."""
        return max(1, self._cores // self._folds_at_once)

    def needs(self, target: str) -> InputFunction:
        """The inputs of a stage's or a study's target."""

        def files(wildcards: Any) -> list[str]:
            if target not in self._requests:
                _lift_rate_limit(self._workflow)
                with _messages():
                    request = self._request_stage if target in STAGES else self._request_study
                    self._requests[target] = request(target)
            return self._requests[target]

        return files

    def targets(self) -> list[str]:
        with _messages():
            return [*STAGES, *study_names()]

    def finish(self, target: str, log: str) -> bool:
        """Write a target's results, and say whether that worked.

        This runs in one of Snakemake's threads, where an exit would hang it.
        """
        try:
            with self._publishing:
                text = self._main.publish(target) if target in STAGES else self._write_study(target)
            write_text(log, text + "\n")
        except InputError as error:
            _tell(f"error: {error}")
            return False
        print(text, flush=True)
        return True

    def _write_study(self, name: str) -> str:
        from svmcrf.evaluation.study import write_study

        folder = Path("results/studies") / name
        write_study(folder, measured_study(self._studies[name], self._plan, self._store))
        return f"The study's tables are in {folder}/"

    @cached_property
    def _main(self) -> MainRun:
        return MainRun(read_parameters(self._overrides), self._plan, self._places)

    @cached_property
    def _owns_store(self) -> bool:
        """A dry run does not wait for the store, and leaves it alone if another run has it."""
        self._lock = lock_store(self._store, wait=not self._workflow.dryrun)
        if self._lock.is_locked:
            current.adopt(self._store)
        return self._lock.is_locked

    def _request_stage(self, stage: str) -> list[str]:
        main = self._main
        jobs = [job for job in main.jobs if job.stage in stages_to(stage)]
        if not self._studies:
            self._folds_at_once = len(main.configuration.folds)
        _tell(main.describe(stage, self._prepare(jobs)))
        return self._paths(path for job in jobs for path in job.outputs.values())

    def _request_study(self, name: str) -> list[str]:
        study = load_study(name, read_parameters(self._overrides), self._places)
        self._studies[name], self._folds_at_once = study, sys.maxsize
        wanted = [self._plan.evaluate(run.configuration) for run in study.runs]
        counts = manifests.count_by_stage(self._plan.upstream(wanted), self._prepare(wanted))
        _tell(f"{study.title}: {len(study.runs)} runs\n{counts}")
        return self._paths(job.outputs["folds"] for job in wanted)

    def _prepare(self, wanted: list[Job]) -> list[Job]:
        """Describe each job in its folder, drop damaged outputs, and list the jobs to run."""
        owns_store = self._owns_store
        jobs = self._plan.upstream(wanted, shards=True)
        missing = {job.folder for job in jobs if not is_whole(self._store / job.folder)}
        for job in jobs:
            folder = self._store / job.folder
            if owns_store and job.folder in missing:
                for path in (*map(folder.joinpath, job.file_names), *folder.glob(".*.partial")):
                    path.unlink(missing_ok=True)
            if not self._workflow.dryrun:
                text, path = json.dumps(asdict(job)), folder / JOB
                if not path.is_file() or path.read_bytes() != text.encode():
                    write_text(path, text)
        needed = {job.folder for job in wanted} & missing
        for job in reversed(jobs):
            if job.folder in needed:
                needed |= {path.rpartition("/")[0] for path in job.inputs.values()} & missing
        return [job for job in jobs if job.folder in needed and job.kind != "svm_shard"]

    def _job(self, stage: str, key: str) -> Job:
        """On a cluster's node nothing was planned, and the job's own file tells."""
        folder = f"{stage}/{key}"
        return self._plan.jobs.get(folder) or Job.read(self._store / folder / JOB)

    def _paths(self, stored: Iterable[str]) -> list[str]:
        return [f"{self._store}/{path}" for path in stored]


def _cap_cores(workflow: Any) -> int:
    """The cores of a local run. More jobs than processors would only compile the same kernels."""
    asked = workflow.resource_settings
    if asked.cores is None or asked.nodes is not None:
        return 1
    cores = min(asked.cores, os.cpu_count() or 1)
    workflow.register_resource("_cores", cores)
    return cores


def _lift_rate_limit(workflow: Any) -> None:
    """It guards a cluster. In a local run its timers pile up, one a job, until they fill a core."""
    if workflow.scheduling_settings is not None and workflow.resource_settings.nodes is None:
        workflow.scheduling_settings.max_jobs_per_timespan = None


@contextmanager
def _messages() -> Iterator[None]:
    """Snakemake would wrap any other exception in a traceback."""
    try:
        yield
    except InputError as error:
        sys.exit(f"error: {error}")


def _tell(text: str) -> None:
    """On standard error, which leaves `snakemake --dag` its output."""
    print(text, file=sys.stderr, flush=True)
