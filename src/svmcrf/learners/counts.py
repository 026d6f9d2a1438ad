"""The learner `counts`, which fits the HMM smoothing of `chain/hmm.py`."""

from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
from annotated_types import Ge, Le

from svmcrf.arrays import Ints
from svmcrf.chain.hmm import HmmSmoothing, Weight, log_frequencies
from svmcrf.data.sequences import Sequences
from svmcrf.errors import require
from svmcrf.settings.declare import Part, numbers_by_label, setting
from svmcrf.settings.sections import Settings


@dataclass
class Counts(Part, name="counts"):
    """HMM smoothing: a chain whose transitions are counted in the labels, and not trained.

    This is `crf.learner: counts`. Give it to `TwoStage` in `parts`.

    Parameters
    ----------
    weight : float, optional
        The weight of the first stage's log-probabilities against the transitions. Lower it to
        smooth more. By default a search chooses it, and with no search it is 1.
    prior : float, optional
        How much of the labels' frequencies to divide out, from -1 to 1. Raise it to find more of
        the rare labels. By default a search chooses it, and with no search it is 0.
    min_duration : dict of str to int, optional
        The fewest items in a segment of each label, such as `{"walk": 50}`. A briefer segment
        joins a neighbour.
    """

    weight: Weight | None = setting(
        None,
        "of the log scores against the transitions: lower it to smooth more",
        "Auto: chosen on out-of-fold scores, or else 1",
    )
    prior: Annotated[float, Ge(-1), Le(1)] | None = setting(
        None,
        "how much of the labels' frequencies to divide out: raise it for rare labels",
        "Auto: chosen likewise, or else 0",
    )
    min_duration: tuple[str, ...] = setting(
        (),
        "in items, such as {walk: 50} or [walk=50]: a briefer segment joins a neighbour",
        "Auto: chosen likewise for a signal, or else none",
    )

    @classmethod
    def is_used(cls, settings: Settings) -> bool:
        return settings.crf.learner == "counts" and not settings.is_vote

    @classmethod
    def implied(cls) -> dict[str, Any]:
        return {"crf.learner": "counts"}

    def min_duration_by_label(self) -> dict[str, float]:
        given = numbers_by_label("counts.min_duration", self.min_duration, "ITEMS", "walk=50")
        for label, items in given.items():
            require(
                items.is_integer(),
                f"counts.min_duration: {items:g} for {label!r} is not a whole number of items; "
                "divide seconds by the length of an item",
            )
        return given

    def min_durations(self, labels: tuple[str, ...]) -> Ints | None:
        """Return the minimum duration of each of `labels`, or None if there is none."""
        given = self.min_duration_by_label()
        items = [min(given.get(label, 1), 2**30) for label in labels]
        return np.array(items, np.int32) if given else None

    def fit(self, train: Sequences, labels: tuple[str, ...], order: int) -> HmmSmoothing:
        counted = log_frequencies(train, labels)
        return HmmSmoothing.of(counted, self.weight or 1.0, self.prior or 0.0, order)
