"""The run that `params.yaml` describes: its jobs, and the files that it leaves in `results/`."""

import json
import os
import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from svmcrf.errors import InputError
from svmcrf.evaluation.run import closing_table, metrics_json
from svmcrf.pipeline import current
from svmcrf.pipeline.checksums import digest
from svmcrf.pipeline.configuration import Configuration, configure
from svmcrf.pipeline.manifests import explain, make_manifests, write_manifest
from svmcrf.pipeline.methods import Run, labels, parents
from svmcrf.pipeline.outcomes import read_result
from svmcrf.pipeline.parameters import dotted, read_yaml
from svmcrf.pipeline.plan import Plan
from svmcrf.pipeline.store import STAGES, Job, Places, is_whole, stages_to
from svmcrf.pipeline.studies import load_study, study_names
from svmcrf.storage.atomic import replacing, write_text

PARAMETERS = Path("params.yaml")
METRICS = Path("results/metrics.json")
_TRACKED = {
    "report": "results/report.html",
    "accuracy": "results/plots/accuracy.csv",
    "training": "results/plots/training.csv",
    "confusion": "results/plots/confusion.csv",
}
_LINKS = Path("data/linked")


def read_parameters(overrides: Mapping[str, Any]) -> dict[str, Any]:
    """The dotted values of `params.yaml`, under the sections of `--config` and `--configfile`."""
    try:
        return dotted(read_yaml(PARAMETERS)) | dotted(overrides)
    except InputError as error:
        raise InputError(f"{PARAMETERS}: {error}") from error


class MainRun:
    def __init__(self, parameters: Mapping[str, Any], plan: Plan, places: Places) -> None:
        try:
            self.configuration = main = configure(parameters, places)
        except InputError as error:
            raise InputError(f"{PARAMETERS}: {error}") from error
        self._plan, self._store = plan, places.store
        self._manifests = make_manifests(main)
        papers = _papers_runs(main, places)
        self._runs = {
            name: Run(each, labels(each), _published(each, papers))
            for name, each in ({"main": main} | parents(main)).items()
        }
        self._report = plan.report(self._runs)
        self._export = [plan.export(main)] if main.data.train else []

        # Each job, the main method's first, with the folder that shows its files.
        self._folders = {self._report.key: current.shown_folder(self._report)}
        ends = [plan.evaluate(run.configuration) for run in self._runs.values()]
        for name, end in zip(self._runs, ends, strict=True):
            prefix = "" if name == "main" else f"parents/{name}/"
            for job in plan.upstream([end, *self._export]):
                self._folders.setdefault(job.key, prefix + current.shown_folder(job))
        self.jobs = plan.upstream([*ends, *self._export, self._report])

    def describe(self, stage: str, pending: list[Job]) -> str:
        """The method, what the unset keys resolved to, and which stages run and why."""
        main, names = self.configuration, self._runs["main"].labels
        text = "{method} with {features} on {dataset}, protocol {protocol}".format_map(names)
        text += f", {len(main.folds)} of {main.split.count} folds\n"
        if main.resolved and not main.data.is_ocr:
            text += "Unset, and so chosen to suit the data:\n"
            text += "".join(f"  {k}: {json.dumps(v)}\n" for k, v in main.resolved.items())
        manifests = {each: self._manifests[each] for each in stages_to(stage)}
        return f"{text}Stages:\n{explain(manifests, self.jobs, pending)}"

    def publish(self, stage: str) -> str:
        """Bring `results/` up to date as far as `stage`, and return what to tell the user."""
        files = {
            f"{self._folders[job.key]}/{name}": f"{job.folder}/{name}"
            for job in self.jobs
            if is_whole(self._store / job.folder)
            for name in job.file_names
        }
        current.publish(files, self._store)
        _link_outside_files(self.configuration.files)
        text = self._close() if stage == STAGES[-1] else f"See {current.CURRENT}/{stage}/"
        for each in stages_to(stage):
            write_manifest(each, self._manifests[each])
        return text

    def _close(self) -> str:
        results = [
            read_result(self._store / self._report.inputs[f"folds-{name}"], r.labels, r.published)
            for name, r in self._runs.items()
        ]
        write_text(METRICS, metrics_json(results[0]))
        for role, target in _TRACKED.items():
            with replacing(target) as temporary:
                shutil.copyfile(self._store / self._report.outputs[role], temporary)
        lines = ["", closing_table(results).rstrip(), ""]
        for result in results:
            if late := [f.number for f in result.folds if f.curve and not f.curve.converged]:
                lines.append(
                    f"Warning: {result.name} did not converge on folds {late}; "
                    "raise crf.max_iterations"
                )
        lines.append(f"Metrics: {METRICS}\nReport:  {_TRACKED['report']}")
        lines += [
            f"Model:   {current.CURRENT}/{self._folders[job.key]}/{job.file_names[0]}"
            for job in self._export
        ]
        return "\n".join(lines)


def _papers_runs(main: Configuration, places: Places) -> list[Run]:
    """Published figures are written down once, in the study that reproduces them."""
    study = f"hoefel_{main.split.protocol}"
    return load_study(study, {}, places).runs if main.data.is_ocr and study in study_names() else []


def _published(configuration: Configuration, papers: list[Run]) -> dict[str, float]:
    def method(each: Configuration) -> tuple:
        return each.values, each.candidates, each.split.train_size

    same = (run for run in papers if method(run.configuration) == method(configuration))
    return next((run.published for run in same), {})


def _link_outside_files(paths: tuple[str, ...]) -> None:
    """DVC watches `data/`, so a user's files that lie elsewhere get a symbolic link in it."""

    def is_watched(path: str) -> bool:
        relative = Path(os.path.relpath(path))
        return relative.is_relative_to("data") and not relative.is_relative_to("data/downloads")

    outside = [path for path in paths if not is_watched(path)]
    wanted = {_LINKS / digest(path): Path("../..") / path for path in outside}
    for link in set(_LINKS.glob("*")) - wanted.keys():
        link.unlink()
    for link, target in wanted.items():
        if not link.is_symlink():
            with replacing(link) as temporary:
                temporary.symlink_to(target)
