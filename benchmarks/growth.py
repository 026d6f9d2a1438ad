"""A CRF's time and memory as the data grows. The data is generated, so that one size can vary."""

import tracemalloc
from collections.abc import Iterator

import numpy as np
from matplotlib.figure import Figure

from benchmarks.measuring import RESULTS, Growth, score, settings_with, timed
from svmcrf.data.sequences import Column, Sequences
from svmcrf.selection.training import train
from svmcrf.storage.atomic import replacing

USUAL = {"sequences": 1000, "length": 10, "labels": 26}
FACTORS = (1, 3, 10)
COLUMNS = 16
ITERATIONS = 5


def growth() -> Iterator[Growth]:
    _measured(**USUAL)  # imports what it needs
    usual = _measured(**USUAL)
    yield usual
    lines = {}
    for name, size in USUAL.items():
        larger = [_measured(**USUAL | {name: size * factor}) for factor in FACTORS[1:]]
        lines[name] = [usual, *larger]
        yield larger[-1]
    _plot(lines)
    yield _measured(sequences=1, length=1_000_000, labels=USUAL["labels"])


def _measured(sequences: int, length: int, labels: int) -> Growth:
    data = _generated(sequences, length, labels)
    settings = settings_with("chain", optimizer="lbfgs", max_iterations=ITERATIONS)
    training, model = timed(lambda: train(data, settings))
    tagging, (predicted, confidence) = timed(lambda: model.predict_with_confidence(data))
    if not np.isfinite([*model.labeller.history.values, confidence.sum()]).all():
        raise SystemExit(f"{sequences:,} sequences of {length:,} gave results that are not finite")
    tracemalloc.start()  # apart, as tracing takes time; it sees the kernels' arrays too
    train(data, settings).predict_with_confidence(data)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    size = f"{sequences:,} x {length:,} items, {labels} labels"
    return Growth(size, training, tagging, peak / 2**20, score(data, predicted.strings()))


def _generated(sequences: int, length: int, labels: int) -> Sequences:
    """Each label is one of three that follow the last, and has its own cloud of inputs."""
    rng = np.random.default_rng(0)
    y = (np.cumsum(rng.integers(1, 4, sequences * length)) % labels).astype(np.int32)
    centres = rng.standard_normal((labels, COLUMNS), np.float32)
    x = centres[y] + rng.standard_normal((len(y), COLUMNS), np.float32)
    names = tuple(map(str, range(labels)))
    return Sequences(np.arange(sequences + 1) * length, x, labels=Column(y, names))


def _plot(lines: dict[str, list[Growth]]) -> None:
    figure = Figure((9, 3.2), layout="constrained")
    panels = {
        "train_seconds": f"training, {ITERATIONS} iterations (s)",
        "tag_seconds": "tagging, with confidence (s)",
        "megabytes": "peak memory (MB)",
    }
    for axes, (field, title) in zip(figure.subplots(1, 3), panels.items(), strict=True):
        for (name, rows), marker in zip(lines.items(), "os^", strict=True):
            values = [getattr(row, field) for row in rows]
            axes.loglog(FACTORS, values, marker=marker, label=name)
        axes.loglog(FACTORS, np.multiply(FACTORS, values[0]), ":", color="grey", label="linear")
        axes.set(title=title, xlabel="times the usual size")
        axes.set_xticks(FACTORS, map(str, FACTORS))
        axes.set_xticks([], minor=True)
    figure.legend(*axes.get_legend_handles_labels(), loc="outside right center", frameon=False)
    with replacing(RESULTS / "growth.svg") as temporary:
        figure.savefig(temporary, format="svg", metadata={"Creator": None, "Date": None})
