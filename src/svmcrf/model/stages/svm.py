"""Fit the first stage."""

from svmcrf.data.sequences import Sequences
from svmcrf.model.order import Run
from svmcrf.scorers.first_stage import FirstStage, FirstStageParts, fit_first_stage


def run(run: Run, fit: Sequences) -> tuple[FirstStage]:
    parts = FirstStageParts.of(run.settings, run.scorer)
    return (fit_first_stage(fit, run.settings.svm, run.threads, run.progress, parts),)
