"""Applying templates to text columns, to give sparse attributes. All work is on integer codes.

Every string that a template can see has a code in one vocabulary. A template's atoms are then
joined one at a time: (number so far, next code) is looked up in a `Step`, which gives the next
number. Numbers count only what training saw, so they stay small however long the template is.
Codes and numbers start at 1, and 0 is "unknown" for both.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, repeat

import numpy as np

from svmcrf.arrays import Ints, offsets_of, require_array, require_indices
from svmcrf.data.matrices import summed_rows
from svmcrf.data.sequences import Column, Sequences, SparseRows
from svmcrf.errors import require
from svmcrf.features.templates import (
    AS_IS,
    COLUMN_TRANSFORMS,
    SHORT,
    Atom,
    Template,
    built_in_templates,
    parse_templates,
    with_window,
)
from svmcrf.features.tokens import TOKEN_TRANSFORMS, map_tokens
from svmcrf.settings.sections import FeatureSettings
from svmcrf.storage.schema import stored

TransformedColumns = dict[tuple[str, str], Column]
"""Transformed columns, by (column, transform)."""


@stored("template-keys")
@dataclass(frozen=True, eq=False)
class Step:
    """A lookup table that extends a partly matched template by one atom.

    It holds the (number, code) pairs that training kept, as sorted keys `number * radix + code`.
    """

    radix: int  # the code radix - 1 stands for all higher ones, and is in no key
    keys: Ints

    def __post_init__(self) -> None:
        require(2 <= self.radix < 2**31, "a template's radix is out of range")
        require_array("a template's keys", self.keys, np.int64, None)
        require((np.diff(self.keys) > 0).all(), "a template's keys do not rise")

    @classmethod
    def fit(cls, numbers: Ints, codes: Ints, min_count: int) -> "Step":
        radix = int(codes.max(initial=0)) + 2
        known = (numbers > 0) & (codes > 0)
        keys, counts = np.unique(_keys(numbers, codes, radix)[known], return_counts=True)
        return cls(radix, keys[counts >= min_count])

    def follow(self, numbers: Ints, codes: Ints) -> Ints:
        """Return each pair's position among the keys, counted from 1, or 0 if it is unknown."""
        keys = _keys(numbers, codes, self.radix)
        if self._table is not None:
            return self._table.take(keys, mode="clip")
        order = np.argsort(keys)  # a search in order stays in the cache
        places = np.empty(len(keys), np.int32)
        places[order] = np.searchsorted(self.keys, keys[order])
        return (places + 1) * (self.keys.take(places, mode="clip") == keys)

    @cached_property
    def _table(self) -> Ints | None:
        """A direct table from key to position, if it is small. It is far quicker than a search."""
        size = int(self.keys.max(initial=0)) + 2
        if size > 2**16 + 16 * len(self.keys):
            return None
        table = np.zeros(size, np.int32)
        table[self.keys] = np.arange(1, len(self.keys) + 1)
        return table


def _keys(numbers: Ints, codes: Ints, radix: int) -> Ints:
    return numbers * np.int64(radix) + np.minimum(codes, radix - 1)


@stored("text-attributes")
@dataclass(frozen=True, eq=False)
class TextEncoder:
    """Templates, with a column for each attribute that they gave in training."""

    vocabulary: tuple[str, ...]
    templates: tuple[Template, ...]
    steps: tuple[tuple[Step, ...], ...]  # for each template, a step for each of its atoms

    def __post_init__(self) -> None:
        atoms = [len(template.pieces) - 1 for template in self.templates]
        require(atoms == list(map(len, self.steps)), "the templates do not fit their keys")
        for steps in self.steps:
            for done, step in enumerate(steps):
                numbers, codes = np.divmod(step.keys, step.radix)
                require_indices("a template's key", numbers - 1, _count(steps[:done]))
                require_indices("a template's key", codes - 1, len(self.vocabulary))

    @cached_property
    def width(self) -> int:
        return sum(map(_count, self.steps))

    def transform(self, data: Sequences) -> SparseRows:
        """Return a row for each item, which counts how often each attribute occurs there."""
        atoms = _atoms(self.templates)
        reader = _Reader(data, _transformed_columns(data, atoms), _reach(atoms), self._codes)
        # Each variant has a row, with its attribute's column at each item, or -1.
        found = np.empty((sum(len(t.variants) for t in self.templates), data.items), np.int32)
        row = first = 0
        for template, steps in zip(self.templates, self.steps, strict=True):
            for variant in template.variants:
                numbers: Ints = np.ones(1, np.int32)
                for atom, step in zip(variant, steps, strict=True):
                    numbers = step.follow(numbers, reader.codes(atom))
                found[row] = (numbers + first) * (numbers > 0) - 1
                row += 1
            first += _count(steps)
        fires = found >= 0
        columns = found.T[fires.T]
        starts = offsets_of(fires.sum(axis=0, dtype=np.int32))
        # Variants of one template may fire the same attribute: add those up.
        matrix = SparseRows if row == len(self.templates) else summed_rows
        return matrix(starts, columns, np.ones(len(columns), np.float32), self.width)

    def names(self) -> tuple[str, ...]:
        """Return each column's name. Those from a CRF++ template are spelt as CRF++ spells them."""
        names: list[str] = []
        for template, steps in zip(self.templates, self.steps, strict=True):
            texts = [template.pieces[0]]
            for step, piece in zip(steps, template.pieces[1:], strict=True):
                pairs = map(divmod, step.keys.tolist(), repeat(step.radix))
                texts = [texts[n - 1] + self.vocabulary[code - 1] + piece for n, code in pairs]
            names += texts
        return tuple(names)

    @cached_property
    def _codes(self) -> dict[str, int]:
        return _numbered(self.vocabulary)


