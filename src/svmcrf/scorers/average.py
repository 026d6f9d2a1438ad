"""The mean of several scorers' probabilities."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

from svmcrf.arrays import Floats
from svmcrf.data.matrices import Matrix
from svmcrf.data.scores import Scores, as_scores
from svmcrf.errors import require
from svmcrf.scorers.base import Decide, Examples, FittedScorer, Scorer
from svmcrf.settings.declare import Part, setting
from svmcrf.settings.sections import Settings
from svmcrf.storage.schema import stored


@dataclass
class Average(Scorer, name="average"):
    """The scorer that averages others."""

    scorers: tuple[str, ...] = setting(
        ("trees", "softmax"), "their names", "In Python, the scorers themselves will do"
    )
    members: Sequence[Scorer] = field(default=(), init=False, repr=False, compare=False)

    @classmethod
    def of(cls, settings: Settings) -> Self:
        average = super().of(settings)
        known = [name for name, part in Part.registered.items() if issubclass(part, Scorer)]
        known.remove(cls.name)
        require(
            average.scorers and set(average.scorers) <= set(known),
            f"average.scorers: {list(average.scorers)} is not allowed; "
            f"list some of {', '.join(known)}",
        )
        parts: list[Any] = [Part.registered[name] for name in average.scorers]
        average.members = [part.of(settings) for part in parts]
        return average

    def written(self) -> dict[str, Any]:
        given: Any = self.scorers
        parts = [each for each in given if isinstance(each, Scorer)]
        own = {key: value for part in parts for key, value in part.written().items()}
        names = [getattr(each, "name", each) for each in given]
        return own | super().written() | {"average.scorers": names}

    def fit(self, examples: Examples) -> "Averaged":
        machines = tuple(member.fit(examples) for member in self.members)
        forms = tuple(member.form(examples.settings) for member in self.members)
        return Averaged(machines, forms, examples.labels)


@stored("averaged-machines")
@dataclass(frozen=True, eq=False)
class Averaged(FittedScorer):
    members: tuple[FittedScorer, ...]
    forms: tuple[tuple[bool, bool], ...]  # each one's; see `Scorer.form`
    labels: tuple[str, ...]

    def __post_init__(self) -> None:
        require(len({member.shape[0] for member in self.members}) == 1, "the columns differ")
        for member, form in zip(self.members, self.forms, strict=True):
            Scores(np.empty((0, member.shape[1]), np.float32), self.labels, *form)

    @property
    def shape(self) -> tuple[int, int]:
        return self.members[0].shape[0], len(self.labels)

    def decider(self, inputs: Matrix) -> Decide:
        pairs = list(zip((each.decider(inputs) for each in self.members), self.forms, strict=True))
        return lambda block: averaged(
            [as_scores(decide(block), self.labels, *form) for decide, form in pairs]
        )


def averaged(members: Sequence[Scores]) -> Floats:
    """The logarithm of the mean probability."""
    logs = [scores.log_probabilities() for scores in members]
    return np.logaddexp.reduce(logs) - np.float32(np.log(len(logs)))
