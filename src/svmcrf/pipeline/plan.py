"""From a configuration to its jobs and their keys. This is the one place that defines the graph."""

from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path
from typing import Any

from svmcrf.data.datasets.catalogue import DATASETS
from svmcrf.pipeline.checksums import digest
from svmcrf.pipeline.code import fingerprint
from svmcrf.pipeline.configuration import SECOND_STAGE, Configuration
from svmcrf.pipeline.methods import Run
from svmcrf.pipeline.store import Job

Inputs = dict[str, str]

_NO_CROSS_FIT = {"svm.cross_fit": 0}  # it changes the training scores, and not the machines


def job_code(kind: str, dataset: str | None) -> tuple[str, tuple[str, ...]]:
    """A job's module, and what it can import but never runs."""
    unused: tuple[str, ...] = ()
    if kind == "download" and dataset == "ocr":
        unused = ("svmcrf.data.readers",)
    if kind == "svm_choice":
        unused = ("svmcrf.model.labeller", "svmcrf.learners", "svmcrf.chain", "svmcrf.features")
    return f"svmcrf.pipeline.jobs.{kind}", unused


class Plan:
    """The jobs of any number of configurations. Those with equal keys are one job."""

    def __init__(self, downloads: Path) -> None:
        self.jobs: dict[str, Job] = {}  # by folder
        self._downloads = downloads

    def upstream(self, jobs: Iterable[Job], shards: bool = False) -> list[Job]:
        """These jobs and all that they depend on, each after its inputs."""
        found: dict[str, Job] = {}

        def visit(job: Job) -> None:
            if job.key not in found and (shards or job.kind != "svm_shard"):
                for path in job.inputs.values():
                    visit(self.jobs[path.rpartition("/")[0]])
                found[job.key] = job

        for job in jobs:
            visit(job)
        return list(found.values())

    def report(self, runs: dict[str, Run]) -> Job:
        """The report on the run `main`, beside any parents."""
        main = runs["main"].configuration
        inputs = self._data(main)
        for name, each in runs.items():
            inputs[f"folds-{name}"] = self.evaluate(each.configuration).outputs["folds"]
            for fold in each.configuration.folds:
                labelled = self.crf(each.configuration, f"fold-{fold}")
                inputs[f"predicted-{name}-{fold}"] = labelled.outputs["predicted"]
        described = {name: [each.labels, each.published] for name, each in runs.items()}
        values = {"runs": described, "image": main.image}
        return self._add("report", values, inputs)

    def evaluate(self, configuration: Configuration) -> Job:
        inputs = self._data(configuration)
        for fold in configuration.folds:
            part = f"fold-{fold}"
            files = self.crf(configuration, part).outputs | self._choices(configuration, part)
            inputs |= {f"{role}-{fold}": path for role, path in files.items() if role != "labeller"}
        values = {"folds": configuration.folds, "span_mode": configuration.span_mode}
        return self._add("evaluate", values, inputs)

    def export(self, configuration: Configuration) -> Job:
        inputs = self._source(configuration).outputs | self._choices(configuration, "all")
        inputs |= self.crf(configuration, "all").outputs
        if configuration.reads_scores:
            inputs |= self._svm(configuration, "all", "all").outputs
        return self._add("export", {"settings": configuration.values, "part": "all"}, inputs)

    def crf(self, configuration: Configuration, part: str) -> Job:
        data, scores = self._data(configuration), self._scores(configuration, part, part)
        fit_scores = {role: path for role, path in scores.items() if role == "fit_scores"}

        def add(kind: str, sections: tuple[str, ...], inputs: Inputs) -> Job:
            if configuration.lists(*sections):
                inputs = inputs | self._crf_choice(configuration, part)
            values = {"part": part, "settings": configuration.settings(*sections)}
            return self._add(kind, values, inputs)

        bins = {}
        if configuration.reads_scores and not configuration.is_vote:
            bins = add("discretize", ("discretize",), fit_scores).outputs
        features = add("features", ("features",), data | fit_scores | bins).outputs
        return add("crf", ("features", "crf"), data | scores | features)

    def _source(self, configuration: Configuration) -> Job:
        data = configuration.data
        if data.train:
            values = {"train": data.train, "test": data.test, "reading": data.reading}
            return self._add("read", values, {})
        hashes = [file.sha256 for file in DATASETS[data.name]]
        place = {"folder": str(self._downloads), "source": data.source}
        return self._add("download", {"name": data.name, "files": hashes}, {}, place)

    def _data(self, configuration: Configuration) -> Inputs:
        data = {"data": self._source(configuration).outputs["data"]}
        split = asdict(configuration.split)
        del split["folds"]  # a subset shares the whole run's jobs
        return data | self._add("split", split, data).outputs

    def _svm(self, configuration: Configuration, part: str, fold: str) -> Job:
        """`fold` is the part whose choice applies: `part` itself, or the one it validates."""
        inputs = self._data(configuration) | self._svm_choice(configuration, fold)
        values = {"part": part, "settings": configuration.settings("svm") | _NO_CROSS_FIT}
        job = self._add("svm", values, inputs)
        if (count := configuration.svm_jobs) > 1:
            # Added after the key is made, since any sharding gives the same machines.
            for shard in range(count):
                share = self._add("svm_shard", values | {"shard": shard, "shards": count}, inputs)
                job.inputs[f"shard-{shard}"] = share.outputs["shard"]
        return job

    def _scores(self, configuration: Configuration, part: str, fold: str) -> Inputs:
        if not configuration.reads_scores:
            return {}
        svm = self._svm(configuration, part, fold)
        inputs = self._data(configuration) | self._svm_choice(configuration, fold) | svm.outputs
        values = {"part": part, "settings": configuration.settings("svm")}
        return self._add("scores", values, inputs).outputs

    def _choices(self, configuration: Configuration, fold: str) -> Inputs:
        return self._svm_choice(configuration, fold) | self._crf_choice(configuration, fold)

    def _svm_choice(self, configuration: Configuration, fold: str) -> Inputs:
        if not configuration.lists("svm"):
            return {}
        values = _selection(configuration, fold, ("svm",))
        values["settings"] |= _NO_CROSS_FIT
        return self._add("svm_choice", values, self._data(configuration)).outputs

    def _crf_choice(self, configuration: Configuration, fold: str) -> Inputs:
        if not configuration.lists(*SECOND_STAGE):
            return {}
        values = _selection(configuration, fold, SECOND_STAGE)
        inputs = self._data(configuration) | self._scores(configuration, values["part"], fold)
        return self._add("crf_choice", values, inputs).outputs

    def _add(
        self, kind: str, values: dict[str, Any], inputs: Inputs, unhashed: Inputs | None = None
    ) -> Job:
        key = digest([kind, fingerprint(*job_code(kind, values.get("name"))), values, inputs])
        job = Job(kind, key, values, dict(inputs), unhashed or {})
        return self.jobs.setdefault(job.folder, job)


def _selection(
    configuration: Configuration, fold: str, sections: tuple[str, ...]
) -> dict[str, Any]:
    return {
        "part": f"{fold}-validation",
        "settings": configuration.settings(*sections),
        "candidates": list(configuration.lists(*sections).items()),  # searched in this order
    }
