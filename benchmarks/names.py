"""The study `names`: span F1 on three data sets, from words alone and with frozen encoders.

Each row is what `svmcrf train` does with the training part, or a sample of it, and no settings.
"""

import argparse
import sys
import warnings
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks import names_report
from benchmarks.crfsuite_peer import Trainer, tag
from benchmarks.measuring import DOWNLOADS, score, timed
from benchmarks.names_report import DATASETS, ENCODERS, METHODS, PEER, SHIFTED, SIZES
from svmcrf import ConvergenceWarning
from svmcrf.config.resolve import resolve
from svmcrf.data.sequences import Sequences
from svmcrf.data.spans import spans
from svmcrf.errors import InputError
from svmcrf.features.text import fit_text
from svmcrf.io.datasets.load import DEVELOPMENT, TEST, TRAIN, load_dataset
from svmcrf.model.defaults import defaults_for
from svmcrf.model.model import Model
from svmcrf.model.segments import segments
from svmcrf.model.span_rules import Spans
from svmcrf.selection.training import train
from svmcrf.views.encoder import Encoder

# sklearn-crfsuite's tutorial trains with these.
_CRFSUITE = {"c1": 0.1, "c2": 0.1, "max_iterations": 100, "feature.possible_transitions": True}
_CHOSEN = ("features.text", "crf.sigma", "spans.balance", "spans.temperature")
_BALANCES = np.arange(0, 4.5, 0.5).tolist()
_BINS = 10

Row = dict[str, Any]


@cache
def parts(dataset: str) -> list[Sequences]:
    data = load_dataset(dataset, DOWNLOADS)
    return [data.take(np.flatnonzero(data.folds == fold)) for fold in range(3)]


def encoded(dataset: str, method: str, folder: Path) -> list[Sequences]:
    """The parts through the encoder's view. Its vectors are kept, since they take the most time."""
    if method not in ENCODERS:
        return parts(dataset)
    encoding, viewed = Encoder(ENCODERS[method]).build(parts(dataset)[TRAIN]), []
    for fold, part in enumerate(parts(dataset)):
        layers = "-".join(map(str, encoding.layers))
        path = folder / f"{dataset}-{fold}-{encoding.files.sha256[:12]}-{layers}.npy"
        if not path.exists():
            folder.mkdir(parents=True, exist_ok=True)
            np.save(path.with_suffix(".part.npy"), encoding.vectors(part))
            path.with_suffix(".part.npy").rename(path)
        viewed.append(encoding.joined(part, np.load(path, mmap_mode="r")))
    return viewed


def ours(words: Sequences, fit: Sequences, held: list[Sequences], shifted: bool) -> Row:
    resolved = resolve({}, defaults_for(words, tokens=True))
    seconds, model = timed(lambda: train(fit, resolved.settings, explicit=resolved.explicit))
    row: Row = {key: model.settings.values()[key] for key in _CHOSEN} | {"seconds": seconds}
    row |= _scores(held, [model.predict(part).strings() for part in held])
    row["calibration_error"] = span_calibration_error(model, held[0])
    return row | (rebalanced(model, *held) if shifted else {})


def rebalanced(model: Model, test: Sequences, development: Sequences) -> Row:
    """With the balance that is best on the development part, as a user would write it."""

    def f1(data: Sequences, balance: float) -> float:
        rules = replace(model.labeller.spans or Spans(), balance=balance)
        labels = replace(model.labeller, spans=rules).predict(data, None)
        return score(data, labels.strings(), "span_f1")

    balance = max(_BALANCES, key=lambda each: f1(development, each))
    return {"development_balance": balance, "rebalanced_f1": f1(test, balance)}


def crfsuite(words: Sequences, held: list[Sequences]) -> Row:
    """With the very attributes that svmcrf has under `features.text: names`."""
    features = resolve(
        {"features.text": "names"}, defaults_for(words, tokens=True)
    ).settings.features
    text, _ = fit_text(words, features, features.min_count or 1)

    def items(data: Sequences) -> Iterator[list[list[str]]]:
        rows = text.transform(data)
        names = [f"{column:x}" for column in np.repeat(rows.columns, rows.values.astype(int))]
        ends = np.append(0, np.cumsum(rows.values, dtype=np.int64))[rows.starts].tolist()
        for sequence in data.split(range(data.items)):
            yield [["bias", *names[ends[i] : ends[i + 1]]] for i in sequence]

    trainer = Trainer(items(words), words.split(words.truth.strings()))
    seconds, model = timed(lambda: trainer.fit("lbfgs", _CRFSUITE))
    return {"seconds": seconds} | _scores(held, [tag(model, items(part)) for part in held])


def _scores(held: list[Sequences], labels: list[list[str]]) -> Row:
    names = ("test_f1", "development_f1")
    return {n: score(*each, "span_f1") for n, *each in zip(names, held, labels, strict=True)}


def span_calibration_error(model: Model, data: Sequences) -> float:
    """The mean gap between found spans' confidence and their precision, in bins of equal count."""
    true, found = spans(data.truth, data.offsets), segments(model, data)
    wanted = set(zip(true.first.tolist(), true.end.tolist(), true.types.strings(), strict=True))
    gaps = [
        (each.confidence or 0) - ((first + each.start, first + each.end, each.label) in wanted)
        for each in sorted(found, key=lambda each: each.confidence or 0)
        for first in [int(data.offsets[each.sequence])]
    ]
    return sum(abs(part.sum()) for part in np.array_split(gaps, _BINS)) / max(len(gaps), 1)


def rows(dataset: str, method: str, sizes: list[str], vectors: Path) -> Iterator[Row]:
    viewed, words = encoded(dataset, method, vectors), parts(dataset)[TRAIN]
    order = np.random.default_rng(0).permutation(len(words))
    held = [viewed[TEST], viewed[DEVELOPMENT]]
    for size in sizes:
        shifted = dataset == SHIFTED and size == "all"
        sample = np.sort(order[: None if size == "all" else int(size)])
        if method == PEER:
            row = crfsuite(words.take(sample), held)
        else:
            row = ours(words.take(sample), viewed[TRAIN].take(sample), held, shifted)
        yield {"dataset": dataset, "method": method, "sentences": size} | row


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.names", description=__doc__)
    for name, every in (("datasets", DATASETS), ("methods", METHODS), ("sizes", SIZES)):
        parser.add_argument(f"--{name}", nargs="*", choices=every, default=every)
    parser.add_argument("--vectors", type=Path, default=DOWNLOADS / "vectors", metavar="FOLDER")
    given = parser.parse_args()
    warnings.simplefilter("ignore", ConvergenceWarning)
    for dataset, method in product(given.datasets, given.methods):
        for row in rows(dataset, method, given.sizes, given.vectors):
            print(row, file=sys.stderr, flush=True)
            names_report.record(row)
    names_report.write()


if __name__ == "__main__":
    try:
        main()
    except InputError as error:
        sys.exit(str(error))
