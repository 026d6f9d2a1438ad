"""A trained model: the whole chain from reader settings to weights."""

from dataclasses import dataclass

import numpy as np

from svmcrf.arrays import Floats
from svmcrf.chain.lattice import Lattice
from svmcrf.data.readers.options import ReadOptions
from svmcrf.data.scores import Scores
from svmcrf.data.sequences import Column, Sequences
from svmcrf.errors import require
from svmcrf.features.presets import reads_scores
from svmcrf.model.labeller import Labeller
from svmcrf.scorers.first_stage import FirstStage
from svmcrf.settings import Settings


@dataclass(frozen=True, eq=False)
class Model:
    settings: Settings
    first_stage: FirstStage | None
    labeller: Labeller
    reading: ReadOptions | None = None

    def __post_init__(self) -> None:
        features = self.labeller.features
        fits = self.first_stage is not None and self.first_stage.labels == features.labels
        require(fits or not reads_scores(features.settings), "the two stages do not fit together")

    @property
    def labels(self) -> tuple[str, ...]:
        return self.labeller.features.labels

    def scores(self, data: Sequences, threads: int = 1) -> Scores | None:
        return self.first_stage and self.first_stage.scores(data, threads)

    def predict(self, data: Sequences, threads: int = 1) -> Column:
        return self.labeller.predict(data, self.scores(data, threads), threads)

    def predict_with_confidence(self, data: Sequences, threads: int = 1) -> tuple[Column, Floats]:
        """The labels, and the marginal probability of each."""
        self.require_probabilities()

        def question(lattice: Lattice, _: slice) -> tuple[np.ndarray, Floats]:
            best = lattice.best()
            return best, lattice.marginals()[0][np.arange(len(best)), best]

        answers = self.labeller.ask(question, data, self.scores(data, threads), threads)
        codes, confidence = map(np.concatenate, zip(*answers, strict=True))
        return Column(codes, self.labels), confidence

    def require_probabilities(self) -> None:
        require(
            self.settings.crf.learner == "crf" and self.labeller.decoder is not None,
            "only a CRF gives probabilities; train with crf.learner: crf and a feature set",
        )
