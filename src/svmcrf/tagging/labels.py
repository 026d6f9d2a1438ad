"""Labels of any hashable type, and the text by which a model knows each."""

from collections.abc import Iterable
from contextlib import suppress
from itertools import chain
from numbers import Real
from typing import Any

import numpy as np

from svmcrf.arrays import Bools, Floats, Ints
from svmcrf.data.sequences import UNKNOWN, Column
from svmcrf.errors import InputError, require
from svmcrf.tagging.argument_checks import is_missing, listed


def flattened(lists: Any, lengths: list[int], name: str = "y") -> list[Any]:
    """Return the entries of a list of lists, which must have the sequences' lengths."""
    lists = listed(lists, name, "a list of label lists")
    require(
        len(lists) == len(lengths),
        f"X has {len(lengths)} sequences and {name} has {len(lists)}; give a list for each",
    )
    for place, length in enumerate(lengths):
        if type(lists[place]) is not list:
            lists[place] = listed(lists[place], f"{name}[{place}]", "a list with a label an item")
        if len(lists[place]) != length:
            raise InputError(
                f"X[{place}] has {length} items and {name}[{place}] has {len(lists[place])}; "
                "give a label for each item"
            )
    return list(chain.from_iterable(lists))


def item_weights(weights: Any, lengths: list[int]) -> Floats:
    """Return a weight for each item, given a number or a list of them for each sequence."""
    entries = listed(weights, "sample_weight", "a number, or a list of them, for each sequence")
    lists = [
        [each] * n if np.ndim(each) == 0 else each
        for each, n in zip(entries, lengths, strict=False)
    ]
    flat = flattened(lists + entries[len(lists) :], lengths, "sample_weight")
    usable = all(isinstance(each, Real) and 0 <= float(each) < np.inf for each in flat) and any(
        flat
    )
    require(usable, "sample_weight: use finite numbers of at least 0, and not all 0")
    return np.array(flat, np.float64)


def named(labels: list[Any], name: str = "y") -> tuple[Column, dict[str, Any]]:
    """Return the labels as text, and the value that each stands for. None in `y` is unknown."""
    try:
        column = Column.of(labels)
    except TypeError as error:
        raise InputError(f"{name} holds an {error}; use strings or numbers") from error
    values: dict[str, Any] = {}
    for value in column.values:
        value = value.item() if isinstance(value, np.generic) else value
        if value is None and name == "y":
            values[UNKNOWN] = None
            continue
        require(
            not is_missing(value) and value != UNKNOWN,
            f"{name} holds {value!r}; fill in what is missing" + ", or write None" * (name == "y"),
        )
        if str(value) in values:
            raise InputError(
                f"{values[str(value)]!r} and {value!r} both occur in {name} or the model; "
                "use one type. A model that was trained from files has strings"
            )
        values[str(value)] = value
    return Column(column.codes, tuple(values)), values


class Classes:
    """A model's labels as the user gave them. A label's *code* is its place in the model."""

    def __init__(self, values: Iterable[Any]) -> None:
        self.values = np.fromiter(values, object)
        self.order = np.arange(len(self.values))  # sorts by value, as 2 before 10
        with suppress(TypeError):
            self.order = np.argsort(self.values, kind="stable")
        self._codes = {value: code for code, value in enumerate(self.values)}

    def fixed(self, lists: Any, lengths: list[int]) -> Ints:
        """Return the code of each item's required label, or -1 where the label is free."""
        labels = flattened(lists, lengths, "fixed")
        return np.array([-1 if y is None else self._code(y, "fixed") for y in labels], np.int32)

    def forbidden(self, pairs: Any) -> Bools:
        """Return a matrix in which [a, b] is true if label b must not follow label a."""
        barred = np.zeros((len(self.values),) * 2, bool)
        for pair in pairs if isinstance(pairs, set) else listed(pairs, "forbidden", "label pairs"):
            paired = isinstance(pair, tuple | list) and len(pair) == 2
            require(paired, f"forbidden holds {pair!r}; give (label, next label) pairs")
            barred[self._code(pair[0], "forbidden"), self._code(pair[1], "forbidden")] = True
        return barred

    def _code(self, label: Any, name: str) -> int:
        try:
            return self._codes[label]
        except (KeyError, TypeError):
            raise InputError(
                f"{name} holds {label!r}, a label that training never saw; use those in classes_"
            ) from None
