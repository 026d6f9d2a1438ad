"""The two kinds of view: those that both stages share, and those that only a scorer reads."""

from collections.abc import Callable
from typing import Any, NamedTuple

from svmcrf.arrays import Floats, Ints
from svmcrf.data.sequences import Sequences
from svmcrf.settings.declare import Part
from svmcrf.settings.sections import Settings


class Columns(NamedTuple):
    """What a model reads of its input."""

    width: int  # numeric columns
    names: tuple[str, ...]  # theirs, unless they go by position
    text: tuple[str, ...]


class FittedView:
    """Adds columns to sequences. To be saved, a subclass is a `stored` dataclass."""

    def apply(self, data: Sequences, threads: int = 1) -> Sequences:
        raise NotImplementedError

    def source(self, columns: Columns) -> Columns:
        """What the input must hold, if later stages read these columns."""
        raise NotImplementedError


class SharedView(Part):
    """It needs no labels and stands before both stages, so the folds share its work."""

    def viewer(self, data: Sequences) -> FittedView:
        """`data` shows which columns there are. Nothing may be learnt from it."""
        raise NotImplementedError


class FittedItemView:
    """Gives a scorer's inputs for any of the items. To be saved, it is a `stored` dataclass."""

    @property
    def shape(self) -> tuple[int, int]:
        """The columns that it reads, and those that it gives."""
        raise NotImplementedError

    @property
    def context(self) -> tuple[int, int]:
        """How many items back, and how many ahead, it reads."""
        raise NotImplementedError

    def reader(self, offsets: Ints, values: Floats) -> Callable[[Ints], Floats]:
        """From items, in rising order, to a row for each."""
        raise NotImplementedError


class ItemView(Part):
    """`svm.view` picks one by its name. Its inputs are never all held at once."""

    @classmethod
    def is_used(cls, settings: Settings) -> bool:
        return settings.reads_scores and settings.svm.view == cls.name

    @classmethod
    def implied(cls) -> dict[str, Any]:
        return {"svm.view": cls.name}

    def fit(self, train: Sequences, values: Floats, measured: int) -> FittedItemView:
        """The first `measured` columns of `values` are numbers, and the others mark categories."""
        raise NotImplementedError
