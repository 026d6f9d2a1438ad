"""A scorer that averages the probabilities of other scorers."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from svmcrf.arrays import Floats, Ints
from svmcrf.data.scores import Scores, as_scores
from svmcrf.errors import require
from svmcrf.scorers.base import FittedScorer, Scorer, TrainingSequences
from svmcrf.settings.declare import Positive, setting
from svmcrf.storage.schema import stored
from svmcrf.views.preparation import Preparation, PreparedSequences


@dataclass
class Average(Scorer, name="average"):
    """The scorer that averages others.

    Its score for a label is the logarithm of the members' mean probability.

    Parameters
    ----------
    scorers : sequence of scorers or str, default=("trees", "softmax")
        The members, as objects such as `Trees(rounds=50)` or as names such as "svm".
    weights : sequence of float, optional
        How much each member counts. By default they count alike.
    """

    scorers: tuple[str, ...] = setting(
        ("trees", "softmax"), "their names", "In Python, the scorers themselves will do"
    )
    weights: tuple[Positive, ...] = setting((), "how much each counts; empty for all alike")
    # The scorers that those names stand for. `registry.make_scorer` fills this in.
    members: Sequence[Scorer] = field(default=(), init=False, repr=False, compare=False)

    def written(self) -> dict[str, Any]:
        """Return the average's settings by dotted key, with those of members given as objects."""
        given: Any = self.scorers
        parts = [each for each in given if isinstance(each, Scorer)]
        own = {key: value for part in parts for key, value in part.written().items()}
        names = [getattr(each, "name", each) for each in given]
        return own | super().written() | {"average.scorers": names}

    def fit(self, train: TrainingSequences) -> "FittedAverage":
        machines = tuple(member.fit(train) for member in self.members)
        forms = tuple(member.form(train.settings) for member in self.members)
        return FittedAverage(machines, forms, train.labels, self.weights)


@stored("averaged-machines")
@dataclass(frozen=True, eq=False)
class FittedAverage(FittedScorer):
    """The fitted members of an `Average`."""

    members: tuple[FittedScorer, ...]
    forms: tuple[tuple[bool, bool], ...]  # each member's `Scorer.form`
    labels: tuple[str, ...]
    weights: tuple[Positive, ...] = ()  # empty if the members count alike

    def __post_init__(self) -> None:
        require(self.members, "the average has no members")
        require(len(self.weights) in (0, len(self.members)), "the average's weights are wrong")
        for member, form in zip(self.members, self.forms, strict=True):
            Scores(np.empty((0, member.shape[1]), np.float32), self.labels, *form)

    @property
    def shape(self) -> tuple[int, int]:
        return self.members[0].shape[0], len(self.labels)

    @property
    def context(self) -> tuple[int, int]:
        backs, aheads = zip(*(member.context for member in self.members), strict=True)
        return max(backs), max(aheads)

    def fits(self, preparation: Preparation) -> bool:
        return all(member.fits(preparation) for member in self.members)

    def decisions(self, inputs: PreparedSequences, rows: Ints, threads: int = 1) -> Floats:
        return averaged(
            [
                as_scores(member.decisions(inputs, rows, threads), self.labels, *form)
                for member, form in zip(self.members, self.forms, strict=True)
            ],
            self.weights,
        )


def averaged(members: Sequence[Scores], weights: Sequence[float] = ()) -> Floats:
    """Return the logarithm of the members' weighted mean probability, as (items, labels)."""
    weights = weights or [1] * len(members)
    logs = [
        scores.log_probabilities() + np.float32(np.log(weight))
        for scores, weight in zip(members, weights, strict=True)
    ]
    return np.logaddexp.reduce(logs) - np.float32(np.log(sum(weights)))
