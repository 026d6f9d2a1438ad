"""`svmcrf tag`: write the input with predictions, or its segments, a batch at a time."""

import sys
import warnings
from argparse import Namespace
from dataclasses import replace

from svmcrf.cli.reading import load_model, read_options
from svmcrf.evaluation.origins import sequence_names
from svmcrf.evaluation.tables import csv_lines
from svmcrf.io.readers.read import stream
from svmcrf.io.readers.texts import Documents
from svmcrf.model.documents import find_spans
from svmcrf.model.segments import Segment, segments
from svmcrf.tagging.files import tag_files, warn_if_unlike


def run(arguments: Namespace) -> None:
    model = load_model(arguments.model)
    options = read_options(arguments, model.reading)
    tag_files(model, arguments.data, options, sys.stdout, arguments.confidence, arguments.threads)


def run_segments(arguments: Namespace) -> None:
    """Write a CSV row for each span, or for each run of one label."""
    model = load_model(arguments.model)
    if arguments.confidence:
        model.require_probabilities()
    options = read_options(arguments, model.reading)
    done = 0  # the documents of earlier batches
    for number, (data, source_lines) in enumerate(stream(arguments.data, options)):
        if not options.time:  # a time column that was only guessed does not set the unit
            if data.times is not None and number == 0:
                hint = f"start and end count items; for times, give --time {options.clock}"
                warnings.warn(hint, stacklevel=1)
            data = replace(data, times=None)
        if number == 0 and data.items:
            warn_if_unlike(model, data)
        rows: list[tuple]
        if isinstance(source_lines, Documents):
            found = find_spans(model, source_lines.documents, arguments.threads)
            rows = [(at, *span) for at, spans in enumerate(found, done) for span in spans]
            done += len(found)
        else:
            names = sequence_names(data).strings()
            rows = [(names[s.sequence], *s[1:]) for s in segments(model, data, arguments.threads)]
        sys.stdout.write(csv_lines(rows if number else [Segment._fields, *rows]))
        sys.stdout.flush()
