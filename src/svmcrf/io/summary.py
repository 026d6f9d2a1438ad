"""A short description of the data that was read, in which a user can check each column's role."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from svmcrf.data.sequences import Sequences
from svmcrf.io.data_checks import label_counts, missing_counts, short_list, span_counts
from svmcrf.io.readers.options import SPAN_FORMATS, ReadOptions
from svmcrf.io.readers.source import counted

# What `views.repair.Repair` does with missing values.
_TREATMENT = "each takes the last value before it where its column moves smoothly, else the mean"

_MUCH_UNLABELLED = 0.1  # of the items
_LABELS_SHOWN = 6
_LINE_BREAKS = {"token": "each is a token", "end": "each line of a text is a sequence"}


def describe(data: Sequences, reading: ReadOptions) -> list[str]:
    """Return lines that give the data's size, labels and columns' roles, and what was skipped."""
    counts = label_counts(data.truth)
    of_spans = span_counts(data, reading)
    shown = of_spans or counts
    commonest = [f"{label!r} ({count:,})" for label, count in shown.items()][:_LABELS_SHOWN]
    lines = [
        f"Read {counted(len(data), 'sequence')}, {counted(data.items, 'item')} and "
        f"{counted(len(shown), 'span type' if of_spans else 'label')} as {reading.format}.",
        f"{'Spans' if of_spans else 'Labels'}{_label_origin(reading)}: "
        f"{', '.join(commonest) or 'none'}{', ...' if len(shown) > _LABELS_SHOWN else '.'}",
        *(f"{role}: {columns}." for role, columns in _roles(data, reading).items() if columns),
    ]
    if reading.left_out:
        reasons = defaultdict(list)
        for name, why in reading.left_out:
            reasons[why].append(name)
        found = "; ".join(f"{short_list(names)} ({why})" for why, names in reasons.items())
        lines.append(f"Not inputs, unless given to --input: {found}.")
    if unlabelled := data.items - sum(counts.values()):
        line = f"Unlabelled items: {unlabelled:,}, kept as context and not scored"
        is_much = unlabelled > _MUCH_UNLABELLED * data.items
        if is_much and reading.intervals and not reading.background:
            line += "; --background LABEL gives those between the intervals a label"
        lines.append(f"{line}.")
    if missing := missing_counts(data):
        where = short_list([f"{name} ({count:,})" for name, count in missing.items()])
        lines.append(f"Missing values: {sum(missing.values()):,}, in {where}; {_TREATMENT}.")
    if reading.skipped:
        lines.append(f"Skipped: {what_was_skipped(reading.skipped)}.")
    return lines


def what_was_skipped(skipped: Iterable[tuple[str, int]]) -> str:
    return ", ".join(f"{what} ({count:,})" for what, count in skipped)


def _label_origin(reading: ReadOptions) -> str:
    if reading.intervals:
        unit = reading.time or ("second" if reading.rate else "item")
        return f", from intervals by {unit}"
    source = "" if reading.format in SPAN_FORMATS else "column "
    return f", from {source}{reading.label}" if reading.label else ""


def _roles(data: Sequences, reading: ReadOptions) -> dict[str, str | None]:
    text = list(data.text)
    word = text.pop(0) if reading.tokens and text else None
    width, is_text = data.numbers.shape[1], reading.format in SPAN_FORMATS
    numeric = short_list(data.number_names) or (f"{width:,}" if width else None)
    return {
        "Sequences": _sequence_rule(data, reading) if reading.table else None,
        "Groups": reading.group or (reading.group_pattern and "from the files' names"),
        "Channels": reading.framing.describe_channels() if reading.framing else None,
        "Items": _items(reading),
        "Time": None if reading.framing else _time(reading),
        "Background": reading.background and repr(reading.background),
        "Words": None if is_text else word and f"column {word}",
        "Tokeniser": reading.tokeniser if is_text else None,
        "Line breaks": _LINE_BREAKS.get(reading.line_breaks) if is_text else None,
        "Numeric columns": None if reading.framing else numeric,
        "Text columns": short_list(text),
        "Ignored": short_list(reading.ignore),
    }


def _items(reading: ReadOptions) -> str | None:
    if reading.framing is None:
        return None
    why = "" if reading.step else " (chosen from the labels' lengths; --step sets it)"
    return reading.framing.describe_items() + why


def _time(reading: ReadOptions) -> str | None:
    if reading.rate:
        return f"{reading.rate:g} items a second"
    return " and ".join(filter(None, (reading.date, reading.time or reading.clock)))


def _sequence_rule(data: Sequences, reading: ReadOptions) -> str:
    """Say how a table's rows were divided into sequences."""
    files = len(data.files.distinct()) if data.files else len(data)
    if not reading.sequence:
        return "one for each file" if files == len(data) else "between blank rows"
    interleaved = False
    if data.lines is not None and data.files is not None:
        overlaps = data.lines[data.offsets[1:-1]] < data.lines[data.offsets[1:-1] - 1]
        interleaved = bool((overlaps & (np.diff(data.files.codes) == 0)).any())
    rule = f"by column {reading.sequence}"
    if reading.within:
        rule += f" within {reading.within}"
    if interleaved:
        rule += ", interleaved"
    return rule
