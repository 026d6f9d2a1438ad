"""The CPU time and size of the report on a million generated items, of signals and of text."""

import tempfile
import time
from pathlib import Path

import numpy as np

from svmcrf.arrays import offsets_of
from svmcrf.data.sequences import Column, Sequences
from svmcrf.evaluation.csv_files import write_item_files
from svmcrf.evaluation.metrics import figures
from svmcrf.evaluation.predictions import PooledPredictions, Predictions
from svmcrf.evaluation.report import write_report
from svmcrf.evaluation.results import FoldResult, Result

ITEMS = 10**6
rng = np.random.default_rng(0)


def generated(labels: list[str], run: int, length: int, **inputs) -> PooledPredictions:
    """Runs of random labels, which each stage gets wrong on a tenth of the items."""
    truth = np.repeat(rng.integers(len(labels), size=ITEMS // run, dtype=np.int32), run)
    guesses = (np.where(rng.random(ITEMS) < 0.1, np.roll(truth, 999), truth) for _ in range(2))
    true, *guessed = (Column(codes, tuple(labels)) for codes in (truth, *guesses))
    data = Sequences(offsets_of([length] * (ITEMS // length)), labels=true, **inputs)
    return PooledPredictions(data, [Predictions(np.arange(len(data)), *guessed, rng.random(ITEMS))])


dates = (np.datetime64("2024-01-01T00:00:00") + np.arange(ITEMS)).astype(str).tolist()
signal = {"numbers": rng.random((ITEMS, 6), np.float32), "times": Column.of(dates)}
words = Column(rng.integers(9999, size=ITEMS, dtype=np.int32), tuple(dates[:9999]))
text = {"numbers": np.zeros((ITEMS, 0), np.float32), "text": {"word": words}}
activities = [f"activity {number}" for number in range(12)]
tags = ["O", *(f"{prefix}-{kind}" for prefix in "BI" for kind in range(30))]
for name, tested in {
    "50 recordings": generated(activities, 500, 20_000, **signal),
    "one recording": generated(activities, 20_000, ITEMS, **signal),
    "100,000 sentences": generated(tags, 2, 10, **text),
}.items():
    with tempfile.TemporaryDirectory() as folder:
        report, start = Path(folder, "report.html"), time.process_time()
        result = Result(name, "", "generated", "none", (FoldResult(0, figures(tested.comparison)),))
        write_report(report, [result], tested)
        middle = time.process_time()
        write_item_files(Path(folder), tested)
        print(
            f"{name}: the report takes {middle - start:.1f} s and {report.stat().st_size / 1e6:.2f}"
            f" MB, and the CSV files {time.process_time() - middle:.1f} s"
        )
