"""Find the bins of the training scores."""

from svmcrf.data.scores import Scores
from svmcrf.features.bins import Bins, fit_bins
from svmcrf.model.steps import Run


def run(run: Run, scores: Scores) -> tuple[Bins]:
    return (fit_bins(scores, run.settings.discretize),)
