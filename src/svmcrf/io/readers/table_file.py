"""Convert one table's chunks of cells into `Sequences`, once its columns' roles are known."""

import re
import shlex
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from svmcrf.arrays import Bools, Ints
from svmcrf.data.sequences import UNKNOWN, Column, Sequences
from svmcrf.io.readers.cells import NumberReader
from svmcrf.io.readers.options import PREDICTION_COLUMNS, ReadOptions
from svmcrf.io.readers.pieces import filled_down, offsets_from_starts, renamed, repeated
from svmcrf.io.readers.rows import Chunk, open_table
from svmcrf.io.readers.sequence_ids import WITHIN_REMEDY, SequenceIds
from svmcrf.io.readers.source import Source, quoted_names
from svmcrf.io.readers.times import parse_times
from svmcrf.io.readers.totals import TotalsCheck
from svmcrf.io.readers.typed_columns import dictionary_encoded

_SORT_REMEDY = f"{WITHIN_REMEDY}, or sort the rows by sequence"
_NAMED_LIKE_SECONDS = re.compile(r"time|^(t|ts|sec|secs|seconds)\b", re.IGNORECASE)
_NEGATIVE_NUMBER = re.compile(r"-[1-9]\d{0,5}")
_RATE_FACTOR = 1.25  # by which a time column's step may differ from the rate's


@dataclass
class _EmptyCells:
    """What the chunks so far show about the empty cells of one column."""

    first_line: int | None = None  # of an empty cell
    has_repeats: bool = False  # whether any value stands on two rows running
    last_cell: str = ""

    def add(self, column: Column, lines: Ints) -> None:
        is_empty = column.coded_as([""]) == 0
        if is_empty.any() and self.first_line is None:
            self.first_line = int(lines[is_empty.argmax()])
        first, last = (column.values[column.codes[row]] for row in (0, -1))
        repeats_within = ((np.diff(column.codes) == 0) & ~is_empty[1:]).any()
        self.has_repeats |= bool(repeats_within or (first and first == self.last_cell))
        self.last_cell = last


