"""Checks the path of a file that a command will write, before the command does any work."""

import os
import tempfile
from argparse import Namespace
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from svmcrf.cli.reading import given_reading_flags
from svmcrf.errors import InputError, require
from svmcrf.io.inputs import file_identity, file_patterns
from svmcrf.io.paths import matching_files, with_companions
from svmcrf.io.readers.formats import READERS
from svmcrf.settings.sections import dotted
from svmcrf.views.encoder_files import own_files

_DATA_SUFFIXES = (
    *(suffix for reader in READERS.values() for suffix in reader.suffixes),
    *(".tsv", ".txt", ".conll", ".conllu", ".ann", ".textgrid", ".edf"),
)


def files_read(arguments: Namespace, settings: Mapping[str, Any]) -> list[str | Path]:
    """Return every file that a command reads, given its flags and its dotted settings."""
    values = {**settings, **dotted({"data": given_reading_flags(arguments)})}
    # On the command line, the setting holds the template's text, and only the flag has its path.
    values["features.template"] = getattr(arguments, "template", None)
    patterns = [*arguments.data, *file_patterns(values)]
    found = (path for pattern in patterns for path in matching_files(pattern) or [pattern])
    files: list[str | Path] = [*with_companions(found)]
    if model := getattr(arguments, "model", None):
        files.append(model)
    if isinstance(encoder := values.get("encoder.name"), str):
        files += own_files(Path(encoder))
    return files


def refuse_inputs(outputs: Iterable[Path], flag: str, inputs: list[str | Path]) -> None:
    """Refuse an output that is one of the inputs under any name."""
    identities = set(map(file_identity, inputs)) - {None}
    for output in outputs:
        require(
            file_identity(destination(output)) not in identities,
            f"{output}: is one of the inputs; give {flag} another name",
        )


def destination(output: Path) -> Path:
    """Return the file that a path will lead to once its missing folders have been made."""
    return Path(os.path.realpath(output))


def check_output(output: Path, flag: str, inputs: list[str | Path]) -> None:
    """Refuse an output that is an input or another data file, or that cannot be written."""
    target = destination(output)
    is_file = target.is_file() or not target.exists()
    require(is_file and str(output) != "-", f"{output}: is not a file; give {flag} a file's name")
    refuse_inputs([output], flag, inputs)
    require(
        not _holds_data(target),
        f"{output}: seems to be a data file, and would be replaced; give {flag} a name of its own",
    )
    try:
        folder = next(parent for parent in output.absolute().parents if parent.exists())
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise InputError(
            f"{output}: cannot be written ({error.strerror}); check the folder and its permissions"
        ) from error


def _holds_data(path: Path) -> bool:
    """Return whether a file is named like data, and is not empty, a model or a report."""
    if not (path.name.lower().removesuffix(".gz").endswith(_DATA_SUFFIXES) and path.is_file()):
        return False
    with path.open("rb") as file:
        start = file.read(64)
    is_model = start.startswith(b"PK") and b"header.json" in start  # the zip's first member
    return bool(start) and not is_model and not start.lstrip().lower().startswith(b"<!doctype html")
