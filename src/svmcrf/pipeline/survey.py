"""Read data before any job runs, to learn which settings suit it and how many folds it allows."""

from pathlib import Path
from typing import Any

from svmcrf.data.sequences import Sequences
from svmcrf.io.datasets.load import load_dataset
from svmcrf.io.summary import describe
from svmcrf.model.defaults import may_be_words, suggest
from svmcrf.model.preflight import outline
from svmcrf.pipeline.jobs.read import read_files


def survey_files(values: dict[str, Any], base: str) -> tuple[dict[str, Any], Sequences]:
    """Read a user's files, and return the fields of a `Survey` and the training data's outline."""
    training, _, reading, warnings = read_files(values, base)
    fields = {
        "suited": suggest(training, tokens=reading.tokens),
        "units": _units(training),
        "wordy": may_be_words(training),
        "summary": describe(training, reading),
        "warnings": warnings,
    }
    return fields, outline(training)


def survey_dataset(name: str, downloads: Path) -> tuple[dict[str, Any], Sequences]:
    """Load a public data set, and return the fields of a `Survey` and the data's outline."""
    data = load_dataset(name, downloads)
    return {"suited": suggest(data, tokens=False), "units": _units(data)}, outline(data)


def _units(data: Sequences) -> dict[str, int]:
    groups = 0 if data.groups is None else len(data.groups.distinct())
    return {"sequence": len(data), "group": groups}
