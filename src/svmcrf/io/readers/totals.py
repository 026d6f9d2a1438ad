"""Detect a spreadsheet's row of totals, which would otherwise be read as an item."""

import re
from collections.abc import Container, Iterable

import numpy as np

from svmcrf.arrays import Floats
from svmcrf.data.sequences import Sequences
from svmcrf.io.readers.rows import Chunk
from svmcrf.io.readers.source import Source
from svmcrf.io.readers.typed_columns import NumberColumn, blank_cells

_TOTAL = re.compile(r"\s*((grand |sub-?)?totals?|sum|average|mean):?\s*|.* total\s*", re.IGNORECASE)
# A row can equal the sums above it by chance. One with no label is more suspect, so fewer rows do.
_MIN_ROWS, _MIN_ROWS_IF_UNLABELLED = 11, 4


class TotalsCheck:
    """Checks one table, chunk by chunk, for a row of totals."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._sums: Floats | float = 0.0
        self._rows = 0
        self._line: int | None = None  # the last row's line, if that row sums those above it

    def without_named(
        self, chunk: Chunk, places: Iterable[int], numeric: Container[int | None], label: int | None
    ) -> Chunk:
        """Warn of a last or unlabelled row that alone has a word such as `Total` in `places`.

        The row is left out if it cannot be an item: if its label is empty, or if the word stands
        in one of the `numeric` columns.
        """
        last = len(chunk.lines) - 1
        unlabelled = (
            set() if label is None else {*np.flatnonzero(blank_cells(chunk.columns[label]))}
        )
        dropped = []
        for place in places:
            if isinstance(cells := chunk.columns[place], NumberColumn):
                continue
            found = {cells[row]: row for row in unlabelled} | {cells[-1]: last}
            for cell in filter(_TOTAL.fullmatch, found):
                rows = [row for row, each in enumerate(cells) if each == cell]
                if not last or (place not in numeric and (np.diff(rows) == 1).any()):
                    continue  # it is a sequence's name
                if place in numeric or unlabelled.issuperset(rows):
                    dropped += rows
                    outcome = "and was left out"
                else:
                    outcome = "but was read as an item; remove it if it is none"
                self._source.warn(
                    chunk.lines[rows[0]],
                    f"looks like a row of totals ({cell.strip()!r}), {outcome}",
                )
        kept = np.setdiff1d(np.arange(last + 1), dropped) if dropped else ()
        return chunk.take(np.asarray(kept)) if len(kept) else chunk

    def add(self, data: Sequences) -> None:
        """Add a chunk to the columns' sums, and note whether its last row equals those above."""
        assert isinstance(data.numbers, np.ndarray) and data.lines is not None
        sums = data.numbers.sum(axis=0, dtype=np.float64)
        if np.isnan(sums).any():  # `nansum` copies its input, so it is used only if needed
            sums = np.nansum(data.numbers, axis=0, dtype=np.float64)
        self._sums = self._sums + sums
        self._rows += data.items
        last = data.numbers[-1].astype(np.float64)
        given = ~np.isnan(last) & (last != 0)
        is_total = given.any() and np.allclose((self._sums - last)[given], last[given], rtol=1e-3)
        unlabelled = data.labels is not None and not data.labels.known()[-1]
        if unlabelled:
            enough_evidence = self._rows >= _MIN_ROWS_IF_UNLABELLED
        else:
            enough_evidence = self._rows >= _MIN_ROWS and given.sum() > 1
        self._line = int(data.lines[-1]) if is_total and enough_evidence else None

    def warn_of_last_row(self) -> None:
        if self._line:
            self._source.warn(self._line, "sums the rows above; remove it if it is a row of totals")
