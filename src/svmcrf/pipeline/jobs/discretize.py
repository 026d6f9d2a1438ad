"""The bins of one part's training scores."""

from svmcrf.data.scores import Scores
from svmcrf.features.bins import fit_bins
from svmcrf.pipeline.jobs.task import Task


def run(task: Task) -> None:
    task.save("bins.npz", fit_bins(task.load("fit_scores", Scores), task.settings().discretize))
