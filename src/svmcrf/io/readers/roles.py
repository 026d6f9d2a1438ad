"""Decide each column's role from its name and its first rows.

A column becomes a numeric input, a text input or the words, or is left out as a time, a counter, an
id or empty. `docs/reference/data-formats.md` states the rules.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from svmcrf.arrays import Floats, Ints
from svmcrf.data.sequences import Column
from svmcrf.io.readers.cells import (
    holds_numbers,
    is_missing,
    parse_numbers,
    parse_numbers_either_mark,
)
from svmcrf.io.readers.options import PREDICTION_COLUMNS, ReadOptions
from svmcrf.io.readers.source import Source
from svmcrf.io.readers.times import UNIX_SECONDS, UNIX_UNITS, is_time
from svmcrf.io.readers.typed_columns import NumberColumn

SAMPLE_CELLS = 200_000
COUNTER, ID, TIME = "a counter", "an id", "a time"
WORD_NAMES = {"word", "words", "token", "tokens", "form", "text"}
_EMPTY = "empty"
_DATE_NAMES = {"timestamp", "datetime", "date", "epoch"}
# A rising column is a time if its name starts or ends with one of these words.
_CLOCK_STARTS = {"time", "elapsed", "seconds", "millis", "depth", *_DATE_NAMES}
_CLOCK_ENDINGS = {"t", "ts", "sec", "ms", "frame", "step", *_CLOCK_STARTS}
_ID_NAMES = {"id", "uuid", "guid"}
_ID_LIKE_NAMES = {
    *("number", "no", "nr", "index", "subject", "participant", "patient", "user", "session"),
    *("recording", "trial", "file", "filename", "doc", "document", "sentence"),
}
# Dates from about 1990 to 2060, as a spreadsheet's day numbers or as Unix time in s, ms, us or ns.
_DATE_RANGES = [
    (33e3, 58e3),
    *((UNIX_SECONDS[0] * unit, UNIX_SECONDS[1] * unit) for unit in UNIX_UNITS),
]
_MONOTONIC_SHARE = 0.95  # of a time's or a counter's moves, which go in one direction
_EVEN_SHARE, _EVEN_TOLERANCE = 0.9, 0.02  # of even steps, this share is this near the median
_ID_CHANGE_RATE = 0.1  # an id changes in under this share of the steps from row to row
_WORD_CHANGE_RATE = 0.8  # running words change in over this share of them
_WITH_UNIT = re.compile(r"[-+\u2212]?\d[\d.,]*+ ?([^\d\s][^\s]{0,7})")
_MIN_EVIDENCE = 8  # a pattern in fewer steps, sequences or values than this may be chance
_MIN_VOCABULARY = 20  # distinct values that a column needs to count as words beside numeric columns


@dataclass(frozen=True, eq=False)
class _Sample:
    """A column's first cells, with the properties from which its role is decided."""

    name: str
    column: Sequence[str]
    order: Ints  # the permutation that brings the cells of each sequence together
    sequences: Ints  # a number for each cell's sequence, in that order

    @cached_property
    def cells(self) -> Column:
        return Column.of(list(map(str.strip, self.column))).take(self.order)

    @cached_property
    def name_words(self) -> list[str]:
        """The words in the column's name: `SubjectID` gives `subject` and `id`."""
        return re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", self.name).casefold())

    @property
    def first_word(self) -> str | None:
        return self.name_words[0] if self.name_words else None

    @property
    def last_word(self) -> str | None:
        return self.name_words[-1] if self.name_words else None

    @cached_property
    def values(self) -> list[str]:
        """The distinct cells that are not missing."""
        return [cell for cell in self.cells.values if not is_missing(cell)]

    @cached_property
    def empty(self) -> bool:
        return not self.values

    @cached_property
    def holds_times(self) -> bool:
        some = self.values[:200]
        return sum(map(is_time, some)) > 0.7 * len(some)

    @cached_property
    def numeric(self) -> bool:
        spread = self.filled[:: len(self.filled) // 2000 + 1]
        return not self.holds_times and holds_numbers(self.cells.take(spread).strings())

    @cached_property
    def filled(self) -> Ints:
        """The positions of the cells that are not missing."""
        return np.flatnonzero(self.cells.coded_as(self.values) >= 0)

    @cached_property
    def numbers(self) -> Floats:
        """The cells as numbers, with NaN for those that are missing or invalid."""
        values = parse_numbers_either_mark(self.cells.values)[self.cells.codes]
        return np.where(np.isinf(values), np.nan, values)

    def steps(self, values: np.ndarray) -> np.ndarray:
        """Return the differences between consecutive values within each sequence."""
        steps = np.diff(values)[np.diff(self.sequences) == 0]
        return steps[~np.isnan(steps)]

    @cached_property
    def change_rate(self) -> float:
        """The share of consecutive cells within a sequence that differ."""
        steps = self.steps(self.cells.codes)
        return float(np.mean(steps != 0)) if len(steps) else 1.0


class _NumberSample(_Sample):
    """The sample of a column that the file stores as numbers, whose text need not be examined."""

    column: NumberColumn

    @cached_property
    def empty(self) -> bool:
        return bool(np.isnan(self.column.values).all())

    @cached_property
    def holds_times(self) -> bool:
        return False

    @cached_property
    def numeric(self) -> bool:
        return not self.empty

    @cached_property
    def numbers(self) -> Floats:
        values = parse_numbers(self.column, ".")[self.order]
        return np.where(np.isinf(values), np.nan, values)


def assign(
    source: Source, columns: dict[str, Sequence[str]], sequences: Ints, options: ReadOptions
) -> ReadOptions:
    """Return the options with every column's role filled in, and marked as resolved.

    `columns` holds the first cells of each possible input, and `sequences` each of those rows'
    sequence. The options must spell the columns' names exactly as `columns` does.
    """
    order = np.argsort(sequences, kind="stable")
    samples = []
    for name, cells in columns.items():
        kind = _NumberSample if isinstance(cells, NumberColumn) else _Sample
        samples.append(kind(name, cells, order, sequences[order]))
    as_text = {*options.categorical, options.word}
    # Only a table has numeric inputs: CoNLL reads every column as text.
    may_be_numeric = [sample for sample in samples if options.table and sample.name not in as_text]
    numeric = {sample.name for sample in may_be_numeric if sample.numeric or sample.empty}
    undecided = [s for s in samples if s.name not in as_text and s.name not in options.input]
    if options.templated:  # a template refers to text columns by number, so all of them stay
        undecided = [sample for sample in undecided if options.table and sample.numeric]
    reasons = {}  # for which columns are left out, by name
    for sample in undecided:
        if options.table and not sample.numeric:
            _check_units(source, sample)
        if reason := _reason_to_leave_out(sample, options.table):
            reasons[sample.name] = reason
    if len(reasons) == len(samples):
        reasons = _leave_out_only_empty(source, reasons)
    if empty := [repr(name) for name, why in reasons.items() if why == _EMPTY]:
        source.warn(
            None,
            f"left out, as empty in the first {len(sequences):,} rows: {', '.join(empty[:20])}; "
            "give such a column to --ignore, or to --input if it fills later",
        )
    inputs = [sample for sample in samples if sample.name not in reasons]
    number_columns = [sample.name for sample in inputs if sample.name in numeric]
    text = [sample for sample in inputs if sample.name not in numeric]
    word = options.word or _word_column(text, bool(number_columns), options)
    times = [sample for sample in samples if reasons.get(sample.name) == TIME]
    clock = max(times, key=lambda sample: len(sample.values)).name if times else None
    return replace(
        options,
        word=word,
        clock=None if options.time else clock,
        left_out=tuple(reasons.items()),
        number_columns=tuple(number_columns),
        text_columns=tuple(sorted((s.name for s in text), key=lambda name: name != word)),
        resolved=True,
    )


def _reason_to_leave_out(sample: _Sample, table: bool) -> str | None:
    """Return why a column should not be an input, or None if it should be one."""
    if sample.name.casefold() in PREDICTION_COLUMNS:
        return "svmcrf's own output"
    if table and sample.empty:
        # In a column of words, a mark for a missing value such as `-` or `NA` is a word.
        holds_words = _has_word_name(sample) and sample.cells.values != ("",)
        if not holds_words:
            return _EMPTY
    if sample.holds_times:
        return TIME
    if sample.numeric and (why := _counter_or_time(sample)):
        return why
    return ID if _is_id(sample) else None


def _counter_or_time(sample: _Sample) -> str | None:
    """Return `TIME` or `COUNTER` if a numeric column is one of those, and otherwise None."""
    if sample.last_word in _DATE_NAMES or "timestamp" in sample.name_words:
        return TIME
    steps = sample.steps(sample.numbers)
    moves = steps[steps != 0]
    is_monotonic = (
        len(moves) > 0 and max(np.mean(moves > 0), np.mean(moves < 0)) >= _MONOTONIC_SHARE
    )
    if not is_monotonic:
        return None
    has_clock_name = sample.first_word in _CLOCK_STARTS or sample.last_word in _CLOCK_ENDINGS
    if has_clock_name and len(moves) >= 3:
        return TIME
    if len(moves) < _MIN_EVIDENCE:
        return None
    low, high = np.nanmin(sample.numbers), np.nanmax(sample.numbers)
    if any(first <= low and high <= last for first, last in _DATE_RANGES):
        return TIME
    if (steps % 1 == 0).all():
        return COUNTER if _are_even(steps) or (steps > 0).all() else None
    return TIME if _are_even(steps) else None


def _are_even(steps: Floats) -> bool:
    """Return whether no step goes backwards, and nearly all are close to the median."""
    usual = np.median(steps)
    near_usual = np.abs(steps - usual) < _EVEN_TOLERANCE * abs(usual)
    return bool((steps * usual >= 0).all() and near_usual.mean() >= _EVEN_SHARE)


def _is_id(sample: _Sample) -> bool:
    """Return whether a column identifies rows or sequences, going by its name or else its text."""
    if sample.last_word in _ID_NAMES or sample.first_word == "unnamed":  # pandas's `Unnamed: 0`
        return True
    if sample.last_word in _ID_LIKE_NAMES and sample.change_rate < _ID_CHANGE_RATE:
        return sample.change_rate == 0 or len(sample.name_words) == 1
    if sample.numeric or _has_word_name(sample) or len(sample.cells.values) < _MIN_EVIDENCE:
        return False
    if sample.change_rate == 0:  # it is an id if each sequence has a value of its own
        return len(sample.cells.values) == len(np.unique(sample.sequences))
    never_repeats = len(sample.values) == len(sample.filled) >= _MIN_EVIDENCE
    return never_repeats and all(re.search(r"\d", cell) for cell in sample.values)


def _has_word_name(sample: _Sample) -> bool:
    return sample.name.casefold() in WORD_NAMES


def _word_column(text: list[_Sample], beside_numbers: bool, options: ReadOptions) -> str | None:
    """Return the name of the text column that holds the words, if one does."""
    if options.templated:
        return None
    varying = [s for s in text if s.change_rate > 0 and s.name not in options.categorical]
    if not options.table:
        return next((s for s in varying if not s.numeric), (varying or text)[0]).name
    if named := [s for s in text if _has_word_name(s) and s.name not in options.categorical]:
        return named[0].name
    richest = max(varying, key=lambda sample: len(sample.cells.values), default=None)
    if richest is None:
        return None
    is_like_text = (
        len(richest.values) >= _MIN_VOCABULARY and richest.change_rate > _WORD_CHANGE_RATE
    )
    return richest.name if is_like_text or not beside_numbers else None


def _check_units(source: Source, sample: _Sample) -> None:
    """Refuse a column of numbers that all carry one unit, such as `12 kg`."""
    found = [_WITH_UNIT.fullmatch(cell) for cell in sample.values[:200]]
    units = {match and match[1] for match in found}
    have_one_unit = len(found) >= _MIN_EVIDENCE and len(units) == 1 and None not in units
    if have_one_unit and not sample.holds_times:
        raise source.error(
            None,
            f"the column {sample.name!r} holds numbers with a unit, like {sample.values[0]!r}; "
            "move the unit to the header, or give the column to --categorical or --ignore",
        )


def _leave_out_only_empty(source: Source, reasons: dict[str, str]) -> dict[str, str]:
    """Handle rules that left out every column: keep all but the empty ones, with a warning."""
    empty = {name: why for name, why in reasons.items() if why == _EMPTY}
    kept = ", ".join(f"{name!r} ({why})" for name, why in reasons.items() if name not in empty)
    if not kept:
        cause = f": {next(iter(empty))!r} is empty" if empty else ""
        raise source.error(1, f"has no input column{cause}; add one, or ignore fewer")
    source.warn(None, f"the only inputs are {kept}; check the columns, or confirm with --input")
    return empty
