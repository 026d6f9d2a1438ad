"""What a scorer is: something that fits machines, which give each item its scores."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from svmcrf.arrays import Floats, Ints
from svmcrf.data.matrices import Matrix
from svmcrf.settings.declare import Part
from svmcrf.settings.sections import Settings, SvmSettings

ABSENT = -20.0  # the log-probability of a label that no example has

Decide = Callable[[slice], Floats]
"""From a block of the inputs' rows to their (items, machines) decision values."""


@dataclass(frozen=True, eq=False)
class Examples:
    """The labelled items, as the views left them. They need not have all the labels."""

    inputs: Matrix
    codes: Ints  # each item's place in `labels`
    labels: tuple[str, ...]
    settings: SvmSettings
    weights: Floats | None = None  # only where `Settings.can_weigh`
    threads: int = 1  # they must not change the result
    progress: bool = False


class FittedScorer:
    """What a scorer has learnt. To be saved, a subclass is a `stored` dataclass."""

    @property
    def shape(self) -> tuple[int, int]:
        """The columns that it reads, and the decision values that it gives."""
        raise NotImplementedError

    def decider(self, inputs: Matrix) -> Decide:
        raise NotImplementedError


class Scorer(Part):
    """`svm.model` picks one by its name."""

    @classmethod
    def is_used(cls, settings: Settings) -> bool:
        return settings.uses(cls.name)

    @classmethod
    def implied(cls) -> dict[str, Any]:
        return {"svm.model": cls.name}

    def fit(self, examples: Examples) -> FittedScorer:
        raise NotImplementedError

    def form(self, settings: SvmSettings) -> tuple[bool, bool]:
        """Whether there is a decision value a pair of labels, and whether those are log-odds.

        With neither, there is one a label, which is a log-probability up to a constant.
        """
        return False, False
