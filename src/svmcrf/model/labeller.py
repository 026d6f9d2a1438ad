"""The trained second stage, which turns inputs and first-stage scores into labels."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, fields, replace
from typing import TypeVar

import numpy as np

from svmcrf.arrays import Floats, Ints, require_array
from svmcrf.chain.durations import without_brief_segments
from svmcrf.chain.hmm import HmmSmoothing
from svmcrf.chain.lattice import Lattice, batch_items
from svmcrf.data.scores import Scores
from svmcrf.data.sequences import Column, Sequences, batches
from svmcrf.errors import InputError, require
from svmcrf.features.layout import Features
from svmcrf.learners.cgm import Cliques
from svmcrf.learners.history import History
from svmcrf.learners.lexicon import Lexicon
from svmcrf.learners.linear import Weights
from svmcrf.learners.m3n import KernelWeights
from svmcrf.model.boundaries import ChangeOdds
from svmcrf.model.calibration import Calibration
from svmcrf.model.span_rules import Spans
from svmcrf.parallel import map_threads
from svmcrf.settings.learners import Decoding
from svmcrf.storage.schema import stored

_BATCH_CELLS = 2**22  # label pairs times items in one lattice

Answer = TypeVar("Answer")


@stored("labeller")
@dataclass(frozen=True, eq=False)
class Labeller:
    """A decoder with the features that it reads, and the adjustments made to its lattices."""

    features: Features
    decoder: Weights | KernelWeights | Cliques | HmmSmoothing | Lexicon | None  # None: the vote
    history: History
    decoding: Decoding = "viterbi"
    calibration: Calibration | None = None
    spans: Spans | None = None
    changes: ChangeOdds | None = None
    min_durations: Ints | None = None  # int32: the fewest items in a segment of each label

    def __post_init__(self) -> None:
        if self.decoder is not None:
            self.decoder.check(self.features)
        if self.min_durations is not None:
            require_array("the durations", self.min_durations, np.int32, len(self.features.labels))

    @property
    def has_chain(self) -> bool:
        """False if the labels come from the first stage's vote or from a lexicon."""
        return not (self.decoder is None or isinstance(self.decoder, Lexicon))

    def predict(self, data: Sequences, scores: Scores | None, threads: int = 1) -> Column:
        if self.decoder is None or isinstance(self.decoder, Lexicon):
            require(scores is not None, "the model has no first stage; retrain it")
            assert scores is not None
            if self.decoder is None:
                return scores.vote()
            return Column(self.decoder.best(data, scores), self.features.labels)
        paths = self.map_lattices(lambda lattice, _: self.decode(lattice), data, scores, threads)
        return Column(np.concatenate([np.empty(0, np.int32), *paths]), self.features.labels)

    def predict_with_confidence(
        self, data: Sequences, scores: Scores | None, threads: int = 1
    ) -> tuple[Column, Floats]:
        """Return the best labels, and the marginal probability of each."""

        def question(lattice: Lattice, _: slice) -> tuple[Ints, Floats]:
            best = self.decode(lattice)
            return best, lattice.marginals()[0][np.arange(len(best)), best]

        answers = self.map_lattices(question, data, scores, threads)
        codes, confidence = map(np.concatenate, zip(*answers, strict=True))
        return Column(codes, self.features.labels), confidence

    def decode(self, lattice: Lattice) -> Ints:
        path = lattice.best_by_marginals() if self.decoding == "marginal" else lattice.best()
        if self.min_durations is None:
            return path
        return without_brief_segments(path, lattice, self.min_durations)

    def map_lattices(
        self,
        question: Callable[[Lattice, slice], Answer],
        data: Sequences,
        scores: Scores | None,
        threads: int = 1,
    ) -> list[Answer]:
        """Call `question(lattice, items)` for each batch of sequences, and return the answers.

        `items` is the slice of the data's items that the batch holds.
        """
        decoder = self.decoder
        if decoder is None or isinstance(decoder, Lexicon):
            raise InputError("this model has no chain to decode; train it with a feature set")

        def answer(batch: tuple[int, int]) -> Answer:
            rows = slice(data.offsets[batch[0]], data.offsets[batch[1]])
            part = data if batch == (0, len(data)) else data.take(np.arange(*batch))
            lattice = decoder.lattice(self.features, part, scores and scores.take(rows))
            if self.changes:
                lattice = self.changes.applied(lattice, part)
            return question(self.adjusted(lattice), rows)

        return map_threads(answer, self.batches(data.offsets), threads)

    def batches(self, offsets: Ints) -> Iterator[tuple[int, int]]:
        """Cut the sequences into runs, each small enough for one lattice."""
        return batches(offsets, batch_items(len(self.features.labels), _BATCH_CELLS))

    def without_balance(self, lattice: Lattice) -> Lattice:
        """Undo `spans.balance`, which trades precision for recall and so skews probabilities."""
        return self.spans.without_balance(lattice, self.features.labels) if self.spans else lattice

    def adjusted(self, lattice: Lattice) -> Lattice:
        """Apply the rules for spans, and the calibration, to a lattice from the decoder."""
        if self.spans:
            lattice = self.spans.applied(lattice, self.features.labels)
        if self.calibration:
            lattice = _CalibratedLattice(**_fields(lattice), calibration=self.calibration)
        return lattice


@dataclass(eq=False, kw_only=True)
class _CalibratedLattice(Lattice):
    """A lattice whose marginals are calibrated.

    Its best labels, and its probabilities of whole labellings and of spans, are left unchanged.
    """

    calibration: Calibration

    def marginals(self) -> tuple[Floats, Floats]:
        marginals, log_z = super().marginals()
        allowed = self.node[:, : marginals.shape[1]] > -float("inf")
        return self.calibration.applied(marginals, allowed), log_z

    def with_potentials(self, node: Floats, edge: Floats) -> Lattice:
        return replace(self, node=node, edge=edge)

    def best_by_marginals(self) -> Ints:
        return Lattice(**_fields(self)).best_by_marginals()


def _fields(lattice: Lattice) -> dict:
    return {each.name: getattr(lattice, each.name) for each in fields(Lattice)}
