"""A view of tracked points, which says how a body lies and moves wherever it is in the picture."""

import re
from dataclasses import dataclass

import numpy as np

from svmcrf.arrays import Floats, Ints, require_array, require_indices
from svmcrf.data.sequences import Sequences
from svmcrf.errors import require
from svmcrf.storage.schema import stored

_X_COLUMN = re.compile(r"(.*)x()", re.DOTALL), re.compile(r"()x(.+)", re.DOTALL)
_LIKELIHOODS = ("likelihood", "score", "confidence", "conf", "visibility")
_LEAST_LIKELIHOOD = 0.1  # below it, a tracker's position is a guess and counts as missing
_MOST_PAIRED = 12  # with more points, distances are taken between this many, evenly picked


@stored("pose-view")
@dataclass(frozen=True, eq=False)
class Pose:
    """Replaces the coordinates of points by their distances, speeds and likelihoods.

    The points' mean position and all other columns are kept. Distances and speeds are given as
    square roots, so that large ones do not drown the difference between near and touching.
    """

    coordinates: Ints  # int32 (points, 2 or 3): the columns of x, y and perhaps z
    likelihoods: Ints  # int32 (points,): the column of the tracker's likelihood, or -1
    columns: int  # of the data

    def __post_init__(self) -> None:
        require_array("the points' likelihoods", self.likelihoods, np.int32, None)
        require_array("the points", self.coordinates, np.int32, len(self.likelihoods), None)
        require(self.coordinates.size, "there are no points")
        require_indices("the points", self.coordinates, self.columns)
        require_indices("the points' likelihoods", self.likelihoods + 1, self.columns + 1)

    @classmethod
    def find(cls, names: tuple[str, ...]) -> "Pose | None":
        """Pair up columns such as `nose_x` and `nose_y`, or `X1` and `Y1`, if there are any."""
        places = {name.lower(): place for place, name in enumerate(names)}
        coordinates, likelihoods = [], []
        for name in places:
            for match in filter(None, (pattern.fullmatch(name) for pattern in _X_COLUMN)):
                x, y, z, *trust = (
                    places.get(f"{match[1]}{part}{match[2]}", -1)
                    for part in ("x", "y", "z", *_LIKELIHOODS)
                )
                if y >= 0:
                    coordinates.append((x, y, z))
                    likelihoods.append(max(trust))
                    break
        if not coordinates:
            return None
        table = np.array(coordinates, np.int32)
        axes = 3 if (table >= 0).all() else 2
        return cls(table[:, :axes].copy(), np.array(likelihoods, np.int32), len(names))

    @property
    def is_from_tracker(self) -> bool:
        """Whether the points have likelihoods. Without, they may be the axes of some sensors."""
        return bool((self.likelihoods >= 0).all())

    @property
    def width(self) -> int:
        """The number of columns that `apply` returns."""
        points, axes = self.coordinates.shape
        others = self.columns - len(self._used)
        return len(self._pairs[0]) + 2 * points + axes + others

    def apply(self, data: Sequences, values: Floats) -> Floats:
        """Return the view of `values`, with NaN for whatever needs a point that was not seen."""
        points = values[:, self.coordinates]  # (items, points, axes)
        trust = np.where(self.likelihoods >= 0, values[:, self.likelihoods], 1)
        seen = ~(np.isnan(points).any(axis=2) | (trust < _LEAST_LIKELIHOOD))
        points[~seen] = np.nan
        pairs = zip(*self._pairs, strict=True)
        distances = [_root_length(points[:, a] - points[:, b]) for a, b in pairs]
        speeds = _root_length(points - points[data.neighbours(-1)])
        counts = seen.sum(axis=1, keepdims=True, dtype=np.float32)
        centre = np.nansum(points, axis=1) / np.where(counts > 0, counts, np.nan)
        trust = np.where(seen, np.nan_to_num(trust, nan=1), 0).astype(np.float32)
        others = np.delete(values, self._used, axis=1)
        return np.column_stack([*distances, speeds, trust, centre, others])

    @property
    def _used(self) -> Ints:
        return np.union1d(self.coordinates, self.likelihoods[self.likelihoods >= 0])

    @property
    def _pairs(self) -> tuple[Ints, Ints]:
        points = len(self.coordinates)
        picked = np.linspace(0, points - 1, min(points, _MOST_PAIRED)).round().astype(np.int64)
        first, second = np.triu_indices(len(picked), 1)
        return picked[first], picked[second]


def _root_length(vectors: Floats) -> Floats:
    return np.sqrt(np.sqrt(np.einsum("...i,...i", vectors, vectors)))
