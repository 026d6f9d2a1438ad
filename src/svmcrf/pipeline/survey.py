"""What planning needs to know of the training data: its default settings and its size.

The data is read before any job runs. What is learnt is cached in the store, under a hash of the
data and of the code that reads it. Of a large archive of recordings, all the labels are read, but
only the first recordings' samples.
"""

import json
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from svmcrf.data.sequences import Sequences
from svmcrf.errors import InputError
from svmcrf.io.datasets.catalogue import WITH_PARTS
from svmcrf.model.defaults import defaults_for, may_be_words
from svmcrf.model.preflight import outline
from svmcrf.pipeline.checksums import checksum, digest, has_checksum, read_record
from svmcrf.pipeline.code import fingerprint
from svmcrf.pipeline.location import Folders
from svmcrf.pipeline.sources import DataSource
from svmcrf.storage import archive
from svmcrf.storage.atomic import write_text

_TOKENS = {
    "features.set": "chain",
    "features.text": "words",
    "spans.scheme": False,
    "split.protocol": "given",
}
_LETTERS = {"split.protocol": "small", "split.validation": 100.0, "svm.image": (16, 8)}
# These public data sets have fixed defaults, so a run on them can be planned without the data.
_DATASET_DEFAULTS: dict[str, dict[str, Any]] = {
    "ocr": _LETTERS | {"preset": "hoefel-elkan"},
    "cora": _TOKENS
    | {
        "features.text": "references",
        "split.protocol": "random",
        "split.test_size": 100.0,
        "split.validation": 80.0,
    },
    "ewt": _TOKENS | {"split.validation": 0.1},
    "conll2000": _TOKENS | {"split.validation": 0.1},
}


@dataclass(frozen=True)
class Survey:
    """What was learnt of the training data. Only `data_defaults` is known of data not read."""

    data_defaults: dict[str, Any]  # dotted values for the keys left at `auto`
    units: dict[str, int] = field(default_factory=dict)  # the counts of `sequence` and `group`
    summary: list[str] = field(default_factory=list)  # lines that describe a user's files
    warnings: list[str] = field(default_factory=list)
    may_be_words: bool = False  # whether the first text column of a user's files may hold words
    recordings: list[str] = field(default_factory=list)  # the data files, if they are recordings
    framing: dict[str, Any] = field(default_factory=dict)  # the values of the jobs that frame them


def survey(data: DataSource, preset: str | None, folders: Folders) -> Survey:
    """Return the survey of the training data, which is read only if it has to be."""
    if not data.train and data.name in _DATASET_DEFAULTS and (preset != "none" or not data.is_ocr):
        return Survey(_DATASET_DEFAULTS[data.name])
    return _cached(data, folders)[0]


def training_outline(data: DataSource, folders: Folders) -> Sequences:
    """Return the stand-in for the training data on which `model.preflight` checks settings."""
    return archive.load(_cached(data, folders)[1], Sequences)


def _cached(data: DataSource, folders: Folders) -> tuple[Survey, Path]:
    """Return the survey and the file of the data's outline, making both if either is damaged."""
    key = digest([data.name, data.values, fingerprint((__name__,))])
    path = folders.store / "surveys" / f"{key}.json"
    record, outline_path = read_record(path), path.with_suffix(".npz")
    is_intact = record.pop("sha256", None) == digest(record)
    if not is_intact or not has_checksum(outline_path, record["outline"]):
        found, training = _read_files(data) if data.train else _load_dataset(data, folders)
        archive.save(outline_path, outline(training))
        record = {"survey": asdict(found), "outline": checksum(outline_path)}
        write_text(path, json.dumps(record | {"sha256": digest(record)}))
    return Survey(**record["survey"]), outline_path


def _read_files(data: DataSource) -> tuple[Survey, Sequences]:
    from svmcrf.io.summary import describe  # the readers are slow to import, and seldom needed
    from svmcrf.pipeline.jobs.download import read_files
    from svmcrf.pipeline.jobs.frames import Preview, job_values

    training, whole, reading, warnings = read_files(data.values, str(data.base), Preview())
    defaults = defaults_for(training, tokens=reading.tokens)
    defaults["split.protocol"] = "given" if data.test else "k-fold"
    summary = describe(training, reading)
    found = Survey(defaults, _units(training), summary, warnings, may_be_words(training))
    if reading.framing and whole.files:
        found = replace(found, recordings=list(whole.files.values), framing=job_values(reading))
    return found, training


def _load_dataset(data: DataSource, folders: Folders) -> tuple[Survey, Sequences]:
    from svmcrf.io.datasets.load import load_dataset

    if folders.downloads is None:
        raise InputError(f"the data set {data.name} has not been downloaded in this project")
    training = load_dataset(data.name, folders.downloads)
    defaults = defaults_for(training, tokens=False)
    defaults["split.protocol"] = "given" if data.name in WITH_PARTS else "k-fold"
    if data.is_ocr:
        defaults |= _LETTERS
    return Survey(defaults, _units(training)), training


def _units(data: Sequences) -> dict[str, int]:
    groups = 0 if data.groups is None else len(data.groups.distinct())
    return {"sequence": len(data), "group": groups}
