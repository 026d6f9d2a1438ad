"""A study's results with what each cost, from the jobs' benchmark records."""

import json
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from svmcrf.evaluation.results import Fold, Result, Study
from svmcrf.pipeline.methods import Run
from svmcrf.pipeline.outcomes import read_result
from svmcrf.pipeline.plan import Plan
from svmcrf.pipeline.store import BENCHMARK, Job
from svmcrf.pipeline.studies import StudyPlan


def measured_study(study: StudyPlan, plan: Plan, store: Path) -> Study:
    evaluations = [plan.evaluate(run.configuration) for run in study.runs]
    # A job that came from a DVC remote has no record.
    records = {
        job.key: json.loads(path.read_bytes())
        for job in plan.upstream(evaluations, shards=True)
        if (path := store / job.folder / BENCHMARK).is_file()
    }

    def costed(run: Run, fold: Fold) -> Fold:
        seconds: dict[str, float] = defaultdict(float)
        megabytes = 0.0
        for job in plan.upstream([plan.crf(run.configuration, f"fold-{fold.number}")], shards=True):
            if "part" in job.values and job.key in records:
                seconds[job.stage] += records[job.key]["cpu_seconds"]
                megabytes = max(megabytes, records[job.key]["peak_megabytes"])
        return replace(fold, seconds=dict(seconds), megabytes=megabytes)

    def result(run: Run, job: Job) -> Result:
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
