"""How well predicted labels match the true ones. `docs/metrics.md` defines each metric."""

from dataclasses import dataclass

import numpy as np

from svmcrf.arrays import Floats, Ints
from svmcrf.data.sequences import Column
from svmcrf.errors import require
from svmcrf.evaluation.spans import are_span_labels, spans

LOWER_IS_BETTER = frozenset({"average_loss"})


@dataclass(frozen=True)
class LabelScore:
    """One label's share of the result. A ratio with nothing to divide by is 0."""

    label: str
    precision: float
    recall: float
    f1: float
    support: int  # items that truly have the label


def measure(
    truth: Column, predicted: Column, offsets: Ints, span_mode: str = "conlleval"
) -> dict[str, float]:
    """Every metric that applies: `span_f1` only where the labels mark spans."""
    labels, true, guessed = _coded_alike(truth, predicted)
    require(0 < len(true) == offsets[-1], "there is nothing to evaluate; give labelled sequences")
    right = true == guessed
    shares = np.add.reduceat(right, offsets[:-1], dtype=np.int64) / np.diff(offsets)
    metrics = {
        "accuracy_per_char": float(right.mean()),
        "accuracy_per_word": float(shares.mean()),
        "average_loss": float(1 - shares.mean()),
        "sequence_accuracy": float((shares == 1).mean()),
    }
    if are_span_labels(labels):
        wanted, found = spans(labels, (true, guessed), offsets, span_mode)
        metrics["span_f1"] = 2 * len(wanted & found) / max(len(wanted) + len(found), 1)
    return metrics


def per_label(truth: Column, predicted: Column) -> list[LabelScore]:
    """Precision, recall and F1 over items, for each label that is true or predicted, sorted."""
    labels, true, guessed = _coded_alike(truth, predicted)
    support, claimed, right = (
        np.bincount(codes, minlength=len(labels))
        for codes in (true, guessed, true[true == guessed])
    )
    columns = _ratio(right, claimed), _ratio(right, support), _ratio(2 * right, support + claimed)
    return list(map(LabelScore, labels, *(column.tolist() for column in (*columns, support))))


def confusions(truth: Column, predicted: Column) -> dict[tuple[str, str], int]:
    """How many items have each (true label, predicted label) that occurs, sorted."""
    labels, true, guessed = _coded_alike(truth, predicted)
    cells, counts = np.unique(true.astype(np.int64) * len(labels) + guessed, return_counts=True)
    return {
        (labels[cell // len(labels)], labels[cell % len(labels)]): count
        for cell, count in zip(cells.tolist(), counts.tolist(), strict=True)
    }


def _coded_alike(truth: Column, predicted: Column) -> tuple[list[str], Ints, Ints]:
    require(
        len(truth) == len(predicted),
        f"there are {len(truth)} true labels and {len(predicted)} predictions; give one for each",
    )
    labels = sorted({*truth.distinct(), *predicted.distinct()})
    return labels, truth.coded_as(labels), predicted.coded_as(labels)


def _ratio(counts: Ints, totals: Ints) -> Floats:
    return counts / np.maximum(totals, 1)