def fit_text(
    data: Sequences, settings: FeatureSettings, min_count: int
) -> tuple[TextEncoder, TextEncoder]:
    """Fit an encoder for weights on labels, and one for weights on pairs of labels.

    Both keep only the attributes that occur at least `min_count` times.
    """
    for_labels: list[Template] = []
    for_pairs: list[Template] = []
    if data.text and settings.template is not None:
        for_labels, for_pairs = parse_templates(settings.template, tuple(data.text))
    elif data.text:
        short = data.items <= SHORT * len(data)
        for_labels = built_in_templates(settings.text, tuple(data.text), short)
    for_labels = with_window(for_labels, settings.window)
    return _fit(data, for_labels, min_count), _fit(data, for_pairs, min_count)


def _fit(data: Sequences, templates: list[Template], min_count: int) -> TextEncoder:
    atoms = _atoms(templates)
    transformed, reach = _transformed_columns(data, atoms), _reach(atoms)
    # Columns with few values come first, so that tags and the like get low codes and fit a table.
    strings = sorted((sorted(set(result.values)) for result in transformed.values()), key=len)
    vocabulary = tuple(dict.fromkeys(chain(_boundaries(reach), *strings)))
    reader = _Reader(data, transformed, reach, _numbered(vocabulary))
    fitted = []
    for template in templates:
        steps: list[Step] = []
        numbers: Ints = np.ones(1, np.int32)
        for alternatives in zip(*template.variants, strict=True):
            codes = np.concatenate([reader.codes(atom) for atom in alternatives])
            steps.append(Step.fit(numbers, codes, min_count))
            if len(steps) < len(template.variants[0]):
                numbers = steps[-1].follow(numbers, codes)
        fitted.append(tuple(steps))
    return TextEncoder(vocabulary, tuple(templates), tuple(fitted))


class _Reader:
    """Gives the code that an atom has at each item of `data`."""

    def __init__(
        self, data: Sequences, transformed: TransformedColumns, reach: int, codes: dict[str, int]
    ) -> None:
        def coded(strings: Iterable[str]) -> Ints:
            return np.fromiter(map(codes.get, strings, repeat(0)), np.int32)

        self.data, self.reach = data, reach
        self.places: dict[int, Ints] = {}
        self.transformed = {}  # each holds the items' codes, then those of the boundary tokens
        boundaries = coded(_boundaries(reach))
        for (column, transform), result in transformed.items():
            values = coded(result.values)
            if transform != AS_IS:  # a transform's empty string means "no attribute"
                values[values == codes.get("", 0)] = 0
            self.transformed[column, transform] = np.concatenate((values[result.codes], boundaries))

    def codes(self, atom: Atom) -> Ints:
        if atom.offset not in self.places:
            wanted = np.arange(self.data.items) + atom.offset
            beyond = wanted - self.data.neighbours(atom.offset)
            boundary = self.data.items + self.reach + beyond - (beyond > 0)
            self.places[atom.offset] = np.where(beyond == 0, wanted, boundary)
        return self.transformed[atom.column, atom.transform].take(self.places[atom.offset])


def _transformed_columns(data: Sequences, atoms: list[Atom]) -> TransformedColumns:
    columns = {}
    for name in dict.fromkeys(atom.column for atom in atoms):
        require(name in data.text, f"the data lacks the model's text column {name!r}; add it")
        columns[name] = _without_unused(data.text[name])
    transformed = {}
    for name, transform in dict.fromkeys((atom.column, atom.transform) for atom in atoms):
        if transform in COLUMN_TRANSFORMS:
            transformed[name, transform] = COLUMN_TRANSFORMS[transform](columns[name], data.offsets)
        elif transform in TOKEN_TRANSFORMS:
            transformed[name, transform] = map_tokens(TOKEN_TRANSFORMS[transform], columns[name])
        else:
            transformed[name, transform] = columns[name]
    return transformed


def _without_unused(column: Column) -> Column:
    """Drop the values that no item has. A subset of a data set still lists all of them."""
    used = np.bincount(column.codes) > 0
    values = tuple(map(column.values.__getitem__, np.flatnonzero(used).tolist()))
    return Column((np.cumsum(used, dtype=np.int32) - 1)[column.codes], values)


def _atoms(templates: Iterable[Template]) -> list[Atom]:
    return [atom for template in templates for variant in template.variants for atom in variant]


def _reach(atoms: list[Atom]) -> int:
    return max((abs(atom.offset) for atom in atoms), default=0)


def _boundaries(reach: int) -> list[str]:
    """Return CRF++'s tokens for the positions outside a sequence: ..., _B-1, _B+1, ..."""
    return [f"_B{place:+}" for place in range(-reach, reach + 1) if place]


def _numbered(vocabulary: tuple[str, ...]) -> dict[str, int]:
    return dict(zip(vocabulary, range(1, len(vocabulary) + 1), strict=True))


def _count(steps: Sequence[Step]) -> int:
    """Return how many numbers these steps give. A template with no atoms has one attribute."""
    return len(steps[-1].keys) if steps else 1
