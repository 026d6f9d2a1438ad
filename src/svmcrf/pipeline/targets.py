"""Gives the workflow's rules their input files."""

import os
import sys
import uuid
from collections.abc import Callable, Mapping
from dataclasses import asdict
from fnmatch import fnmatch
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from svmcrf.errors import InputError, require
from svmcrf.pipeline import specs
from svmcrf.pipeline.dvc import unprotect
from svmcrf.pipeline.location import Folders
from svmcrf.pipeline.planner import Planner
from svmcrf.pipeline.publishing import Publication
from svmcrf.pipeline.sources import can_be_declared, named_files
from svmcrf.pipeline.store import SPECS, STAGES, Job


class Targets:
    """The rules' view of the planner. A target is a stage, `publish`, `tagged` or `study`."""

    def __init__(self, config: Mapping[str, Any], folders: Folders) -> None:
        self.planner, self._folders = Planner(config, folders), folders
        self._specs = folders.store / SPECS
        # As a rule's parameter, any change to this path would make Snakemake rerun every job.
        os.environ["SVMCRF_PYTHON"] = sys.executable
        self.turn = uuid.uuid4().hex
        # Snakemake calls input functions many times, and a spec must not change under its job.
        self.spec: Callable[..., Path] = cache(self._spec)

    def stored(self, key: str, pattern: str) -> list[Path]:
        """Return those of a job's inputs that match a pattern such as `svm/*/first_stage.npz`."""
        paths = dict.fromkeys(self.planner.job(key).inputs.values())
        return [self._folders.store / path for path in paths if fnmatch(path, pattern)]

    def job_spec(self, key: str, declared: list[str]) -> str:
        """Return the path of a job's spec, after checking that its rule declares its inputs."""
        for path in self.stored(key, "*"):
            require(str(path) in declared, f"no rule declares the input {path}; add it to its rule")
        return str(specs.job_spec(self._folders.store, key))

    def turn_marker(self) -> Path:
        """Return a file dated in the future, as the input of the rule that waits for the store.

        It is newer than anything that the other run may yet publish, so that Snakemake does not
        take those files to be up to date.
        """
        return specs.postdate(self._specs / "turns" / f"{self.turn}.asked", seconds=3600)

    @cached_property
    def user_files(self) -> list[Path]:
        """The files that the parameters name, whether or not they exist yet.

        If all exist, the checkpoint `check_files` is marked as done, and runs only if a rule is
        about to make one of them again. So a dry run shows every job, and bad data is refused
        before any job runs.
        """
        parameters, source = self.planner.parameters, self.planner.source
        try:
            files, checked = named_files(parameters), self._specs / "files.checked"
        except InputError as error:
            raise InputError(f"{source}: {error}") from error
        missing = not all(path.exists() for path in files)
        content = {"parameters": parameters, "source": source, "folders": asdict(self._folders)}
        published = self._folders.results.glob("*.*")
        specs.write_spec(self._specs / "files.json", content, missing, published)
        if missing:
            checked.unlink(missing_ok=True)
        else:
            specs.postdate(checked, files)
        return list(filter(can_be_declared, files))

    def needs(self, target: str, name: str = "") -> list[Path]:
        """Return the files of the store that a target needs.

        They include one file of each earlier job that is stored or will run. Snakemake may rerun a
        finished job, as when forced or after an interrupt. It then reruns only the rules that have
        that job's files as inputs which are not `ancient`, and the target must be among them.
        """
        planner, jobs = self.planner, self._jobs(target, name)
        earlier = {planner.files([job])[0]: job for job in planner.jobs.upstream(jobs, shards=True)}
        links = [path for path, job in earlier.items() if planner.will_run([job]) or path.exists()]
        return list(dict.fromkeys([*planner.files(jobs), *links]))

    def tagged_files(self) -> list[Path]:
        return [self._folders.results / "tagged" / name for name in self.planner.tagging()]

    def _jobs(self, target: str, name: str) -> list[Job]:
        if target == "tagged":
            jobs = self.planner.tagging()
            require(name in jobs, f"data.predict names no file that is tagged into {name}; add it")
            return [jobs[name]]
        if target == "study":
            return self.planner.study(name)
        return self.planner.stage(STAGES[-1] if target == "publish" else target)

    def _spec(self, target: str, name: str = "") -> Path:
        """Write the spec of a target's rule, dated so that the rule runs only if it has to."""
        path, results = self._specs / target / f"{name or target}.json", self._folders.results
        jobs = self._jobs(target, name)
        if target == "study":
            parameters, folders = self.planner.parameters, asdict(self._folders)
            content = {"name": name, "parameters": parameters, "folders": folders}
            return specs.write_spec(path, content, True, results.glob(f"studies/{name}/*"))
        publication = self._publication(target, name)
        due = target in STAGES or self.planner.will_run(jobs) or not publication.is_done()
        outputs = [results / each for each in publication.copies]
        unprotect(outputs)
        return specs.write_spec(path, asdict(publication), due, outputs)

    def _publication(self, target: str, name: str) -> Publication:
        main = self.planner.main
        if target == "tagged":
            return main.tagged(name)
        if target == "publish":
            return main.publication(STAGES[-1])
        return main.closing() if target == STAGES[-1] else main.publication(target)
