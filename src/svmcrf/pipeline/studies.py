"""Reads study files, which list runs to compare and their published figures."""

import itertools
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, TypeVar

from pydantic import ConfigDict, TypeAdapter, ValidationError, with_config

from svmcrf.config.release_0_1 import FIXED_RULES
from svmcrf.errors import InputError, require
from svmcrf.evaluation.metrics import METRICS
from svmcrf.evaluation.results import Quoted
from svmcrf.pipeline.configuration import configure
from svmcrf.pipeline.location import Folders, shipped_files
from svmcrf.pipeline.methods import LABELS, NamedRun, labels
from svmcrf.pipeline.parameters import read_yaml
from svmcrf.pipeline.store import STAGES

STUDIES = Path("workflow/studies")
_MOST_RUNS = 10_000

Metric: Any = Literal[tuple(METRICS)]
Entry = dict[str, Any]
Checked = TypeVar("Checked")


@with_config(ConfigDict(extra="forbid", coerce_numbers_to_str=True))
@dataclass(frozen=True)
class StudyFile:
    """The keys of a study's YAML file. `docs/reference/studies.md` describes them."""

    title: str = ""
    description: str = ""
    builds_on: Literal["defaults", "params.yaml"] = "defaults"
    include: tuple[str, ...] = ()
    metrics: tuple[Metric, ...] = ()
    base: Entry = field(default_factory=dict)
    runs: tuple[Entry, ...] = ()
    comparisons: tuple[tuple[dict[str, str], dict[str, str]], ...] = ()
    quoted: tuple[Quoted, ...] = ()


@dataclass(frozen=True)
class StudyPlan:
    """A study with every run resolved, including the runs of the studies that it includes."""

    title: str
    description: str
    metrics: tuple[str, ...]
    runs: list[NamedRun]
    comparisons: list[tuple[NamedRun, NamedRun]]  # (a run, its baseline)
    quoted: list[Quoted]


def study_names() -> list[str]:
    """Return the names of the project's studies and the installed ones. Each names a rule."""
    folders = (STUDIES, shipped_files() / STUDIES)
    names = sorted({path.stem for folder in folders for path in folder.glob("[!.]*.yaml")})
    for name in names:
        require(
            name.isidentifier() and name not in (*STAGES, "job", "publishing"),
            f"{STUDIES}/{name}.yaml: rename it; use letters, digits and _, and no stage's name",
        )
    return names


def load_study(
    name: str, parameters: Mapping[str, Any], folders: Folders, within: tuple[str, ...] = ()
) -> StudyPlan:
    """Read and resolve a study.

    `parameters` are the dotted values of `params.yaml`, for a study that builds on it. `within`
    names the studies that include this one, to detect a cycle.
    """
    path = STUDIES / f"{name}.yaml"
    if not path.exists() and (shipped_files() / path).exists():
        path = shipped_files() / path
    try:
        require(name not in within, "includes itself; remove it from `include`")
        file = _checked(read_yaml(path), StudyFile)
        included = [load_study(each, parameters, folders, (*within, name)) for each in file.include]
        under = parameters if file.builds_on == "params.yaml" else FIXED_RULES
        entries = list(itertools.islice(_expand({"runs": file.runs}, file.base), _MOST_RUNS + 1))
        require(len(entries) <= _MOST_RUNS, f"has over {_MOST_RUNS} runs; shorten its matrices")
        runs = [run for study in included for run in study.runs]
        runs = _distinct(runs + [_run(entry, under, folders) for entry in entries])
        comparisons = [pair for study in included for pair in study.comparisons]
        comparisons += [pair for sides in file.comparisons for pair in _pairs(runs, *sides)]
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    inherited = tuple(dict.fromkeys(metric for study in included for metric in study.metrics))
    return StudyPlan(
        file.title or name,
        file.description,
        file.metrics or inherited or ("accuracy_per_char", "accuracy_per_word"),
        runs,
        comparisons,
        [row for study in included for row in study.quoted] + list(file.quoted),
    )


def _expand(entry: Entry, inherited: Entry) -> Iterator[Entry]:
    """Yield the runs of an entry: one for each combination of its `matrix` and nested `runs`.

    Inner values override outer ones.
    """
    own = {key: value for key, value in entry.items() if key not in ("matrix", "runs")}
    axes = [
        [{name: value} for value in values] if "." in name else _checked(values, list[Entry], name)
        for name, values in _checked(entry.get("matrix", {}), dict[str, list], "matrix").items()
    ]
    for combination in itertools.product(*axes):
        merged = inherited | own | {k: v for choice in combination for k, v in choice.items()}
        if "runs" not in entry:
            yield merged
        for child in _checked(entry.get("runs", []), list[Entry], "runs"):
            yield from _expand(child, merged)


def _run(entry: Entry, under: Mapping[str, Any], folders: Folders) -> NamedRun:
    overrides = {key: value for key, value in entry.items() if "." in key}
    for key in entry.keys() - overrides.keys() - {*LABELS, "published"}:
        raise InputError(
            f"{key}: unknown key in a run. Allowed: dotted parameters such as svm.C, "
            f"{', '.join(LABELS)}, published, matrix, runs"
        )
    configuration = configure({**under, **overrides}, folders)
    named = labels(configuration) | {key: str(entry[key]) for key in LABELS if key in entry}
    published = _checked(entry.get("published", {}), dict[Metric, float], "published")
    return NamedRun(
        configuration, named, {str(metric): figure for metric, figure in published.items()}
    )


def _distinct(runs: list[NamedRun]) -> list[NamedRun]:
    """Drop repeated runs, and refuse different runs that have the same labels."""
    require(runs, "has no runs; list some under `runs`")
    by_labels: dict[tuple[str, ...], NamedRun] = {}
    for run in runs:
        first = by_labels.setdefault(tuple(run.labels.values()), run)
        require(
            first.configuration == run.configuration,
            f"two different runs are both {run.labels}; give one a `method` or `features` label",
        )
    return list(by_labels.values())


def _pairs(
    runs: list[NamedRun], ours: dict[str, str], base: dict[str, str]
) -> list[tuple[NamedRun, NamedRun]]:
    """Pair each run that has the labels `ours` with the run that has `base` in their place."""
    pairs = [
        (run, baseline)
        for run in runs
        if ours.items() <= run.labels.items()
        for baseline in runs
        if baseline is not run and baseline.labels == run.labels | base
    ]
    require(pairs, f"comparisons: no two runs match {ours} and {base}; check their labels")
    return pairs


def _checked(value: Any, expected: type[Checked], place: str = "") -> Checked:
    try:
        return TypeAdapter(expected).validate_python(value)
    except ValidationError as error:
        problem = error.errors()[0]
        where = ".".join(map(str, ([place] if place else []) + list(problem["loc"])))
        raise InputError(f"{where}: {problem['msg']}") from error
