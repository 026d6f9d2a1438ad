"""Choosing test sequences to show in the report, grouped by how well they were labelled."""

from dataclasses import dataclass

import numpy as np

from svmcrf.arrays import Floats, Ints, offsets_of
from svmcrf.data.sequences import UNKNOWN, Column, Sequences, SparseRows
from svmcrf.evaluation.origins import words
from svmcrf.evaluation.predictions import Image, Predictions

SHADES = 4  # levels of grey in a drawing
_LARGEST_SIDE = 32  # a larger image is thinned to this many pixels


@dataclass(frozen=True)
class Drawing:
    """An image as SVG paths of unit squares, with a path for each shade, the faintest first."""

    height: int
    width: int
    paths: tuple[str, ...]


@dataclass(frozen=True)
class Example:
    """An excerpt of a test sequence. It begins at item `start` of the sequence's `length`."""

    place: str
    start: int
    length: int
    tokens: list[str]  # the first text column, or else the items' positions
    drawings: list[Drawing]  # empty unless the inputs are images
    labellings: dict[str, list[str]]  # labels by source, with "true" first; "" if unknown

    @property
    def truth(self) -> list[str]:
        return self.labellings["true"]


@dataclass(frozen=True)
class ExampleGroup:
    """Examples of one outcome, which `count` of the `total` test sequences have."""

    title: str
    count: int
    total: int
    examples: list[Example]


def outcomes(
    data: Sequences, predictions: Predictions, image: Image | None, each: int, items: int
) -> list[ExampleGroup]:
    """Group the test sequences by outcome, and pick examples from each group.

    A group gets up to `each` evenly spaced examples, of up to `items` items.
    """
    rows, offsets = (
        data.rows(predictions.sequences),
        offsets_of(data.lengths[predictions.sequences]),
    )
    truth = data.truth.take(rows)
    spelt = Column(truth.codes, tuple("" if v == UNKNOWN else v for v in truth.values))
    if predictions.first_stage is None:
        guesses = {"predicted": predictions.predicted}
    else:
        guesses = {"first stage": predictions.first_stage, "two-stage": predictions.predicted}
    wrong = np.array([guess.coded_as(truth.values) != truth.codes for guess in guesses.values()])
    wrong &= truth.known()

    def example(sequence: int) -> Example:
        first, end = offsets[sequence : sequence + 2].tolist()
        first_error = first + int(wrong[:, first:end].any(axis=0).argmax())
        start = max(first, min(first_error - items // 4, end - items))
        shown = slice(start, min(start + items, end))
        columns = {"true": spelt, **guesses}
        return Example(
            location(data, predictions.sequences[sequence], rows[start]),
            start - first,
            end - first,
            tokens(data, rows[shown], start - first),
            drawings(data.numbers[rows[shown]], image),
            {name: column.take(shown).strings() for name, column in columns.items()},
        )

    errors = np.add.reduceat(wrong, offsets[:-1], axis=1, dtype=np.int64)
    return [
        ExampleGroup(
            title, len(found), len(holds), [example(s) for s in evenly_spaced(found, each)]
        )
        for title, holds in _kinds(errors).items()
        if len(found := np.flatnonzero(holds))
    ]


def _kinds(errors: Ints) -> dict[str, Ints]:
    """Return a mask of the sequences with each outcome, given errors as (stages, sequences)."""
    if len(errors) == 1:
        return {"Wholly right": errors[0] == 0, "With errors": errors[0] > 0}
    before, after = errors
    return {
        "The second stage makes fewer errors": after < before,
        "The second stage makes more errors": after > before,
        "Both stages make as many errors": (after == before) & (after > 0),
        "Both stages are right": after + before == 0,
    }


def evenly_spaced(entries: Ints, most: int) -> list[int]:
    """Return up to `most` evenly spaced entries."""
    return [int(part[len(part) // 2]) for part in np.array_split(entries, most) if len(part)]


def location(data: Sequences, sequence: int, row: int | None = None) -> str:
    """Describe a sequence by its name, group and file, and by the line of `row` if given."""
    name, group, file = (
        column and column.values[column.codes[sequence]]
        for column in (data.names, data.groups, data.files)
    )
    parts = [f"sequence {name or sequence}", group and f"group {group}", file]
    if row is not None and data.lines is not None:
        parts.append(f"line {data.lines[row]}")
    return ", ".join(str(part) for part in parts if part)


def tokens(data: Sequences, rows: Ints, start: int) -> list[str]:
    """Return the words of `rows`, or their positions from `start + 1` if there are no words."""
    if (text := words(data)) is not None:
        return text.take(rows).strings()
    return [str(start + step + 1) for step in range(len(rows))]


def drawings(numbers: Floats | SparseRows, image: Image | None) -> list[Drawing]:
    if image is None or numbers.shape[1] != image[0] * image[1]:
        return []
    pixels = numbers.scipy().toarray() if isinstance(numbers, SparseRows) else numbers
    step = -(-max(image) // _LARGEST_SIDE)
    pictures = np.nan_to_num(pixels).reshape(-1, *image)[:, ::step, ::step].astype(np.float64)
    shades = np.rint(SHADES * (pictures - pictures.min()) / (np.ptp(pictures) or 1))
    height, width = shades.shape[1:]
    return [
        Drawing(height, width, tuple(_path(picture == shade + 1) for shade in range(SHADES)))
        for picture in shades
    ]


def _path(inked: Ints) -> str:
    """Return an SVG path with a rectangle for each horizontal run of inked pixels."""
    edges = np.argwhere(np.diff(inked, axis=1, prepend=False, append=False)).reshape(-1, 4)
    return "".join(f"M{left} {row}H{right}v1H{left}z" for row, left, _, right in edges.tolist())
