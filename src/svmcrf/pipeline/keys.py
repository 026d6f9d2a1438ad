"""From a configuration to its jobs and their keys, by the table in `model/order.py`."""

from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path
from typing import Any

from svmcrf.io.datasets.catalogue import DATASETS
from svmcrf.model.order import STAGES, VIEW, Stage
from svmcrf.pipeline.checksums import checksum, digest
from svmcrf.pipeline.code import fingerprint
from svmcrf.pipeline.configuration import Configuration
from svmcrf.pipeline.folders import Folders
from svmcrf.pipeline.methods import Run
from svmcrf.pipeline.store import JOB, KINDS, SEAL, Job, read_record
from svmcrf.selection.choosing import ROUNDS, Round
from svmcrf.settings.sections import section_of

Inputs = dict[str, str]  # by role, below the store's root

METHOD = "method_choice"
_CHOICES = (METHOD, *(each.name for each in ROUNDS))
_SECOND_STAGE = ("svmcrf.model.labeller", "svmcrf.learners", "svmcrf.chain", "svmcrf.features")


def job_code(kind: str, dataset: str | None) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The modules that a job starts from, and those that it can import but never runs."""
    stages = [stage for stage in (VIEW, *STAGES) if stage.name == kind]
    stages += STAGES if kind == METHOD else ()
    stages += [stage for each in ROUNDS if each.name == kind for stage in _up_to(each.last)]
    unused: tuple[str, ...] = ()
    if kind == "download" and dataset == "ocr":
        unused = ("svmcrf.io.readers",)
    if kind == VIEW.name:
        unused = (*_SECOND_STAGE, "svmcrf.scorers")
    if kind == "svm_choice":
        unused = _SECOND_STAGE
    return (f"svmcrf.pipeline.jobs.{KINDS[kind].module}", *(s.module for s in stages)), unused


class Jobs:
    """The jobs of any number of configurations. Those with equal keys are one job."""

    def __init__(self, folders: Folders) -> None:
        self.by_key: dict[str, Job] = {}
        self._folders = folders

    def maker(self, path: str) -> Job:
        return self.by_key[path.split("/")[1]]

    def sources(self, job: Job) -> list[Job]:
        return list(map(self.maker, job.inputs.values()))

    def upstream(self, jobs: Iterable[Job], shards: bool = False) -> list[Job]:
        """These jobs and all that they depend on, each after its inputs."""
        found: dict[str, Job] = {}

        def visit(job: Job) -> None:
            if job.key not in found and (shards or job.kind != "svm_shard"):
                for source in self.sources(job):
                    visit(source)
                found[job.key] = job

        for job in jobs:
            visit(job)
        return list(found.values())

    def report(self, runs: dict[str, Run]) -> Job:
        """The report on the run `main`, beside any parents."""
        main = runs["main"].configuration
        inputs = self._source(main).outputs | self._data(main)
        for name, each in runs.items():
            inputs[f"folds-{name}"] = self.evaluate(each.configuration).outputs["folds"]
            for fold in each.configuration.folds:
                made = self.fitted(each.configuration, f"fold-{fold}")
                inputs |= {f"{r}-{name}-{fold}": made[r] for r in ("predicted", "confidence")}
        described = {name: [each.labels, each.published] for name, each in runs.items()}
        values = {"runs": described, "image": main.image, "chosen": main.resolved}

        # For `resolved.yaml`: the final model's settings, and the choices that override them.
        final = self.fitted(main, main.final_split)
        inputs |= {role: final[role] for role in _CHOICES if role in final}
        values |= {"settings": main.values, "project": main.project_values}
        values["templates"] = main.template_paths
        return self._add("report", values, inputs)

    def evaluate(self, configuration: Configuration) -> Job:
        inputs = self._data(configuration)
        roles = ("predicted", "confidence", "history", *_CHOICES)
        for fold in configuration.folds:
            made = self.fitted(configuration, f"fold-{fold}")
            inputs |= {f"{role}-{fold}": made[role] for role in roles if role in made}
        values = {"folds": configuration.folds, "span_mode": configuration.span_mode}
        return self._add("evaluate", values, inputs)

    def export(self, configuration: Configuration) -> Job:
        """The model of all a user's files, or of a public data set's first fold."""
        part = configuration.final_split
        made = self._source(configuration).outputs | self.fitted(configuration, part)
        made |= self._viewed(configuration)
        roles = ("reading", "viewers", "first_stage", "labeller", *_CHOICES)
        inputs = {role: made[role] for role in roles if role in made}
        return self._add("export", {"settings": configuration.values, "part": part}, inputs)

    def tag(self, export: Job, path: str, base: Path) -> Job:
        values = {"path": path, "sha256": checksum(base / path)}
        return self._add("tag", values, export.outputs, {"base": str(base)})

    def fitted(self, configuration: Configuration, fold: str) -> Inputs:
        """All that is made for one part: its choices, and then each stage's files."""
        chosen: Inputs = {}
        if configuration.choosing:
            told = configuration.choosing | {"part": fold}
            chosen |= self._add(METHOD, told, self._inputs(configuration)).outputs
        for each in ROUNDS:
            if each.candidates(configuration.candidates):
                chosen |= self._choice(configuration, each, fold, chosen).outputs
        return chosen | self._stages(configuration, STAGES, fold, chosen)

    def _source(self, configuration: Configuration) -> Job:
        data = configuration.data
        if data.train:
            return self._add("read", data.values, {}, {"base": str(data.base)})
        hashes = [file.sha256 for file in DATASETS[data.name]]
        place = {"folder": str(self._folders.downloads), "source": data.source}
        return self._add("download", {"name": data.name, "files": hashes}, {}, place)

    def _data(self, configuration: Configuration) -> Inputs:
        """What all folds share."""
        data = {"data": self._source(configuration).outputs["data"]}
        split = asdict(configuration.split)
        del split["folds"]  # a subset shares the whole run's jobs
        return data | self._add("split", split, data).outputs

    def _inputs(self, configuration: Configuration) -> Inputs:
        """The same, as the stages of a model read it."""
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
        data, made = self._inputs(configuration), Inputs()
        for stage in stages:
            if not any(map(stage.runs, configuration.trials)):
                continue
            # The last stage also labels the part's other side.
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
        """A finished job keeps those that it had, or Snakemake would run it for its new inputs."""
        folder = self._folders.store / job.folder
        if not (folder / SEAL).exists():
            return configuration.svm_jobs
        return sum(role.startswith("shard") for role in read_record(folder / JOB).get("inputs", ()))

    def _choice(self, configuration: Configuration, each: Round, fold: str, chosen: Inputs) -> Job:
        """The first stage's jobs are its inputs, as far as no candidate can change them."""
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
    return {k: v for stage in stages for k, v in configuration.values.items() if stage.reads(k)}
