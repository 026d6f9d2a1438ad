"""A run's CSV files: results for each item, sequence and group, and the data for `dvc plots`."""

import csv
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from svmcrf.arrays import Floats, Ints
from svmcrf.data.sequences import UNKNOWN, Column
from svmcrf.evaluation.breakdown import confusions
from svmcrf.evaluation.predictions import PooledPredictions
from svmcrf.evaluation.results import Result
from svmcrf.evaluation.tables import csv_cell, csv_text
from svmcrf.evaluation.unit_metrics import by_group, by_sequence
from svmcrf.storage.atomic import replacing, write_text

Cells = Column | Floats | Ints | None  # None is an empty column

_ROWS_AT_ONCE = 50_000


def write_item_files(folder: Path, tested: PooledPredictions) -> None:
    """Write `predictions.csv`, `sequences.csv` and `groups.csv`."""
    data, comparison, rows = tested.data, tested.comparison, tested.rows
    sequence = tested.sequences[tested.owner]
    items: dict[str, Cells] = {
        "fold": tested.fold_numbers[tested.owner],
        "sequence": sequence,
        "position": rows - data.offsets[sequence],
        "label": comparison.truth,
        "predicted": comparison.predicted,
        "confidence": comparison.confidence,
        "file": _taken(data.files, sequence),
        "line": _taken(data.lines, rows),
        "name": _taken(data.names, sequence),
        "group": _taken(data.groups, sequence),
        "time": _taken(data.times, rows),
    }
    _write(folder / "predictions.csv", items, len(rows))

    each = by_sequence(tested)
    origin: dict[str, Cells] = {"fold": tested.fold_numbers, "sequence": tested.sequences}
    origin |= {key: each.names.get(key) for key in ("file", "name", "group")}
    _write(folder / "sequences.csv", {**origin, **each.figures}, len(tested.sequences))

    if groups := by_group(tested):
        columns = {**groups.names, **groups.figures}
        _write(folder / "groups.csv", columns, len(groups.names["group"]))
    else:
        _write(folder / "groups.csv", dict.fromkeys(["group", *each.figures]), 0)


def _taken(entries: Column | Ints | None, places: Ints) -> Cells:
    return None if entries is None else entries.take(places)


def _write(path: Path, columns: Mapping[str, Cells], rows: int) -> None:
    texts = {
        name: np.array(["" if v == UNKNOWN else csv_cell(v) for v in column.values], object)
        for name, column in columns.items()
        if isinstance(column, Column)
    }

    def cells(name: str, part: slice) -> list:
        column = columns[name]
        if column is None:
            return [None] * (part.stop - part.start)
        if isinstance(column, Column):
            return texts[name][column.codes[part]].tolist()
        if column.dtype.kind != "f":
            return column[part].tolist()
        values = column[part].astype(float).round(6)
        return np.where(np.isnan(values), np.array(None), values).tolist()

    with replacing(path) as temporary, temporary.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(columns)
        for first in range(0, rows, _ROWS_AT_ONCE):
            part = slice(first, min(first + _ROWS_AT_ONCE, rows))
            writer.writerows(zip(*(cells(name, part) for name in columns), strict=True))


def write_plot_data(folder: Path, results: Sequence[Result], tested: PooledPredictions) -> None:
    """Write `accuracy.csv`, `training.csv` and `confusion.csv`, which `dvc plots` draws.

    `tested` holds the predictions of the first result.
    """
    accuracy = [
        (fold.number, each.name, fold.metrics["accuracy_per_char"])
        for each in results
        for fold in each.folds
    ]
    training = [
        (iteration, fold.number, value)
        for fold in results[0].folds
        for iteration, value in enumerate(fold.curve.values if fold.curve else (), start=1)
    ]
    confusion = [(*pair, count) for pair, count in confusions(tested.comparison).items()]
    write_text(folder / "accuracy.csv", csv_text(("fold", "method", "accuracy_per_char"), accuracy))
    write_text(folder / "training.csv", csv_text(("iteration", "fold", "value"), training))
    write_text(folder / "confusion.csv", csv_text(("actual", "predicted", "count"), confusion))
