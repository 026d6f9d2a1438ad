"""`svmcrf tag`: write predictions, segments or their summary, a batch at a time."""

import sys
from argparse import Namespace

from svmcrf.cli.label_files import check_label_output, segment_format, write_labels
from svmcrf.cli.reading import load_model, read_options
from svmcrf.errors import require
from svmcrf.tagging.files import tag_files
from svmcrf.tagging.segment_files import write_summary
from svmcrf.tagging.segmenting import predict_segments


def run(arguments: Namespace) -> None:
    model = load_model(arguments.model)
    options = read_options(arguments, model.reading)
    tag_files(model, arguments.data, options, sys.stdout, arguments.confidence, arguments.threads)


def run_summary(arguments: Namespace) -> None:
    """Write each label's time and number of segments in each recording."""
    others = {"--segments": arguments.segments, "--confidence": arguments.confidence}
    for flag, given in (others | {"--lag": arguments.lag is not None}).items():
        require(not given, f"--summary writes a table of its own; leave {flag} out")
    model = load_model(arguments.model)
    options = read_options(arguments, model.reading)
    write_summary(model, arguments.data, options, sys.stdout, arguments.threads)


def run_segments(arguments: Namespace) -> None:
    """Write each span, or each run of one label: to standard output, or to label files."""
    model = load_model(arguments.model)
    if arguments.confidence:
        model.require_probabilities()
    options = read_options(arguments, model.reading)
    check_label_output(arguments)
    to = segment_format(arguments)
    batches = predict_segments(model, arguments.data, options, to, arguments.threads)
    write_labels(arguments, batches, options.background)
