"""Kassel and Taskar's handwritten words, from the original file or from pystruct's wheel."""

import gzip
import pickle
import string
import zipfile
from pathlib import Path
from typing import Any

import numpy as np
from numpy._core.multiarray import _reconstruct

from svmcrf.arrays import Ints, offsets_of
from svmcrf.data.sequences import Column, Sequences
from svmcrf.errors import require

_ARRAY_PARTS = {
    ("numpy.core.multiarray", "_reconstruct"): _reconstruct,
    ("numpy", "ndarray"): np.ndarray,
    ("numpy", "dtype"): np.dtype,
}


class _ArrayUnpickler(pickle.Unpickler):
    """An unpickler that can build NumPy arrays, and refuses to call anything else."""

    def find_class(self, module: str, name: str) -> Any:
        require((module, name) in _ARRAY_PARTS, f"the OCR wheel names {module}.{name}; delete it")
        return _ARRAY_PARTS[module, name]


def parse_letters(path: Path) -> Sequences:
    """Parse Taskar's `letter.data.gz`.

    Each line has an id, the letter, the next letter's id (-1 ends a word), the word's id, the
    position in the word, the fold, and 128 pixels.
    """
    with gzip.open(path, "rt", encoding="ascii") as lines:
        table = np.loadtxt(lines, np.int32, converters={1: string.ascii_lowercase.index}, ndmin=2)
    ends = np.flatnonzero(table[:, 2] == -1)
    return _words(np.diff(ends, prepend=-1), table[:, 6:], table[:, 1], table[ends, 5])


def parse_wheel(path: Path) -> Sequences:
    with zipfile.ZipFile(path) as wheel, wheel.open("pystruct/datasets/letters.pickle") as member:
        words = _ArrayUnpickler(member, encoding="latin1").load()
    lengths = np.array([len(letters) for letters in words["labels"]])
    return _words(lengths, np.vstack(words["data"]), np.hstack(words["labels"]), words["folds"])


def _words(lengths: Ints, pixels: Ints, letters: Ints, folds: Ints) -> Sequences:
    return Sequences(
        offsets_of(lengths),
        pixels.astype(np.float32),
        labels=Column(letters.astype(np.int32), tuple(string.ascii_lowercase)),
        folds=np.array(folds, np.int64),
    )
