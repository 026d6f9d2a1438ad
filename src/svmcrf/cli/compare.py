"""`svmcrf compare`: the difference between two models, and whether the data can tell."""

import json
import shutil
import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from svmcrf.cli.measuring import read_labelled, tested_on, warn_of_strays
from svmcrf.cli.reading import load_model
from svmcrf.data.sequences import Sequences
from svmcrf.errors import require
from svmcrf.evaluation.headline import headline_metric
from svmcrf.evaluation.metrics import metric_named
from svmcrf.evaluation.model_comparison import compare
from svmcrf.evaluation.shown_metrics import title
from svmcrf.evaluation.tables import Table, fraction
from svmcrf.tagging.files import warn_of_unknown_values


def run(arguments: Namespace) -> None:
    if arguments.metric is not None:
        metric_named(arguments.metric)
    first = load_model(arguments.model_a)
    second = load_model(arguments.model_b)
    if first.reading == second.reading:
        data = other = read_labelled(first, arguments.data, arguments)[0]
        warn_of_unknown_values(second, data)
    else:  # each model reads the columns that it was trained on
        with _rereadable(arguments.data) as paths:
            data, other = (read_labelled(model, paths, arguments)[0] for model in (first, second))
        _require_same_items(data, other)
        data = replace(data, groups=data.groups or other.groups)
    a, b = tested_on(first, data, arguments), tested_on(second, other, arguments)
    warn_of_strays(a)
    metric = arguments.metric or headline_metric(a.comparison, b.comparison)
    found = compare(metric, a.comparison, b.comparison, a)
    if arguments.json:
        print(json.dumps(asdict(found)))
        return
    rows = [
        ["A", arguments.model_a, fraction(found.a)],
        ["B", arguments.model_b, fraction(found.b)],
    ]
    print(Table(["", "model", title(metric)], rows, names=2).text())
    print(f"{found.sentence('A', 'B')}\n{found.caveat}".strip())


@contextmanager
def _rereadable(paths: list[str]) -> Iterator[list[str]]:
    """Yield paths that can be read twice, by copying standard input or a pipe to a file."""
    with TemporaryDirectory() as folder:
        kept = list(paths)
        for at, path in enumerate(paths):
            if path == "-" or Path(path).is_fifo():
                kept[at] = str(Path(folder, f"piped-{at}"))
                source = sys.stdin.buffer if path == "-" else Path(path).open("rb")  # noqa: SIM115
                with source, Path(kept[at]).open("wb") as copy:
                    shutil.copyfileobj(source, copy)
        yield kept


def _require_same_items(a: Sequences, b: Sequences) -> None:
    require(
        np.array_equal(a.offsets, b.offsets),
        f"model A reads {len(a):,} sequences of {a.items:,} items here, and model B "
        f"{len(b):,} of {b.items:,}; give --sequence, so that both read the same",
    )
    require(
        np.array_equal(a.truth.codes, b.truth.coded_as(a.truth.values)),
        "the two models take their labels from different columns; give --label",
    )
