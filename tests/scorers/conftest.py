import numpy as np
import pytest
from scipy.sparse import csr_array

from svmcrf.data.sequences import Column, Sequences, SparseRows


def _sequences(numbers, labels, length=5, names=()):
    offsets = np.append(np.arange(0, len(labels), length), len(labels))
    if not isinstance(numbers, np.ndarray):
        return Sequences(offsets, SparseRows.of(numbers), names, labels=Column.of(labels))
    return Sequences(offsets, numbers.astype(np.float32), names, labels=Column.of(labels))


def _clouds(items=300, labels="cab", columns=6, form="real", seed=0):
    """Overlapping classes, which first appear in an order that is not the sorted one."""
    centres = np.random.default_rng(0).normal(size=(len(labels), columns))
    codes = np.arange(items) % len(labels)
    numbers = centres[codes] + np.random.default_rng(seed + 1).normal(size=(items, columns))
    if form == "bits":
        numbers = numbers > 0
    if form == "sparse":
        numbers = csr_array(numbers * (numbers > 2.5))
    return _sequences(numbers, [labels[code] for code in codes])


@pytest.fixture
def sequences():
    return _sequences


@pytest.fixture
def clouds():
    return _clouds
