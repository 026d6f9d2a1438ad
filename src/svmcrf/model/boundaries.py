"""A model of where the label changes, whatever the labels on either side are.

Inputs on label pairs could say the same, but with many labels each pair is too rare to learn from.
"""

import warnings
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated

import numpy as np
from annotated_types import Ge, Le

from svmcrf.arrays import Floats, require_array
from svmcrf.blas import one_blas_thread
from svmcrf.data.sequences import Sequences, SparseRows
from svmcrf.errors import require
from svmcrf.features.numbers import NumberEncoder
from svmcrf.scorers.solvers import logistic_regression
from svmcrf.settings.declare import Part, setting
from svmcrf.settings.sections import Settings
from svmcrf.storage.schema import stored
from svmcrf.views.preparation import Indicators

if TYPE_CHECKING:
    from svmcrf.chain.lattice import Lattice

MOST_CELLS = 2**26  # a sequence's items times the labels squared, as each item has its own pairs
_COST = 0.3


@dataclass
class Boundaries(Part, name="boundaries"):
    """A logistic regression for where labels change, whose log-odds the chain adds.

    It suits inputs that say when a label changes but not to what, as a strong beat does for chords.
    Give it to an estimator in `parts`.

    Parameters
    ----------
    weight : float, default=0.0
        The factor on those log-odds, from 0 to 100. With 0, no such model is fitted.
    """

    weight: Annotated[float, Ge(0), Le(100)] = setting(0.0, "of those log-odds; 0 for none")

    @classmethod
    def is_used(cls, settings: Settings) -> bool:
        return settings.gives_probabilities

    def fit(self, train: Sequences) -> "ChangeOdds | None":
        """Fit the regression, or return None if the label changes everywhere or nowhere."""
        require(not isinstance(train.numbers, SparseRows), "boundaries.weight needs dense columns")
        before, known = train.neighbours(-1), train.truth.known()
        steps = known & known[before] & (before < np.arange(train.items))
        changes = (train.truth.codes != train.truth.codes[before])[steps]
        if changes.all() or not changes.any():
            return None
        numbers, categories = NumberEncoder.fit(train, True, False), Indicators.fit(train)
        with one_blas_thread(), warnings.catch_warnings(action="ignore"):
            model = logistic_regression(_COST, max_iter=200)
            model.fit(_inputs(train, numbers, categories)[steps], changes)
        usual = np.log(changes.sum() / (~changes).sum())  # the chain knows this already
        weights = self.weight * np.append(model.coef_[0], model.intercept_ - usual)
        return ChangeOdds(numbers, categories, weights.astype(np.float32))


@stored("change-odds")
@dataclass(frozen=True, eq=False)
class ChangeOdds:
    """A fitted regression for the log-odds that an item's label differs from the one before."""

    numbers: NumberEncoder
    categories: Indicators
    weights: Floats  # float32: for `_inputs`, then for a constant

    def __post_init__(self) -> None:
        width = 3 * self.numbers.columns + self.categories.width + 2
        require_array("the boundaries' weights", self.weights, np.float32, width)

    def applied(self, lattice: "Lattice", data: Sequences) -> "Lattice":
        require(
            int(data.lengths.max()) * lattice.chain.labels**2 <= MOST_CELLS,
            f"a sequence of {data.lengths.max():,} items is too long for this model's boundaries; "
            "split it, tag it with --lag, or train with boundaries.weight: 0",
        )
        inputs = _inputs(data, self.numbers, self.categories)
        return lattice.favouring_changes(
            (inputs * self.weights[:-1]).sum(axis=1) + self.weights[-1]
        )


def _inputs(data: Sequences, numbers: NumberEncoder, categories: Indicators) -> Floats:
    """Return an item's numbers, those of the item before, each column's change, and their sum."""
    here = np.hstack([numbers.dense(data), categories.apply(data)])
    before = here[data.neighbours(-1)]
    moved, own = np.abs(here - before), slice(numbers.columns)
    return np.column_stack([here[:, own], before[:, own], moved, moved.sum(axis=1)])
