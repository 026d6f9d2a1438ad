"""The stages `svm` and `scores`: fit the first stage, and score the items with it."""

from svmcrf.data.scores import Scores
from svmcrf.data.sequences import Sequences
from svmcrf.model.steps import Run
from svmcrf.scorers.first_stage import FirstStage, FirstStageParts, fit_first_stage, training_scores


def run(run: Run, fit: Sequences) -> tuple[FirstStage]:
    parts = FirstStageParts.of(run.settings, run.scorer)
    return (fit_first_stage(fit, run.settings.svm, run.threads, run.progress, parts),)


def score(
    run: Run, fit: Sequences, apply: Sequences | None, first_stage: FirstStage
) -> tuple[Scores, Scores]:
    """Score the training items, and those that the model is applied to."""
    parts = FirstStageParts.of(run.settings, run.scorer)
    scores = training_scores(first_stage, fit, run.settings.svm, run.threads, parts)
    return scores, first_stage.scores(apply, run.threads) if apply else scores.take(slice(0))
