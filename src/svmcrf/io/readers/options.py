"""The options for reading files. A model stores them, to read later files the same way."""

import io
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Literal, get_args

from svmcrf.data.tokenisers import LineBreaks, Tokeniser, tokeniser_like
from svmcrf.errors import InputError, require
from svmcrf.io.recordings.framing import Framing
from svmcrf.settings.declare import Positive, setting
from svmcrf.storage.schema import stored

if TYPE_CHECKING:  # `svmcrf --help` reads this module, and must not wait for NumPy
    from svmcrf.data.sequences import Sequences

Format = Literal[
    "auto", "csv", "tsv", "parquet", "xlsx", "conll", "conllu", "svmlight", "npz",
    "jsonl", "brat", "text", "document", "audio", "edf", "wfdb",
]  # fmt: skip
Decimal = Literal["auto", "point", "comma"]
BlankRows = Literal["auto", "end", "skip"]
Ends = Literal["background", "unlabelled"]
MAX_RATE = 1e12  # Hz
TABLE_FORMATS = ("csv", "tsv", "parquet", "xlsx")
RECORDING_FORMATS = ("audio", "edf", "wfdb")
SPAN_FORMATS = ("jsonl", "brat")  # texts whose labels are given as spans
RAW_FORMATS = ("text", "document")
TEXT_FORMATS = (*SPAN_FORMATS, *RAW_FORMATS)
TOKEN_FORMATS = ("conll", "conllu", *TEXT_FORMATS)
PREDICTION_COLUMNS = ("prediction", "confidence")  # the columns that `tag` adds to a table
_COLUMN_NAMING_OPTIONS = (
    "label",
    "sequence",
    "within",
    "group",
    "time",
    "word",
    "ignore",
    "categorical",
    "input",
)


