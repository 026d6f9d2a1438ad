"""Warns of sequences that occur twice, which let a model be tested on what it was trained on."""

import hashlib
import warnings
from itertools import pairwise

import numpy as np

from svmcrf.arrays import Ints
from svmcrf.data.sequences import Sequences, SparseRows
from svmcrf.data.splits import natural_unit, units

# Short sequences, such as the sentence "Thanks", also recur in new data. So copies draw a warning
# only if they hold this share of the tested items, or one is too long to have recurred by chance.
_SHARE = 0.05
_LONG = 200


def warn_of_copies(data: Sequences) -> None:
    """Warn of sequences that a split can put on the other side from one with the same inputs.

    If the data has given folds, these are the test sequences that are also training sequences.
    Otherwise they are the copies of earlier sequences, unless a group keeps the two together.
    """
    given, originals = data.folds, _originals(data)
    unit = units(data, natural_unit(data)) if given is None else given
    copies = np.flatnonzero(unit != unit[originals])
    tested = data.lengths if given is None else data.lengths[given > 0]
    share = data.lengths[copies].sum() / tested.sum()
    if share < _SHARE and not (data.lengths[copies] >= _LONG).any():
        return
    count = f"{len(copies):,} of {len(tested):,}"
    longest = copies[data.lengths[copies].argmax()]
    example = (
        f"({share:.1%} of the items), as {_named(data, longest)} "
        f"repeats {_named(data, originals[longest])}"
    )
    warnings.warn(
        f"{count} sequences are duplicates of others {example}; folds can train on one and test "
        "on the other, which overstates accuracy, so remove them or give both one group"
        if given is None
        else f"data.test: {count} test sequences are duplicates of training sequences {example}; "
        "that overstates accuracy, so remove them",
        stacklevel=1,
    )


def _originals(data: Sequences) -> Ints:
    """Return, for each sequence, the position of the first one that has the same inputs."""
    numbers, first = data.numbers, dict[bytes, int]()
    originals = np.empty(len(data), np.int64)
    for at, (start, end) in enumerate(pairwise(data.offsets.tolist())):
        arrays: list[np.ndarray] = [column.codes[start:end] for column in data.text.values()]
        if isinstance(numbers, SparseRows):
            starts = numbers.starts[start : end + 1]
            entries = slice(starts[0], starts[-1])
            arrays += [starts - starts[0], numbers.columns[entries], numbers.values[entries]]
        else:
            arrays.append(numbers[start:end])
        digest = hashlib.sha256()
        for array in arrays:
            digest.update(np.ascontiguousarray(array).data)
        originals[at] = first.setdefault(digest.digest(), at)
    return originals


def _named(data: Sequences, at: int) -> str:
    """Refer to a sequence by its name and its file."""
    name = data.names.values[data.names.codes[at]] if data.names else str(at)
    file = f" of {data.files.values[data.files.codes[at]]}" if data.files else ""
    return f"sequence {name!r}{file}"
