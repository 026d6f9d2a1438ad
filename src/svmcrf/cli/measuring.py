"""Reads labelled files and predicts on them, for `svmcrf evaluate` and `svmcrf compare`."""

import sys
import warnings
from argparse import Namespace
from collections.abc import Sequence

from svmcrf.cli.reading import given_reading_flags, read_options
from svmcrf.data.sequences import Sequences
from svmcrf.errors import require
from svmcrf.evaluation.breakdown import stray_warnings
from svmcrf.evaluation.predictions import PooledPredictions
from svmcrf.io.readers.options import SPAN_FORMATS, ReadOptions
from svmcrf.io.readers.read import read
from svmcrf.io.summary import what_was_skipped
from svmcrf.io.tracks.alignment import UNPAIRED
from svmcrf.model.evaluating import predictions_on
from svmcrf.model.model import Model
from svmcrf.tagging.files import warn_of_unknown_values


def read_labelled(
    model: Model, paths: Sequence[str], arguments: Namespace
) -> tuple[Sequences, ReadOptions]:
    """Read files as the model's training data was read, and refuse them if they have no labels."""
    data, reading = read(paths, read_options(arguments, model.reading))
    named = f" {reading.label!r}" if reading.label else ""
    require(
        data.labels is not None or reading.format != "jsonl",
        f"{arguments.data[0]}: no record has spans or tags{named} to compare with; "
        "name their key with --label, or use svmcrf tag",
    )
    require(
        data.labels is not None or not reading.framing,
        f"{arguments.data[0]}: the labels of recordings are in other files; "
        "give them to --intervals, or use svmcrf tag",
    )
    require(
        data.labels is not None,
        f"{arguments.data[0]}: has no label column{named} to compare with; "
        "add it, name it with --label or give --intervals, or use svmcrf tag",
    )
    require(
        data.truth.known().any(),
        f"{arguments.data[0]}: no item has a label to compare with; add some, or use svmcrf tag",
    )
    skipped = dict(reading.skipped)
    if unpaired := skipped.pop(UNPAIRED, 0):  # as is usual, if one folder labels all the data
        print(f"Skipped: {what_was_skipped([(UNPAIRED, unpaired)])}.", file=sys.stderr)
    if skipped and (reading.intervals or reading.format in SPAN_FORMATS):
        warnings.warn(f"skipped {what_was_skipped(skipped.items())}", stacklevel=1)
    warn_of_unknown_values(model, data)
    return data, reading


def tested_on(model: Model, data: Sequences, arguments: Namespace) -> PooledPredictions:
    """Return the model's predictions on the data, to be measured as the flags say."""
    background = given_reading_flags(arguments).get("background", model.background)
    return predictions_on(
        model, data, arguments.span_mode, background, arguments.tolerance, arguments.threads
    )


def warn_of_strays(tested: PooledPredictions) -> None:
    """Warn of labels that are not span tags, where the other labels are."""
    for message in stray_warnings(tested.comparison):
        warnings.warn(message, stacklevel=1)
