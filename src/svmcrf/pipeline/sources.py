"""Finds and hashes the files that a configuration names."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from svmcrf.config.checking import check_values
from svmcrf.config.project import DataSection
from svmcrf.config.schema import KEYS
from svmcrf.errors import require
from svmcrf.io.datasets.catalogue import DATASETS
from svmcrf.io.inputs import as_patterns, file_identity, file_patterns
from svmcrf.io.names import data_name
from svmcrf.io.paths import (
    RECORDING_SUFFIXES,
    data_files,
    item_files,
    matching_files,
    with_companions,
)
from svmcrf.io.readers.options import ReadOptions
from svmcrf.io.tracks.writing import SUFFIXES
from svmcrf.pipeline.checksums import checksum
from svmcrf.pipeline.location import project_root
from svmcrf.settings.declare import declared
from svmcrf.views.encoder_files import file_names

Hashed = tuple[tuple[str, str], ...]  # files, as (path, SHA-256)

# Snakemake takes `{` in a path for a wildcard, and `<name>` for a path variable.
_SPECIAL = re.compile(r"[{}]|<[a-z][a-z0-9_]*>")
_PACKED = (".gz", ".bz2", ".xz", ".zip")
_NOT_TEXT = {".npz": ".txt", ".parquet": ".csv", ".xlsx": ".csv"}  # with their output's suffix
_NOT_TEXT |= dict.fromkeys(RECORDING_SUFFIXES, ".csv")


@dataclass(frozen=True)
class DataSource:
    """A user's files with their checksums or, if `train` is empty, a public data set."""

    name: str
    source: str = field(default="auto", compare=False)
    train: Hashed = ()
    test: Hashed = ()
    intervals: Hashed = ()
    reading: dict[str, Any] = field(default_factory=dict)
    predict: tuple[str, ...] = field(default=(), compare=False)
    base: Path = field(default=Path(), compare=False)  # the folder that the paths start at
    predict_as: str = field(default="rows", compare=False)

    @property
    def values(self) -> dict[str, Any]:
        """The values of the job that reads the files."""
        return {name: getattr(self, name) for name in ("train", "test", "intervals", "reading")}

    @property
    def is_ocr(self) -> bool:
        return self.name == "ocr" and not self.train


@dataclass(frozen=True)
class ViewFiles:
    """The files of the gazetteers, and of the encoder if that is a local folder."""

    files: Hashed
    base: Path = field(compare=False)


def named_patterns(explicit: Mapping[str, Any]) -> list[str]:
    """Check dotted values, and return the paths and globs of the user's files among them."""
    given, lists = check_values(explicit, KEYS)
    patterns = file_patterns(given | lists)
    if "data.path" not in given and given.get("data.name", "ocr") not in DATASETS:
        patterns.append(given["data.name"])
    return patterns


def named_files(explicit: Mapping[str, Any]) -> list[Path]:
    """Return the user's files that dotted values name.

    A missing file is included, as a rule may yet make it. A glob gives only the files that exist.
    """
    files = []
    for pattern in named_patterns(explicit):
        base = _base([pattern])
        if found := matching_files(pattern, base):
            files += [base / path for path in with_companions(found, base)]
        elif "*" not in pattern:
            files.append(base / pattern)
    return files


