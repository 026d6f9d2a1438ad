"""Turns a configuration into jobs and their keys, by executing its training plan."""

from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path
from typing import Any

from svmcrf.io.datasets.catalogue import DATASETS
from svmcrf.io.names import recording_names
from svmcrf.model.steps import CRF, SVM, VIEW, Step
from svmcrf.pipeline.checksums import CHECKSUMS, digest, read_record
from svmcrf.pipeline.code import fingerprint
from svmcrf.pipeline.configuration import Configuration
from svmcrf.pipeline.location import Folders
from svmcrf.pipeline.methods import NamedRun
from svmcrf.pipeline.sources import hashed_with_companions
from svmcrf.pipeline.store import JOB, KINDS, STEPS, Job
from svmcrf.selection.plan import CHOOSING, FIRST_STAGE_SEARCH, SplitName

Inputs = dict[str, str]  # paths from the store's root, by role

_CHOICES = tuple(step.name for step in CHOOSING)
# The first stage's jobs import these for their settings' declarations, and never run them.
_SECOND_STAGE = (
    *("svmcrf.learners", "svmcrf.features", "svmcrf.model.labeller"),
    *("svmcrf.model.boundaries", "svmcrf.model.calibration", "svmcrf.model.span_rules"),
)
# Jobs before the stage `crf` are given none of these settings.
_SECOND_STAGE_SETTINGS = ("svmcrf.settings.learners",)
# With an encoder, every later job's key holds the view's. Without one, these need not be installed.
_ENCODER = ("svmcrf.views.transformer", "huggingface_hub")


