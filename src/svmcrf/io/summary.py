"""What was read, in a few lines, so that a column in the wrong role can be seen."""

from collections import defaultdict

import numpy as np

from svmcrf.data.sequences import Sequences
from svmcrf.io.data_checks import label_counts, missing_counts, some, warn_of_slips
from svmcrf.io.readers.options import ReadOptions
from svmcrf.views.repair import TREATMENT

__all__ = ["describe", "warn_of_slips"]

_LABELS_SHOWN = 6


def describe(data: Sequences, reading: ReadOptions) -> list[str]:
    counts = label_counts(data.truth)
    commonest = [f"{label!r} ({count:,})" for label, count in counts.items()][:_LABELS_SHOWN]
    lines = [
        f"Read {_count(len(data), 'sequence')}, {_count(data.items, 'item')} and "
        f"{_count(len(counts), 'label')} as {reading.format}.",
        f"Labels{_origin(reading)}: {', '.join(commonest) or 'none'}"
        f"{', ...' if len(counts) > _LABELS_SHOWN else '.'}",
        *(f"{role}: {columns}." for role, columns in _roles(data, reading).items() if columns),
    ]
    if reading.left_out:
        reasons = defaultdict(list)
        for name, why in reading.left_out:
            reasons[why].append(name)
        found = "; ".join(f"{some(names)} ({why})" for why, names in reasons.items())
        lines.append(f"Not inputs, unless given to --input: {found}.")
    if unlabelled := data.items - sum(counts.values()):
        lines.append(f"Unlabelled items: {unlabelled:,}, kept as context and not scored.")
    if missing := missing_counts(data):
        where = some([f"{name} ({count:,})" for name, count in missing.items()])
        lines.append(f"Missing values: {sum(missing.values()):,}, in {where}; {TREATMENT}.")
    if reading.skipped:
        skipped = ", ".join(f"{what} ({count:,})" for what, count in reading.skipped)
        lines.append(f"Skipped: {skipped}.")
    return lines


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def _origin(reading: ReadOptions) -> str:
    if reading.intervals:
        return f", from intervals by {reading.time or 'item'}"
    return f", from column {reading.label}" if reading.label else ""


def _roles(data: Sequences, reading: ReadOptions) -> dict[str, str | None]:
    text = list(data.text)
    word = text.pop(0) if reading.tokens and text else None
    width = data.numbers.shape[1]
    return {
        "Sequences": _sequences(data, reading) if reading.table else None,
        "Groups": reading.group or (reading.group_pattern and "from the files' names"),
        "Time": reading.time or reading.clock,
        "Words": None if reading.format == "jsonl" else word and f"column {word}",
        "Tokeniser": reading.tokeniser if reading.format == "jsonl" else None,
        "Numeric columns": some(data.number_names) or (f"{width:,}" if width else None),
        "Text columns": some(text),
        "Ignored": some(reading.ignore),
    }


def _sequences(data: Sequences, reading: ReadOptions) -> str:
    files = len(data.files.distinct()) if data.files else len(data)
    if not reading.sequence:
        return "a file each" if files == len(data) else "between blank rows"
    interleaved = False
    if data.lines is not None and data.files is not None:
        overlaps = data.lines[data.offsets[1:-1]] < data.lines[data.offsets[1:-1] - 1]
        interleaved = bool((overlaps & (np.diff(data.files.codes) == 0)).any())
    return (
        f"by column {reading.sequence}"
        + f" within {reading.within}" * bool(reading.within)
        + ", interleaved" * interleaved
    )
