"""`svmcrf tag`: write the input with predictions, or its segments, a batch at a time."""

import sys
from argparse import Namespace
from pathlib import Path

from svmcrf.cli.outputs import files_read
from svmcrf.cli.reading import load_model, read_options
from svmcrf.errors import require
from svmcrf.io.inputs import file_identity
from svmcrf.storage.atomic import write_text
from svmcrf.tagging.files import tag_files
from svmcrf.tagging.segment_files import SegmentFormat, segment_files, write_segments


def run(arguments: Namespace) -> None:
    model = load_model(arguments.model)
    options = read_options(arguments, model.reading)
    tag_files(model, arguments.data, options, sys.stdout, arguments.confidence, arguments.threads)


def run_segments(arguments: Namespace) -> None:
    """Write each span, or each run of one label: to standard output, or a file a recording."""
    model = load_model(arguments.model)
    if arguments.confidence:
        model.require_probabilities()
    options = read_options(arguments, model.reading)
    to: SegmentFormat = arguments.to or "csv"
    if arguments.output is None:
        write_segments(model, arguments.data, options, sys.stdout, to, arguments.threads)
        return
    folder = Path(arguments.output)
    require(
        arguments.output != "-" and (folder.is_dir() or not folder.exists()),
        f"{folder}: is not a folder; give -o a folder's name",
    )
    texts = segment_files(model, arguments.data, options, to, arguments.threads)
    inputs = set(map(file_identity, files_read(arguments, {}))) - {None}
    for path in (folder / name for name in texts):
        require(file_identity(path) not in inputs, f"{path}: is an input; give -o another folder")
    for name, text in texts.items():
        write_text(folder / name, text)
