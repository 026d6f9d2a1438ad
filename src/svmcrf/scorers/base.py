"""The interface of a scorer, which is fitted on whole sequences and scores their items.

A scorer may read the inputs of an item's neighbours, as a convolutional network does, and declares
how many. A classifier that sees one item at a time, such as an SVM, is the simple case: it is
fitted on `TrainingSequences.matrix`, and returns a `FittedItemScorer`.

A "machine", as in support vector machine, is one output of a fitted scorer: the function that
scores one label, or one pair of labels.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from svmcrf.arrays import Floats, Ints
from svmcrf.data.matrices import Matrix, blocks
from svmcrf.parallel import map_threads
from svmcrf.settings.declare import Part
from svmcrf.settings.sections import Settings, SvmSettings
from svmcrf.views.preparation import Preparation, PreparedSequences

ABSENT = -20.0  # the log-probability of a label that no training item has

Decide = Callable[[slice], Floats]
"""A function from a slice of the input rows to their decision values, as (items, machines)."""


@dataclass(frozen=True, eq=False)
class TrainingSequences:
    """The sequences and the labels that a scorer is fitted on.

    Some of `labels` may have no items, as happens in a fold of cross-validation.
    """

    inputs: PreparedSequences
    rows: Ints  # the items to learn from; the others are unlabelled, or outside `svm.examples`
    codes: Ints  # for each of `rows`, its index in `labels`
    labels: tuple[str, ...]
    settings: SvmSettings
    weights: Floats | None = None  # for each of `rows`; given only if `Settings.can_weigh`
    threads: int = 1  # the result must not depend on it
    progress: bool = False
    item_weights: Floats | None = None  # like `weights`, but for every item

    @property
    def matrix(self) -> Matrix:
        """The inputs of the items `rows`."""
        return self.inputs.at(self.rows)


class FittedScorer:
    """What a scorer has learnt. A subclass must be a `stored` dataclass to be saved."""

    @property
    def shape(self) -> tuple[int, int]:
        """The number of input columns, and the number of decision values for each item."""
        raise NotImplementedError

    @property
    def context(self) -> tuple[int, int]:
        """How many earlier items' inputs, and how many later ones, an item's score depends on."""
        raise NotImplementedError

    def fits(self, preparation: Preparation) -> bool:
        """Whether the preparation gives as many columns as this scorer reads."""
        return self.shape[0] == preparation.width

    def decisions(self, inputs: PreparedSequences, rows: Ints, threads: int = 1) -> Floats:
        """Return the decision values of the items `rows`, as (items, machines)."""
        raise NotImplementedError


class FittedItemScorer(FittedScorer):
    """A fitted scorer that reads only the inputs of the item that it scores."""

    @property
    def context(self) -> tuple[int, int]:
        return 0, 0

    def decisions(self, inputs: PreparedSequences, rows: Ints, threads: int = 1) -> Floats:
        decide = self.decider(inputs.at(rows))
        values = np.empty((len(rows), self.shape[1]), np.float32)

        def fill(block: slice) -> None:
            with np.errstate(over="ignore", invalid="ignore"):  # `as_scores` refuses these
                values[block] = decide(block)

        map_threads(fill, blocks(len(rows)), threads)
        return values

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

    def fit(self, train: TrainingSequences) -> FittedScorer:
        """Fit the scorer. A label with no training item must get a low score, such as `ABSENT`."""
        raise NotImplementedError

    def form(self, settings: SvmSettings) -> tuple[bool, bool]:
        """Return (pairwise, log_odds), which say how to read the decision values.

        `pairwise` is True if there is a value for each pair of labels, and `log_odds` if the
        values are log-odds, which become probabilities. With neither, each label has one value,
        which is its log-probability up to a constant.
        """
        return False, False
