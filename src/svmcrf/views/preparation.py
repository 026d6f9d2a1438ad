"""Preparing a data set's columns as a scorer's inputs.

The optional steps run in this order: describe a pose, fill in missing values, preprocess images,
centre each sequence, add changes, add indicators of categories, apply the view, scale, project by
PCA, and add the neighbours' inputs.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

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
from svmcrf.views.images import ImageView
from svmcrf.views.pose import Pose
from svmcrf.views.repair import Repair

SPANS = (1, 4)  # changes are taken over these multiples of `svm.changes`
_MOST_VALUES = 32  # only this many of a text column's commonest values get an indicator
_NARROW = 256  # sparse data with no more columns than this is quicker as dense
_PCA_COLUMNS = 10_000


@stored("categories-view")
@dataclass(frozen=True, eq=False)
class Indicators:
    """A one-hot encoding of the common values of text columns."""

    values: dict[str, tuple[str, ...]]  # by column; any other value has no indicator

    @classmethod
    def fit(cls, train: Sequences) -> "Indicators":
        """Find each column's commonest values. A column with two values needs one indicator."""
        values = {}
        for name, column in train.text.items():
            occurring = column.distinct()
            counts = np.bincount(column.coded_as(occurring))
            kept = np.argsort(-counts, kind="stable")[int(len(counts) == 2) : _MOST_VALUES]
            values[name] = tuple(occurring[code] for code in kept)
        return cls(values)

    @property
    def width(self) -> int:
        return sum(map(len, self.values.values()))

    def apply(self, data: Sequences) -> Floats:
        indicators = [np.empty((data.items, 0), np.float32)]
        for name, values in self.values.items():
            require(name in data.text, f"the data lacks the model's text column {name!r}; add it")
            indicators.append(data.text[name].coded_as(values)[:, None] == np.arange(len(values)))
        return np.hstack(indicators, dtype=np.float32)


@stored("projection")
@dataclass(frozen=True, eq=False)
class Projection:
    """A projection onto principal components."""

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
    """The steps that turn sequences into a scorer's inputs, as fitted on the training items."""

    names: tuple[str, ...]
    columns: int
    sparse: bool
    image: ImageView | None
    centre: bool
    changes: int
    window: int
    scaling: Scaling | None = None
    projection: Projection | None = None
    repair: Repair | None = None
    categories: Indicators | None = None
    view: FittedItemView | None = None
    normalise: bool = False  # after centring, also divide by each sequence's standard deviation
    pose: Pose | None = None

    def __post_init__(self) -> None:
        require(
            self.columns >= 0 and self.width_before_view > 0,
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
        require(not self.view or self.view.shape[0] == self.width_before_view, "the columns differ")
        require(not (self.sparse and (fills or self.pose)), "the inputs must be dense")
        require(not self.pose or self.pose.columns == self.columns, "the columns differ")
        require(
            not (self.pose and self.image),
            "svm.pose and svm.image both read the columns; unset one",
        )
        require(
            not self.repair or len(self.repair.origin) == self._numeric_width, "the columns differ"
        )
        for step in (self.scaling, self.projection):
            require(step is None or len(step.mean) == self._own_width, "the columns differ")

    @classmethod
    def fit(
        cls, train: Sequences, settings: SvmSettings, rows: Ints, view: ItemView | None = None
    ) -> "PreparedSequences":
        """Fit the steps on the items `rows`, and return the training sequences under them."""
        columns = train.numbers.shape[1]
        steps = settings.straighten, settings.smooth, settings.directions
        require(
            settings.image or not any(steps),
            "svm.straighten, svm.smooth and svm.directions work on images; "
            "set svm.image to [height, width]",
        )
        image = ImageView(settings.image, *steps) if settings.image else None
        pose = _find_pose(train, settings.symmetric) if settings.pose else None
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
            pose=pose,
        )
        values = fitted._numbers(train)
        if not isinstance(train.numbers, SparseRows):
            fitted = replace(fitted, repair=Repair.fit(train, values))
        values = fitted._derived(train, values)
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
        known = None if settings.window else (rows, fitted._projected(own))
        return PreparedSequences(fitted, train, known)

    @property
    def width(self) -> int:
        """The number of columns in the prepared inputs."""
        own = self.projection.axes.shape[1] if self.projection else self._own_width
        return own * (2 * self.window + 1)

    @property
    def context(self) -> tuple[int, int]:
        """How many earlier and later items an item's inputs depend on, apart from centring."""
        back, ahead = self.view.context if self.view else (0, 0)
        both = self.window + max(SPANS) * self.changes
        return back + both + bool(self.pose), ahead + both

    def reader(self, data: Sequences, columns: Matrix) -> Callable[[Ints], Matrix]:
        """Return a function from increasing item indices of `data` to their prepared inputs.

        `columns` is the result of `before_view`.
        """
        viewed = self._viewed(data, columns)
        steps = np.arange(-self.window, self.window + 1)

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

    @property
    def _numeric_width(self) -> int:
        return self.pose.width if self.pose else self.columns

    @property
    def width_before_view(self) -> int:
        """The number of columns that `before_view` returns."""
        width = self.image.width if self.image else self._numeric_width
        width *= 1 + len(SPANS) if self.changes else 1
        return width + (self.categories.width if self.categories else 0)

    @property
    def _own_width(self) -> int:
        return self.view.shape[1] if self.view else self.width_before_view

    def before_view(self, data: Sequences) -> Matrix:
        """Apply the steps that come before the view, to all items."""
        return self._derived(data, self._numbers(data))

    def _numbers(self, data: Sequences) -> Matrix:
        """Return the numeric columns in the training data's order, or the pose's measures."""
        values = as_matrix(aligned_numbers(data, self.names, self.columns))
        return self.pose.apply(data, dense(values)) if self.pose else values

    def _derived(self, data: Sequences, values: Matrix) -> Matrix:
        """Repair the result of `_numbers`, and derive from it the columns that the view reads."""
        if is_dense(values):
            unscaled = None if self.image or self.centre else self.scaling
            values = (self.repair or Repair.plain(self._numeric_width, unscaled)).apply(
                data, values
            )
        if self.sparse:
            from scipy.sparse import csr_array

            return csr_array(values)
        require_room(data.items, self.width_before_view, "inputs", "use fewer columns")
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


