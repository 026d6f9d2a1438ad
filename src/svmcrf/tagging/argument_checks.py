"""Checks on the arguments that users give to estimators and taggers."""

from collections.abc import Iterable, Mapping, Set
from typing import Any

import numpy as np

from svmcrf.errors import InputError, require


def listed(value: Any, name: str, wanted: str) -> list[Any]:
    """Return `value` as a list, and refuse iterables that are a mistake, such as a string."""
    if type(value) is list:
        return value.copy()
    misleading = isinstance(value, str | bytes | Mapping | Set) or hasattr(value, "columns")
    scalar = not isinstance(value, Iterable) or getattr(value, "ndim", 1) == 0
    if misleading or scalar or is_sparse(value):
        raise InputError(f"{name} is of type {type(value).__name__}; give {wanted}")
    return value.tolist() if isinstance(value, np.ndarray) and value.ndim == 1 else list(value)


def strings(texts: Any) -> list[str]:
    """Return the argument `texts` as a list of strings."""
    texts = listed(texts, "texts", "a list of strings")
    for at, text in enumerate(texts):
        require(isinstance(text, str), f"texts[{at}] is {text!r:.60}; give a string")
    return texts


def require_count(name: str, value: Any) -> None:
    """Refuse an argument that is not a whole number of at least 1."""
    whole = type(value) is int or isinstance(value, np.integer)
    if not (whole and value >= 1):
        raise InputError(f"{name}: {value!r} is not allowed; use a whole number at least 1")


def is_sparse(value: Any) -> bool:
    """Whether a value is one of SciPy's sparse matrices, found out without importing SciPy."""
    return hasattr(value, "tocsr")


def is_missing(value: Any) -> bool:
    """Whether a value is None, or is unequal to itself, as NaN and pandas' NA are."""
    same = value == value
    return value is None or (
        not isinstance(same, np.ndarray) and same is not True and same is not np.True_
    )
