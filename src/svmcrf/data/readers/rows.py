"""A CSV or TSV file as a header and chunks of cells, before any column has a meaning."""

import csv
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from svmcrf.data.readers import limits
from svmcrf.data.readers.source import Source

CHUNK_CELLS = 50_000
_SEPARATORS = ",;\t|"
_TITLE_LINES = 30
_QUOTED = re.compile(r' *"((?:[^"]|"")*+)" *')


@dataclass(frozen=True)
class Header:
    line: int
    separator: str
    names: tuple[str, ...]

    def find(self, name: str) -> int | None:
        """A column's place. Case counts only where it tells two columns apart."""
        return self._places.get(name, self._places.get(name.casefold()))

    @cached_property
    def _places(self) -> dict[str, int]:
        folded = [name.casefold() for name in self.names]
        counts = Counter(folded)
        loose = {name: place for place, name in enumerate(folded) if counts[name] == 1}
        return loose | {name: place for place, name in enumerate(self.names)}


@dataclass(frozen=True)
class Chunk:
    lines: list[int]
    columns: list[tuple[str, ...]]
    gap: int | None  # the first row that follows a blank one


def find_header(source: Source, expected: Collection[str]) -> Header | None:
    """The early line that, cut at one of the separators, names most `expected` columns."""
    wanted = {name.casefold() for name in expected}
    best, most = None, (0, 0)
    for number, line in enumerate(source.first_lines(_TITLE_LINES), 1):
        for separator in [mark for mark in _SEPARATORS if mark in line] or _SEPARATORS[0]:
            try:
                names = tuple(cell.strip() for cell in next(_parsed([line], separator))[1])
            except csv.Error:
                continue
            found = len(wanted.intersection(map(str.casefold, names)))
            merit = found, min(len(names), 2)
            if found and merit > most:
                best, most = Header(number, separator, names), merit
    return best


def chunks(source: Source, header: Header) -> Iterator[Chunk]:
    """The rows below the header, each as wide as it. Blank rows are left out."""
    _check(source, header)
    width = len(header.names)
    text = (line + "\n" for _, block in source.blocks() for line in block.split("\n")[:-1])
    rows: list[list[str]] = []
    lines: list[int] = []
    gap, last, done = None, None, header.line
    try:
        for count, cells in _parsed(islice(text, header.line, None), header.separator):
            line, done = done + 1, header.line + count
            if not any(map(str.strip, cells)):
                continue
            if len(cells) != width:
                raise source.error(
                    line,
                    f"has {len(cells)} cells where the header has {width}; mend or remove the "
                    "row, and save cells that hold the separator as CSV, in quotes",
                )
            if cells[-1].strip() == header.names[-1] and _is_header(cells, header):
                raise source.error(line, "repeats the header; remove it, or give separate files")
            if gap is None and last is not None and line > last + 1:
                gap = line
            last = done
            rows.append(cells)
            lines.append(line)
            if len(rows) * width >= CHUNK_CELLS:
                yield Chunk(lines, list(zip(*rows, strict=True)), gap)
                rows, lines = [], []
    except csv.Error as error:
        raise source.error(
            done + 1, f'cannot be parsed ({error}); close its quotes, and write " within them as ""'
        ) from error
    if rows:
        yield Chunk(lines, list(zip(*rows, strict=True)), gap)
    if last is None:
        raise source.error(header.line, "no rows follow the header; check the path")


def _is_header(cells: list[str], header: Header) -> bool:
    return tuple(cell.strip().removeprefix("\ufeff") for cell in cells) == header.names


def _check(source: Source, header: Header) -> None:
    if len(header.names) > limits.COLUMNS:
        raise source.error(header.line, f"has over {limits.COLUMNS:,} columns; use SVMlight")
    seen = set()
    for name in filter(None, header.names):
        if name in seen:
            raise source.error(header.line, f"two columns are named {name!r}; rename one")
        seen.add(name)
    for number, line in enumerate(source.first_lines(header.line - 1), 1):
        if sum(bool(cell.strip()) for cell in line.split(header.separator)) >= max(len(seen), 2):
            raise source.error(
                number, f"is a full row above the header on line {header.line}; move or remove it"
            )


def _parsed(lines: Iterable[str], separator: str) -> Iterator[tuple[int, list[str]]]:
    """Each row, after the count of lines read so far."""
    if separator == "\t":
        # Most TSV has no quoting, and a lone " is a token: only a wholly quoted cell is unquoted.
        for count, line in enumerate(lines, 1):
            cells = line.removesuffix("\n").split("\t")
            yield count, list(map(_unquoted, cells)) if '"' in line else cells
    else:
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
        for cells in reader:
            yield reader.line_num, cells


def _unquoted(cell: str) -> str:
    quoted = _QUOTED.fullmatch(cell)
    return quoted[1].replace('""', '"') if quoted else cell
