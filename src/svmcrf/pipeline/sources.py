"""Where a configuration's data comes from, and the settings that suit it."""

import glob
import json
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from svmcrf.data.sequences import Sequences
from svmcrf.errors import InputError, require
from svmcrf.io.datasets.catalogue import DATASETS, WITH_PARTS
from svmcrf.io.readers.options import ReadOptions
from svmcrf.pipeline.checksums import checksum, digest, has_checksum
from svmcrf.pipeline.code import fingerprint
from svmcrf.pipeline.folders import Folders, origin
from svmcrf.pipeline.store import read_record
from svmcrf.settings.checking import check_values
from svmcrf.settings.declare import declared
from svmcrf.settings.project import DataSection
from svmcrf.settings.schema import KEYS
from svmcrf.storage import archive
from svmcrf.storage.atomic import write_text
from svmcrf.views.encoder_files import file_names

Hashed = tuple[tuple[str, str], ...]  # files, as (path, SHA-256)

_FILE_KEYS = (
    *("data.path", "data.test", "data.predict", "data.intervals"),
    *("features.template", "gazetteer.files"),
)
_PACKED = (".gz", ".bz2", ".xz", ".zip")
_NOT_TEXT = {".npz": ".txt", ".parquet": ".csv", ".xlsx": ".csv"}  # and what `tag` writes for it
_TOKENS = {
    "features.set": "chain",
    "features.text": "words",
    "spans.scheme": False,
    "split.protocol": "given",
}
_LETTERS = {"split.protocol": "small", "split.validation": 100.0, "svm.image": (16, 8)}
# Data that is not listed here is surveyed.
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
class DataSource:
    """A public data set by its name, or else a user's files."""

    name: str
    source: str = field(default="auto", compare=False)
    train: Hashed = ()
    test: Hashed = ()
    intervals: Hashed = ()
    reading: dict[str, Any] = field(default_factory=dict)
    predict: tuple[str, ...] = field(default=(), compare=False)
    base: Path = field(default=Path(), compare=False)  # where the paths start

    @property
    def values(self) -> dict[str, Any]:
        """What the job that reads the files is told."""
        return {name: getattr(self, name) for name in ("train", "test", "intervals", "reading")}

    @property
    def is_ocr(self) -> bool:
        return self.name == "ocr" and not self.train


@dataclass(frozen=True)
class ViewFiles:
    """The gazetteers, and the files of an encoder that is a folder."""

    files: Hashed
    base: Path = field(compare=False)


@dataclass(frozen=True)
class Survey:
    """Values for the keys left at `auto`, and how many units there are to make folds of."""

    suited: dict[str, Any]
    units: dict[str, int] = field(default_factory=dict)  # `sequence` and `group`, where known
    summary: list[str] = field(default_factory=list)  # what was read
    warnings: list[str] = field(default_factory=list)
    wordy: bool = False  # see `may_be_words`


def named_files(written: Mapping[str, Any]) -> list[Path]:
    """The user's files that dotted values name. A rule may yet make one, but not a glob's."""
    given, lists = check_values(written, KEYS)
    patterns = [each for key in _FILE_KEYS for each in _listed(lists.get(key, given.get(key)))]
    if "data.path" not in given and given.get("data.name", "ocr") not in DATASETS:
        patterns.append(given["data.name"])
    return [
        base / path
        for pattern in patterns
        for base in [_base([pattern])]
        for path in matching_files(pattern, base) or [pattern] * ("*" not in pattern)
    ]


def locate(given: dict[str, Any], templated: bool) -> DataSource:
    """`given` holds the written keys of the section `data`."""
    reading = {each.name: given.get(each.name, each.default) for each in declared(ReadOptions)}
    data = DataSection(**{key: value for key, value in given.items() if key not in reading})
    reading["templated"] = templated
    is_public = data.path is None and data.name in DATASETS
    patterns = {
        "data.path": [] if is_public else _listed(data.path or data.name),
        "data.test": _listed(data.test),
        "data.intervals": _listed(reading.get("intervals")),
        "data.predict": _listed(data.predict),
    }
    base = _base([pattern for each in patterns.values() for pattern in each])
    require(
        is_public or data.path or matching_files(data.name, base),
        f"data.name: {data.name!r} is not allowed; use a file, or one of {', '.join(DATASETS)}",
    )
    *labelled, predict = (_files(key, each, base) for key, each in patterns.items())
    if is_public:
        require(data.test is None, "data.test: name the training files in data.path too")
        return DataSource(data.name, data.source, predict=predict, base=base)
    train, test, intervals = (tuple((p, checksum(base / p)) for p in each) for each in labelled)
    for path in dict(train).keys() & dict(test).keys():
        require(False, f"data.test: {path} is a training file too; narrow data.path")
    named = data.path is not None and data.name != DataSection.name
    name = data.name if named else Path(train[0][0]).name.partition(".")[0]
    return DataSource(name, "auto", train, test, intervals, reading, predict, base)


