"""The log of native training, with the names that python-crfsuite's log parser uses.

Pickles from earlier releases refer to both classes, so their names and module must not change.
"""

import time
from typing import Any, NamedTuple

import numpy as np

from svmcrf.arrays import Floats, Ints
from svmcrf.kernels import vectors

_SHOWN = {
    "loss": "loss {:.2f}",
    "active_features": "{:,} weights in use",
    "item_accuracy_float": "accuracy {:.4f}",
    "avg_f1": "macro F1 {:.4f}",
}


class LabelScore(NamedTuple):
    """One label's scores on the development data."""

    match: int  # items that have the label and are predicted to
    model: int  # items that are predicted to have it
    ref: int  # items that have it; if there are none, the fields below are None
    precision: float | None
    recall: float | None
    f1: float | None


class TrainingLog:
    """The value of `training_log_`: a dict of figures for each iteration."""

    def __init__(self, weights: int, verbose: bool) -> None:
        self.featgen_num_features = weights
        self.iterations: list[dict[str, Any]] = []
        self.last_iteration: dict[str, Any] | None = None
        self.training_seconds = 0.0
        self._verbose, self._started = verbose, time.perf_counter()

    def add(self, loss: float, w: Floats, scores: dict[str, Any]) -> None:
        before, self.training_seconds = self.training_seconds, time.perf_counter() - self._started
        self.last_iteration = last = {
            "num": len(self.iterations) + 1,
            "loss": loss,
            "feature_norm": vectors.dot(w, w) ** 0.5,
            "active_features": int(np.count_nonzero(w)),
            "time": self.training_seconds - before,
            "scores": {},
            **scores,
        }
        self.iterations.append(last)
        if self._verbose:
            shown = (form.format(last[name]) for name, form in _SHOWN.items() if name in last)
            print(f"iteration {last['num']}: {', '.join(shown)}")

    def close(self) -> None:
        """Print each label's final scores, if training is verbose."""
        if self._verbose and self.last_iteration:
            for label, score in self.last_iteration["scores"].items():
                if score.ref:
                    print(
                        f"{label}: precision {score.precision:.4f}, recall {score.recall:.4f}, "
                        f"F1 {score.f1:.4f}, on {score.ref:,} items"
                    )


def holdout_scores(
    labels: tuple[str, ...], truth: Ints, guess: Ints, offsets: Ints
) -> dict[str, Any]:
    """Score predictions as CRFsuite does: a label that never occurs counts as 0 in averages."""
    right = truth == guess
    counts = [np.bincount(each, minlength=len(labels)) for each in (truth[right], guess, truth)]
    match, model, ref = counts
    shares = match / np.maximum([model, ref, (model + ref) / 2], 0.5)
    rows = zip(labels, np.transpose(counts).tolist(), shares.T.tolist(), strict=True)
    return {
        "scores": {label: LabelScore(*n, *(s if n[2] else [None] * 3)) for label, n, s in rows},
        **dict(
            zip(("avg_precision", "avg_recall", "avg_f1"), shares.mean(1).tolist(), strict=True)
        ),
        "item_accuracy_float": float(right.mean()),
        "instance_accuracy_float": float(np.logical_and.reduceat(right, offsets[:-1]).mean()),
    }
