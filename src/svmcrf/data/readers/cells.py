"""Cells as numbers: which columns hold them, and which decimal mark a file uses."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from svmcrf.arrays import Floats
from svmcrf.data.readers.options import Decimal
from svmcrf.data.readers.source import Source

LARGEST = float(np.finfo(np.float32).max)
_MISSING = {"", "-", "--", ".", "?", "na", "n/a", "#n/a", "nan", "null", "none"}
# Wider than what is read, so that a column of `1 200` or `12%` is refused, not taken for words.
_LIKE_A_NUMBER = re.compile(
    r"""(=?"|')?[-+\u2212($€£\s]*+[.,]?\d[\d.,'\u2019\s]*+([eE][-+]?\d+)?[-%)$€£"\s]*+"""
)
_LIKE_THOUSANDS = re.compile(r"\s*[-+]?[1-9]\d{0,2}[.,]\d{3}\s*")


def holds_numbers(cells: Iterable[str]) -> bool:
    """Whether at least half of a column's values, missing ones aside, look like numbers."""
    votes = 0
    for cell, count in Counter(cells).items():
        if cell.strip().casefold() not in _MISSING:
            votes += count if _LIKE_A_NUMBER.fullmatch(cell) else -count
    return votes >= 0


def is_number(cell: str) -> bool:
    """Whether a cell, with a decimal point, is a number that float32 can hold."""
    try:
        return "_" not in cell and abs(float(cell)) <= LARGEST
    except ValueError:
        return False


class NumberReader:
    """Reads one table's numeric columns. The first cells that show a decimal mark settle it."""

    def __init__(self, source: Source, separator: str, decimal: Decimal) -> None:
        self._source = source
        self._separator = separator
        self._mark = {"auto": None, "point": ".", "comma": ","}[decimal]

    def read(self, columns: dict[str, Sequence[str]], lines: list[int]) -> Floats:
        self._mark = self._mark or self._find_mark(columns, lines)
        numbers = np.empty((len(lines), len(columns)), np.float32)
        for place, (name, cells) in enumerate(columns.items()):
            plain = cells
            if self._mark == ",":  # a point there may group thousands, so it must not parse
                plain = [cell.replace(".", "_").replace(",", ".") for cell in cells]
            try:
                values = np.fromiter(map(float, plain), np.float64, len(plain))
                sound = (np.abs(values) <= LARGEST).all() and "_" not in "".join(plain)
            except ValueError:
                sound = False
            if not sound:
                row = list(map(is_number, plain)).index(False)
                raise self._source.error(lines[row], self._fault(name, cells[row].strip()))
            numbers[:, place] = values
        return numbers

    def _find_mark(self, columns: dict[str, Sequence[str]], lines: list[int]) -> str | None:
        votes = {".": 0, ",": 0}
        doubt = None
        for cells in columns.values():
            for row, cell in enumerate(cells):
                if ("." in cell) == ("," in cell):
                    continue
                mark = "." if "." in cell else ","
                if (mark == "," or self._separator == ";") and _LIKE_THOUSANDS.fullmatch(cell):
                    doubt = doubt or (lines[row], cell)
                elif is_number(cell.replace(",", ".")):
                    votes[mark] += 1
        if any(votes.values()):
            return max(votes, key=votes.__getitem__)
        if doubt:
            raise self._source.error(
                doubt[0],
                f"{doubt[1]!r} may hold a decimal mark or a thousands separator; "
                "set the decimal option to point or comma, and write no thousands separators",
            )
        return None

    def _fault(self, name: str, cell: str) -> str:
        if cell.casefold() in _MISSING:
            cause = f"has a missing value ({cell!r}); fill it in or remove the row"
        else:
            example = f"1234{self._mark or '.'}5"
            cause = f"holds {cell[:40]!r}; write a number like {example}, of size below 3e38"
        return (
            f"the numeric column {name!r} {cause}, or list the column under ignore or categorical"
        )
