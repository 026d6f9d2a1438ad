"""`svmcrf tag`: write the input with predictions, or its segments, a batch at a time."""

import sys
from argparse import Namespace

from svmcrf.cli.label_files import write_label_files
from svmcrf.cli.reading import load_model, read_options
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
    write_label_files(
        arguments, to, lambda: segment_files(model, arguments.data, options, to, arguments.threads)
    )