def view_files(values: Mapping[str, Any]) -> ViewFiles | None:
    """None where these settings have no view."""
    encoder, paths = values["encoder.name"], list(values["gazetteer.files"])
    if not (encoder or paths):
        return None
    if encoder and (Path(encoder).is_dir() or (origin() / encoder).is_dir()):
        folder = Path(encoder) if Path(encoder).is_dir() else origin() / encoder
        paths += [str(Path(encoder, name)) for name in file_names(folder)]
    base = _base(paths)
    for path in paths:
        require((base / path).is_file(), f"gazetteer.files: there is no file {path!r}; check it")
    return ViewFiles(tuple((path, checksum(base / path)) for path in paths), base)


def tagged_names(paths: tuple[str, ...]) -> dict[str, str]:
    """Each file, by its name in `results/tagged`: its path below the folder that all share."""
    absolute = {path: Path(os.path.abspath(path)) for path in paths}  # noqa: PTH100 (keeps links)
    names: dict[str, str] = {}
    shared = os.path.commonpath([each.parent for each in absolute.values()] or [Path()])
    for path, each in absolute.items():
        name = each.relative_to(shared)
        name = name.with_suffix("") if name.suffix.lower() in _PACKED else name
        text = f"{name.as_posix()}{_NOT_TEXT.get(name.suffix.lower(), '')}"
        other = names.setdefault(text.replace("{", "(").replace("}", ")"), path)
        require(absolute[other] == each, f"data.predict: {path} and {other} clash; rename one")
    return names


def survey(data: DataSource, preset: str | None, folders: Folders) -> Survey:
    """Return what planning needs to know of the training data, which is read only once."""
    if not data.train and data.name in _DATASET_DEFAULTS and (preset != "none" or not data.is_ocr):
        return Survey(_DATASET_DEFAULTS[data.name])
    return _cached_survey(data, folders)[0]


def training_outline(data: DataSource, folders: Folders) -> Sequences:
    """Return the stand-in for the training data on which `model.preflight` checks settings."""
    return archive.load(_cached_survey(data, folders)[1], Sequences)


def _cached_survey(data: DataSource, folders: Folders) -> tuple[Survey, Path]:
    """Return the survey and the file of the data's outline, making both if either is damaged."""
    key = digest([data.name, data.values, fingerprint(("svmcrf.pipeline.survey",))])
    path = folders.store / "surveys" / f"{key}.json"
    record, outline_path = read_record(path), path.with_suffix(".npz")
    is_intact = record.pop("sha256", None) == digest(record)
    if not is_intact or not has_checksum(outline_path, record["outline"]):
        from svmcrf.pipeline.survey import survey_dataset, survey_files

        if data.train:
            fields, outline = survey_files(data.values, str(data.base))
        elif folders.downloads:
            fields, outline = survey_dataset(data.name, folders.downloads)
        else:
            raise InputError(f"the data set {data.name} has not been read here")
        has_test_set = data.test or (not data.train and data.name in WITH_PARTS)
        fields["suited"]["split.protocol"] = "given" if has_test_set else "k-fold"
        if data.is_ocr:
            fields["suited"] |= _LETTERS
        archive.save(outline_path, outline)
        record = {"survey": fields, "outline": checksum(outline_path)}
        write_text(path, json.dumps(record | {"sha256": digest(record)}))
    return Survey(**record["survey"]), outline_path


def _listed(patterns: Any) -> list[str]:
    return [patterns] if isinstance(patterns, str) else [each for each in patterns or [] if each]


def _base(patterns: list[str]) -> Path:
    """A copy of the project lacks what lies outside it or is ignored, and its origin does not."""
    return Path() if all(matching_files(pattern, Path()) for pattern in patterns) else origin()


def _files(key: str, patterns: list[str], base: Path) -> tuple[str, ...]:
    paths = []
    for pattern in patterns:
        found = matching_files(pattern, base)
        require(found, f"{key}: no file matches {pattern!r}; paths start at the project's folder")
        paths += found
    return tuple(dict.fromkeys(paths))


def matching_files(pattern: str, base: Path) -> list[str]:
    if (base / pattern).is_file():
        return [pattern]
    found = glob.glob(pattern, root_dir=base, recursive=True)  # noqa: PTH207 (it may be absolute)
    return sorted(path for path in found if (base / path).is_file())
