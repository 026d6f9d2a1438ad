"""Rendering the Jinja templates in `templates/`: the HTML report, and the README's picture."""

import json
from base64 import b64encode
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from svmcrf.data.sequences import Sequences
from svmcrf.errors import require
from svmcrf.evaluation.examples import Example, outcomes
from svmcrf.evaluation.predictions import Image, Predictions
from svmcrf.evaluation.tables import fraction
from svmcrf.storage.atomic import write_text

_LONGEST = 400  # the most characters of one value that a page shows
_SLOTS = 34  # the picture's width in letters; a gap between words takes one


def render(template: str, **values: Any) -> str:
    """Fill in a template. Every value is escaped, so that users' text cannot become markup."""
    environment = Environment(
        loader=PackageLoader("svmcrf.evaluation"),
        autoescape=True,
        finalize=_clipped,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters.update(
        count="{:,}".format, fraction=fraction, setting=json.dumps, svg_uri=_svg_uri
    )
    environment.globals.update(zip=zip)
    return environment.get_template(template).render(values)


def _clipped(value: Any) -> Any:
    """Shorten a long string, to bound the page's size. Escaped markup is left whole."""
    long = type(value) is str and len(value) > _LONGEST
    return value[:_LONGEST] + "…" if long else value


def _svg_uri(svg: str) -> Markup:
    return escape("data:image/svg+xml;base64," + b64encode(svg.encode()).decode())


def write_examples(path: Path, data: Sequences, predictions: Predictions, image: Image) -> None:
    """Write an SVG with a row of words that the second stage improves, and one that it harms."""
    require(
        data.numbers.shape[1] == image[0] * image[1],
        f"the data's {data.numbers.shape[1]} columns are not a {image[0]} x {image[1]} image; "
        "correct svm.image",
    )
    shown = outcomes(data, predictions, image, each=7, items=_SLOTS)[:2]
    rows = [(outcome, _placed(outcome.examples)) for outcome in shown]
    write_text(path, render("examples.svg", rows=rows, slots=_SLOTS))


def _placed(examples: list[Example]) -> list[tuple[int, Example]]:
    """Return the words that fit in one row of the picture, each with its first slot."""
    placed, slot = [], 0
    for example in examples:
        if slot + len(example.truth) <= _SLOTS:
            placed.append((slot, example))
            slot += len(example.truth) + 1
    return placed