def job_code(kind: str, dataset: str | None) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Return the modules whose imports a job's key covers, and the imports to leave out of it.

    Those left out can be imported by the job, but it never runs them.
    """
    steps = (STEPS[kind], *STEPS[kind].repeats) if kind in STEPS else ()
    unused: tuple[str, ...] = () if kind == VIEW.name else _ENCODER
    if KINDS[kind].stage not in (CRF.stage, "evaluate"):
        unused += _SECOND_STAGE_SETTINGS
    if kind == "download" and dataset == "ocr":
        unused += ("svmcrf.io.readers", "svmcrf.io.data_checks", "svmcrf.io.copies")
        unused += ("svmcrf.io.recordings",)
    if kind == FIRST_STAGE_SEARCH.name:
        unused += _SECOND_STAGE
    jobs = (f"svmcrf.pipeline.jobs.{name}" for name in ("__main__", KINDS[kind].module))
    return (*jobs, *(step.module for step in steps)), unused


class Jobs:
    """The jobs of any number of configurations. Those with equal keys are one job."""

    def __init__(self, folders: Folders) -> None:
        self.by_key: dict[str, Job] = {}
        self._folders = folders
        self._frames: dict[str, Inputs] = {}  # by the hash of the data

    def producer(self, path: str) -> Job:
        """Return the job that writes this path of the store."""
        return self.by_key[path.split("/")[1]]

    def sources(self, job: Job) -> list[Job]:
        """Return the jobs that write this job's inputs."""
        return list(map(self.producer, job.inputs.values()))

    def upstream(self, jobs: Iterable[Job], shards: bool = False) -> list[Job]:
        """Return these jobs and all that they depend on, each after those that it reads."""
        found: dict[str, Job] = {}

        def visit(job: Job) -> None:
            if job.key not in found and (shards or job.kind != "svm_shard"):
                for source in self.sources(job):
                    visit(source)
                found[job.key] = job

        for job in jobs:
            visit(job)
        return list(found.values())

    def report(self, runs: dict[str, NamedRun]) -> Job:
        """Add the job that reports on the run named `main`, and compares it with the others."""
        main = runs["main"].configuration
        inputs = self._source(main).outputs | self._data(main)
        for name, each in runs.items():
            inputs[f"folds-{name}"] = self.evaluate(each.configuration).outputs["folds"]
            for fold in each.configuration.folds:
                made = self.fitted(each.configuration, f"fold-{fold}")
                inputs |= {f"{r}-{name}-{fold}": made[r] for r in ("predicted", "confidence")}
        described = {name: [each.labels, each.published] for name, each in runs.items()}
        values = main.scoring | {"runs": described, "image": main.image, "metric": main.aim}
        values["chosen"] = main.data_defaults
        inputs |= self.export(main, f"fold-{main.folds[0]}").outputs  # to show what it relies on

        # For `resolved.yaml`: the final model's settings, and the choices that override them.
        final = self.fitted(main, main.final_split)
        inputs |= {role: final[role] for role in _CHOICES if role in final}
        values |= {"settings": main.values, "project": main.project_values}
        values["templates"] = main.template_paths
        return self._add("report", values, inputs)

    def evaluate(self, configuration: Configuration) -> Job:
        """Add the job that measures a configuration, and the jobs of each of its folds."""
        inputs = self._data(configuration)
        roles = ("predicted", "confidence", "history", *_CHOICES)
        for fold in configuration.folds:
            made = self.fitted(configuration, f"fold-{fold}")
            inputs |= {f"{role}-{fold}": made[role] for role in roles if role in made}
        values = {"folds": configuration.folds, **configuration.scoring}
        if configuration.data.test:  # they are compared with the training files, as new data is
            values["settings"] = configuration.values
        return self._add("evaluate", values, inputs)

    def export(self, configuration: Configuration, part: str) -> Job:
        """Add the job that writes one split's model file, and the jobs that fit that model."""
        made = self._source(configuration).outputs | self.fitted(configuration, part)
        made |= self._viewed(configuration)
        roles = ("reading", "viewers", "first_stage", "labeller", *_CHOICES)
        inputs = {role: made[role] for role in roles if role in made} | self._data(configuration)
        return self._add("export", {"settings": configuration.values, "part": part}, inputs)

    def tag(self, export: Job, path: str, base: Path, predict_as: str) -> Job:
        """Add the job that tags one file with the final model."""
        values = {"path": path, "files": hashed_with_companions(path, base), "as": predict_as}
        return self._add("tag", values, export.outputs, {"base": str(base)})

    def fitted(self, configuration: Configuration, fold: str) -> Inputs:
        """Add the jobs that choose and fit a model on one split, and return their outputs."""
        plan, data, made = configuration.plan, self._inputs(configuration), Inputs()

        def add_job(step: Step, split: SplitName, inputs: Inputs) -> Inputs:
            if {"fit", "apply"} & {*step.needs}:
                inputs = inputs | data
            if step is CRF and "apply_scores" in made:  # its job also labels the `apply` side
                inputs = inputs | {"apply_scores": made["apply_scores"]}
            part = fold if split == "training" else f"{fold}-validation"
            job = self._add(step.name, plan.job_values(step) | {"part": part}, inputs)
            if step is SVM:
                self._add_shards(job, inputs, configuration.svm_jobs)
            made.update(job.outputs)
            return job.outputs

        return plan.fit(add_job, plan.choose(add_job))

    def _source(self, configuration: Configuration) -> Job:
        """Add the job that reads a user's files or downloads a public data set."""
        data = configuration.data
        if data.train:
            frames = self._framed(configuration)
            return self._add("read", data.values, frames, {"base": str(data.base)})
        hashes = [file.sha256 for file in DATASETS[data.name]]
        place = {"folder": str(self._folders.downloads), "source": data.source}
        return self._add("download", {"name": data.name, "files": hashes}, {}, place)

    def _framed(self, configuration: Configuration) -> Inputs:
        """Add a job for each recording, if the data has any, and return their outputs."""
        data, survey = configuration.data, configuration.survey
        if (key := digest(data.values)) not in self._frames:
            self._frames[key] = inputs = Inputs()
            for path, name in recording_names(survey.recordings).items():
                files = hashed_with_companions(path, data.base)
                values = {"part": f"frames/{name}", "path": path, "files": files, **survey.framing}
                job = self._add("frames", values, {}, {"base": str(data.base)})
                inputs |= {f"{role}-{path}": file for role, file in job.outputs.items()}
        return self._frames[key]

    def _data(self, configuration: Configuration) -> Inputs:
        """Return the files that all folds share: the data as it was read, and its splits."""
        data = {"data": self._source(configuration).outputs["data"]}
        split = asdict(configuration.split)
        del split["folds"]  # so that a run of some folds shares its jobs with a run of all
        return data | self._add("split", split, data).outputs

    def _inputs(self, configuration: Configuration) -> Inputs:
        """Return the same files, but with the data after its encoder and gazetteers, if any."""
        data = self._data(configuration)
        return data | {"data": (data | self._viewed(configuration))["data"]}

    def _viewed(self, configuration: Configuration) -> Inputs:
        if configuration.views is None:
            return {}
        values = configuration.plan.job_values(VIEW) | {"files": configuration.views.files}
        data = {"data": self._source(configuration).outputs["data"]}
        return self._add(VIEW.name, values, data, {"base": str(configuration.views.base)}).outputs

    def _add_shards(self, job: Job, inputs: Inputs, count: int) -> None:
        """Divide a first stage's job among `count` jobs, whose files it then joins.

        They are not in its key, since any number gives the same machines. A finished job keeps the
        number that it had, or Snakemake would rerun it for its new inputs.
        """
        folder = self._folders.store / job.folder
        if (folder / CHECKSUMS).exists():
            roles = read_record(folder / JOB).get("inputs", ())
            count = sum(role.startswith("shard") for role in roles)
        for n in range(count if count > 1 else 0):
            shard = self._add("svm_shard", job.values | {"shard": n, "shards": count}, inputs)
            job.inputs[f"shard-{n}"] = shard.outputs["shard"]

    def _add(
        self, kind: str, values: dict[str, Any], inputs: Inputs, unhashed: Inputs | None = None
    ) -> Job:
        key = digest([kind, fingerprint(*job_code(kind, values.get("name"))), values, inputs])
        return self.by_key.setdefault(key, Job(kind, key, values, dict(inputs), unhashed or {}))
