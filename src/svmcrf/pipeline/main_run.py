"""The run that `params.yaml` describes: its jobs, and the files that it leaves in `results/`."""

import json
from collections.abc import Mapping
from functools import cached_property
from typing import Any

from svmcrf.errors import InputError
from svmcrf.model.preflight import check_limits
from svmcrf.pipeline.configuration import Configuration, configure
from svmcrf.pipeline.folders import Folders
from svmcrf.pipeline.keys import Jobs
from svmcrf.pipeline.manifests import make_manifests, manifest_texts
from svmcrf.pipeline.methods import Run, labels, parents
from svmcrf.pipeline.process import warning_line
from svmcrf.pipeline.publishing import Publication
from svmcrf.pipeline.sources import tagged_names, training_outline
from svmcrf.pipeline.store import STAGES, Job, stages_to
from svmcrf.pipeline.studies import load_study
from svmcrf.settings.sections import Settings

_PLOTS = ("accuracy", "training", "confusion")


class MainRun:
    """`source` names where the parameters were written."""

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
            name: Run(each, labels(each), _published(each, papers))
            for name, each in ({"main": main} | parents(main)).items()
        }
        self._report, self._export = jobs.report(self._runs), jobs.export(main)

        # Each job, the main method's first, with the folder that shows its files.
        self._shown = {self._report.key: self._report.stage}
        ends = [jobs.evaluate(run.configuration) for run in self._runs.values()]
        for name, end in zip(self._runs, ends, strict=True):
            prefix = "" if name == "main" else f"parents/{name}/"
            for job in jobs.upstream([end, self._export]):
                part = f"/{job.values['part']}" if "part" in job.values else ""
                self._shown.setdefault(job.key, f"{prefix}{job.stage}{part}")
        self.jobs = jobs.upstream([*ends, self._export, self._report])

    @cached_property
    def tagging(self) -> dict[str, Job]:
        data = self.configuration.data
        return {
            name: self._all.tag(self._export, path, data.base)
            for name, path in tagged_names(data.predict).items()
        }

    def describe(self) -> str:
        """What was read, the method, and what `auto` resolved to."""
        main, names = self.configuration, self._runs["main"].labels
        method = "{method} with {features} on {dataset}, protocol {protocol}".format_map(names)
        lines = [*main.survey.summary, *map(warning_line, main.survey.warnings)]
        lines.append(f"{method}, {len(main.folds)} of {main.split.count} folds")
        if main.resolved:
            lines.append("Left at auto, and so chosen to suit the data:")
            lines += [f"  {key}: {json.dumps(value)}" for key, value in main.resolved.items()]
        if main.unread:
            lines.append(warning_line(f"this method does not read {', '.join(main.unread)}"))
        return "\n".join(lines)

    def publication(self, stage: str) -> Publication:
        """`results/` as far as `stage`."""
        current = {
            f"{self._shown[job.key]}/{name}": f"{job.folder}/{name}"
            for job in self.jobs
            for name in job.file_names
        }
        texts = manifest_texts(self.manifests, stages_to(stage))
        if stage != STAGES[-1]:
            closing = f"See {self._folders.results}/current/{stage}/\n"
            return self._publication(current=current, texts=texts, closing=closing)
        copies = {
            f"{'plots/' * (role in _PLOTS)}{path.rpartition('/')[2]}": path
            for role, path in (self._report.outputs | self._export.outputs).items()
            if role != "summary"
        }
        return self._publication(current=current, texts=texts, copies=copies)

    def tagged(self, name: str) -> Publication:
        return self._publication(copies={f"tagged/{name}": self.tagging[name].outputs["tagged"]})

    def closing(self) -> Publication:
        """The table that ends a run. Files that `data.predict` no longer names are removed."""
        places = {"Metrics:": "metrics.json", "Report:": "report.html", "Model:": "model.npz"}
        places |= {"Tagged:": "tagged/"} if self.tagging else {}
        warnings = [job.outputs["warnings"] for job in self.tagging.values()]
        return self._publication(
            tagged={name: list(job.outputs.values()) for name, job in self.tagging.items()},
            shown=[*warnings, self._report.outputs["summary"]],
            closing="".join(f"{k:<9}{self._folders.results}/{v}\n" for k, v in places.items()),
        )

    def _publication(self, **fields: Any) -> Publication:
        return Publication(str(self._folders.results), str(self._folders.store), **fields)


def _papers_runs(main: Configuration, folders: Folders) -> list[Run]:
    """Published figures are written down once, in the study that reproduces them."""
    if main.data.is_ocr and main.split.protocol in ("small", "large"):
        return load_study(f"hoefel_{main.split.protocol}", {}, folders).runs
    return []


def _published(configuration: Configuration, papers: list[Run]) -> dict[str, float]:
    def method(each: Configuration) -> tuple:
        values = each.values | {"spans.scheme": None}  # studies set it, but letters mark no spans
        return values, each.candidates, each.split.train_size

    same = (run for run in papers if method(run.configuration) == method(configuration))
    return next((run.published for run in same), {})
