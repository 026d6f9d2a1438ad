"""Concatenate the parts of data that was read or received in several pieces."""

from collections.abc import Sequence
from itertools import chain, repeat
from typing import Any

import numpy as np

from svmcrf.arrays import Floats, offsets_of
from svmcrf.data.sequences import Column, Sequences, SparseRows


def concatenate_inputs(parts: Sequence[Sequences]) -> Sequences:
    """Concatenate the inputs of all the parts into a single sequence, without labels."""
    numbers = join_numbers([part.numbers for part in parts])
    text = {name: join_columns([part.text[name] for part in parts]) for name in parts[0].text}
    offsets, first = offsets_of([numbers.shape[0]]), parts[0]
    return Sequences(offsets, numbers, first.number_names, text, time_step=first.time_step)


def join_columns(columns: list[Any]) -> Any:
    """Concatenate `Column`s. Return None if any of them is None."""
    if None in columns:
        return None
    columns = [column for column in columns if len(column)] or columns[:1]
    if len(columns) == 1 and len(columns[0].values) <= len(columns[0]):
        return columns[0]
    # Values that no longer occur are dropped, so that memory does not grow along a stream.
    used = (
        map(column.values.__getitem__, np.flatnonzero(np.bincount(column.codes)).tolist())
        for column in columns
    )
    index = {value: code for code, value in enumerate(dict.fromkeys(chain.from_iterable(used)))}
    codes = [
        np.fromiter(map(index.get, column.values, repeat(-1)), np.int32)[column.codes]
        for column in columns
    ]
    return Column(np.concatenate(codes), tuple(index))


def join_numbers(parts: list[Any]) -> Floats | SparseRows:
    """Stack matrices vertically. They are all dense or all `SparseRows`."""
    if not isinstance(parts[0], SparseRows):
        return np.concatenate(parts)
    return SparseRows(
        offsets_of(np.concatenate([np.diff(part.starts) for part in parts])),
        np.concatenate([part.columns for part in parts]),
        np.concatenate([part.values for part in parts]),
        max(part.width for part in parts),
    )
