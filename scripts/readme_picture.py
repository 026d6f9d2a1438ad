"""Draw docs/pictures/examples.svg from the default run's first fold. Run it after `make run`."""

from pathlib import Path

from svmcrf.data.scores import Scores
from svmcrf.data.sequences import Column, Sequences
from svmcrf.evaluation.pages import write_examples
from svmcrf.evaluation.predictions import Predictions
from svmcrf.pipeline.jobs.task import Splits
from svmcrf.storage.archive import load

CURRENT = Path("results/current")

predictions = Predictions(
    load(CURRENT / "split/parts.npz", Splits).by_name["fold-0"].apply,
    load(CURRENT / "crf/fold-0/predicted.npz", Column),
    load(CURRENT / "scores/fold-0/apply_scores.npz", Scores).vote(),
)
data = load(CURRENT / "download/dataset.npz", Sequences)
write_examples(Path("docs/pictures/examples.svg"), data, predictions, image=(16, 8))
