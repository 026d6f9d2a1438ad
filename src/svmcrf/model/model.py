"""A trained model, with everything from the options for reading files to the weights."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

import svmcrf.views.encoder  # so that a model's views can be loaded
import svmcrf.views.gazetteer  # noqa: F401
from svmcrf.arrays import Floats, Ints
from svmcrf.chain.lattice import Lattice
from svmcrf.data.scores import Scores
from svmcrf.data.sequences import Column, Sequences
from svmcrf.data.stretches import overlapping_stretches
from svmcrf.errors import require
from svmcrf.features.presets import reads_scores
from svmcrf.io.readers.options import ReadOptions
from svmcrf.io.recordings.framing import Framing
from svmcrf.model.labeller import Answer, Labeller
from svmcrf.model.profile import Profile, rows_without_inputs
from svmcrf.scorers.first_stage import FirstStage
from svmcrf.settings.compatible import require_probabilities
from svmcrf.settings.sections import Settings
from svmcrf.storage.schema import stored
from svmcrf.views.base import FittedView

Label = bool | int | float | str


@stored("model")
@dataclass(frozen=True, eq=False)
class Model:
    """What a model file holds: optional views, an optional first stage, and a second stage."""

    settings: Settings
    first_stage: FirstStage | None
    labeller: Labeller
    reading: ReadOptions | None = None
    label_values: tuple[Label, ...] | None = None  # what `labels` stand for in Python, if not text
    feature_dicts: bool = False  # the numeric columns are the attributes of Python's feature dicts
    views: tuple[FittedView, ...] = ()
    profile: Profile | None = None  # of the training data; releases 0.1 and 0.2 kept none

    def __post_init__(self) -> None:
        features = self.labeller.features
        if self.first_stage is None:
            require(
                not reads_scores(features.settings),
                "the first stage is missing",
            )
        else:
            require(self.first_stage.labels == self.labels, "the two stages do not fit together")
        values = self.labels if self.label_values is None else self.label_values
        require(len(set(values)) == len(values), "a label is listed twice")
        require(tuple(map(str, values)) == self.labels, "the labels do not fit their values")

    @property
    def labels(self) -> tuple[str, ...]:
        return self.labeller.features.labels

    @property
    def framing(self) -> Framing | None:
        """How recordings become items, for a model that was trained on recordings."""
        return self.reading.framing if self.reading else None

    @property
    def background(self) -> str | None:
        """The label between events, if the training data was read with one."""
        return self.reading.background if self.reading else None

    def inputs(self, data: Sequences, threads: int = 1) -> tuple[Sequences, Scores | None]:
        """Return what the second stage reads: the data after its views, and any scores.

        Like every prediction, it draws the warnings of `warn_if_unlike`.
        """
        self.warn_if_unlike(data)
        return self.unchecked_inputs(data, threads)

    def warn_if_unlike(self, data: Sequences, complete: bool = True) -> None:
        """Warn where the data is unlike the training data. Live data is not `complete`."""
        messages = rows_without_inputs(data)
        if self.profile:
            messages[:0] = self.profile.shift_warnings(data, self.settings, complete, self.framing)
        for message in messages:
            files = data.files.distinct() if data.files else ()
            warnings.warn(f"{files[0]}: {message}" if len(files) == 1 else message, stacklevel=1)

    def unchecked_inputs(
        self, data: Sequences, threads: int = 1
    ) -> tuple[Sequences, Scores | None]:
        for view in self.views:
            data = view.apply(data, threads)
        return data, self.first_stage.scores(data, threads) if self.first_stage else None

    def scores(self, data: Sequences, threads: int = 1) -> Scores | None:
        return self.inputs(data, threads)[1]

    def map_lattices(
        self, question: Callable[[Lattice, slice], Answer], data: Sequences, threads: int = 1
    ) -> list[Answer]:
        """Score the data, and then do what `Labeller.map_lattices` does."""
        return self.labeller.map_lattices(question, *self.inputs(data, threads), threads)

    def predict(self, data: Sequences, threads: int = 1) -> Column:
        def best(inputs: Sequences, scores: Scores | None) -> tuple[Ints]:
            return (self.labeller.predict(inputs, scores, threads).codes,)

        return Column(self.map_items(best, data, threads)[0], self.labels)

    def predict_with_confidence(self, data: Sequences, threads: int = 1) -> tuple[Column, Floats]:
        """Return the best labels, and the marginal probability of each."""
        self.require_probabilities()

        def best(inputs: Sequences, scores: Scores | None) -> tuple[Ints, Floats]:
            labels, confidence = self.labeller.predict_with_confidence(inputs, scores, threads)
            return labels.codes, confidence

        codes, confidence = self.map_items(best, data, threads)
        return Column(codes, self.labels), confidence

    def map_items(
        self,
        question: Callable[[Sequences, Scores | None], Sequence[NDArray[Any]]],
        data: Sequences,
        threads: int,
    ) -> list[NDArray[Any]]:
        """Return the arrays that `question(*inputs)` gives, each with an entry for each item.

        A long recording is answered a stretch at a time, to save memory.
        """
        parts = [
            [each[kept] for each in question(*inputs)]
            for inputs, kept in self.inputs_by_stretch(data, threads)
        ]
        return [np.concatenate(each) for each in zip(*parts, strict=True)]

    def inputs_by_stretch(
        self, data: Sequences, threads: int
    ) -> Iterator[tuple[tuple[Sequences, Scores | None], slice]]:
        """Yield the `inputs` of all the data or, for a long recording, of stretches of it.

        A model that centres its inputs would centre each stretch. So it gets the whole recording.
        """
        self.warn_if_unlike(data)
        stage, stretches = self.first_stage, iter([(data, slice(None))])
        if len(data) == 1 and self.framing and not (stage and stage.preparation.centre):
            stretches = overlapping_stretches(data, max(stage.context) if stage else 0)
        return ((self.unchecked_inputs(part, threads), kept) for part, kept in stretches)

    def require_probabilities(self) -> None:
        require_probabilities(self.settings)
