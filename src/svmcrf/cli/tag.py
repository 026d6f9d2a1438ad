"""`svmcrf tag`: the input with predictions, a batch at a time."""

import sys
from argparse import Namespace
from collections.abc import Sequence
from typing import TextIO

from svmcrf.cli.reading import load_model, read_options, warn_if_unlike
from svmcrf.io.readers.options import ReadOptions
from svmcrf.io.readers.read import stream
from svmcrf.io.readers.texts import Documents
from svmcrf.model.documents import find_spans, json_line
from svmcrf.model.model import Model


def run(arguments: Namespace) -> None:
    model = load_model(arguments.model)
    options = read_options(arguments, model.reading)
    tag_files(model, arguments.data, options, sys.stdout, arguments.confidence, arguments.threads)


def tag_files(
    model: Model,
    paths: Sequence[str],
    options: ReadOptions,
    output: TextIO,
    confidence: bool = False,
    threads: int = 1,
) -> None:
    """Write the files again with the model's predictions."""
    if confidence:
        model.require_probabilities()
    for batch, (data, echo) in enumerate(stream(paths, options)):
        if not batch and data.items:
            warn_if_unlike(model, data)
        if isinstance(echo, Documents):
            found = find_spans(model, echo.documents, threads)
            output.writelines(map(json_line, echo.documents, found))
        elif confidence:
            output.write(echo.tagged(*model.predict_with_confidence(data, threads)))
        else:
            output.write(echo.tagged(model.predict(data, threads)))
        output.flush()
