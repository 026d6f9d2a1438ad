"""Plans one call of Snakemake: which jobs a target needs, and which of them the store has."""

import json
import threading
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

from snakemake.exceptions import WorkflowError

from svmcrf.config.checking import is_auto
from svmcrf.pipeline import current, manifests, specs
from svmcrf.pipeline.checksums import CHECKSUMS, is_intact
from svmcrf.pipeline.dvc import (
    add_sections,
    is_run_by_dvc,
    link_outside_files,
    unprotect,
    warn_of_unwatched_globs,
)
from svmcrf.pipeline.keys import Jobs
from svmcrf.pipeline.location import Folders
from svmcrf.pipeline.locking import lock_store, usable_cores
from svmcrf.pipeline.main_run import MainRun
from svmcrf.pipeline.parameters import parameters_file, read_parameters
from svmcrf.pipeline.process import tell
from svmcrf.pipeline.sources import named_patterns
from svmcrf.pipeline.store import SPECS, STAGES, Job, stages_to
from svmcrf.pipeline.studies import load_study
from svmcrf.storage.atomic import write_text


class Planner:
    """Plans each target when a rule first asks for it. Nothing is read before then."""

    def __init__(self, config: Mapping[str, Any], folders: Folders) -> None:
        self.folders, self.jobs = folders, Jobs(folders)
        self._config, self._store = config, folders.store
        self.source = str(parameters_file(config) or "config")
        self.defaults: dict[str, Any] = {}  # values for keys that the user left at `auto`
        self._planned: dict[str, list[Job]] = {}
        self._pending: set[str] = set()
        self._side_by_side: list[float] = []  # for each target, how many folds can run at once
        self._has_store = False
        _drop_timers_at_exit()

    def take_store(self, wait: bool) -> bool:
        """Lock the store and prepare it, and return whether this run now has the lock."""
        if not self._has_store and lock_store(self._store, wait):
            self._has_store = True
            current.adopt(self.folders.results / "current", self._store)
            add_sections()
        return self._has_store

    @cached_property
    def parameters(self) -> dict[str, Any]:
        given = read_parameters(self._config)
        return given | {k: v for k, v in self.defaults.items() if is_auto(given.get(k))}

    @cached_property
    def main(self) -> MainRun:
        main = MainRun(self.parameters, self.jobs, self.folders, self.source)
        self._side_by_side.append(len(main.configuration.folds))
        if self._has_store:
            link_outside_files(main.configuration.files)
        return main

    def _open_run(self, stage: str) -> None:
        """Describe the run. Of the runs that DVC starts, only the first describes the data."""
        with_data = stage == STAGES[0] or not is_run_by_dvc()
        if with_data and self._has_store:
            warn_of_unwatched_globs(named_patterns(self.parameters))
        tell(self.main.describe(with_data))

    def stage(self, stage: str) -> list[Job]:
        """Return the main run's jobs up to `stage`. The first call prints which will run."""
        if stage not in self._planned:
            main, stages = self.main, stages_to(stage)
            if self._planned.keys().isdisjoint(STAGES):
                self._open_run(stage)
            for job in main.jobs:  # `results/current` shows the later stages' files too
                self._check(job)
            self._planned[stage] = wanted = [job for job in main.jobs if job.stage in stages]
            pending = self._prepare(wanted)
            tell(manifests.explain(self.folders.results, main.manifests, stages, wanted, pending))
        return self._planned[stage]

    def tagging(self) -> dict[str, Job]:
        """Return the job for each file of `data.predict`, by its name in `results/tagged`."""
        if "tag" not in self._planned:
            self._planned["tag"] = list(self.main.tagging.values())
            self._prepare(self._planned["tag"])
            self._record(STAGES[-1], self._planned["tag"])
        return self.main.tagging

    def study(self, name: str) -> list[Job]:
        """Return the jobs that measure a study's runs. The first call prints how many will run."""
        if name not in self._planned:
            study = load_study(name, self.parameters, self.folders)
            self._planned[name] = [self.jobs.evaluate(run.configuration) for run in study.runs]
            self._side_by_side.append(float("inf"))
            needed = self.jobs.upstream(self._planned[name])
            counts = manifests.count_by_stage(needed, self._prepare(self._planned[name]))
            runs = "1 run" if len(study.runs) == 1 else f"{len(study.runs)} runs"
            tell(f"{study.title}: {runs}\n{counts}")
            self._record(name, needed)
        return self._planned[name]

    def job(self, key: str) -> Job:
        """Return a job by its key. On a cluster's node, nothing is planned and its spec is read."""
        return self.jobs.by_key.get(key) or Job.read(specs.job_spec(self._store, key))

    def threads(self, workflow: Any, key: str, alone: bool = False) -> int:
        """Return a job's threads. On a cluster's node, they are those that were planned."""
        if key not in self.jobs.by_key:
            return specs.read_threads(self._store, key)
        threads = self._share_of_cores(workflow, alone)
        if self._has_store:
            specs.write_threads(self._store, key, threads)
        return threads

    def _share_of_cores(self, workflow: Any, alone: bool) -> int:
        """Return a job's share of the cores, or all of them for a job that runs `alone`.

        Running folds side by side uses cores best, so a job gets several only if folds are few.
        """
        try:
            cores = min(workflow.cores, len(usable_cores()))
        except WorkflowError:  # a run on a cluster need not say how many cores it has
            return 1
        return cores if alone else max(1, int(cores // max(self._side_by_side, default=cores)))

    def files(self, jobs: Iterable[Job]) -> list[Path]:
        return [self._store / path for job in jobs for path in job.outputs.values()]

    def will_run(self, jobs: Iterable[Job]) -> bool:
        return any(job.key in self._pending for job in jobs)

    def _record(self, target: str, jobs: list[Job]) -> None:
        """Record a target's jobs for `svmcrf store --clean`, which may lack the data to plan."""
        if self._has_store:
            used = json.dumps({job.folder: job.kind for job in jobs})
            write_text(self._store / SPECS / "used" / f"{target}.json", used)

    def _prepare(self, wanted: list[Job]) -> list[Job]:
        """Write each job's spec, verify the stored files, and return the jobs that will run."""
        jobs, readers = self.jobs.upstream(wanted, shards=True), defaultdict(list)
        for job in jobs:
            if self._has_store:
                specs.write_job_spec(self._store, job)
            for source in self.jobs.sources(job):
                readers[source.key].append(job)
        # Like Snakemake, also run a pending job's missing inputs, and every job that reads it.
        waiting, pending = [job for job in wanted if not self._check(job)], set()
        while waiting:
            if (job := waiting.pop()).key not in pending:
                pending.add(job.key)
                waiting += [each for each in self.jobs.sources(job) if not self._check(each)]
                waiting += readers[job.key]
        self._pending |= pending
        return [job for job in jobs if job.key in pending and job.kind != "svm_shard"]

    def _check(self, job: Job) -> bool:
        """Return whether a job's outputs are intact. If not, remove them so that it runs."""
        folder = self._store / job.folder
        if job.key in self._pending:
            return False
        if is_intact(folder):
            if self._has_store:
                unprotect(self.files([job]))
            return True
        if self._has_store:
            if (folder / CHECKSUMS).exists():
                tell(f"warning: {folder} is damaged, and will be made again")
            names = (CHECKSUMS, *job.file_names)
            for path in (*map(folder.joinpath, names), *folder.glob(".*.partial")):
                path.unlink(missing_ok=True)
        return False


def _drop_timers_at_exit() -> None:
    """Cancel the timers of Snakemake's rate limiter at exit, or Python would wait for them.

    Snakemake has no option that turns the limiter off, and a short timespan keeps a core busy.
    """

    def is_snakemakes(timer: threading.Timer) -> bool:
        return str(getattr(timer.function, "__module__", "")).startswith("snakemake.scheduling")

    def cancel() -> None:
        threading.main_thread().join()
        for thread in threading.enumerate():
            if isinstance(thread, threading.Timer) and is_snakemakes(thread):
                thread.cancel()

    threading.Thread(target=cancel, daemon=True).start()
