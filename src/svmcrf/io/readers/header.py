"""`Header`, which holds a table's separator, its columns' names, and where its rows start."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from svmcrf.storage.spreadsheet import unescape_formula

_SEGMENT_COLUMNS = ("sequence", "start", "end", "label", "confidence")


@dataclass(frozen=True)
class Header:
    """A table's layout. An unnamed column has an empty name."""

    line: int  # of the header or, if the file has none, of the first row
    separator: str
    names: tuple[str, ...]
    lines_before_data: int  # titles, the header's own rows, and any row of units

    @classmethod
    def of_row(cls, line: int, separator: str, cells: Sequence[str]) -> "Header":
        """Return the header that consists of one row of the file."""
        header = cls(line, separator, tuple(map(str.strip, cells)), line)
        if header.written_by_svmcrf:
            return replace(header, names=tuple(map(unescape_formula, header.names)))
        return header

    def find(self, name: str) -> int | None:
        """Return a column's position. Case is ignored, unless two names differ only in case."""
        return self._places.get(name, self._places.get(name.casefold()))

    @property
    def is_in_file(self) -> bool:
        """Whether the file holds the names, which otherwise come from the options."""
        return self.lines_before_data >= self.line

    @property
    def is_one_line(self) -> bool:
        """Whether the header takes up exactly one line of the file."""
        return self.lines_before_data == self.line

    @property
    def written_by_svmcrf(self) -> bool:
        """Whether svmcrf wrote the table, in which case its formula-like cells are escaped."""
        return "prediction" in self.names or self.names == _SEGMENT_COLUMNS

    @cached_property
    def _places(self) -> dict[str, int]:
        folded = [name.casefold() for name in self.names]
        counts = Counter(name.casefold() for name in set(self.names))
        in_any_case = {name: place for place, name in enumerate(folded) if counts[name] == 1}
        return in_any_case | {name: place for place, name in enumerate(self.names)}
