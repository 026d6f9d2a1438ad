"""Write segments where `--to` and `-o` say, for `svmcrf tag --segments` and `svmcrf suggest`."""

import sys
from argparse import Namespace
from collections.abc import Iterable
from pathlib import Path

from svmcrf.cli.outputs import destination, files_read, refuse_inputs
from svmcrf.errors import require
from svmcrf.io.readers.source import counted
from svmcrf.io.tracks.writing import SUFFIXES
from svmcrf.storage.atomic import write_text
from svmcrf.tagging.segment_files import label_files, write_segments
from svmcrf.tagging.segmenting import Segmented, SegmentFormat


def check_label_output(arguments: Namespace) -> None:
    """Refuse an `-o` that is neither a folder nor a label file's name, before any work is done."""
    if arguments.output is None or _names_one_file(arguments):
        return
    output = Path(arguments.output)
    require(
        arguments.output != "-" and (output.is_dir() or not output.exists()),
        f"{output}: is not a folder; give -o a folder, or a name that ends in {_suffix(arguments)}",
    )


def segment_format(arguments: Namespace) -> SegmentFormat:
    return arguments.to or "csv"


def write_labels(
    arguments: Namespace, batches: Iterable[list[Segmented]], background: str | None
) -> None:
    """Write the segments to standard output or, with `-o`, to a file for each recording."""
    to = segment_format(arguments)
    if arguments.output is None:
        write_segments(batches, sys.stdout, to, background)
        return
    output, is_one_file = Path(arguments.output), _names_one_file(arguments)
    texts = label_files(batches, to, background)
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


def _suffix(arguments: Namespace) -> str:
    return "." + SUFFIXES[segment_format(arguments)].rpartition(".")[2]


def _names_one_file(arguments: Namespace) -> bool:
    output = Path(arguments.output)
    return output.suffix.lower() == _suffix(arguments) and not output.is_dir()


def _refuse_changes(files: dict[Path, str]) -> None:
    """Refuse to replace a label file that differs, since someone may have corrected it by hand."""
    for path, text in files.items():
        existing = destination(path)
        require(
            not existing.is_file() or existing.read_bytes() == text.encode(),
            f"{path}: exists with other content, which may be corrections, so nothing was written; "
            "give -o another name, or --force to replace it",
        )