def locate(given: dict[str, Any], templated: bool) -> DataSource:
    """Find and hash the data. `given` holds the explicit values of the section `data`."""
    reading = {each.name: given.get(each.name, each.default) for each in declared(ReadOptions)}
    data = DataSection(**{key: value for key, value in given.items() if key not in reading})
    reading["templated"] = templated
    is_public = data.path is None and data.name in DATASETS
    patterns = {
        "data.path": [] if is_public else as_patterns(data.path or data.name),
        "data.test": as_patterns(data.test),
        "data.intervals": as_patterns(reading.get("intervals")),
        "data.predict": as_patterns(data.predict),
    }
    base = _base([pattern for each in patterns.values() for pattern in each])
    require(
        is_public or data.path or matching_files(data.name, base),
        f"data.name: {data.name!r} is not allowed; use a file, or one of {', '.join(DATASETS)}",
    )
    *labelled, predict = (_files(key, each, base) for key, each in patterns.items())
    predict = tuple(item_files(predict, base))
    if is_public:
        require(data.test is None, "data.test: name the training files in data.path too")
        return DataSource(
            data.name, data.source, predict=predict, base=base, predict_as=data.predict_as
        )
    train, test, intervals = (tuple((p, checksum(base / p)) for p in each) for each in labelled)
    training_files = {file_identity(base / path) for path, _ in train}
    for path, _ in test:
        is_new = file_identity(base / path) not in training_files
        require(is_new, f"data.test: {path} is a training file too; narrow data.path")
    named = data.path is not None and data.name != DataSection.name
    name = data.name if named else data_name([path for path, _ in train])
    return DataSource(name, "auto", train, test, intervals, reading, predict, base, data.predict_as)


def hashed_with_companions(path: str, base: Path) -> Hashed:
    """Return the hashes of a file, and of those that are read with it, such as WFDB's signals."""
    return tuple((each, checksum(base / each)) for each in with_companions([path], base))


def view_files(values: Mapping[str, Any]) -> ViewFiles | None:
    """Find and hash the files of the gazetteers and the encoder, or return None for neither."""
    encoder, paths = values["encoder.name"], list(values["gazetteer.files"])
    if not (encoder or paths):
        return None
    if encoder and (Path(encoder).is_dir() or (project_root() / encoder).is_dir()):
        folder = Path(encoder) if Path(encoder).is_dir() else project_root() / encoder
        paths += [str(Path(encoder, name)) for name in file_names(folder)]
    base = _base(paths)
    for path in paths:
        require((base / path).is_file(), f"gazetteer.files: there is no file {path!r}; check it")
    return ViewFiles(tuple((path, checksum(base / path)) for path in paths), base)


def tagged_names(paths: tuple[str, ...], predict_as: str = "rows") -> dict[str, str]:
    """Return the paths by their names in `results/tagged`, which start at their common folder."""
    absolute = {path: Path(os.path.abspath(path)) for path in paths}  # noqa: PTH100 (keeps links)
    names: dict[str, str] = {}
    shared = os.path.commonpath([each.parent for each in absolute.values()] or [Path()])
    for path, each in absolute.items():
        name = each.relative_to(shared)
        name = name.with_suffix("") if name.suffix.lower() in _PACKED else name
        text = f"{name.as_posix()}{_NOT_TEXT.get(name.suffix.lower(), '')}"
        if suffix := SUFFIXES.get("csv" if predict_as in ("segments", "summary") else predict_as):
            text = name.with_suffix(suffix).as_posix()
        other = names.setdefault(_SPECIAL.sub(_in_parentheses, text), path)
        require(absolute[other] == each, f"data.predict: {path} and {other} clash; rename one")
    return names


def can_be_declared(path: Path) -> bool:
    """Whether Snakemake takes this path literally, so that it can be a rule's input."""
    return not _SPECIAL.search(str(path))


def _in_parentheses(special: re.Match[str]) -> str:
    return special[0].translate(str.maketrans("{}<>", "()()"))


def _base(patterns: list[str]) -> Path:
    """Return the folder that these paths start at.

    A temporary copy of a project lacks the files that git ignores and those outside the project.
    They are then read from the project itself.
    """
    return (
        Path() if all(matching_files(pattern, Path()) for pattern in patterns) else project_root()
    )


def _files(key: str, patterns: list[str], base: Path) -> tuple[str, ...]:
    paths = []
    for pattern in patterns:
        found = (matching_files if key == "data.intervals" else data_files)(pattern, base)
        require(found, f"{key}: no file matches {pattern!r}; paths start at the project's folder")
        paths += found
    return tuple(with_companions(paths, base))
