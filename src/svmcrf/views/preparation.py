"""From a data set's numeric columns to the machines' inputs.

The steps: repair, image, centre, changes, categories, view, scale, PCA, window.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from svmcrf.arrays import Floats, Ints, require_array
from svmcrf.data.columns import Scaling, aligned_numbers
from svmcrf.data.matrices import (
    Matrix,
    as_matrix,
    blocks,
    dense,
    is_dense,
    require_room,
    side_by_side,
)
from svmcrf.data.sequences import Sequences, SparseRows
from svmcrf.errors import require
from svmcrf.settings.sections import SvmSettings
from svmcrf.storage.schema import stored
from svmcrf.views.base import FittedItemView, ItemView
from svmcrf.views.categories import Indicators
from svmcrf.views.images import ImageReading
from svmcrf.views.repair import Repair
from svmcrf.views.signals import SPANS, centred, normalised, with_changes

_NARROW = 256  # sparse data with no more columns than this is quicker as dense
_PCA_COLUMNS = 10_000


@stored("projection")
@dataclass(frozen=True, eq=False)
class Projection:
    """Onto principal components."""

    mean: Floats  # float32 (columns,)
    axes: Floats  # float32 (columns, components)

    def __post_init__(self) -> None:
        require_array("the columns' means", self.mean, np.float32, None)
        require_array("the principal components", self.axes, np.float32, len(self.mean), None)

    @classmethod
    def fit(cls, values: Floats, components: int) -> "Projection":
        require(
            values.shape[1] <= _PCA_COLUMNS,
            f"svm.pca takes up to {_PCA_COLUMNS} columns, not {values.shape[1]}; unset it",
        )
        mean = values.mean(axis=0, dtype=np.float64)
        scatter = np.zeros((len(mean), len(mean)))
        for block in blocks(len(values), 4096):
            centred = values[block] - mean
            scatter += centred.T @ centred
        axes = np.linalg.eigh(scatter)[1][:, ::-1][:, :components]
        return cls(mean.astype(np.float32), axes.astype(np.float32, order="C"))

    def apply(self, values: Floats) -> Floats:
        return (values - self.mean) @ self.axes


@stored("preparation")
@dataclass(frozen=True, eq=False)
class Preparation:
    """All of it is fitted on training items."""

    names: tuple[str, ...]
    columns: int
    sparse: bool
    image: ImageReading | None
    centre: bool
    changes: int
    window: int
    scaling: Scaling | None = None
    projection: Projection | None = None
    repair: Repair | None = None
    categories: Indicators | None = None
    view: FittedItemView | None = None
    normalise: bool = False  # with `centre`

    def __post_init__(self) -> None:
        require(
            self.columns >= 0 and self._read_width > 0,
            "the first stage reads numeric columns, and the data has none; "
            "for text alone, use a feature set without scores, such as features.set: chain, "
            "or set svm.categories",
        )
        require(len(self.names) in (0, self.columns), "the columns and their names differ")
        if self.image:
            height, width = self.image.shape
            require(
                height * width == self.columns,
                f"svm.image is {height} x {width}, and the data has {self.columns} numeric "
                "columns; give [height, width], or ignore the columns that are not pixels",
            )
        for reach in (self.window, self.changes):
            require(0 <= reach <= 50, "the first stage's window is out of range")
        fills = any(
            (self.image, self.centre, self.changes, self.projection, self.categories, self.view)
        )
        require(not self.view or self.view.shape[0] == self._read_width, "the columns differ")
        require(not (self.sparse and fills), "the inputs must be dense")
        require(not self.repair or len(self.repair.origin) == self.columns, "the columns differ")
        for step in (self.scaling, self.projection):
            require(step is None or len(step.mean) == self._own_width, "the columns differ")

    @classmethod
    def fit(
        cls, train: Sequences, settings: SvmSettings, rows: Ints, view: ItemView | None = None
    ) -> tuple["Preparation", Matrix]:
        """The preparation, and the inputs of the training items `rows`."""
        columns = train.numbers.shape[1]
        steps = settings.straighten, settings.smooth, settings.directions
        require(
            settings.image or not any(steps),
            "svm.straighten, svm.smooth and svm.directions work on images; "
            "set svm.image to [height, width]",
        )
        image = ImageReading(settings.image, *steps) if settings.image else None
        wide = isinstance(train.numbers, SparseRows) and columns > _NARROW
        signal = settings.centre or settings.normalise, settings.changes
        categories = Indicators.fit(train) if settings.categories and train.text else None
        sparse = wide and not (image or any(signal) or settings.pca or categories or view)
        fitted = cls(
            train.number_names,
            columns,
            sparse,
            image,
            *signal,
            settings.window,
            categories=categories,
            normalise=settings.normalise,
        )
        if not isinstance(train.numbers, SparseRows):
            fitted = replace(fitted, repair=Repair.fit(train, train.numbers))
        values = fitted._read(train)
        if view:
            measured = values.shape[1] - (categories.width if categories else 0)
            fitted = replace(fitted, view=view.fit(train, values, measured))
        require_room(len(rows), fitted.width, "inputs", "lower svm.window, or set svm.examples")
        own = fitted._viewed(train, values)(rows)
        if settings.scale:
            fitted = replace(fitted, scaling=(_fit_sparse if sparse else Scaling.fit)(own))
            own = fitted._scaled(own)
        if settings.pca:
            fitted = replace(fitted, projection=Projection.fit(own, settings.pca))
        if settings.window:
            return fitted, fitted._reader(train, values)(rows)
        return fitted, fitted._projected(own)

    @property
    def width(self) -> int:
        """The inputs' columns."""
        own = self.projection.axes.shape[1] if self.projection else self._own_width
        return own * (2 * self.window + 1)

    @property
    def context(self) -> tuple[int, int]:
        """How many items back, and how many ahead, an item's inputs depend on, but for `centre`."""
        back, ahead = self.view.context if self.view else (0, 0)
        both = self.window + max(SPANS) * self.changes
        return back + both, ahead + both

    def reader(self, data: Sequences) -> Callable[[Ints], Matrix]:
        """From items of `data`, in rising order, to their inputs."""
        return self._reader(data, self._read(data))

    def apply(self, data: Sequences) -> Matrix:
        return self.reader(data)(np.arange(data.items))

    @property
    def _read_width(self) -> int:
        width = self.image.width if self.image else self.columns
        width *= 1 + len(SPANS) if self.changes else 1
        return width + (self.categories.width if self.categories else 0)

    @property
    def _own_width(self) -> int:
        return self.view.shape[1] if self.view else self._read_width

    def _read(self, data: Sequences) -> Matrix:
        values = as_matrix(aligned_numbers(data, self.names, self.columns))
        if is_dense(values):
            unscaled = None if self.image or self.centre else self.scaling
            values = (self.repair or Repair.plain(self.columns, unscaled)).apply(data, values)
        if self.sparse:
            from scipy.sparse import csr_array

            return csr_array(values)
        require_room(data.items, self._read_width, "inputs", "use fewer columns")
        values = self.image.apply(dense(values)) if self.image else dense(values)
        if self.centre:
            values = (normalised if self.normalise else centred)(data, values)
        if self.changes:
            values = with_changes(data, values, self.changes)
        return np.hstack([values, self.categories.apply(data)]) if self.categories else values

    def _viewed(self, data: Sequences, values: Matrix) -> Callable[[Ints], Matrix]:
        if self.view:
            return self.view.reader(data.offsets, np.ascontiguousarray(values))
        return values.__getitem__

    def _scaled(self, values: Matrix) -> Matrix:
        if self.scaling is None:
            return values
        return (values / self.scaling.spread).tocsr() if self.sparse else self.scaling.apply(values)

    def _projected(self, values: Matrix) -> Matrix:
        if self.sparse:
            return values.astype(np.float32, copy=False)
        return self.projection.apply(values) if self.projection else values

    def _reader(self, data: Sequences, values: Matrix) -> Callable[[Ints], Matrix]:
        viewed, steps = self._viewed(data, values), np.arange(-self.window, self.window + 1)

        def at(rows: Ints) -> Matrix:
            if not self.window:
                return self._projected(self._scaled(viewed(rows)))
            sequence = np.searchsorted(data.offsets, rows, "right")
            neighbours = np.clip(
                rows + steps[:, None], data.offsets[sequence - 1], data.offsets[sequence] - 1
            )
            needed, places = np.unique(neighbours, return_inverse=True)
            own = self._projected(self._scaled(viewed(needed)))
            return side_by_side([own[each] for each in places.reshape(neighbours.shape)])

        return at


def _fit_sparse(values: Matrix) -> Scaling:
    """Each column's largest size becomes 1, so that zeros stay zeros."""
    largest = abs(values).max(axis=0).toarray().ravel()
    return Scaling(np.zeros_like(largest), np.where(largest > 0, largest, 1))
