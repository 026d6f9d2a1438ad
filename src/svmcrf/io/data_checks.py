"""Warnings about data that can be read, but that probably holds a mistake."""

import re
import shlex
import warnings
from collections.abc import Collection, Iterator, Sequence

import numpy as np

from svmcrf.arrays import Ints
from svmcrf.data.sequences import UNKNOWN, Column, Sequences, SparseRows
from svmcrf.io.readers.options import ReadOptions
from svmcrf.io.readers.roles import ID

RARE_ITEMS = 3  # a label with fewer items is more often a typing error than a class
_SHOWN = 24
_SPAN_TAG = re.compile(r"O|[BIESLUM]-.+")
_DECIMAL = re.compile(r"[-+]?\d*[.,]\d+([eE][-+]?\d+)?")


def warn_of_suspect_data(data: Sequences, reading: ReadOptions) -> None:
    """Warn of likely mistakes in training data, such as misspelt labels or a leaked label."""
    counts = label_counts(data.truth)
    rare = [f"{label!r} ({n})" for label, n in sorted(counts.items()) if n < RARE_ITEMS]
    if _look_like_measurements(list(counts)) and rare:
        _warn(f"the labels in column {reading.label} look like measurements; check --label")
    elif rare:
        _warn(f"very rare labels: {short_list(rare, 8)}; check their spelling")
    if len(data) == 1 and reading.sequence != "":
        ids = [shlex.quote(name) for name, why in reading.left_out if why == ID]
        flag = f"--sequence {ids[0]}" if ids else "--sequence"
        _warn(f"the data is one sequence; if it is not, give {flag}")
    elif len(data) == data.items:
        _warn("every sequence has one item, so no context is learnt")
    warn_of_empty_columns(data)
    for name in _leaking_columns(data, reading, counts):
        _warn(
            f"the input column {name!r} gives the label away; if new data will not have it, "
            "give it to --ignore"
        )
    if reading.format == "conll":
        _warn_of_conll_columns(data, reading, counts)


def _warn_of_conll_columns(data: Sequences, reading: ReadOptions, counts: dict[str, int]) -> None:
    first = data.truth.take(slice(1)).strings()[0]
    if counts.get(first) == 1 and data.items > 3 * len(counts) and not _SPAN_TAG.fullmatch(first):
        _warn(f"only the first line is labelled {first!r}; if it is a header, give --label {first}")
    last = reading.label == str(reading.width - 1)
    for name, column in data.text.items():
        if last and _look_like_span_tags(column.values) and not _look_like_span_tags(list(counts)):
            _warn(
                f"column {name} holds span tags and is an input, while the last is the label; "
                f"give --label {name} if that is wrong"
            )
        elif _look_like_measurements(column.values):
            _warn(
                f"column {name} holds numbers, which CoNLL reads as words; "
                "give --columns A,B,C to read the file as a table with no header"
            )


def _look_like_span_tags(values: Sequence[str]) -> bool:
    return len(values) > 1 and sum(bool(_SPAN_TAG.fullmatch(v)) for v in values) > len(values) / 2


def _look_like_measurements(values: Sequence[str]) -> bool:
    first = values[:200]
    return len(first) >= 8 and sum(bool(_DECIMAL.fullmatch(v)) for v in first) > 0.8 * len(first)


