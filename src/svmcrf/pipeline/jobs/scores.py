"""The first stage's scores for both sides of one part."""

from svmcrf.pipeline.jobs.task import Task
from svmcrf.scorers.first_stage import FirstStage, training_scores


def run(task: Task) -> None:
    first_stage, settings = task.load("first_stage", FirstStage), task.settings().svm
    fit, apply = task.sequences("fit"), task.sequences("apply")
    scores = training_scores(first_stage, fit, settings, task.threads)
    task.save("fit_scores.npz", scores)
    scores = first_stage.scores(apply, task.threads) if len(apply) else scores.take(slice(0))
    task.save("apply_scores.npz", scores)
