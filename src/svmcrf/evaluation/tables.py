"""Tables of text and numbers, for a terminal, Markdown or CSV."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from svmcrf.storage.spreadsheet import escape_formula


@dataclass(frozen=True)
class Table:
    """A table of text. The first `names` columns are aligned left, and the rest right."""

    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    names: int = 1

    def without_empty_columns(self) -> "Table":
        kept = [i for i in range(len(self.header)) if any(row[i] for row in self.rows)]
        header, *rows = ([row[i] for i in kept] for row in (self.header, *self.rows))
        return Table(header, rows, sum(i < self.names for i in kept))

    def text(self) -> str:
        rows = [[c if c.isprintable() else repr(c) for c in row] for row in self.rows]
        lines = self._padded([self.header, *rows])
        return "".join("  ".join(line).rstrip() + "\n" for line in lines)

    def markdown(self) -> str:
        rule = [":--" if i < self.names else "--:" for i in range(len(self.header))]
        header, *rows = ([markdown_text(cell) for cell in row] for row in (self.header, *self.rows))
        return "\n".join(f"| {' | '.join(line)} |" for line in self._padded([header, rule, *rows]))

    def _padded(self, lines: Sequence[Sequence[str]]) -> list[list[str]]:
        widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
        return [
            [(c.ljust if i < self.names else c.rjust)(widths[i]) for i, c in enumerate(line)]
            for line in lines
        ]


def fraction(value: float | None) -> str:
    return "" if value is None else f"{value:.4f}"


def signed(value: float) -> str:
    return f"{value:+z.4f}"


def markdown_text(text: str) -> str:
    """Escape text, and join it into one line, so that Markdown shows it literally."""
    return re.sub(r"([\\`*\[\]<>|&$~#]|\b_|_\b)", r"\\\1", " ".join(text.split()))


def csv_text(header: Sequence[str], rows: Iterable[Sequence[str | float | None]]) -> str:
    return csv_lines([header, *rows])


def csv_lines(rows: Iterable[Sequence[str | float | None]]) -> str:
    """Format rows as CSV.

    None gives an empty cell. Text that a spreadsheet would run as a formula gets an apostrophe in
    front.
    """
    out = io.StringIO()
    csv.writer(out, lineterminator="\n").writerows(map(csv_cell, row) for row in rows)
    return out.getvalue()


def csv_cell(value: str | float | None) -> str | float | None:
    if isinstance(value, str):
        return escape_formula(value.replace("\r", " "))
    return None if value is None else round(value, 6)