def _leaking_columns(
    data: Sequences, reading: ReadOptions, counts: dict[str, int]
) -> Iterator[str]:
    """Yield the input columns that predict the label almost perfectly on their own.

    Such a column has few distinct values, and removes 98% of the errors of always guessing the most
    frequent label.
    """
    known = data.truth.known()
    labels = data.truth.coded_as(counts)[known].astype(np.int64)
    errors = len(labels) - max(counts.values(), default=0)
    most = min(3 * len(counts), len(labels) // 5)
    if not errors:
        return
    for name, codes in _columns_with_few_values(data, reading, most):
        pairs, sizes = np.unique(codes[known] * np.int64(len(counts)) + labels, return_counts=True)
        firsts = np.flatnonzero(np.diff(pairs // len(counts), prepend=-1))
        if len(labels) - np.maximum.reduceat(sizes, firsts).sum() <= 0.02 * errors:
            yield name


def _columns_with_few_values(
    data: Sequences, reading: ReadOptions, most: int
) -> Iterator[tuple[str, Ints]]:
    first = 1 if reading.tokens else 0  # the first text column then holds the words
    for name, column in list(data.text.items())[first:]:
        if len(column.values) <= most and name not in reading.input:
            yield name, column.codes
    if not isinstance(data.numbers, SparseRows):
        for name, values in zip(data.number_names, data.numbers.T, strict=False):
            if len(np.unique(values[:: len(values) // 1000 + 1])) <= most:
                distinct, codes = np.unique(values, return_inverse=True)
                if len(distinct) <= most and name not in reading.input:
                    yield name, codes


def warn_of_empty_columns(data: Sequences) -> None:
    if empty := [repr(name) for name, n in missing_counts(data).items() if n == data.items > 1]:
        _warn(f"no value in {data.items:,} items for the input {short_list(empty)}; check the file")


def warn_of_new_labels(labels: Column, known: Sequence[str]) -> None:
    counts = label_counts(labels)
    if new := [f"{label!r} ({n:,})" for label, n in counts.items() if label not in known]:
        _warn(
            f"training never saw the labels {short_list(new, 8)}, so those items count as wrong; "
            f"the model has {short_list(list(map(repr, known)), 8)}"
        )


def warn_of_strange_text(
    data: Sequences, labels: Sequence[str], vocabulary: Sequence[str], columns: Collection[str]
) -> None:
    """Warn of a text column whose values the model has never seen.

    `vocabulary` holds the values that the model's `columns` had in training, possibly in lower
    case.
    """
    known = set(vocabulary)
    for place, (name, column) in enumerate(data.text.items()):
        values = column.distinct()
        familiar = (v in known or v.lower() in known for v in values if v not in labels)
        if name not in columns or any(familiar):
            continue
        if len(values) > 1 and set(values) <= set(labels) and not known.issuperset(values):
            _warn(
                f"the input column {name} holds the model's labels, so the file seems to have a "
                "column too few; give the training data's columns"
            )
        elif known.isdisjoint(values) and data.items >= (1 if place else 20):
            _warn(
                f"the model knows no value of the column {name!r}, such as {values[0]!r}; "
                "check that the columns and their spelling are the training data's"
            )


def warn_of_strange_indices(data: Sequences, width: int) -> None:
    """Warn if every index of sparse data lies beyond the model's `width` columns."""
    rows = data.numbers
    if not isinstance(rows, SparseRows) or data.number_names:
        return
    if len(rows.columns) and rows.columns.min() >= width:
        _warn("the model knows none of the data's attributes; number them as in training")


def label_counts(labels: Column) -> dict[str, int]:
    """Return the number of items of each label, the most frequent label first."""
    counts = np.bincount(labels.codes)
    order = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
    return {labels.values[at]: int(counts[at]) for at in order if labels.values[at] != UNKNOWN}


def missing_counts(data: Sequences) -> dict[str, int]:
    """Return the number of missing values in each numeric column that has any."""
    if isinstance(data.numbers, SparseRows):
        return {}
    counts = np.isnan(data.numbers).sum(axis=0).tolist()
    names = data.number_names or map(str, range(len(counts)))
    return {name: count for name, count in zip(names, counts, strict=True) if count}


def short_list(names: Sequence[str], most: int = _SHOWN) -> str:
    """Join names with commas, leaving out the middle of a list of more than `most`."""
    if len(names) <= most:
        return ", ".join(names)
    return f"{', '.join(names[: most - 2])}, ..., {', '.join(names[-2:])} ({len(names):,} in all)"


def _warn(message: str) -> None:
    warnings.warn(message, stacklevel=2)
