"""Warn of data that can be read, by any reader, but probably holds a mistake.

`warn_of_suspect_data` checks training data, and `warn_of_suspect_intervals` the labels that came
from intervals. The other public warnings compare later data with what a model was trained on.
"""

import re
import shlex
import unicodedata
from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise

import numpy as np

from svmcrf.arrays import Ints, owner_of
from svmcrf.data.sequences import UNKNOWN, Column, Sequences, SparseRows
from svmcrf.data.spans import are_span_labels, runs, spans
from svmcrf.errors import require
from svmcrf.io.readers.cells import is_missing, looks_like_number
from svmcrf.io.readers.options import SPAN_FORMATS, ReadOptions
from svmcrf.io.readers.roles import ID
from svmcrf.io.readers.source import warn

RARE_ITEMS = 3  # a label with fewer items is more often a typing error than a class
_SHOWN, _SHOWN_IF_WIDE = 24, 5  # the most names that a message lists
_WIDEST_LIST = 200  # characters
_FEW = 0.05  # labelled items, as a share of all, that are suspiciously few
_SAMPLE_ITEMS = 5000
_MIN_ITEMS = 20  # a pattern in fewer items than this may be chance
_FAR = 100  # times the range of a column's other values
_MOST = 0.8  # the share of cases from which a pattern counts as the rule
_RARE_WRAPS = 0.1  # a counter falls back in under this share of its steps
_MIN_MEASUREMENTS, _SAMPLE_VALUES = 8, 200  # distinct values, to tell labels from measurements
_SPAN_TAG = re.compile(r"O|[BIESLUM]-.+")
_DECIMAL = re.compile(r"[-+]?\d*[.,]\d+([eE][-+]?\d+)?")


def warn_of_suspect_data(data: Sequences, reading: ReadOptions) -> None:
    """Warn of likely mistakes in training data, and refuse data with nothing to learn from."""
    counts = label_counts(data.truth)
    _check_labels(data, reading, counts)
    _warn_of_misspelt_labels(data, reading, counts)
    _warn_of_rival_labellings(data, reading)
    _warn_of_far_first_rows(data)
    _warn_of_rising_columns(data, reading)
    _warn_of_sequence_count(data, reading)
    warn_of_empty_columns(data)
    for name in _leaking_columns(data, reading, counts):
        warn(
            f"the input column {name!r} gives the label away; if new data will not have it, "
            "give it to --ignore"
        )
    if reading.format == "conll":
        _warn_of_conll_columns(data, reading, counts)


def _warn_of_sequence_count(data: Sequences, reading: ReadOptions) -> None:
    """Warn if the data is one sequence, or if each item is a sequence of its own."""
    may_hold_more = reading.format not in SPAN_FORMATS and not reading.framing
    if len(data) == 1 and reading.sequence != "" and may_hold_more:
        ids = [shlex.quote(name) for name, why in reading.left_out if why == ID]
        flag = f"--sequence {ids[0]}" if ids else "--sequence"
        warn(f"the data is one sequence; if it is not, give {flag}")
    elif len(data) == data.items:
        warn("every sequence has one item, so no context is learnt")


def _check_labels(data: Sequences, reading: ReadOptions, counts: dict[str, int]) -> None:
    """Refuse data with no labels, and warn of very few, or of a label like `NA` among numbers."""
    to_check = "--intervals, their unit and --rate" if reading.intervals else "--label"
    require(counts, f"no item has a label, so there is nothing to learn; check {to_check}")
    labelled = sum(counts.values())
    give_background = "give --background LABEL if what lies between them is one more label"
    if reading.format in SPAN_FORMATS:
        require(
            list(counts) != ["O"],
            "no text has a span, so there is nothing to learn; name their layer with --label",
        )
        if labelled < data.items and "O" not in counts:
            warn("no word is known to lie outside a span; add texts that are annotated in full")
    elif len(counts) == 1:
        remedy = (
            give_background
            if labelled < data.items and not reading.background
            else f"check {to_check}"
        )
        label = next(iter(counts))
        warn(f"the data has only one label, {label!r}, which every item will get; {remedy}")
    elif labelled < _FEW * data.items:
        warn(
            f"only {labelled:,} of {data.items:,} items have a label; check {to_check}, "
            f"or {give_background}"
        )
    marks = [label for label in counts if is_missing(label) and label != reading.background]
    others = counts.keys() - marks
    if marks and others and all(map(looks_like_number, others)):
        warn(
            f"{marks[0]!r} is a label of its own, though the others are numbers; if it means not "
            f"known, give --unlabelled {shlex.quote(marks[0])}"
        )


