"""The run that `params.yaml` describes: its jobs, and the files that it leaves in `results/`."""

import json
from collections.abc import Mapping
from functools import cached_property
from typing import Any

from svmcrf.errors import InputError
from svmcrf.model.preflight import check_limits
from svmcrf.pipeline.configuration import Configuration, configure
from svmcrf.pipeline.keys import Jobs
from svmcrf.pipeline.location import Folders
from svmcrf.pipeline.manifests import make_manifests, manifest_texts
from svmcrf.pipeline.methods import NamedRun, main_runs
from svmcrf.pipeline.process import run_process, warning_line
from svmcrf.pipeline.publishing import Publication
from svmcrf.pipeline.sources import tagged_names
from svmcrf.pipeline.specs import read_spec
from svmcrf.pipeline.store import STAGES, Job, stages_to
from svmcrf.pipeline.studies import load_study
from svmcrf.pipeline.survey import training_outline
from svmcrf.settings.sections import Settings

_PLOTS = ("accuracy", "training", "confusion")


class MainRun:
    """The configuration of `params.yaml`, with its baselines, its jobs and what it publishes.

    `source` names where the parameters were written, for error messages.
    """

    def __init__(
        self, parameters: Mapping[str, Any], jobs: Jobs, folders: Folders, source: str
    ) -> None:
        try:
            self.configuration = main = configure(parameters, folders)
            if main.data.train:  # the final model is fitted on all of it, as by `svmcrf train`
                check_limits(training_outline(main.data, folders), Settings().updated(main.values))
        except InputError as error:
            raise InputError(f"{source}: {error}") from error
        self._all, self._folders = jobs, folders
        self.manifests = make_manifests(main)
        papers = _papers_runs(main, folders)
        self._runs = {
            name: NamedRun(each, labels, _published(each, papers))
            for name, (each, labels) in main_runs(main).items()
        }
        self._report, self._export = jobs.report(self._runs), jobs.export(main, main.final_split)

        # The folder of `results/current` for each job. A shared job goes with the main method.
        self._shown = {self._report.key: self._report.stage}
        measured = jobs.producer(self._report.inputs["model"])
        ends = [jobs.evaluate(run.configuration) for run in self._runs.values()]
        for name, end in zip(self._runs, ends, strict=True):
            prefix = "" if name == "main" else f"parents/{name}/"
            for job in jobs.upstream([end, self._export, measured]):
                part = f"/{job.values['part']}" if "part" in job.values else ""
                self._shown.setdefault(job.key, f"{prefix}{job.stage}{part}")
        self.jobs = jobs.upstream([*ends, self._export, self._report])

    @cached_property
    def tagging(self) -> dict[str, Job]:
        """The job for each file of `data.predict`, by the file's name in `results/tagged`."""
        data = self.configuration.data
        return {
            name: self._all.tag(self._export, path, data.base, data.predict_as)
            for name, path in tagged_names(data.predict, data.predict_as).items()
        }

    def describe(self, with_data: bool = True) -> str:
        """Return the text that opens a run: the data, the method and the data's defaults."""
        main, names = self.configuration, self._runs["main"].labels
        method = names.get("title") or f"{names['method']} with {names['features']}"
        survey = main.survey
        lines = [*survey.summary, *map(warning_line, survey.warnings)] if with_data else []
        lines.append(
            f"{method} on {names['dataset']}, protocol {names['protocol']}, "
            f"{len(main.folds)} of {main.split.count} folds"
        )
        if with_data and main.data_defaults:
            lines.append("Left at auto, and so chosen to suit the data:")
            lines += [f"  {key}: {json.dumps(value)}" for key, value in main.data_defaults.items()]
        if main.unread:
            lines.append(warning_line(f"this method does not read {', '.join(main.unread)}"))
        return "\n".join(lines)

    def publication(self, stage: str) -> Publication:
        """Return what to write to `results/` once the stages up to `stage` have run."""
        current = {
            f"{self._shown[job.key]}/{name}": f"{job.folder}/{name}"
            for job in self.jobs
            for name in job.file_names
        }
        texts = manifest_texts(self.manifests, stages_to(stage))
        if stage != STAGES[-1]:
            closing = f"See {self._folders.results}/current/{stage}/\n"
            return self._publication(current=current, texts=texts, closing=closing)
        copies = {}
        for role, path in (self._report.outputs | self._export.outputs).items():
            name = path.rpartition("/")[2]
            if role != "closing":  # it is printed, not copied
                copies[f"plots/{name}" if role in _PLOTS else name] = path
        return self._publication(current=current, texts=texts, copies=copies)

    def tagged(self, name: str) -> Publication:
        """Return the publication of one tagged file."""
        return self._publication(copies={f"tagged/{name}": self.tagging[name].outputs["tagged"]})

    def closing(self) -> Publication:
        """Return the last publication, which prints the results and removes old tagged files."""
        places = {"Metrics:": "metrics.json", "Report:": "report.html", "Model:": "model.npz"}
        if self.configuration.data.train:
            places["Model:"] += " (fitted on all the data, so do not test it on any of that)"
        if self.tagging:
            places["Tagged:"] = "tagged/"
        warnings = [job.outputs["warnings"] for job in self.tagging.values()]
        return self._publication(
            tagged={name: list(job.outputs.values()) for name, job in self.tagging.items()},
            shown=[*warnings, self._report.outputs["closing"]],
            closing="".join(f"{k:<9}{self._folders.results}/{v}\n" for k, v in places.items()),
        )

    def _publication(self, **fields: Any) -> Publication:
        return Publication(str(self._folders.results), str(self._folders.store), **fields)


def _papers_runs(main: Configuration, folders: Folders) -> list[NamedRun]:
    """Return the runs of the study that holds the paper's figures for this protocol, if any."""
    if main.data.is_ocr and main.split.protocol in ("small", "large"):
        return load_study(f"hoefel_{main.split.protocol}", {}, folders).runs
    return []


def _published(configuration: Configuration, papers: list[NamedRun]) -> dict[str, float]:
    """Return the paper's figures for this configuration's method, if it has any."""

    def method(each: Configuration) -> tuple:
        values = each.values | {"spans.scheme": None}  # studies set it, but letters mark no spans
        return values, each.candidates, each.split.train_size

    same = (run for run in papers if method(run.configuration) == method(configuration))
    return next((run.published for run in same), {})


def _check_files(spec_file: str) -> None:
    """Plan the run in a process of its own, once a rule of the user's has made its data.

    Bad data then fails as any job does, and the run that started this finds the survey cached.
    """
    spec = read_spec(spec_file)
    folders = Folders.of(spec["folders"])
    MainRun(spec["parameters"], Jobs(folders), folders, spec["source"])


if __name__ == "__main__":
    run_process(_check_files)
