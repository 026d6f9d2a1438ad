"""A view of tracked points, which says how a body lies and moves wherever it is in the picture."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from itertools import combinations, combinations_with_replacement, permutations

import numpy as np

from svmcrf.arrays import Floats, Ints, require_array, require_indices
from svmcrf.data.sequences import Sequences
from svmcrf.errors import require
from svmcrf.storage.schema import stored

_X_COLUMN = re.compile(r"(.*)x()", re.DOTALL), re.compile(r"()x(.+)", re.DOTALL)
_LIKELIHOODS = ("likelihood", "score", "confidence", "conf", "visibility")
_LEAST_LIKELIHOOD = 0.1  # below it, a tracker's position is a guess and counts as missing
_MOST_PAIRED = 12  # with more points, distances are taken between this many, evenly picked
_MOST_INDIVIDUALS = 20  # time grows with their square


@stored("pose-view")
@dataclass(frozen=True, eq=False)
class Pose:
    """Replaces the coordinates of points by their distances, speeds and likelihoods.

    The points' mean position and all other columns are kept. Distances and speeds are given as
    square roots, so that large ones do not drown the difference between near and touching.

    If there are several `individuals`, the view does not say which is which. It gives the least and
    the greatest value of each measure over them, so a chase looks the same whoever is chased, and a
    tracker may swap them. Their points are then listed one individual after another.
    """

    coordinates: Ints  # int32 (points, 2 or 3): the columns of x, y and perhaps z
    likelihoods: Ints  # int32 (points,): the column of the tracker's likelihood, or -1
    columns: int  # of the data
    individuals: int = 1

    def __post_init__(self) -> None:
        require_array("the points' likelihoods", self.likelihoods, np.int32, None)
        require_array("the points", self.coordinates, np.int32, len(self.likelihoods), None)
        require(self.coordinates.size, "there are no points")
        is_divisible = self.individuals > 0 and not len(self.coordinates) % self.individuals
        require(is_divisible, "the individuals have different points")
        require_indices("the points", self.coordinates, self.columns)
        require_indices("the points' likelihoods", self.likelihoods + 1, self.columns + 1)

    @classmethod
    def find(cls, names: tuple[str, ...], symmetric: bool = False) -> "Pose | None":
        """Pair up columns such as `nose_x` and `nose_y`, or `X1` and `Y1`, if there are any.

        With `symmetric`, the points must belong to several individuals that have the same parts.
        """
        points = _points(names)
        individuals = _individuals(points) if symmetric else [list(points)]
        if not (points and individuals):
            return None
        table = np.array([points[name] for each in individuals for name in each], np.int32)
        axes = 3 if (table[:, 2] >= 0).all() else 2
        return cls(table[:, :axes].copy(), table[:, 3].copy(), len(names), len(individuals))

    @property
    def is_from_tracker(self) -> bool:
        """Whether the points have likelihoods. Without, they may be the axes of some sensors."""
        return bool((self.likelihoods >= 0).all())

    @property
    def width(self) -> int:
        """The number of columns that `apply` returns."""
        points, axes = self.coordinates.shape
        measures = sum(1 for _ in self._pairs()) + 2 * points // self.individuals
        return measures * min(self.individuals, 2) + axes + self.columns - len(self._used)

    def apply(self, data: Sequences, values: Floats) -> Floats:
        """Return the view of `values`, with NaN for whatever needs a point that was not seen."""
        points = values[:, self.coordinates]  # (items, points, axes)
        trust = np.where(self.likelihoods >= 0, values[:, self.likelihoods], 1)
        seen = ~(np.isnan(points).any(axis=2) | (trust < _LEAST_LIKELIHOOD))
        points[~seen] = np.nan
        speeds = _root_length(points - points[data.neighbours(-1)])
        trust = np.where(seen, np.nan_to_num(trust, nan=1), 0).astype(np.float32)
        measures = [
            self._over_individuals(_root_length(points[:, a] - points[:, b]) for a, b in alike)
            for alike in self._pairs()
        ]
        for of_points in (speeds, trust):
            measures.append(self._over_individuals(np.hsplit(of_points, self.individuals)))
        counts = seen.sum(axis=1, keepdims=True, dtype=np.float32)
        centre = np.nansum(points, axis=1) / np.where(counts > 0, counts, np.nan)
        return np.column_stack([*measures, centre, np.delete(values, self._used, axis=1)])

    def _over_individuals(self, measures: Iterable[Floats]) -> Floats:
        """Return one individual's measure, or the least and the greatest of several's."""
        rest = iter(measures)
        least = greatest = next(rest)
        for each in rest:
            least, greatest = np.fmin(least, each), np.fmax(greatest, each)
        return least if self.individuals == 1 else np.column_stack([least, greatest])

    @property
    def _used(self) -> Ints:
        return np.union1d(self.coordinates, self.likelihoods[self.likelihoods >= 0])

    def _pairs(self) -> Iterator[list[tuple[int, int]]]:
        """For each distance that is measured, yield the pairs of points that it is taken over."""
        parts = len(self.coordinates) // self.individuals
        count = min(parts, _MOST_PAIRED // min(self.individuals, 2))
        picked = np.linspace(0, parts - 1, count).round().astype(int).tolist()
        firsts = range(0, len(self.coordinates), parts)  # each individual's first point
        for a, b in combinations(picked, 2):
            yield [(first + a, first + b) for first in firsts]
        if self.individuals > 1:
            for a, b in combinations_with_replacement(picked, 2):
                yield [(one + a, other + b) for one, other in permutations(firsts, 2)]


def _points(names: tuple[str, ...]) -> dict[str, tuple[int, int, int, int]]:
    """Return the columns of each point's x, y, z and likelihood, with -1 for any that it lacks."""
    places = {name.lower(): place for place, name in enumerate(names)}
    points = {}
    for name in places:
        for match in filter(None, (pattern.fullmatch(name) for pattern in _X_COLUMN)):
            x, y, z, *trust = (
                places.get(f"{match[1]}{part}{match[2]}", -1)
                for part in ("x", "y", "z", *_LIKELIHOODS)
            )
            if y >= 0:
                points[name] = x, y, z, max(trust)
                break
    return points


def _individuals(names: Collection[str]) -> list[list[str]]:
    """Group names such as `rat1_nose_x` by their start, if all groups have the same several parts.

    Each group lists its parts in the same order. If there is no such grouping, none is returned.
    """
    words = {name: re.split(r"[_. ]", name) for name in names}
    for length in range(1, min(map(len, words.values()), default=0)):
        groups: dict[str, dict[str, str]] = defaultdict(dict)
        for name, each in words.items():
            groups[" ".join(each[:length])][" ".join(each[length:])] = name
        first, *others = groups.values()
        is_alike = all(group.keys() == first.keys() for group in others)
        if is_alike and len(first) > 1 and 1 < len(groups) <= _MOST_INDIVIDUALS:
            return [[group[part] for part in first] for group in groups.values()]
    return []


def _root_length(vectors: Floats) -> Floats:
    return np.sqrt(np.sqrt(np.einsum("...i,...i", vectors, vectors)))