def _warn_of_misspelt_labels(data: Sequences, reading: ReadOptions, counts: dict[str, int]) -> None:
    of_spans = span_counts(data, reading)
    rare = [f"{name!r} ({n})" for name, n in sorted((of_spans or counts).items()) if n < RARE_ITEMS]
    if _look_like_measurements(list(counts)) and rare:
        warn(f"the labels in column {reading.label} look like measurements; check --label")
    elif rare:
        kind = "span types" if of_spans else "labels"
        warn(f"very rare {kind}: {short_list(rare, 8)}; check their spelling")
    spellings: dict[str, str] = {}
    for name in of_spans or counts:
        plain = unicodedata.normalize("NFKC", name)
        plain = plain.casefold().removesuffix(".") if len(plain) > 2 else plain  # a is not A
        if (other := spellings.setdefault(plain, name)) != name:
            warn(f"{other!a} and {name!a} are two labels; spell them alike if they are one")
            break


def warn_of_suspect_intervals(data: Sequences, reading: ReadOptions) -> None:
    """Warn if the items that intervals labelled suggest another unit, or included ends."""
    covered = data.truth.coded_as([UNKNOWN, reading.background or UNKNOWN]) < 0
    found = runs(data.truth, data.offsets)
    found = found.take(covered[found.first])
    if not len(found):
        return
    owners = owner_of(data.offsets, found.first)
    is_last = np.append(np.diff(owners) != 0, True)  # in its sequence
    annotated = owners[is_last]
    items_to_last_end = (found.end[is_last] - data.offsets[annotated]).sum()
    reach = items_to_last_end / data.lengths[annotated].sum()
    if reach < _FEW / 2:
        warn(
            f"{reading.intervals}: the intervals all lie in the first {reach:.1%} of their "
            "recordings; check that they and the data have one unit, such as seconds"
        )
    gaps = (found.first[1:] - found.end[:-1])[~is_last[:-1]]
    if len(gaps) > 1 and gaps.min() == 1 and np.mean(gaps == 1) >= _MOST:
        warn(
            f"{reading.intervals}: leaves a gap of one item between intervals, so its ends seem to "
            "be included; exclude them, and count items from 0 (0,20 is the first twenty)"
        )


def _warn_of_rival_labellings(data: Sequences, reading: ReadOptions) -> None:
    """Warn of texts that come again with other labels, as when annotators' files are joined.

    Short sentences of a corpus do that by chance, so there it must affect a tenth of them.
    """
    if not (reading.tokens and data.text) or data.numbers.shape[1]:
        return
    first: dict[bytes, tuple[int, bytes]] = {}  # for each text: its first sequence, and its tags
    rivals = []
    words, labels = data.split(next(iter(data.text.values())).codes), data.split(data.truth.codes)
    for sequence, (text, tags) in enumerate(zip(words, labels, strict=True)):
        earlier, its_tags = first.setdefault(text.tobytes(), (sequence, tags.tobytes()))
        if its_tags != tags.tobytes():
            rivals.append((earlier, sequence))
    if rivals and (reading.format == "jsonl" or len(rivals) >= 0.1 * len(data)):
        places = " and ".join(data.place_of(int(data.offsets[each])) for each in rivals[0])
        warn(
            f"texts that come again with other labels: {len(rivals):,}, as at {places}; "
            "keep one annotator's, and remove the records that they did not annotate"
        )


def _warn_of_far_first_rows(data: Sequences) -> None:
    """Warn if a file's first row is no measurement, as when it holds a start time or a rate."""
    if isinstance(data.numbers, SparseRows) or data.files is None or not data.number_names:
        return
    firsts = data.offsets[:-1][np.diff(data.files.codes, prepend=-1) != 0]
    for first, end in pairwise([*firsts.tolist(), data.items]):
        stride = (end - first) // _SAMPLE_ITEMS + 1
        rest = data.numbers[first + 3 : end : stride]  # the next two rows may be no items either
        if len(rest) < _MIN_ITEMS:
            continue
        low, high = np.fmin.reduce(rest).astype(float), np.fmax.reduce(rest).astype(float)
        values = data.numbers[first]
        far = (high > low) & (np.maximum(values - high, low - values) > _FAR * (high - low))
        if far.any():
            column = far.argmax()
            warn(
                f"{data.place_of(first)}: {data.number_names[column]!r} is {values[column]:.10g}, "
                f"far from its later values ({low[column]:.4g} to {high[column]:.4g}); remove the "
                "first rows if they hold a start time, a rate or the like"
            )
            return


