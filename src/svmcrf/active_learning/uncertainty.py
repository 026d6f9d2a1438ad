"""How unsure a model is of each item of some sequences."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from svmcrf.arrays import Floats, Ints, offsets_of
from svmcrf.chain.lattice import Lattice
from svmcrf.data.documents import Document
from svmcrf.data.scores import Scores
from svmcrf.data.sequences import Column, Sequences
from svmcrf.errors import require
from svmcrf.model.documents import as_model_reads
from svmcrf.model.model import Model


class Uncertainty(NamedTuple):
    """A model's label for each item of some sequences, and how sure it is."""

    offsets: Ints
    predicted: Column
    confidence: Floats  # the predicted label's probability
    entropy: Floats  # of the marginals
    words: Column | None  # the first text column, if there is one


def require_uncertainty(model: Model) -> None:
    require(
        model.settings.gives_probabilities,
        "suggest picks what the model is unsure of, and this model gives no probabilities; "
        "train one whose chain is a CRF or HMM smoothing, as the default is",
    )


def uncertainty(model: Model, data: Sequences, threads: int = 1) -> Uncertainty:
    """Label the data. The marginals leave out `spans.balance`, which only moves the decision."""
    labeller = model.labeller

    def of_lattice(lattice: Lattice, _: slice) -> tuple[Ints, Floats, Floats]:
        best = labeller.decode(lattice)
        marginals = labeller.without_balance(lattice).marginals()[0]
        entropy = -(marginals * np.log(marginals.clip(1e-30))).sum(axis=1, dtype=float)
        return best, marginals[np.arange(len(best)), best], entropy

    def of_items(inputs: Sequences, scores: Scores | None) -> list[Floats]:
        answers = labeller.map_lattices(of_lattice, inputs, scores, threads)
        return [np.concatenate(each) for each in zip(*answers, strict=True)]

    codes, confidence, entropy = model.map_items(of_items, data, threads)
    words = next(iter(data.text.values()), None)
    return Uncertainty(data.offsets, Column(codes, model.labels), confidence, entropy, words)


def uncertainty_of_documents(
    model: Model, documents: Sequence[Document], threads: int
) -> Uncertainty:
    """Give each document as one sequence, though the model may read it a line at a time."""
    data, parts = as_model_reads(model, documents)
    lengths = np.bincount([at for at, _ in parts], data.lengths, len(documents)).astype(np.int64)
    return uncertainty(model, data, threads)._replace(offsets=offsets_of(lengths))
