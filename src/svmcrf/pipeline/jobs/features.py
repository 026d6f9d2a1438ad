"""The blocks of features for one part. They refer to scores, and hold no copy."""

from svmcrf.features.bins import Bins
from svmcrf.features.layout import fit_features
from svmcrf.features.presets import reads_scores
from svmcrf.pipeline.jobs.task import Task


def run(task: Task) -> None:
    settings = task.settings().features
    scores = task.scores("fit") if reads_scores(settings) else None
    bins = task.optional("bins", Bins) if reads_scores(settings) else None
    task.save("features.npz", fit_features(task.sequences("fit"), scores, bins, settings))
