"""Score the training items, and those that the model is applied to."""

from svmcrf.data.scores import Scores
from svmcrf.data.sequences import Sequences
from svmcrf.model.order import Run
from svmcrf.scorers.first_stage import FirstStage, FirstStageParts, training_scores


def run(
    run: Run, fit: Sequences, apply: Sequences | None, first_stage: FirstStage
) -> tuple[Scores, Scores]:
    parts = FirstStageParts.of(run.settings, run.scorer)
    scores = training_scores(first_stage, fit, run.settings.svm, run.threads, parts)
    return scores, first_stage.scores(apply, run.threads) if apply else scores.take(slice(0))
