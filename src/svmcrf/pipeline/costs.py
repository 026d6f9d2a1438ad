"""Writes a study's tables, with the time and memory that each result took.

A study's rule runs this as `python -m svmcrf.pipeline.costs SPEC`.
"""

import sys
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from svmcrf.evaluation.results import FoldResult, Result, Study
from svmcrf.evaluation.study import write_study
from svmcrf.pipeline.checksums import read_record
from svmcrf.pipeline.jobs.evaluate import read_result
from svmcrf.pipeline.keys import Jobs
from svmcrf.pipeline.location import Folders
from svmcrf.pipeline.methods import NamedRun
from svmcrf.pipeline.process import run_process
from svmcrf.pipeline.specs import read_spec
from svmcrf.pipeline.store import BENCHMARK, Job
from svmcrf.pipeline.studies import StudyPlan, load_study


def publish_study(name: str, parameters: Mapping[str, Any], folders: Folders) -> str:
    """Write the study's tables to `results/studies/`, and return a line that says where."""
    study, folder = load_study(name, parameters, folders), folders.results / "studies" / name
    write_study(folder, _measured(study, Jobs(folders), folders.store))
    return f"The study's tables are in {folder}/\n"


def _measured(study: StudyPlan, jobs: Jobs, store: Path) -> Study:
    """Read each run's result from the store, and add up the costs of the jobs behind each fold."""
    evaluations = [jobs.evaluate(run.configuration) for run in study.runs]
    # A job that came from a DVC remote has no record.
    records = {
        job.key: record
        for job in jobs.upstream(evaluations, shards=True)
        if (record := read_record(store / job.folder / BENCHMARK))
    }

    def costed(run: NamedRun, fold: FoldResult) -> FoldResult:
        seconds: dict[str, float] = defaultdict(float)
        megabytes = 0.0
        last = jobs.producer(jobs.fitted(run.configuration, f"fold-{fold.number}")["predicted"])
        for job in jobs.upstream([last], shards=True):
            if "part" in job.values and job.kind != "frames" and job.key in records:
                seconds[job.stage] += records[job.key]["cpu_seconds"]
                megabytes = max(megabytes, records[job.key]["peak_megabytes"])
        return replace(fold, seconds=dict(seconds), megabytes=megabytes)

    def result(run: NamedRun, job: Job) -> Result:
        read = read_result(store / job.outputs["folds"], run.labels, run.published)
        return replace(read, folds=tuple(costed(run, fold) for fold in read.folds))

    results = list(map(result, study.runs, evaluations))
    position = [run.labels for run in study.runs].index
    return Study(
        study.title,
        tuple(results),
        study.metrics,
        tuple(
            (results[position(run.labels)], results[position(baseline.labels)])
            for run, baseline in study.comparisons
        ),
        tuple(study.quoted),
        study.description,
        sum(record["cpu_seconds"] for record in records.values()),
    )


def _main(path: str) -> None:
    spec = read_spec(path)
    sys.stdout.write(publish_study(spec["name"], spec["parameters"], Folders.of(spec["folders"])))


if __name__ == "__main__":
    run_process(_main)
