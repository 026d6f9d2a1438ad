"""Recognise the form of the sequences in `X`, such as arrays, data frames or tokens."""

from collections.abc import Mapping, Set
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from svmcrf.arrays import Floats
from svmcrf.errors import InputError, require
from svmcrf.io.readers.options import ReadOptions
from svmcrf.tagging.argument_checks import is_sparse

MATRICES, FRAMES, DICTS, TOKENS = "numbers", "a data frame", "feature dicts", "tokens"
RECORDINGS = "recordings"
ALLOWED_FORMS = (
    "a 2-D array, a sparse matrix, a data frame, a list of feature dicts, a list of tokens "
    "or a pair (tokens, their vectors)"
)


@dataclass(frozen=True, eq=False)
class RecordingItems:
    """One sequence of the `X` that `read_recordings` returns. NumPy takes it as its `values`."""

    name: str
    values: Floats = field(repr=False)  # (items, columns)
    reading: ReadOptions = field(repr=False)

    @property
    def shape(self) -> tuple[int, ...]:
        return self.values.shape

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, index: Any) -> Floats:
        return self.values[index]

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Floats:
        return np.array(self.values, dtype, copy=copy)


def common_form(sequences: list[Any]) -> str | None:
    """Return the form of lists of dicts, or of numeric arrays of one type and width, else None."""
    kinds = set(map(type, sequences))
    if kinds == {list}:
        return DICTS if {type(each[0]) for each in sequences if each} == {dict} else None
    if kinds != {np.ndarray}:
        return None
    (dtype, columns), *others = {(each.dtype, each.shape[1:]) for each in sequences}
    return MATRICES if not others and dtype.kind in "biuf" and len(columns) == 1 else None


def without_vectors(sequences: list[Any]) -> tuple[list[Any], list[Any]]:
    """If the sequences are pairs (tokens, their vectors), return those two apart."""
    paired = list(map(_is_pair, sequences))
    if not any(paired):
        return sequences, []
    for place, pair in enumerate(sequences):
        require(paired[place], f"X[{place}] has no vectors, though others do; give (tokens, array)")
        require(
            len(pair[0]) == len(pair[1]),
            f"X[{place}] has {len(pair[0])} tokens and {len(pair[1])} vectors; give one a token",
        )
    return [list(pair[0]) for pair in sequences], [pair[1] for pair in sequences]


def _is_pair(sequence: Any) -> bool:
    if not (isinstance(sequence, tuple | list) and len(sequence) == 2):
        return False
    tokens, vectors = sequence
    if not (getattr(vectors, "ndim", 0) == 2 and isinstance(tokens, list | tuple | np.ndarray)):
        return False
    return all(isinstance(token, str) for token in tokens)


def length_of(sequence: Any, place: int) -> int:
    """Return the number of items in `X[place]`, and refuse what is not a sequence."""
    if shape := getattr(sequence, "shape", None):
        return shape[0]
    if isinstance(sequence, list | tuple):
        return len(sequence)
    require(
        not isinstance(sequence, str),
        f"X[{place}] is of type str; give X as a list of lists of tokens, or raw text to `tag`",
    )
    raise InputError(
        f"X[{place}] is of type {type(sequence).__name__}; "
        f"X is a list of sequences, each {ALLOWED_FORMS}, so put a single sequence in a list"
    )


def form_of(sequence: Any) -> str:
    """Return the form of one sequence that is not empty."""
    if isinstance(sequence, RecordingItems):
        return RECORDINGS
    if hasattr(sequence, "columns"):
        return FRAMES
    if is_sparse(sequence):
        return MATRICES
    if isinstance(sequence, np.ndarray) and sequence.ndim > 1:
        return TOKENS if sequence.size and isinstance(sequence.flat[0], str) else MATRICES
    item = next(iter(sequence))
    if isinstance(item, list | tuple) and all(isinstance(entry, str) for entry in item):
        return DICTS
    if isinstance(item, Mapping | Set):
        return DICTS
    return TOKENS if isinstance(item, str) else MATRICES