class TableFile:
    """An open table, and the state that its reader carries from one chunk to the next."""

    def __init__(self, source: Source, options: ReadOptions, tagging: bool) -> None:
        self.source, self._tagging = source, tagging
        self.header, self.chunks = open_table(source, options, options.known_columns)
        self.ids = SequenceIds(source, tagging)
        self.totals = TotalsCheck(source)
        self._numbers = NumberReader(source, self.header.separator, options.decimal)
        self._input_places: dict[str, int] = {}
        self._rows_read = 0
        # These two are by column position, for the columns of ids, groups and dates.
        self._last_values: dict[int, str] = {}
        self._empty_cells: dict[int, _EmptyCells] = defaultdict(_EmptyCells)
        self._last_group: str | None = None
        self._ends_at_gaps = False  # whether blank rows end sequences
        self._divided_by_gap = False  # whether a blank row has ended one so far
        self._warns_of_gap = False  # whether the next blank row draws a warning

    def place(self, name: str, remedy: str = "check the spelling") -> int:
        """Return a column's position. If columns are numbered, `-1` is the last one."""
        place = self.header.find(name)
        if place is None and _NEGATIVE_NUMBER.fullmatch(name) and self.header.find("0") == 0:
            named_columns = sum(map(bool, self.header.names))
            place = self.header.find(str(named_columns + int(name)))
        if place is None:
            raise self.source.error(
                self.header.line,
                f"has no column {name!r} among {quoted_names(self.header.names)}; {remedy}",
            )
        return place

    def sequence_place(self, options: ReadOptions) -> int | None:
        """Return the position of the column of sequence ids, or None if there is none."""
        if options.sequence is None:
            return self.header.find("sequence")
        remedy = "add it, or give --sequence another column, or '' if a file is one sequence"
        return self.place(options.sequence, remedy) if options.sequence else None

    def without_totals(self, chunk: Chunk, options: ReadOptions) -> Chunk:
        """Drop any row that is marked as one of totals, in the first, the time or the id column."""
        if not options.number_columns:
            return chunk
        time = self._find(options.time or options.clock)
        label = self._find(options.label or "label")
        text_places = {label, *map(self._find, options.text_columns)}
        places = {0, time or 0, self.sequence_place(options) or 0}.difference(text_places)
        numeric = {time, *map(self._find, options.number_columns)}
        return self.totals.without_named(chunk, sorted(places), numeric, label)

    def read(self, chunk: Chunk, options: ReadOptions) -> tuple[Sequences, bool]:
        """Return the chunk's items, and whether its first sequence began in an earlier chunk."""
        if not self._rows_read:
            self._start(chunk, options)
        labels = None
        label = self._find(options.label or "label")
        if label is not None and options.reads_labels(self._tagging):
            labels = renamed(self._text(chunk, label), {"": UNKNOWN})
        time = self._find(options.time or options.clock)
        starts, names = self._sequences(chunk, options, timed=time is not None)
        offsets, continues = offsets_from_starts(starts)
        numeric = {name: chunk.columns[self._input_places[name]] for name in options.number_columns}
        numbers = self._numbers.read(numeric, chunk.lines)
        text = {
            name: self._text(chunk, self._input_places[name], padding=" \t")
            for name in options.text_columns
        }
        data = Sequences(offsets, numbers, options.number_columns, text, labels, lines=chunk.lines)
        if not self._tagging:
            self.totals.add(data)
            if (group := self._find(options.group)) is not None:
                data = replace(data, groups=self._groups(chunk, group, starts).take(offsets[:-1]))
        self._rows_read += len(starts)
        times = None if time is None else _times(chunk.columns[time], self._dates(chunk, options))
        return replace(data, names=names and names.take(offsets[:-1]), times=times), continues

    def _find(self, name: str | None) -> int | None:
        return self.header.find(name) if name else None

    def _dates(self, chunk: Chunk, options: ReadOptions) -> list[str] | None:
        """Return each row's date, if that is in a column apart from the time of day."""
        place = self._find(options.date)
        if place is None:
            return None
        dates = filled_down(self._text(chunk, place))
        dates = renamed(dates, {"": self._last_values.get(place, "")})
        self._last_values[place] = dates.values[dates.codes[-1]]
        return dates.strings()

    def _start(self, chunk: Chunk, options: ReadOptions) -> None:
        """Locate and check the columns, and decide from the first chunk what blank rows mean."""
        inputs = (*options.number_columns, *options.text_columns)
        remedy = "the training data has it, so add it"
        self._input_places = {name: self.place(name, remedy) for name in inputs}
        for name in options.required:
            self.place(name)
        self._warn_of_unused_columns(chunk, options)
        if options.rate:
            self._check_rate(chunk, options.rate, inputs)
        if not self.header.names[0]:
            self.source.skipped["unnamed first columns, such as of row names"] += 1
        if not double_spaced(chunk):
            self._ends_at_gaps = options.blank_rows == "end"
            self._warns_of_gap = options.blank_rows == "auto"

    def _warn_of_unused_columns(self, chunk: Chunk, options: ReadOptions) -> None:
        """Warn of the columns that hold something, and to which the options give no role."""
        known = {*map(self.header.find, (*options.known_columns, *PREDICTION_COLUMNS))}
        if self.header.written_by_svmcrf:
            known.add(self.header.find("file"))
        unused = []
        for place, name in enumerate(self.header.names):
            holds_row_names = place == 0 and not name
            is_known = (self.header.find(name) if name else place) in known
            if not (holds_row_names or is_known) and any(map(str.strip, chunk.columns[place])):
                unused.append(name or f"unnamed column {place + 1}")
        if unused:
            self.source.warn(
                self.header.line, f"not among the model's inputs: {quoted_names(unused)}"
            )

    def _check_rate(self, chunk: Chunk, rate: float, inputs: Sequence[str]) -> None:
        """Warn of a time column whose step, in s, ms, us or ns, is not the rate's."""
        for name, cells in zip(self.header.names, chunk.columns, strict=True):
            if name in inputs or not _NAMED_LIKE_SECONDS.search(name):
                continue
            steps = np.diff(parse_times([cell.strip() for cell in cells[:200]]))
            steps = steps[np.isfinite(steps)]
            step = float(np.median(steps)) if len(steps) else 0.0
            if step <= 0:
                continue
            ratios = step * rate / 1000.0 ** np.arange(4)
            if (np.maximum(ratios, 1 / ratios) > _RATE_FACTOR).all():
                self.source.warn(
                    None,
                    f"its column {name!r} steps by {step:.3g}, but is ignored: times are counted "
                    f"at {rate:g} items a second, as --rate or the model says; "
                    f"give --time {shlex.quote(name)}, or the right --rate",
                )

    def _sequences(
        self, chunk: Chunk, options: ReadOptions, timed: bool
    ) -> tuple[Bools, Column | None]:
        """Return a mask of the rows that start a sequence, and each row's sequence name if any."""
        place = self.sequence_place(options)
        if place is None:
            if options.within:
                raise self.source.error(
                    None, "has no column of ids for --within; give --sequence too"
                )
            return self._sequences_between_gaps(chunk)
        ids = self._filled_down(chunk, place)
        if options.within:
            outer = self._filled_down(chunk, self.place(options.within)).strings()
            ids = Column.of(list(map("/".join, zip(outer, ids.strings(), strict=True))))
        refusal = None if timed else f"if they are interleaved, give --time; {_SORT_REMEDY}"
        if self._tagging and self._rows_read and not self.ids.interleaved:
            refusal = _SORT_REMEDY  # the earlier rows have already been written out
        return self.ids.starts(ids, chunk.lines, refusal), ids

    def _sequences_between_gaps(self, chunk: Chunk) -> tuple[Bools, Column | None]:
        """Divide a table that has no ids. While it is one sequence, that has the file's name."""
        starts = chunk.gaps & self._ends_at_gaps
        starts[0] |= not self._rows_read
        if chunk.gaps.any() and self._warns_of_gap:
            self._warns_of_gap = False
            self.source.warn(
                chunk.lines[chunk.gaps.argmax()],
                "follows a blank row, which is skipped; "
                "give --blank-rows end if blank rows end sequences",
            )
        self._divided_by_gap |= bool(self._ends_at_gaps and chunk.gaps.any())
        return starts, None if self._divided_by_gap else repeated(self.source.stem, len(starts))

    def _text(self, chunk: Chunk, place: int, padding: str | None = None) -> Column:
        """Return a text column, and refuse cells of several lines.

        The characters in `padding`, or by default all white space, are stripped from each cell.
        """
        column = dictionary_encoded(chunk.columns[place])
        text = "".join(column.values)
        if "\n" in text:  # usually two stray quotes have joined the rows between them
            for row, cell in enumerate(chunk.columns[place]):
                if "\n" in cell.strip(padding):
                    raise self.source.error(
                        chunk.lines[row],
                        f"a quoted cell of {self.header.names[place]!r} runs over several lines; "
                        'remove the line break, write a lone " as """", or ignore the column',
                    )
        if text.isprintable() and " " not in text:
            return column
        return renamed(column, {value: value.strip(padding) for value in column.values})

    def _filled_down(self, chunk: Chunk, place: int) -> Column:
        """Return a column of ids or groups, with each empty cell filled from the one above.

        The file must give the value either on every row, or only on the first row of each run.
        """
        column, above = self._text(chunk, place), self._last_values.get(place)
        empty = self._empty_cells[place]
        empty.add(column, chunk.lines)
        starts_empty = not above and not column.values[column.codes[0]]
        if empty.first_line and (empty.has_repeats or starts_empty):
            raise self.source.error(
                empty.first_line,
                f"the column {self.header.names[place]!r} is empty; fill it in, or remove "
                "the row if it holds totals or notes",
            )
        if "" in column.values:
            column = renamed(filled_down(column), {"": above or ""})
        self._last_values[place] = column.values[column.codes[-1]]
        return column

    def _groups(self, chunk: Chunk, place: int, starts: Bools) -> Column:
        """Return each row's group, and refuse a group that changes within a sequence."""
        column = self._filled_down(chunk, place)
        names = np.array([self._last_group, *column.strings()], object)
        changes = np.flatnonzero((names[1:] != names[:-1]) & ~starts)
        if len(changes):
            raise self.source.error(
                chunk.lines[changes[0]],
                f"the group {self.header.names[place]!r} changes within a sequence; "
                f"name the sequences' column with --sequence; {WITHIN_REMEDY}",
            )
        self._last_group = names[-1]
        return column


def _times(cells: Sequence[str], dates: list[str] | None) -> Column:
    """Make a `Column` of times without looking for duplicates, since times seldom repeat."""
    times: Iterable[str] = map(str.strip, cells)
    if dates:
        times = map(" ".join, zip(dates, times, strict=True))
    return Column(np.arange(len(cells), dtype=np.int32), tuple(times))


def double_spaced(chunk: Chunk) -> bool:
    """Return whether a blank row follows every row, so that blank rows cannot end sequences."""
    return len(chunk.gaps) > 2 and bool(chunk.gaps[1:].all())
