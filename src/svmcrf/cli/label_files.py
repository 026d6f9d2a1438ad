"""Write a label file for each recording, for the commands that take `-o FOLDER`."""

import sys
from argparse import Namespace
from collections.abc import Callable
from pathlib import Path

from svmcrf.cli.outputs import destination, files_read, refuse_inputs
from svmcrf.errors import require
from svmcrf.io.readers.source import counted
from svmcrf.io.tracks.writing import SUFFIXES
from svmcrf.storage.atomic import write_text


def write_label_files(arguments: Namespace, to: str, make: Callable[[], dict[str, str]]) -> None:
    """Check the output's path, and then write the texts that `make` returns under their names."""
    output = Path(arguments.output)
    suffix = "." + SUFFIXES[to].rpartition(".")[2]
    is_one_file = output.suffix.lower() == suffix and not output.is_dir()
    require(
        is_one_file or (arguments.output != "-" and (output.is_dir() or not output.exists())),
        f"{output}: is not a folder; give -o a folder, or a name that ends in {suffix}",
    )
    texts = make()
    require(
        not is_one_file or len(texts) == 1,
        f"{output}: names one file, and there are {len(texts):,} recordings; give -o a folder",
    )
    files = {output if is_one_file else output / name: text for name, text in texts.items()}
    refuse_inputs(files, "-o", files_read(arguments, {}))
    if not arguments.force:
        _refuse_changes(files)
    for path, text in files.items():
        write_text(path, text)
    written = next(iter(files)) if len(files) == 1 else f"{counted(len(files), 'file')} in {output}"
    print(f"Wrote {written}.", file=sys.stderr)


def _refuse_changes(files: dict[Path, str]) -> None:
    """Refuse to replace a label file that differs, since someone may have corrected it by hand."""
    for path, text in files.items():
        existing = destination(path)
        require(
            not existing.is_file() or existing.read_bytes() == text.encode(),
            f"{path}: exists with other content, which may be corrections, so nothing was written; "
            "give -o another name, or --force to replace it",
        )
