"""Read data before any job runs, to learn which settings suit it and how many folds it allows."""

from pathlib import Path
from typing import Any

from svmcrf.data.datasets.load import load_dataset
from svmcrf.data.sequences import Sequences
from svmcrf.model.defaults import suggest
from svmcrf.pipeline.jobs.read import read_files

Findings = tuple[dict[str, Any], dict[str, int]]


def survey_files(paths: list[str], options: dict[str, Any]) -> Findings:
    data, reading = read_files(paths, options)
    return suggest(data, tokens=reading.tokens), _units(data)


def survey_dataset(name: str, downloads: Path) -> Findings:
    data = load_dataset(name, downloads)
    return suggest(data, tokens=False), _units(data)


def _units(data: Sequences) -> dict[str, int]:
    groups = 0 if data.groups is None else len(data.groups.distinct())
    return {"sequence": len(data), "group": groups}
