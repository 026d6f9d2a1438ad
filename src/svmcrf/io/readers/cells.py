"""Parse table cells as numbers, allowing for missing values, decimal commas and digit groups."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from math import nan

import numpy as np

from svmcrf.arrays import Floats, Ints
from svmcrf.data.sequences import float32_if_exact
from svmcrf.io.readers.options import Decimal
from svmcrf.io.readers.source import Source
from svmcrf.io.readers.typed_columns import (
    ArrowColumn,
    NumberColumn,
    TextColumn,
    dictionary_encoded,
)

LARGEST = float(np.finfo(np.float32).max)
_MISSING = {"", "-", "--", "\u2013", "\u2014", ".", "?", "na", "n/a", "<na>", "null", "none"}
_MISSING |= {"nan", "-nan", "#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!"}
# This matches more than can be parsed, so that a column of `$12` is refused, not read as text.
_LIKE_A_NUMBER = re.compile(
    r"""(=?"|')?[-+\u2212($€£\s]*+[.,]?\d[\d.,'\u2019\s]*+([eE][-+\u2212]?\d+)?[-%)$€£"\s]*+"""
    r"|\s*[-+]?(?i:inf|infinity)\s*"
)
_LIKE_THOUSANDS = re.compile(r"\s*[-+\u2212]?[1-9]\d{0,2}[.,]\d{3}\s*")
_GROUPED = re.compile(r"([-+]?[1-9]\d{0,2}(?P<gap>[.,'\u2019\s])\d{3}(?:(?P=gap)\d{3})*)([.,]\d*)?")


def is_missing(cell: str) -> bool:
    return cell.strip().casefold() in _MISSING


def looks_like_number(cell: str) -> bool:
    return _LIKE_A_NUMBER.fullmatch(cell) is not None


def holds_numbers(cells: Iterable[str]) -> bool:
    """Return whether a column has values, and at least half of them look like numbers."""
    votes = [
        count if looks_like_number(cell) else -count
        for cell, count in Counter(cells).items()
        if not is_missing(cell)
    ]
    return bool(votes) and sum(votes) >= 0


def parse_number(cell: str, mark: str) -> float | None:
    """Parse a cell whose decimal mark is `mark`. Return NaN if missing, and None if invalid."""
    if is_missing(cell):
        return nan
    cell = cell.strip().replace("\u2212", "-")
    if (grouped := _GROUPED.fullmatch(cell)) and grouped["gap"] != mark:
        cell = grouped[1].replace(grouped["gap"], "") + (grouped[3] or "")
    if "_" in cell or ("," if mark == "." else ".") in cell:
        return None
    try:
        value = float(cell.replace(",", "."))
    except ValueError:
        return None
    return value if abs(value) <= LARGEST else None


def parse_numbers(cells: Sequence[str], mark: str) -> Floats:
    """Parse a column whose decimal mark is `mark`. Missing cells are NaN, invalid ones infinite."""
    mark_fits = mark == "." or isinstance(cells, NumberColumn)
    if isinstance(cells, ArrowColumn) and mark_fits and cells.values is not None:
        too_large = np.abs(cells.values) > LARGEST
        return np.where(too_large, np.inf, cells.values) if too_large.any() else cells.values
    if isinstance(cells, TextColumn):
        return parse_numbers(cells.encoded.values, mark)[cells.encoded.codes]
    text = "\0".join(cells)
    if "_" not in text and (mark == "." or "." not in text):
        plain = cells if mark == "." else text.replace(",", ".").split("\0")
        with suppress(ValueError):
            values = np.fromiter(map(float, plain), np.float64, len(cells))
            values[np.abs(values) > LARGEST] = np.inf
            return values
    column = dictionary_encoded(cells)
    found = (parse_number(cell, mark) for cell in column.values)
    return np.array([np.inf if value is None else value for value in found])[column.codes]


def parse_numbers_either_mark(cells: Sequence[str]) -> Floats:
    """Parse a column with whichever decimal mark leaves fewer cells invalid."""
    values = parse_numbers(cells, ".")
    if np.isinf(values).any():
        return min(values, parse_numbers(cells, ","), key=lambda found: int(np.isinf(found).sum()))
    return values


class NumberReader:
    """Parses a table's numeric columns. The first chunk that shows a decimal mark decides it."""

    def __init__(self, source: Source, separator: str, decimal: Decimal) -> None:
        self._source = source
        self._separator = separator
        self._mark = {"auto": None, "point": ".", "comma": ","}[decimal]

    def read(self, columns: dict[str, Sequence[str]], lines: Ints) -> Floats:
        """Return a chunk's columns as a matrix. `lines` are the rows' lines, for messages."""
        self._mark = self._mark or self._find_mark(columns, lines)
        values = np.empty((len(lines), len(columns)))
        for place, (name, cells) in enumerate(columns.items()):
            values[:, place] = column = parse_numbers(cells, self._mark or ".")
            if (wrong := np.isinf(column)).any():
                row = int(wrong.argmax())
                raise self._source.error(
                    lines[row],
                    f"the numeric column {name!r} holds {cells[row].strip()[:40]!r}; write a "
                    f"number like 1234{self._mark or '.'}5, of size below 3e38, or nothing if it "
                    "is missing, or give the column to --ignore or --categorical",
                )
        return float32_if_exact(values)

    def _find_mark(self, columns: dict[str, Sequence[str]], lines: Ints) -> str | None:
        """Return the decimal mark that most cells use, or None if they show none.

        Raises an error if the only evidence is a cell like `1,234`, which could be read either way.
        """
        if all(isinstance(cells, NumberColumn) for cells in columns.values()):
            return None
        texts = ["".join(cells) for cells in columns.values()]
        if self._separator != ";" and not any("," in text for text in texts):
            has_point = any("." in text and re.search(r"\d\.|\.\d", text) for text in texts)
            return "." if has_point else None
        votes = {".": 0, ",": 0}
        ambiguous = None
        for cells in columns.values():
            for cell, count in Counter(cells).items():
                if "." not in cell and "," not in cell:
                    continue
                if ("," in cell or self._separator == ";") and _LIKE_THOUSANDS.fullmatch(cell):
                    ambiguous = ambiguous or (lines[cells.index(cell)], cell)
                elif not is_missing(cell):
                    fitting = (mark for mark in votes if parse_number(cell, mark) is not None)
                    if mark := next(fitting, None):
                        votes[mark] += count
        if any(votes.values()):
            return max(votes, key=votes.__getitem__)
        if ambiguous:
            raise self._source.error(
                ambiguous[0],
                f"{ambiguous[1]!r} may hold a decimal mark or a thousands separator; "
                "say which the decimal mark is, with --decimal point or --decimal comma",
            )
        return None
