"""Split a block of CoNLL text into columns with NumPy, creating each distinct string only once.

This is about three times as fast as `str.split` and a dictionary.
"""

import numpy as np

from svmcrf.arrays import Ints
from svmcrf.data.sequences import Column

_KEY_BYTES = 8
_MASKS = np.array([256**length - 1 for length in range(_KEY_BYTES + 1)], "<u8")


class ConllCells:
    """The cells of a block of whole lines without NULs. A run of separators counts as one."""

    def __init__(self, block: str, separator: str) -> None:
        self._bytes = b"\n" + block.encode() + b"\n" * _KEY_BYTES
        characters = np.frombuffer(self._bytes, np.uint8)[:-_KEY_BYTES]
        gaps = np.flatnonzero((characters == ord("\n")) | (characters == ord(separator)))
        filled = np.diff(gaps) > 1
        self._starts, self._ends = gaps[:-1][filled] + 1, gaps[1:][filled]
        before_line_end = np.cumsum(filled)[characters[gaps[1:]] == ord("\n")]
        self.counts: Ints = np.diff(before_line_end, prepend=0)  # cells on each line

    def column(self, place: int, width: int) -> Column:
        """Return every `width`-th cell, starting at `place`.

        A cell of up to eight bytes is viewed as one integer, so that `np.unique` can find the
        distinct ones. Longer cells go through a dictionary.
        """
        starts, ends = self._starts[place::width], self._ends[place::width]
        lengths = ends - starts
        short = lengths <= _KEY_BYTES
        windows = np.ndarray(len(self._bytes) - _KEY_BYTES + 1, "<u8", self._bytes, strides=(1,))
        keys = windows[starts[short]] & _MASKS[lengths[short]]
        codes = np.empty(len(starts), np.int32)
        distinct, codes[short] = np.unique(keys, return_inverse=True)
        index: dict[bytes, int] = {}
        codes[~short] = [
            index.setdefault(self._bytes[start:end], len(distinct) + len(index))
            for start, end in zip(starts[~short].tolist(), ends[~short].tolist(), strict=True)
        ]
        values = [*distinct.astype("<u8").view(f"S{_KEY_BYTES}").tolist(), *index]
        return Column(codes, tuple(map(bytes.decode, values)))
