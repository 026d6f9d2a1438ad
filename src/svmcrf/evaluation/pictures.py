"""A small picture of handwritten words and their readings, for a README."""

from pathlib import Path

from svmcrf.data.sequences import Sequences
from svmcrf.errors import require
from svmcrf.evaluation.examples import Example, Image, outcomes
from svmcrf.evaluation.pages import render
from svmcrf.evaluation.predictions import Predictions
from svmcrf.storage.atomic import write_text

_SLOTS = 34  # the picture's width in letters; a gap between words takes one


def write_examples(path: Path, data: Sequences, predictions: Predictions, image: Image) -> None:
    """Write an SVG with a row of words that the second stage improves, and one that it harms."""
    require(
        data.numbers.shape[1] == image[0] * image[1],
        f"the data's {data.numbers.shape[1]} columns are no {image[0]} x {image[1]} image; "
        "correct svm.image",
    )
    shown = outcomes(data, predictions, image, each=7, items=_SLOTS)[:2]
    rows = [(outcome, _placed(outcome.examples)) for outcome in shown]
    write_text(path, render("examples.svg", rows=rows, slots=_SLOTS))


def _placed(examples: list[Example]) -> list[tuple[int, Example]]:
    """The words that fit in a row, each with its first slot."""
    placed, slot = [], 0
    for example in examples:
        if slot + len(example.truth) <= _SLOTS:
            placed.append((slot, example))
            slot += len(example.truth) + 1
    return placed
