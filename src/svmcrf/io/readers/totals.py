"""Detect a spreadsheet's row of totals, which would otherwise be read as an item."""

import re
from collections.abc import Iterable

import numpy as np

from svmcrf.arrays import Floats
from svmcrf.data.sequences import Column, Sequences
from svmcrf.io.readers.rows import Chunk
from svmcrf.io.readers.source import Source
from svmcrf.io.readers.typed_columns import NumberColumn

_TOTAL = re.compile(r"\s*((grand |sub-?)?totals?|sum|average|mean):?\s*|.* total\s*", re.IGNORECASE)


class TotalsCheck:
    """Checks one table, chunk by chunk, for a row of totals."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._sums: Floats | float = 0.0
        self._rows = 0
        self._line: int | None = None  # the last row's line, if that row sums those above it

    def refuse_named(self, chunk: Chunk, places: Iterable[int], labels: Column | None) -> None:
        """Refuse a last or unlabelled row that has a word such as `Total` in one of `places`.

        Words such as `mean` count only if no other row of the chunk has them.
        """
        rows = [-1] if labels is None else [*np.flatnonzero(~labels.known()).tolist(), -1]
        for cells in map(chunk.columns.__getitem__, places):
            if isinstance(cells, NumberColumn):
                continue
            for cell in filter(_TOTAL.fullmatch, dict.fromkeys(map(cells.__getitem__, rows))):
                if "total" in cell.casefold() or cells.count(cell) == 1:
                    raise self._source.error(
                        chunk.lines[cells.index(cell)],
                        f"is a row of totals ({cell.strip()!r}), not an item; remove it",
                    )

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
        enough_evidence = self._rows > 3 if unlabelled else self._rows > 10 and given.sum() > 1
        self._line = int(data.lines[-1]) if is_total and enough_evidence else None

    def warn_of_last_row(self) -> None:
        if self._line:
            self._source.warn(self._line, "sums the rows above; remove it if it is a row of totals")
