"""Convert one table's chunks of cells into `Sequences`, once its columns' roles are known."""

import re
import shlex
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from svmcrf.arrays import Bools
from svmcrf.data.sequences import UNKNOWN, Column, Sequences
from svmcrf.io.readers.cells import NumberReader
from svmcrf.io.readers.options import PREDICTION_COLUMNS, ReadOptions
from svmcrf.io.readers.pieces import filled_down, offsets_from_starts, renamed, repeated
from svmcrf.io.readers.rows import Chunk, open_table
from svmcrf.io.readers.sequence_ids import WITHIN_REMEDY, SequenceIds
from svmcrf.io.readers.source import Source
from svmcrf.io.readers.times import parse_times
from svmcrf.io.readers.totals import TotalsCheck
from svmcrf.io.readers.typed_columns import dictionary_encoded

_SORT = f"{WITHIN_REMEDY}, or sort the rows by sequence"
_NAMED_LIKE_SECONDS = re.compile(r"time|^(t|ts|sec|secs|seconds)\b", re.IGNORECASE)
_RATE_FACTOR = 1.25  # by which a time column's step may differ from the rate's


class TableFile:
    """An open table, and the state that its reader carries from one chunk to the next."""

    def __init__(self, source: Source, options: ReadOptions, tagging: bool) -> None:
        self.source, self._tagging = source, tagging
        self.header, self.chunks = open_table(source, options, options.known_columns)
        self.ids = SequenceIds(source, tagging)
        self.totals = TotalsCheck(source)
        self._numbers = NumberReader(source, self.header.separator, options.decimal)
        self._places: dict[str, int] = {}
        self._rows = 0  # read so far
        self._above: dict[int, str] = {}  # the last row's id and group, by column position
        self._repeats: dict[int, bool] = {}  # whether that column repeats its value on every row
        self._group: str | None = None  # of the last row read
        self._ends_at_gaps = False  # whether blank rows end sequences
        self._divided = False  # whether a blank row has ended one so far
        self._warned_of_gap = False

    def place(self, name: str, remedy: str = "check the spelling") -> int:
        """Return a column's position. If columns are numbered, `-1` is the last one."""
        place = self.header.find(name)
        if place is None and re.fullmatch(r"-[1-9]\d{0,5}", name) and self.header.find("0") == 0:
            place = self.header.find(str(len([*filter(None, self.header.names)]) + int(name)))
        if place is None:
            raise self.source.error(
                self.header.line,
                f"has no column {name!r} among {_listed(self.header.names)}; {remedy}",
            )
        return place

    def sequence_place(self, options: ReadOptions) -> int | None:
        """Return the position of the column of sequence ids, or None if there is none."""
        if options.sequence is None:
            return self.header.find("sequence")
        remedy = "add it, or give --sequence another column, or '' if a file is one sequence"
        return self.place(options.sequence, remedy) if options.sequence else None

    def without_totals(self, chunk: Chunk, options: ReadOptions) -> Chunk:
        if not options.number_columns:
            return chunk
        time, label = (
            self._find(options.time or options.clock),
            self._find(options.label or "label"),
        )
        words = {label, *map(self._find, options.text_columns)}
        places = {0, time or 0, self.sequence_place(options) or 0}.difference(words)
        numeric = {time, *map(self._find, options.number_columns)}
        return self.totals.without_named(chunk, sorted(places), numeric, label)

    def read(self, chunk: Chunk, options: ReadOptions) -> tuple[Sequences, bool]:
        """Return the chunk's items, and whether its first sequence began in an earlier chunk."""
        if not self._rows:
            self._start(chunk, options)
        labels = None
        place = self._find(options.label or "label")
        if place is not None and options.reads_labels(self._tagging):
            labels = renamed(self._text(chunk, place, None), {"": UNKNOWN})
        time = self._find(options.time or options.clock)
        starts, names = self._sequences(chunk, options, time is not None)
        offsets, continues = offsets_from_starts(starts)
        numeric = {name: chunk.columns[self._places[name]] for name in options.number_columns}
        numbers = self._numbers.read(numeric, chunk.lines)
        text = {name: self._text(chunk, self._places[name]) for name in options.text_columns}
        data = Sequences(offsets, numbers, options.number_columns, text, labels, lines=chunk.lines)
        if not self._tagging:
            self.totals.add(data)
            if (place := self._find(options.group)) is not None:
                data = replace(data, groups=self._groups(chunk, place, starts).take(offsets[:-1]))
        self._rows += len(starts)
        times = None if time is None else _times(chunk.columns[time], self._dates(chunk, options))
        return replace(data, names=names and names.take(offsets[:-1]), times=times), continues

    def _find(self, name: str | None) -> int | None:
        return self.header.find(name) if name else None

    def _dates(self, chunk: Chunk, options: ReadOptions) -> list[str] | None:
        """Return each row's date, if that is in a column apart from the time of day."""
        place = self._find(options.date)
        if place is None:
            return None
        dates = filled_down(self._text(chunk, place, None))
        dates = renamed(dates, {"": self._above.get(place, "")})
        self._above[place] = dates.values[dates.codes[-1]]
        return dates.strings()

    def _start(self, chunk: Chunk, options: ReadOptions) -> None:
        """Locate the input columns, and warn of any column that the model does not use."""
        inputs = (*options.number_columns, *options.text_columns)
        remedy = "the training data has it, so add it"
        self._places = {name: self.place(name, remedy) for name in inputs}
        for name in options.required:
            self.place(name)
        known = {*map(self.header.find, (*options.known_columns, *PREDICTION_COLUMNS))}
        if self.header.written_by_svmcrf:
            known.add(self.header.find("file"))
        unused = [
            name or f"unnamed column {place + 1}"
            for place, name in enumerate(self.header.names)
            if (self.header.find(name) if name else place) not in known
            and any(map(str.strip, chunk.columns[place]))
            and (name or place)
        ]
        if unused:
            self.source.warn(self.header.line, f"not among the model's inputs: {_listed(unused)}")
        if options.rate:
            self._check_rate(chunk, options.rate, inputs)
        if not self.header.names[0]:
            self.source.skipped["unnamed first columns, such as of row names"] += 1
        self._ends_at_gaps = options.blank_rows == "end" and not double_spaced(chunk)
        self._warned_of_gap = options.blank_rows != "auto" or double_spaced(chunk)

    def _check_rate(self, chunk: Chunk, rate: float, inputs: Sequence[str]) -> None:
        """Warn of a time column whose step, in s, ms, us or ns, is not the rate's."""
        for name, cells in zip(self.header.names, chunk.columns, strict=True):
            if name in inputs or not _NAMED_LIKE_SECONDS.search(name):
                continue
            steps = np.diff(parse_times([cell.strip() for cell in cells[:200]]))
            steps = steps[np.isfinite(steps)]
            if not len(steps) or (step := float(np.median(steps))) <= 0:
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
        if place is not None:
            ids = self._filled(chunk, place)
            if options.within:
                outer = self._filled(chunk, self.place(options.within)).strings()
                ids = Column.of(list(map("/".join, zip(outer, ids.strings(), strict=True))))
            refusal = None if timed else f"if they are interleaved, give --time; {_SORT}"
            if self._tagging and self._rows and not self.ids.interleaved:
                refusal = _SORT  # the earlier rows have already been written out
            return self.ids.starts(ids, chunk.lines, refusal), ids
        if options.within:
            raise self.source.error(None, "has no column of ids for --within; give --sequence too")
        starts = chunk.gaps & self._ends_at_gaps
        starts[0] |= not self._rows
        if chunk.gaps.any() and not self._warned_of_gap:
            self._warned_of_gap = True
            self.source.warn(
                chunk.lines[chunk.gaps.argmax()],
                "follows a blank row, which is skipped; "
                "give --blank-rows end if blank rows end sequences",
            )
        self._divided |= bool(self._ends_at_gaps and chunk.gaps.any())
        return starts, None if self._divided else repeated(self.source.stem, len(starts))

    def _text(self, chunk: Chunk, place: int, padding: str | None = " \t") -> Column:
        """Return a text column with `padding` stripped, and refuse cells of several lines."""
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

    def _filled(self, chunk: Chunk, place: int) -> Column:
        """Return a column of ids or groups, with each empty cell filled from the one above.

        The file must give the value either on every row, or only on the first row of each run.
        """
        column, above = self._text(chunk, place, None), self._above.get(place)
        empty = column.coded_as([""]) == 0
        if "" not in column.values:
            self._repeats[place] = self._repeats.get(place) or not np.diff(column.codes).all()
        else:
            repeats = (np.diff(column.codes) == 0) & ~empty[1:]
            if (empty[0] and not above) or self._repeats.get(place) or repeats.any():
                raise self.source.error(
                    chunk.lines[empty.argmax()],
                    f"the column {self.header.names[place]!r} is empty; fill it in, or remove "
                    "the row if it holds totals or notes",
                )
            column = renamed(filled_down(column), {"": above or ""})
        self._above[place] = column.values[column.codes[-1]]
        return column

    def _groups(self, chunk: Chunk, place: int, starts: Bools) -> Column:
        """Return each row's group, and refuse a group that changes within a sequence."""
        column = self._filled(chunk, place)
        names = np.array([self._group, *column.strings()], object)
        changes = np.flatnonzero((names[1:] != names[:-1]) & ~starts)
        if len(changes):
            raise self.source.error(
                chunk.lines[changes[0]],
                f"the group {self.header.names[place]!r} changes within a sequence; "
                f"name the sequences' column with --sequence; {WITHIN_REMEDY}",
            )
        self._group = names[-1]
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


def _listed(names: Iterable[str]) -> str:
    shown = [repr(name if len(name) <= 40 else f"{name[:18]}...{name[-19:]}") for name in names]
    return ", ".join(shown if len(shown) <= 24 else [*shown[:12], "...", *shown[-12:]])
