"""Read data before any job runs, to learn which settings suit it and how many folds it allows."""

from pathlib import Path
from typing import Any

from svmcrf.data.sequences import Sequences
from svmcrf.io.datasets.load import load_dataset
from svmcrf.io.summary import describe
from svmcrf.model.defaults import may_be_words, suggest
from svmcrf.pipeline.jobs.read import read_files


def survey_files(values: dict[str, Any], base: str) -> dict[str, Any]:
    """The fields of a `Survey`."""
    training, _, reading, warnings = read_files(values, base)
    return {
        "suited": suggest(training, tokens=reading.tokens),
        "units": _units(training),
        "wordy": may_be_words(training),
        "summary": describe(training, reading),
        "warnings": warnings,
    }


def survey_dataset(name: str, downloads: Path) -> dict[str, Any]:
    data = load_dataset(name, downloads)
    return {"suited": suggest(data, tokens=False), "units": _units(data)}


def _units(data: Sequences) -> dict[str, int]:
    groups = 0 if data.groups is None else len(data.groups.distinct())
    return {"sequence": len(data), "group": groups}
