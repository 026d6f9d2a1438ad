"""Find the attributes, and lay out the blocks of weights. They hold no copy of the scores."""

from svmcrf.data.scores import Scores
from svmcrf.data.sequences import Sequences
from svmcrf.features.bins import Bins
from svmcrf.features.layout import Features, fit_features
from svmcrf.model.steps import Run


def run(run: Run, fit: Sequences, scores: Scores | None, bins: Bins | None) -> tuple[Features]:
    settings = run.settings.features
    return (fit_features(fit, scores, bins, settings),)
