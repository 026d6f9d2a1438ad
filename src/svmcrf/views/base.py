"""The interfaces of views: `SharedView` feeds both stages, and `ItemView` only the scorer."""

from collections.abc import Callable
from typing import Any, NamedTuple

from svmcrf.arrays import Floats, Ints
from svmcrf.data.sequences import Column, Sequences
from svmcrf.errors import require
from svmcrf.settings.declare import Part
from svmcrf.settings.sections import Settings


class Columns(NamedTuple):
    """The columns that a model reads from its input."""

    width: int  # the number of numeric columns
    names: tuple[str, ...]  # their names; empty if they are matched by position
    text: tuple[str, ...]  # the names of the text columns


class FittedView:
    """Adds columns to sequences. A subclass must be a `stored` dataclass to be saved."""

    def apply(self, data: Sequences, threads: int = 1) -> Sequences:
        raise NotImplementedError

    def source(self, columns: Columns) -> Columns:
        """Return the columns that the input needs, given those that later stages read."""
        raise NotImplementedError


class SharedView(Part):
    """A view that is applied before both stages. It needs no labels, so all folds share it."""

    def build(self, data: Sequences) -> FittedView:
        """Return the view for the columns of `data`. It must learn nothing from their values."""
        raise NotImplementedError


class FittedItemView:
    """Computes a scorer's inputs. A subclass must be a `stored` dataclass to be saved."""

    @property
    def shape(self) -> tuple[int, int]:
        """The number of input columns, and the number of output columns."""
        raise NotImplementedError

    @property
    def context(self) -> tuple[int, int]:
        """How many earlier items, and how many later ones, an item's outputs depend on."""
        raise NotImplementedError

    def reader(self, offsets: Ints, values: Floats) -> Callable[[Ints], Floats]:
        """Return a function from increasing item indices to the outputs of those items."""
        raise NotImplementedError


class ItemView(Part):
    """A view that only the scorer reads. The setting `svm.view` names one.

    Its outputs are computed for some items at a time, so they need not all fit in memory.
    """

    @classmethod
    def is_used(cls, settings: Settings) -> bool:
        return settings.has_item_scorer and settings.svm.view == cls.name

    @classmethod
    def implied(cls) -> dict[str, Any]:
        return {"svm.view": cls.name}

    def fit(self, train: Sequences, values: Floats, measured: int) -> FittedItemView:
        """Fit the view to `values`, which has a row for each item of `train`.

        Its first `measured` columns are measurements, and the others are indicators of categories.
        """
        raise NotImplementedError


def word_column(data: Sequences, reader: str) -> str:
    """Return the name of the first text column. `reader` is the setting that needs words."""
    require(data.text, f"{reader}: needs words, and the data has no text column; give tokens")
    return next(iter(data.text))


def words_of(data: Sequences, column: str) -> Column:
    """Return the text column that a fitted model reads, which `data` must have."""
    require(column in data.text, f"the data lacks the model's text column {column!r}; add it")
    return data.text[column]
