"""Feature dicts as sparse rows or as potentials, by CRFsuite's conventions.

`kernels/feature_dicts.hpp` walks the dicts. It leaves unusual objects, and all errors, to the
functions here.
"""

from collections.abc import Callable, Mapping, Sequence, Set
from decimal import Decimal
from numbers import Real
from typing import Any, NamedTuple, NoReturn

import numpy as np

from svmcrf.arrays import Floats, Ints, offsets_of
from svmcrf.chain.lattice import Lattice
from svmcrf.errors import InputError
from svmcrf.kernels import feature_dicts
from svmcrf.learners.linear import Weights
from svmcrf.model.model import Model

_LARGEST = float(np.finfo(np.float32).max)


class Rows(NamedTuple):
    """A sparse row for each item. A value may be NaN, and a column may occur twice in a row."""

    starts: Ints
    columns: Ints  # int32
    values: Floats  # float64

    def where(self, kept: Any) -> "Rows":
        return Rows(offsets_of(kept)[self.starts], self.columns[kept], self.values[kept])

    def first_unusable(self) -> int | None:
        """Return the first entry whose value is not finite as a float32, if there is one."""
        usable = np.abs(self.values) <= _LARGEST
        return None if usable.all() else int(usable.argmin())


class Attributes:
    """A model's attributes, in the order of their columns.

    `separator` joins a feature's name to its text: with =, `{"word": "cat"}` has word=cat.
    """

    def __init__(self, names: Sequence[str], separator: str) -> None:
        self.names = names
        try:
            self.index = feature_dicts.AttributeIndex(_Conventions(separator), names)
        except ValueError as error:
            raise InputError(f"the model is damaged ({error}); restore or remake it") from error

    def rows(self, items: list[Any]) -> Rows:
        """Return the items' rows, without other attributes and without values of 0."""
        return Rows(*self.index.rows(items, False))


def all_attributes(items: list[Any], separator: str) -> tuple[Rows, list[str]]:
    """Return the rows, with values of 0, and the columns' names in the order of their first use."""
    index = Attributes((), separator).index
    return Rows(*index.rows(items, True)), index.names()


def common_attributes(items: list[Any], min_count: int) -> tuple[Rows, list[str]]:
    """Return the rows, and the sorted names, of the attributes that occur `min_count` times."""
    rows, names = all_attributes(items, "=")
    common = np.flatnonzero(np.bincount(rows.columns) >= min_count).tolist()
    common.sort(key=names.__getitem__)
    column = np.full(len(names), -1, np.int32)
    column[common] = np.arange(len(common))
    rows = rows._replace(columns=column[rows.columns])
    return rows.where((rows.columns >= 0) & (rows.values != 0)), [names[each] for each in common]


def is_linear_in_dicts(model: Model) -> bool:
    """Whether the model reads feature dicts, and multiplies their values by weights as they are."""
    numbers = model.labeller.features.numbers
    return (
        model.feature_dicts
        and not (model.first_stage or model.views or model.labeller.changes)
        and isinstance(model.labeller.decoder, Weights)
        and numbers is not None
        and not (numbers.scaling or numbers.grid)
    )


class DictLattices:
    """Makes lattices straight from feature dicts, for a model that `is_linear_in_dicts`.

    For one sentence, building and checking `Sequences` would take ten times as long as tagging.
    """

    def __init__(self, model: Model, separator: str) -> None:
        features, weights = model.labeller.features, model.labeller.decoder
        assert isinstance(weights, Weights)
        attributes = Attributes(features.attribute_names("numbers"), separator)
        w, layout = weights.working, features.empty_design
        exact = w.dtype == np.float64
        compiled = feature_dicts.DictPotentials64 if exact else feature_dicts.DictPotentials32
        self._potentials = compiled(w, layout.in_precision(w.dtype), attributes.index)
        self._chain = layout.chain

    def __call__(self, items: list[Any], offsets: Ints) -> tuple[Lattice, int] | None:
        """Return the lattice and how many known attributes it used, or None for a bad value."""
        found = self._potentials(items, offsets)
        if found is None:
            return None
        known, (node, edge, pattern) = found
        return Lattice(offsets, node, edge, pattern, self._chain), known


def _plain_item(item: Any) -> dict[Any, Any] | list[Any]:
    if isinstance(item, Mapping):
        return dict(item)
    if isinstance(item, Set):
        return list(item)
    raise InputError(f"X has the item {item!r:.60} among feature dicts; make it a dict")


def _plain_key(key: Any) -> str:
    """Return the key as text that has a UTF-8 form, with escapes where it needs them."""
    if isinstance(key, str):
        return str.encode(key, errors="backslashreplace").decode()
    if isinstance(key, bytes):
        return key.decode(errors="backslashreplace")
    raise InputError(f"X has a feature named {key!r:.60}; name features with strings")


def _plain_value(name: str, value: Any) -> Any:
    if isinstance(value, str | bytes):
        return _plain_key(value)
    if isinstance(value, Mapping | Set):
        return _plain_item(value)
    if isinstance(value, Real | Decimal):
        try:
            return float(value)
        except OverflowError:
            return np.inf
    raise InputError(
        f"X has the value {value!r:.60} for the feature {name!r}; "
        "use a string, a number, a bool, or a list of strings, or leave the feature out"
    )


def _refuse_nesting() -> NoReturn:
    raise InputError("X has a feature dict that holds itself, or is nested too deep; flatten it")


class _Conventions(NamedTuple):
    """What the compiled reader is told. Each `plain_` function gives it an object that it knows."""

    separator: str
    number_types: tuple[type, ...] = (int, np.bool_, np.integer, np.floating)  # besides float
    plain_item: Callable[[Any], Any] = _plain_item
    plain_key: Callable[[Any], str] = _plain_key
    plain_value: Callable[[str, Any], Any] = _plain_value
    refuse_nesting: Callable[[], NoReturn] = _refuse_nesting