def _warn_of_rising_columns(data: Sequences, reading: ReadOptions) -> None:
    """Warn of inputs that rise at every step, except for falling back as a counter does."""
    if isinstance(data.numbers, SparseRows) or not data.number_names:
        return
    values = data.numbers[: min(_SAMPLE_ITEMS, 2**22 // data.numbers.shape[1])].astype(float)
    within_sequence = ~np.isin(np.arange(1, len(values)), data.offsets)
    steps = np.diff(values, axis=0)[within_sequence]
    if len(steps) < _MIN_ITEMS:
        return
    wraps = steps < (np.fmin.reduce(values) - np.fmax.reduce(values)) / 2
    rising = ((steps > 0) | wraps).all(axis=0) & (wraps.mean(axis=0) < _RARE_WRAPS)
    names = [data.number_names[column] for column in np.flatnonzero(rising)]
    if unconfirmed := [repr(name) for name in names if name not in reading.input]:
        warn(
            f"the input {short_list(unconfirmed, 8)} only rises, like a time or a counter; "
            "give it to --time or --ignore, or confirm it with --input"
        )


def _warn_of_conll_columns(data: Sequences, reading: ReadOptions, counts: dict[str, int]) -> None:
    first = data.truth.take(slice(1)).strings()[0]
    if counts.get(first) == 1 and data.items > 3 * len(counts) and not _SPAN_TAG.fullmatch(first):
        warn(
            f"only the first line is labelled {first!r}; if it is a header, "
            f"give --label {shlex.quote(first)}"
        )
    label_is_last = reading.label == str(reading.width - 1)
    for name, column in data.text.items():
        if (
            label_is_last
            and _look_like_span_tags(column.values)
            and not _look_like_span_tags(list(counts))
        ):
            warn(
                f"column {name} holds span tags and is an input, while the last is the label; "
                f"give --label {name} if that is wrong"
            )
        elif _look_like_measurements(column.values):
            warn(
                f"column {name} holds numbers, which CoNLL reads as words; "
                "give --columns A,B,C to read the file as a table with no header"
            )


def _look_like_span_tags(values: Sequence[str]) -> bool:
    return len(values) > 1 and sum(bool(_SPAN_TAG.fullmatch(v)) for v in values) > len(values) / 2


def _look_like_measurements(values: Sequence[str]) -> bool:
    sample = values[:_SAMPLE_VALUES]
    decimals = sum(bool(_DECIMAL.fullmatch(value)) for value in sample)
    return len(sample) >= _MIN_MEASUREMENTS and decimals > _MOST * len(sample)


def _leaking_columns(
    data: Sequences, reading: ReadOptions, counts: dict[str, int]
) -> Iterator[str]:
    """Yield the input columns that predict the label almost perfectly on their own.

    Such a column has few distinct values, and removes 98% of the errors of always guessing the most
    frequent label.
    """
    known = data.truth.known()
    labels = data.truth.coded_as(counts)[known].astype(np.int64)
    baseline_errors = len(labels) - max(counts.values(), default=0)
    most = min(3 * len(counts), len(labels) // 5)
    if not baseline_errors:
        return
    for name, codes in _columns_with_few_values(data, reading, most):
        # Count each pair of a value and a label, and predict each value's most frequent label.
        pairs, sizes = np.unique(codes[known] * np.int64(len(counts)) + labels, return_counts=True)
        first_of_each_value = np.flatnonzero(np.diff(pairs // len(counts), prepend=-1))
        correct = np.maximum.reduceat(sizes, first_of_each_value).sum()
        if len(labels) - correct <= 0.02 * baseline_errors:
            yield name


def _columns_with_few_values(
    data: Sequences, reading: ReadOptions, most: int
) -> Iterator[tuple[str, Ints]]:
    first = 1 if reading.tokens else 0  # the first text column then holds the words
    for name, column in list(data.text.items())[first:]:
        if len(column.values) <= most and name not in reading.input:
            yield name, column.codes
    if not isinstance(data.numbers, SparseRows):
        for name, values in zip(data.number_names, data.numbers.T, strict=False):
            if len(np.unique(values[:: len(values) // 1000 + 1])) <= most:
                distinct, codes = np.unique(values, return_inverse=True)
                if len(distinct) <= most and name not in reading.input:
                    yield name, codes


def warn_of_empty_columns(data: Sequences) -> None:
    """Warn of numeric inputs that are missing for every item."""
    empty = [repr(name) for name, count in missing_counts(data).items() if count == data.items]
    if empty and data.items > 1:
        warn(f"no value in {data.items:,} items for the input {short_list(empty)}; check the file")


def warn_of_new_labels(data: Sequences, known: Sequence[str], reading: ReadOptions | None) -> None:
    """Warn of labels, or types of span, that are not among the `known` ones of a model."""
    kind, counts = "labels", label_counts(data.truth)
    if reading and (of_spans := span_counts(data, reading)):
        kind, counts = "span types", of_spans
        known = sorted({label[2:] for label in known} - {""})
    if new := [f"{label!r} ({n:,})" for label, n in counts.items() if label not in known]:
        warn(
            f"training never saw the {kind} {short_list(new, 8)}, so those count as wrong; "
            f"the model has {short_list(list(map(repr, known)), 8)}"
        )


def warn_of_strange_text(
    data: Sequences, labels: Sequence[str], vocabulary: Sequence[str], columns: Collection[str]
) -> None:
    """Warn of a text column whose values the model has never seen.

    `vocabulary` holds the values that the model's `columns` had in training, possibly in lower
    case.
    """
    known = set(vocabulary)
    for place, (name, column) in enumerate(data.text.items()):
        values = column.distinct()
        familiar = (v in known or v.lower() in known for v in values if v not in labels)
        if name not in columns or any(familiar):
            continue
        enough_items = 1 if place else _MIN_ITEMS  # the first column's words may be new by chance
        if len(values) > 1 and set(values) <= set(labels) and not known.issuperset(values):
            warn(
                f"the input column {name} holds the model's labels, so the file seems to have a "
                "column too few; give the training data's columns"
            )
        elif known.isdisjoint(values) and data.items >= enough_items:
            warn(
                f"the model knows no value of the column {name!r}, such as {values[0]!r}; "
                "check that the columns and their spelling are the training data's"
            )


def warn_of_strange_indices(data: Sequences, width: int) -> None:
    """Warn if every index of sparse data lies beyond the model's `width` columns."""
    rows = data.numbers
    if not isinstance(rows, SparseRows) or data.number_names:
        return
    if len(rows.columns) and rows.columns.min() >= width:
        warn("the model knows none of the data's attributes; number them as in training")


def label_counts(labels: Column) -> dict[str, int]:
    """Return the number of items of each label, the most frequent label first."""
    counts = np.bincount(labels.codes)
    order = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
    return {labels.values[at]: int(counts[at]) for at in order if labels.values[at] != UNKNOWN}


def span_counts(data: Sequences, reading: ReadOptions) -> dict[str, int]:
    """Return the number of spans of each type, if the user gave spans rather than labels."""
    if reading.format not in SPAN_FORMATS or not are_span_labels(data.truth.distinct()):
        return {}
    return label_counts(spans(data.truth, data.offsets).types)


def missing_counts(data: Sequences) -> dict[str, int]:
    """Return the number of missing values in each numeric column that has any."""
    if isinstance(data.numbers, SparseRows):
        return {}
    counts = np.isnan(data.numbers).sum(axis=0).tolist()
    names = data.number_names or map(str, range(len(counts)))
    return {name: count for name, count in zip(names, counts, strict=True) if count}


def short_list(names: Sequence[str], most: int = _SHOWN) -> str:
    """Join names with commas, leaving out the middle of a wide list or one of over `most`."""
    if sum(map(len, names[:most])) > _WIDEST_LIST:
        most = min(most, _SHOWN_IF_WIDE)
    if len(names) <= most:
        return ", ".join(names)
    return f"{', '.join(names[: most - 2])}, ..., {', '.join(names[-2:])} ({len(names):,} in all)"