@stored("reading")
@dataclass(frozen=True)
class ReadOptions:
    """How to read files. `docs/reference/data-formats.md` says what each option means.

    The user gives the first group of fields. Reading the training data resolves the options: it
    fills in the format and each column's role.
    """

    format: Format = setting("auto", "auto goes by a file's name and first lines")
    label: str | None = setting(
        None, "the label column, or the tier or layer to read; auto: `label`, or the usual one"
    )
    sequence: str | None = setting(
        None, "the column that names the sequence; auto: `sequence`; '' makes each file one"
    )
    within: str | None = setting(
        None, "a column, such as a patient, within which those ids restart"
    )
    group: str | None = setting(None, "a column, such as a patient, that folds keep whole")
    group_pattern: str | None = setting(
        None, "or a regular expression that finds the group in each file's name"
    )
    ignore: tuple[str, ...] = setting((), "columns that are no input")
    categorical: tuple[str, ...] = setting((), "columns that are categories, though of numbers")
    decimal: Decimal = setting("auto", "a table's decimal mark: point or comma")
    encoding: str = setting("utf-8", "such as cp1252 or utf-16; auto: UTF-8")
    time: str | None = setting(None, "the column of time or depth: never an input, but shown")
    input: tuple[str, ...] = setting((), "columns that are inputs, whatever they look like")
    word: str | None = setting(None, "the column that holds the words")
    columns: tuple[str, ...] = setting((), "the names for a table with no header")
    intervals: str | None = setting(
        None, "a file of labelled intervals, or a folder or glob with one for each recording"
    )
    name_pattern: str | None = setting(
        None, "a regular expression: the part of their names by which those files are paired"
    )
    interval_columns: tuple[str, ...] = setting(
        (), "for intervals in an unknown layout, the columns of start, end, label and any sequence"
    )
    background: str | None = setting(None, "the label of the items that have none")
    rate: Positive | None = setting(None, "items per second, for data with no time column")
    unlabelled: str | None = setting(None, "a label that means not known, as an empty cell does")
    blank_rows: BlankRows = setting(
        "auto", "whether a table's blank rows end sequences; auto: only among words"
    )
    sheet: str | None = setting(None, "a workbook's sheet; auto: the first")
    tokeniser: Tokeniser | None = setting(
        None, "how raw text is cut: fine, words, spaces or characters; auto suits the training data"
    )
    tag_names: tuple[str, ...] = setting((), "for JSON whose tags are numbers: their names")
    channel: tuple[str, ...] = setting(
        (), "a recording's channels to read; auto: all, and sound is mixed to mono"
    )
    step: Positive | None = setting(
        None, "the seconds in one item of a recording; auto suits the labels' lengths"
    )
    ends: Ends = setting(
        "background", "or unlabelled: what lies before the first interval and after the last"
    )

    # Set by the command line, the estimators or the pipeline.
    format_given: bool = False  # if not, a text model may read files in another text format
    templated: bool = False  # a feature template numbers the text columns, so all keep their order
    required: tuple[str, ...] = ()  # columns besides the inputs that a later file must have
    keeps_labels: bool = False  # `stream` also reads the labels that the files already have

    # Filled in by `read`.
    resolved: bool = False
    number_columns: tuple[str, ...] = ()
    text_columns: tuple[str, ...] = ()
    width: int = 0  # the number of columns in a CoNLL file (with its label) or in an .npz's X
    clock: str | None = None  # the column that looks like the time, if `time` names none
    date: str | None = None  # the column of dates, if the time column holds only the time of day
    tier: str | None = None  # `label`, if that is no column of the data but picks among intervals
    left_out: tuple[tuple[str, str], ...] = ()  # each column that is not an input, and why not
    skipped: tuple[tuple[str, int], ...] = ()  # each kind of skipped content, and its count
    framing: Framing | None = None  # how recordings become items; `rate` then counts those items
    # The defaults of these two are how the models of earlier releases read files.
    oldest_first: bool = False  # whether a recording that lists its newest row first is reversed
    line_breaks: LineBreaks = "space"

    def __post_init__(self) -> None:
        for option in ("columns", "tag_names", "interval_columns"):
            if len(names := getattr(self, option)) == 1:  # written as A,B,C
                object.__setattr__(self, option, tuple(map(str.strip, names[0].split(","))))
        formats = get_args(Format)
        require(self.format in formats, f"format {self.format!r}: use {', '.join(formats)}")
        require(not (self.group and self.group_pattern), "give a group or its pattern, not both")
        require(not (self.time and self.rate), "give a time column or a rate, not both")
        require(self.rate is None or 0 < self.rate < MAX_RATE, "rate: give a number above 0, in Hz")
        require(self.step is None or 0 < self.step < 1e6, "step: give seconds, above 0")
        require(
            len(self.interval_columns) in (0, 3, 4),
            "interval columns: name the start, end and label, as in onset,offset,behaviour",
        )
        try:
            io.TextIOWrapper(io.BytesIO(), self.encoding)
        except (LookupError, ValueError) as error:
            raise InputError(
                f"encoding {self.encoding!r} is unknown; use a name such as utf-8 or cp1252"
            ) from error
        for kind, pattern in (("group", self.group_pattern), ("name", self.name_pattern)):
            try:
                re.compile(pattern or "")
            except re.error as error:
                raise InputError(
                    f"{kind} pattern {pattern!r}: {error}; write a regular expression"
                ) from error

    @property
    def tokens(self) -> bool:
        """Whether items are words of running text, rather than rows of a table."""
        return self.format in TOKEN_FORMATS or bool(self.word)

    @property
    def table(self) -> bool:
        return self.format in TABLE_FORMATS

    @property
    def known_columns(self) -> list[str]:
        """The column names that the options mention, by which a header is recognised."""
        # An annotator's number would make a header of any row of data that holds it.
        is_number = self.intervals and not self.resolved and (self.label or "").isdecimal()
        roles = (
            "label" if is_number else self.label or "label",
            self.sequence or "sequence",
            self.within,
            self.group,
            self.time,
            self.clock,
        )
        inputs = (*self.number_columns, *self.text_columns, *self.input, self.word)
        return [*filter(None, (*roles, *self.ignore, *inputs, *dict(self.left_out)))]

    def reads_labels(self, tagging: bool) -> bool:
        return self.keeps_labels or not tagging

    def for_text_in(self, format: Format) -> "ReadOptions":
        """Return a text model's options for another format, without those that name columns."""
        if format == self.format:
            return self
        kept = ReadOptions(format, encoding=self.encoding, unlabelled=self.unlabelled)
        kept = replace(kept, keeps_labels=self.keeps_labels)
        kept = replace(
            kept, tokeniser=self.tokeniser, line_breaks=self.line_breaks, resolved=self.resolved
        )
        if format == "conll":
            return replace(kept, label="1", text_columns=("0",), width=2)
        return replace(kept, text_columns=self.text_columns[:1])

    def with_column_names(
        self, spelling: Callable[[str], str], except_for: str = ""
    ) -> "ReadOptions":
        """Pass the options' column names through `spelling`, except for one option's."""
        changes: dict[str, Any] = {
            option: tuple(map(spelling, value)) if isinstance(value, tuple) else spelling(value)
            for option in _COLUMN_NAMING_OPTIONS
            if option != except_for and (value := getattr(self, option))
        }
        return replace(self, **changes)

    def possible_inputs(self, names: Iterable[str]) -> list[str]:
        """Return those of a file's columns to which the options give no other role."""
        wanted = {*self.input, self.word} - {None}
        barred = {self.label: "the label", self.time: "the time"}
        for name, role in (barred | dict.fromkeys(self.ignore, "ignored")).items():
            require(name not in wanted, f"the column {name!r} is {role} and an input; choose one")
        others = {*barred, *self.ignore, self.sequence, self.within, self.group} - wanted
        return [name for name in names if name not in others]


def with_tokeniser(options: ReadOptions, data: "Sequences") -> ReadOptions:
    """Record how to cut raw text so that it is like the training data.

    Words that came already tokenised get the tokeniser that best reproduces them. Each of their
    sequences counts as a line.
    """
    if not (options.tokens and data.text):
        return options
    if options.format not in SPAN_FORMATS:
        options = replace(options, line_breaks="end")
    if options.tokeniser:
        return options
    words = next(iter(data.text.values()))
    return replace(options, tokeniser=tokeniser_like(map(words.values.__getitem__, words.codes)))
