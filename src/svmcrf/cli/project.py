"""The commands for pipeline projects: `svmcrf init` and `svmcrf store`."""

import os
from argparse import Namespace
from pathlib import Path
from typing import Any

from svmcrf.cli.reading import given_reading_flags
from svmcrf.config.params_file import short_params
from svmcrf.errors import require
from svmcrf.io import summary
from svmcrf.io.data_checks import warn_of_suspect_data
from svmcrf.io.paths import data_files
from svmcrf.io.readers.options import ReadOptions
from svmcrf.io.readers.read import read
from svmcrf.model.defaults import defaults_for
from svmcrf.pipeline.housekeeping import clean, damaged_files, project_folders, sizes
from svmcrf.pipeline.project import create_project, installed_from


def run_store(arguments: Namespace) -> None:
    """Print the size of the project's store, and clean or verify it if asked to."""
    folders = project_folders()
    if arguments.clean:
        print(clean(folders))
    print(sizes(folders))
    if arguments.verify:
        damaged = list(damaged_files(folders))
        print("\n".join(f"damaged: {path}" for path in damaged) or "Every file has its hash.")
        require(not damaged, f"damaged files: {len(damaged):,}; a run remakes those that it needs")


def run_init(arguments: Namespace) -> None:
    """Make a project for the user's data or, if none is given, for the paper's experiment."""
    folder, flags = Path(arguments.folder), given_reading_flags(arguments)
    if arguments.data:
        create_project(folder, _params_for(folder, arguments.data, flags))
    else:
        require(not flags, "reading flags describe data files; name the files after the folder")
        create_project(folder)
    print(f"environment.yml and the GitHub workflow install svmcrf from {installed_from()}")
    place = "this folder" if folder == Path() else folder
    print(f"Made a project in {place}. Edit its params.yaml, and run there: snakemake --cores 8")


def _params_for(folder: Path, patterns: list[str], flags: dict[str, Any]) -> str:
    """Return a short `params.yaml`. The data is read first, so a wrong flag makes no project."""
    paths = []
    for pattern in patterns:
        found = data_files(pattern)
        require(found, f"no file matches {pattern!r}; give its path from the current folder")
        paths += found
    data, reading = read(list(dict.fromkeys(paths)), ReadOptions(**flags))
    print("\n".join(summary.describe(data, reading)))
    warn_of_suspect_data(data, reading)

    values = {f"data.{name}": value for name, value in flags.items()}
    located = [_seen_from(folder, pattern) for pattern in patterns]
    values["data.path"] = located if len(located) > 1 else located[0]
    if "intervals" in flags:
        values["data.intervals"] = _seen_from(folder, flags["intervals"])
    return short_params(
        values, is_text=defaults_for(data, reading.tokens)["features.text"] == "words"
    )


def _seen_from(folder: Path, pattern: str) -> str:
    """Rewrite a path or a glob to start at the project's folder, as those of `params.yaml` do.

    An absolute path outside the project stays absolute. A file that is a link is not followed.
    """
    path = Path(pattern)
    relative = Path(os.path.relpath(path.parent.resolve() / path.name, folder.resolve()))
    return pattern if path.is_absolute() and relative.parts[0] == ".." else relative.as_posix()
