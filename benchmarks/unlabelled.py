"""CoNLL-2000 chunking with half the training labels hidden: `python -m benchmarks.unlabelled`."""

import tempfile
import zipfile
from dataclasses import replace

import numpy as np

from benchmarks.measuring import DOWNLOADS, ROOT, score, settings_with
from svmcrf.arrays import Bools, offsets_of
from svmcrf.data.sequences import UNKNOWN, Column, Sequences
from svmcrf.io.datasets.catalogue import DATASETS
from svmcrf.io.datasets.fetch import fetch, mirror
from svmcrf.io.readers.options import ReadOptions
from svmcrf.io.readers.read import read
from svmcrf.selection.training import train


def main() -> None:
    archive = zipfile.ZipFile(fetch(DATASETS["conll2000"][0], DOWNLOADS, mirror()))
    with archive, tempfile.TemporaryDirectory() as folder:
        paths = [archive.extract(f"conll2000/{part}.txt", folder) for part in ("train", "test")]
        full, test = (read([path], ReadOptions("conll"))[0] for path in paths)
    template = (ROOT / "workflow" / "templates" / "chunking.txt").read_text()
    settings = settings_with("chain").updated(
        {"features.template": template, "features.min_count": 3}
    )
    kept = np.random.default_rng(0).random(full.items) < 0.5
    ways = {"all": full, "half hidden": _hiding(full, kept), "half dropped": _dropping(full, kept)}
    for name, data in ways.items():
        predicted = train(data, settings).predict(test).strings()
        print(f"{name}: span F1 {score(test, predicted, 'span_f1'):.4f}", flush=True)


def _hiding(data: Sequences, kept: Bools) -> Sequences:
    labels = (*data.truth.values, UNKNOWN)
    codes = np.where(kept, data.truth.codes, len(labels) - 1).astype(np.int32)
    return replace(data, labels=Column(codes, labels))


def _dropping(data: Sequences, kept: Bools) -> Sequences:
    rows, offsets = np.flatnonzero(kept), np.unique(offsets_of(kept)[data.offsets])
    text = {name: column.take(rows) for name, column in data.text.items()}
    return Sequences(offsets, data.numbers[rows], text=text, labels=data.truth.take(rows))


if __name__ == "__main__":
    main()
