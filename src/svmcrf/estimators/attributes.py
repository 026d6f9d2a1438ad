"""Feature dicts as a sparse matrix, by CRFsuite's conventions."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import chain, count, repeat
from numbers import Real
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from svmcrf.arrays import Ints, offsets_of
from svmcrf.errors import InputError

_NUMBERS = (int, float, np.bool_, Real)  # the first two are the quickest to recognise
_BAGS = (list, tuple, set, frozenset)


def attribute_matrix(
    items: list[Any], index: Mapping[str, int] | None, min_count: int = 1
) -> tuple[Any, Mapping[str, int]]:
    """A row an item, and each attribute's column. Attributes outside a given `index` are dropped.

    With no `index`, the columns are the attributes that occur `min_count` times, sorted.
    """
    try:
        codes, names, numbers = _entries(items)
    except TypeError:  # some value is a list or a dict, or else `_flat` will say what is wrong
        items = list(map(_flat, items))
        codes, names, numbers = _entries(items)
    with np.errstate(over="ignore"):
        values = np.array(numbers, np.float32)
    if index is None:
        totals: defaultdict[str, int] = defaultdict(int)
        for name, total in zip(names, np.bincount(codes).tolist(), strict=True):
            totals[name] += total
        kept = sorted(name for name, total in totals.items() if total >= min_count)
        index = dict(zip(kept, count()))
    columns = np.fromiter(map(index.get, names, repeat(-1)), np.int32, len(names))
    present = ((columns >= 0) & (values != 0))[codes]
    starts = offsets_of(present)[offsets_of(list(map(len, items)))]
    codes = codes[present]
    return csr_array((values[codes], columns[codes], starts), (len(items), len(index))), index


def _entries(items: list[Any]) -> tuple[Ints, list[str], list[Any]]:
    """A code for each entry of flat items, and each code's attribute and value.

    Entries repeat a great deal, so only the distinct ones are looked at in Python.
    """
    if not set(map(type, items)) <= {dict, list, tuple}:
        raise TypeError
    entries = chain.from_iterable(item.items() if type(item) is dict else item for item in items)
    distinct: defaultdict[Any, int] = defaultdict(count().__next__)
    codes = np.fromiter(map(distinct.__getitem__, entries), np.int32)
    names, values = [], []
    for entry in distinct:
        key, value = entry if type(entry) is tuple and len(entry) == 2 else (entry, 1)
        if not isinstance(key, str):
            raise TypeError
        if isinstance(value, str):
            key, value = f"{key}={value}", 1
        elif not isinstance(value, _NUMBERS):
            raise TypeError
        names.append(key)
        values.append(value)
    return codes, names, values


def _flat(item: Any) -> list[tuple[str, Any]]:
    if not isinstance(item, (Mapping, *_BAGS)):
        raise InputError(f"X has the item {item!r:.60} among feature dicts; make it a dict")
    return list(_flattened(item, ""))


def _flattened(features: Any, prefix: str) -> Iterator[tuple[str, Any]]:
    """`{"a": {"b": 2}, "c": ["d"]}` gives a=b with the value 2, and c=d with 1."""
    for key, value in (
        features.items() if isinstance(features, Mapping) else zip(features, repeat(1))
    ):
        if not isinstance(key, str):
            raise InputError(f"X has a feature named {key!r:.60}; name features with strings")
        if isinstance(value, (Mapping, *_BAGS)):
            yield from _flattened(value, f"{prefix}{key}=")
        elif isinstance(value, (str, *_NUMBERS)):
            yield prefix + key, value
        else:
            raise InputError(
                f"X has the value {value!r:.60} for the feature {prefix + key!r}; "
                "use a string, a number, a bool, or a list of strings, or leave the feature out"
            )
