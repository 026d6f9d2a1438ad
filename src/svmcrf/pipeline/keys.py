"""Turns a configuration into jobs and their keys, following the stages of `model/order.py`."""

from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path
from typing import Any

from svmcrf.io.datasets.catalogue import DATASETS
from svmcrf.model.order import STAGES, VIEW, Stage
from svmcrf.pipeline.checksums import CHECKSUMS, checksum, digest, read_record
from svmcrf.pipeline.code import fingerprint
from svmcrf.pipeline.configuration import Configuration
from svmcrf.pipeline.location import Folders
from svmcrf.pipeline.methods import NamedRun
from svmcrf.pipeline.store import JOB, KINDS, Job
from svmcrf.selection.choosing import ROUNDS, Round
from svmcrf.settings.sections import section_of

Inputs = dict[str, str]  # paths from the store's root, by role

METHOD = "method_choice"
_CHOICES = (METHOD, *(each.name for each in ROUNDS))
_SECOND_STAGE = ("svmcrf.model.labeller", "svmcrf.learners", "svmcrf.chain", "svmcrf.features")


def job_code(kind: str, dataset: str | None) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Return the modules whose imports a job's key covers, and the imports to leave out of it.

    Those left out can be imported by the job, but it never runs them.
    """
    stages = [stage for stage in (VIEW, *STAGES) if stage.name == kind]
    if kind == METHOD:  # the search fits whole models
        stages += STAGES
    stages += [stage for each in ROUNDS if each.name == kind for stage in _up_to(each.last)]
    unused: tuple[str, ...] = ()
    if kind == "download" and dataset == "ocr":
        unused = ("svmcrf.io.readers", "svmcrf.io.data_checks")
    if kind == "svm_choice":
        unused = _SECOND_STAGE
    return (f"svmcrf.pipeline.jobs.{KINDS[kind].module}", *(s.module for s in stages)), unused


class Jobs:
    """The jobs of any number of configurations. Those with equal keys are one job."""

    def __init__(self, folders: Folders) -> None:
        self.by_key: dict[str, Job] = {}
        self._folders = folders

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
        values = {"runs": described, "image": main.image, "chosen": main.data_defaults}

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
        values = {"folds": configuration.folds, "span_mode": configuration.span_mode}
        return self._add("evaluate", values, inputs)

    def export(self, configuration: Configuration) -> Job:
        """Add the job that writes the final model's file, and the jobs that fit that model."""
        part = configuration.final_split
        made = self._source(configuration).outputs | self.fitted(configuration, part)
        made |= self._viewed(configuration)
        roles = ("reading", "viewers", "first_stage", "labeller", *_CHOICES)
        inputs = {role: made[role] for role in roles if role in made}
        return self._add("export", {"settings": configuration.values, "part": part}, inputs)

    def tag(self, export: Job, path: str, base: Path) -> Job:
        """Add the job that tags one file with the final model."""
        values = {"path": path, "sha256": checksum(base / path)}
        return self._add("tag", values, export.outputs, {"base": str(base)})

    def fitted(self, configuration: Configuration, fold: str) -> Inputs:
        """Add the jobs that choose and fit a model on one split, and return their outputs."""
        chosen: Inputs = {}
        if configuration.search:
            values = configuration.search | {"part": fold}
            chosen |= self._add(METHOD, values, self._inputs(configuration)).outputs
        for each in ROUNDS:
            if each.candidates(configuration.candidates):
                chosen |= self._choice(configuration, each, fold, chosen).outputs
        return chosen | self._stages(configuration, STAGES, fold, chosen)

    def _source(self, configuration: Configuration) -> Job:
        """Add the job that reads a user's files or downloads a public data set."""
        data = configuration.data
        if data.train:
            return self._add("read", data.values, {}, {"base": str(data.base)})
        hashes = [file.sha256 for file in DATASETS[data.name]]
        place = {"folder": str(self._folders.downloads), "source": data.source}
        return self._add("download", {"name": data.name, "files": hashes}, {}, place)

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
        values = {"settings": _read_by([VIEW], configuration), "files": configuration.views.files}
        data = {"data": self._source(configuration).outputs["data"]}
        return self._add(VIEW.name, values, data, {"base": str(configuration.views.base)}).outputs

    def _stages(
        self, configuration: Configuration, stages: Iterable[Stage], part: str, chosen: Inputs
    ) -> Inputs:
        """Add a job for each of these stages that may be needed, and return their outputs."""
        data, made = self._inputs(configuration), Inputs()
        for stage in stages:
            if not any(map(stage.runs, configuration.variants)):
                continue
            # The last stage's job also predicts labels for the split's `apply` side.
            needs = (*stage.needs, "apply_scores") if stage == STAGES[-1] else stage.needs
            inputs = {role: made[role] for role in needs if role in made}
            if {"fit", "apply"} & {*needs}:
                inputs |= data
            if METHOD in chosen and ("svm" in stage.sections or not configuration.is_vote):
                inputs[METHOD] = chosen[METHOD]
            for each in ROUNDS:
                if any(map(stage.reads, each.candidates(configuration.candidates))):
                    inputs[each.name] = chosen[each.name]
            values = {"part": part, "settings": _read_by([stage], configuration)}
            job = self._add(stage.name, values, inputs)
            if stage.name == "svm" and (count := self._shards(job, configuration)) > 1:
                # Added after the key is made, since any sharding gives the same machines.
                for n in range(count):
                    share = self._add("svm_shard", values | {"shard": n, "shards": count}, inputs)
                    job.inputs[f"shard-{n}"] = share.outputs["shard"]
            made |= job.outputs
        return made

    def _shards(self, job: Job, configuration: Configuration) -> int:
        """Return the number of shards for a first stage's job.

        A finished job keeps the number that it had, or Snakemake would rerun it for new inputs.
        """
        folder = self._folders.store / job.folder
        if not (folder / CHECKSUMS).exists():
            return configuration.svm_jobs
        return sum(role.startswith("shard") for role in read_record(folder / JOB).get("inputs", ()))

    def _choice(self, configuration: Configuration, each: Round, fold: str, chosen: Inputs) -> Job:
        """Add the job that selects among one round's candidates, on a fold's validation split.

        If no candidate changes the first stage or its scores, those are separate jobs that it
        reads, so they stay cached when the candidates change.
        """
        part, lists = f"{fold}-validation", each.candidates(configuration.candidates)
        settled = []
        for stage in STAGES:
            if "svm" not in stage.sections or any(map(stage.reads, lists)):
                break
            settled.append(stage)
        settings = _read_by(_up_to(each.last), configuration)
        settings |= {k: v for k, v in configuration.values.items() if section_of(k) == "choose"}
        values = {"part": part, "settings": settings, "candidates": list(lists.items())}
        given = self._inputs(configuration) | self._stages(configuration, settled, part, chosen)
        return self._add(each.name, values, given | chosen)

    def _add(
        self, kind: str, values: dict[str, Any], inputs: Inputs, unhashed: Inputs | None = None
    ) -> Job:
        key = digest([kind, fingerprint(*job_code(kind, values.get("name"))), values, inputs])
        return self.by_key.setdefault(key, Job(kind, key, values, dict(inputs), unhashed or {}))


def _up_to(last: Stage) -> tuple[Stage, ...]:
    return STAGES[: STAGES.index(last) + 1]


def _read_by(stages: Iterable[Stage], configuration: Configuration) -> dict[str, Any]:
    """Return the configuration's values for the settings that these stages read."""
    return {k: v for stage in stages for k, v in configuration.values.items() if stage.reads(k)}
