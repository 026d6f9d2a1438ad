"""The interface that the rules of a project from release 0.1 call. It runs today's jobs."""

import threading
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from svmcrf.config.release_0_1 import FIXED_RULES
from svmcrf.errors import InputError, require
from svmcrf.pipeline.location import Folders
from svmcrf.pipeline.planner import Planner
from svmcrf.pipeline.process import plain_errors, tell
from svmcrf.pipeline.specs import job_spec
from svmcrf.pipeline.store import KINDS, LOG, STAGES
from svmcrf.pipeline.studies import study_names
from svmcrf.storage.atomic import write_text

InputFunction = Callable[[Any], list[Path]]

_TRACKED = ("metrics.json", "report.html", "plots/")
_UPGRADE = "replace the Snakefile and dvc.yaml with those that `svmcrf init` writes"


class Session:
    """Gives that release's rules their inputs, outputs and parameters, and publishes results."""

    def __init__(self, workflow: Any, overrides: Mapping[str, Any]) -> None:
        self._workflow, self._planner = workflow, Planner(overrides, Folders())
        self._store = self._planner.folders.store
        self._planner.defaults = FIXED_RULES  # these projects have no rule that searches
        self._kinds: set[str] = set()  # the kinds of job that the project has a rule for
        self._publishing = threading.Lock()

    def outputs(self, kind: str) -> list[str]:
        self._kinds.add(kind)
        return [f"{self._store}/{KINDS[kind].stage}/{{key}}/{name}" for name in KINDS[kind].files]

    def log(self, kind: str) -> str:
        return f"{self._store}/{KINDS[kind].stage}/{{key}}/{LOG}"

    def inputs(self, kind: str) -> InputFunction:
        job = self._planner.job
        return lambda wildcards: [self._store / path for path in job(wildcards.key).inputs.values()]

    def job_file(self, wildcards: Any, output: Any) -> str:
        return str(job_spec(self._store, wildcards.key))

    def part(self, wildcards: Any, output: Any) -> str:
        return self._planner.job(wildcards.key).values.get("part", "")

    def threads(self, wildcards: Any) -> int:
        return self._planner.threads(self._workflow, wildcards.key)

    def targets(self) -> list[str]:
        with plain_errors():
            return [*STAGES, *study_names()]

    def needs(self, target: str) -> InputFunction:
        def files(wildcards: Any) -> list[Path]:
            planner = self._planner
            with plain_errors():
                planner.take_store(wait=not self._workflow.dryrun)
                jobs = planner.stage(target) if target in STAGES else planner.study(target)
                tagging = planner.tagging().values() if target == STAGES[-1] else ()
                for job in planner.jobs.upstream([*jobs, *tagging]):
                    require(job.kind in self._kinds, f"no rule here runs {job.kind}; {_UPGRADE}")
            return planner.files(jobs)

        return files

    def finish(self, target: str, log: str) -> bool:
        """Publish a target, and return whether that worked.

        It must not exit, as it runs in one of Snakemake's threads and the run would hang.
        """
        try:
            with self._publishing:
                text = self._publish(target)
            write_text(log, text)
        except InputError as error:
            tell(f"error: {error}")
            return False
        print(text, end="", flush=True)
        return True

    def _publish(self, target: str) -> str:
        planner = self._planner
        if target not in STAGES:
            from svmcrf.pipeline.costs import publish_study

            return publish_study(target, planner.parameters, planner.folders)
        publication, closing = planner.main.publication(target), planner.main.closing()
        if target != STAGES[-1]:
            return publication.publish()
        # Only the files that such a project tracks are copied, as any other would go out of date.
        copies = {k: v for k, v in publication.copies.items() if k.startswith(_TRACKED)}
        model = next(
            k for k, v in publication.current.items() if v == publication.copies["model.npz"]
        )
        places = closing.closing.replace("model.npz", f"current/{model}")
        return replace(publication, copies=copies, shown=closing.shown, closing=places).publish()
