"""`svmcrf tag`: the input with predictions, a batch at a time."""

import sys
from argparse import Namespace

from svmcrf.cli.reading import read_options
from svmcrf.data.readers.read import stream
from svmcrf.model.model import Model
from svmcrf.storage import archive


def run(arguments: Namespace) -> None:
    model: Model = archive.load(arguments.model, Model)
    if arguments.confidence:
        model.require_probabilities()
    for data, echo in stream(arguments.data, read_options(arguments, model.reading)):
        if arguments.confidence:
            text = echo.tagged(*model.predict_with_confidence(data, arguments.threads))
        else:
            text = echo.tagged(model.predict(data, arguments.threads))
        sys.stdout.write(text)
        sys.stdout.flush()
