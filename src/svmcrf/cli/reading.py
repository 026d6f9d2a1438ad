"""Open a model, and work out from the flags how to read files for it."""

from argparse import Namespace
from dataclasses import fields
from typing import Any

from svmcrf.errors import require
from svmcrf.io.readers.options import ReadOptions
from svmcrf.model.model import Model
from svmcrf.tagging.files import options_for_model
from svmcrf.tagging.tagger import Tagger


def load_model(path: str) -> Model:
    """Open a model that can read data files."""
    model = Tagger.load(path).model
    require(
        not model.feature_dicts,
        f"{path}: was trained on feature dicts, which no data file holds; "
        "open it with svmcrf.load in Python, and give it the same features",
    )
    return model


def given_reading_flags(arguments: Namespace) -> dict[str, Any]:
    """Return the values of the reading flags that were given, by their names in `ReadOptions`."""
    return {
        field.name: tuple(value) if isinstance(value, list) else value
        for field in fields(ReadOptions)
        if (value := getattr(arguments, field.name, None)) is not None
    }


def read_options(arguments: Namespace, kept: ReadOptions | None = None) -> ReadOptions:
    """Return how to read the files: as the flags say, and otherwise as a model's options `kept`."""
    flags = given_reading_flags(arguments)
    if kept is None:
        return ReadOptions(**flags, templated=bool(getattr(arguments, "template", None)))
    return options_for_model(kept, flags)
