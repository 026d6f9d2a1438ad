"""The interface of a scorer: `Scorer.fit` takes `TrainingItems` and returns a `FittedScorer`.

A "machine", as in support vector machine, is one output of a fitted scorer: the function that
scores one label, or one pair of labels.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from svmcrf.arrays import Floats, Ints
from svmcrf.data.matrices import Matrix
from svmcrf.settings.declare import Part
from svmcrf.settings.sections import Settings, SvmSettings

ABSENT = -20.0  # the log-probability of a label that no training item has

Decide = Callable[[slice], Floats]
"""A function from a slice of the input rows to their decision values, as (items, machines)."""


@dataclass(frozen=True, eq=False)
class TrainingItems:
    """The prepared inputs and the labels that a scorer is fitted on.

    Some of `labels` may have no items, as happens in a fold of cross-validation.
    """

    inputs: Matrix
    codes: Ints  # each item's index in `labels`
    labels: tuple[str, ...]
    settings: SvmSettings
    weights: Floats | None = None  # each item's weight; given only if `Settings.can_weigh`
    threads: int = 1  # the result must not depend on it
    progress: bool = False


class FittedScorer:
    """What a scorer has learnt. A subclass must be a `stored` dataclass to be saved."""

    @property
    def shape(self) -> tuple[int, int]:
        """The number of input columns, and the number of decision values for each item."""
        raise NotImplementedError

    def decider(self, inputs: Matrix) -> Decide:
        """Return a function that scores slices of `inputs`. Threads may call it at once."""
        raise NotImplementedError


class Scorer(Part):
    """Base class of the first stage's classifiers. The setting `svm.model` names one."""

    @classmethod
    def is_used(cls, settings: Settings) -> bool:
        return settings.uses(cls.name)

    @classmethod
    def implied(cls) -> dict[str, Any]:
        return {"svm.model": cls.name}

    def fit(self, examples: TrainingItems) -> FittedScorer:
        raise NotImplementedError

    def form(self, settings: SvmSettings) -> tuple[bool, bool]:
        """Return (pairwise, probability), which say how to read the decision values.

        `pairwise` is True if there is a value for each pair of labels, and `probability` if the
        values are log-odds. With neither, each label has one value, which is its log-probability up
        to a constant.
        """
        return False, False
