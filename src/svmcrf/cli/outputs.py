"""Checks the path of a file that a command will write, before the command does any work."""

import tempfile
from argparse import Namespace
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from svmcrf.cli.reading import given_reading_flags
from svmcrf.errors import InputError, require
from svmcrf.io.inputs import file_identity, file_patterns
from svmcrf.io.paths import matching_files, with_companions
from svmcrf.settings.sections import dotted
from svmcrf.views.encoder_files import own_files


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


def check_output(output: Path, flag: str, inputs: list[str | Path]) -> None:
    """Refuse an output that is one of the inputs under any name, or that cannot be written."""
    is_file = output.is_file() or not output.exists()
    require(is_file and str(output) != "-", f"{output}: is not a file; give {flag} a file's name")
    require(
        not output.exists() or file_identity(output) not in map(file_identity, inputs),
        f"{output}: is one of the inputs; give {flag} another name",
    )
    try:
        folder = next(parent for parent in output.absolute().parents if parent.exists())
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise InputError(
            f"{output}: cannot be written ({error.strerror}); check the folder and its permissions"
        ) from error
