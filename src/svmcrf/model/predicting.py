"""Predicting labels together with the model's confidence in each."""

import numpy as np

from svmcrf.arrays import Floats, Ints
from svmcrf.chain.lattice import Lattice
from svmcrf.data.scores import Scores
from svmcrf.data.sequences import Column, Sequences
from svmcrf.errors import require
from svmcrf.model.labeller import Labeller
from svmcrf.settings.sections import Settings


def require_probabilities(settings: Settings) -> None:
    require(
        settings.gives_probabilities,
        "only a CRF gives probabilities; train with crf.learner: crf and a feature set",
    )


def predict_with_confidence(
    labeller: Labeller, data: Sequences, scores: Scores | None, threads: int = 1
) -> tuple[Column, Floats]:
    """Return the best labels, and the marginal probability of each."""

    def question(lattice: Lattice, _: slice) -> tuple[Ints, Floats]:
        best = labeller.decode(lattice)
        return best, lattice.marginals()[0][np.arange(len(best)), best]

    answers = labeller.map_lattices(question, data, scores, threads)
    codes, confidence = map(np.concatenate, zip(*answers, strict=True))
    return Column(codes, labeller.features.labels), confidence
