"""`svmcrf tag --segments`: a row for each span, or for each run of one label."""

import sys
import warnings
from argparse import Namespace
from dataclasses import replace

from svmcrf.cli.reading import load_model, read_options, warn_if_unlike
from svmcrf.evaluation.origins import sequence_names
from svmcrf.evaluation.tables import csv_lines
from svmcrf.io.readers.read import stream
from svmcrf.io.readers.texts import Documents
from svmcrf.model.documents import find_spans
from svmcrf.model.segments import Segment, segments


def run(arguments: Namespace) -> None:
    model = load_model(arguments.model)
    if arguments.confidence:
        model.require_probabilities()
    options = read_options(arguments, model.reading)
    done = 0  # documents
    for number, (data, echo) in enumerate(stream(arguments.data, options)):
        if not options.time:  # as for --intervals, a time column that was only guessed sets no unit
            if data.times is not None and number == 0:
                hint = f"start and end count items; for times, give --time {options.clock}"
                warnings.warn(hint, stacklevel=1)
            data = replace(data, times=None)
        if number == 0 and data.items:
            warn_if_unlike(model, data)
        rows: list[tuple]
        if isinstance(echo, Documents):
            found = find_spans(model, echo.documents, arguments.threads)
            rows = [(at, *span) for at, spans in enumerate(found, done) for span in spans]
            done += len(found)
        else:
            names = sequence_names(data).strings()
            rows = [(names[s.sequence], *s[1:]) for s in segments(model, data, arguments.threads)]
        sys.stdout.write(csv_lines(rows if number else [Segment._fields, *rows]))
        sys.stdout.flush()