class PreparedSequences:
    """Sequences as a scorer reads them. Their inputs are computed for some items at a time.

    The last inputs are kept, so that several scorers can share them. `known` gives the first.
    """

    def __init__(
        self, preparation: Preparation, data: Sequences, known: tuple[Ints, Matrix] | None = None
    ) -> None:
        self.preparation, self.data, self.offsets = preparation, data, data.offsets
        self._last = known

    @cached_property
    def columns(self) -> Matrix:
        """All items' columns before the view, for a scorer that learns its own windows."""
        return self.preparation.before_view(self.data)

    def at(self, rows: Ints) -> Matrix:
        """Return the inputs of these items, whose indices must increase."""
        if self._last is None or not np.array_equal(self._last[0], rows):
            self._last = None  # frees its memory first
            self._last = rows, self._reader(rows)
        return self._last[1]

    @cached_property
    def _reader(self) -> Callable[[Ints], Matrix]:
        return self.preparation.reader(self.data, self.columns)


def _find_pose(train: Sequences, symmetric: bool) -> Pose | None:
    """Pair up the columns as tracked points, or raise an error that says how to name them."""
    require(
        not isinstance(train.numbers, SparseRows) and Pose.find(train.number_names),
        "svm.pose needs columns that pair up by name, such as nose_x and nose_y; "
        "name them so, or unset it",
    )
    pose = Pose.find(train.number_names, symmetric)
    require(
        pose,
        "svm.symmetric needs several individuals that have the same points, such as "
        "rat1_nose_x, rat1_tail_x, rat2_nose_x and rat2_tail_x; name them so, or unset it",
    )
    return pose


def _fit_sparse(values: Matrix) -> Scaling:
    """Scale each column by its largest absolute value, without centring, to keep it sparse."""
    largest = abs(values).max(axis=0).toarray().ravel()
    return Scaling(np.zeros_like(largest), np.where(largest > 0, largest, 1))


def centred(data: Sequences, values: Floats) -> Floats:
    """Subtract each sequence's mean, which often reflects only where a sensor was placed."""
    sums = np.add.reduceat(values, data.offsets[:-1], dtype=np.float64)
    return values - np.repeat((sums / data.lengths[:, None]).astype(np.float32), data.lengths, 0)


def normalised(data: Sequences, values: Floats) -> Floats:
    """Subtract each sequence's mean, and divide by its standard deviation."""
    values = centred(data, values)
    squares = np.add.reduceat(np.square(values), data.offsets[:-1], dtype=np.float64)
    spreads = np.sqrt(squares / data.lengths[:, None]).astype(np.float32)
    return values / np.repeat(np.where(spreads > 0, spreads, 1), data.lengths, 0)


def with_changes(data: Sequences, values: Floats, reach: int) -> Floats:
    """Append the signed square root of each column's change around each item.

    The square root keeps quick movements from drowning the difference between slow and still.
    """
    steps = [span * reach for span in SPANS]
    changes = np.hstack([values[data.neighbours(k)] - values[data.neighbours(-k)] for k in steps])
    return np.hstack([values, np.sign(changes) * np.sqrt(np.abs(changes))])
