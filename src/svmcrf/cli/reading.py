"""Opens a model, works out how to read files for it, and warns of data unlike its training data."""

import warnings
from argparse import Namespace
from dataclasses import fields, replace
from typing import Any

from svmcrf.data.sequences import Sequences
from svmcrf.errors import require
from svmcrf.features.templates import AS_IS
from svmcrf.io import data_checks
from svmcrf.io.readers.options import TABLE_FORMATS, TEXT_FORMATS, ReadOptions
from svmcrf.model.model import Model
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
    if flags.get("format") == "auto":
        del flags["format"]
    wanted: Any = flags.get("format")
    if (wanted in TEXT_FORMATS and kept.tokens) or (wanted, kept.format) == ("conll", "jsonl"):
        kept = kept.for_text_in(wanted)
    formats = {kept.format, flags.get("format", kept.format)}
    require(
        len(formats) == 1 or formats <= {*TABLE_FORMATS},
        f"--format: the model was trained on {kept.format} files; give it the same",
    )
    require(
        kept.format != "conll" or flags.get("label", kept.label) == kept.label,
        f"--label: the model's CoNLL files have it in column {kept.label}; leave the flag out",
    )
    if "encoding" not in flags and not kept.encoding.lower().startswith("utf"):
        # An 8-bit encoding reads any bytes, so a UTF-8 file would be garbled without a word.
        message = f"reading as {kept.encoding}, like the training data; --encoding sets it"
        warnings.warn(message, stacklevel=1)
    if "group" in flags or "group_pattern" in flags:
        kept = replace(kept, group=None, group_pattern=None)
    required = tuple(filter(None, (flags.get("group"), flags.get("time"))))
    kept = replace(kept, intervals=None, required=required, format_given=bool(wanted))
    return replace(kept, **flags)


def warn_if_unlike(model: Model, data: Sequences) -> None:
    """Warn where the data does not look like what the model was trained on."""
    if data.labels is not None:
        data_checks.warn_of_new_labels(data.labels, model.labels)
    data_checks.warn_of_empty_columns(data)
    if text := model.labeller.features.text:
        atoms = (atom for each in text.templates for variant in each.variants for atom in variant)
        columns = {atom.column for atom in atoms if atom.transform in (AS_IS, "lower")}
        data_checks.warn_of_strange_text(data, model.labels, text.vocabulary, columns)
    if numbers := model.labeller.features.numbers:
        data_checks.warn_of_strange_indices(data, numbers.columns)
