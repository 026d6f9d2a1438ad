"""An adapter that makes any scikit-learn classifier the first stage's scorer."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy.special import logit
from sklearn.base import clone
from sklearn.utils.multiclass import type_of_target

from svmcrf.arrays import Floats, Ints
from svmcrf.data.matrices import Matrix, dense, with_int32_indices
from svmcrf.errors import require
from svmcrf.scorers.base import Decide, FittedItemScorer, Scorer, TrainingSequences
from svmcrf.scorers.machines import LinearMachines
from svmcrf.settings.sections import SvmSettings

_PROBES = 32  # training items that are kept to check that a classifier is linear


@dataclass
class SklearnScorer(Scorer):
    """Scores each label with the classifier's `decision_function`.

    If it has none, `predict_proba` is used, and failing that `predict`.
    """

    classifier: Any
    values: Mapping[str, Any] = field(default_factory=dict)  # the labels as the user gave them

    def __post_init__(self) -> None:
        classifier = self.classifier
        require(
            all(hasattr(classifier, method) for method in ("fit", "predict", "get_params"))
            and not isinstance(classifier, type),
            f"the first stage {classifier!r} is not a scikit-learn classifier; "
            "give an instance of one",
        )
        require(
            getattr(classifier, "decision_function_shape", None) != "ovo",
            f"{classifier!r} does not give one score a label; use decision_function_shape='ovr'",
        )

    def form(self, settings: SvmSettings) -> tuple[bool, bool]:
        return False, not hasattr(self.classifier, "decision_function")

    def fit(self, train: TrainingSequences) -> "FittedSklearnScorer":
        targets, inputs = self._targets(train.labels), train.matrix
        seen = np.unique(train.codes)
        seen = seen[np.argsort(targets[seen])]  # the order of the classifier's columns
        fitted = clone(self.classifier)
        if len(seen) > 1:  # classifiers refuse a single label
            fitted.fit(with_int32_indices(inputs), targets[train.codes])
        probes = inputs[np.arange(0, inputs.shape[0], -(-inputs.shape[0] // _PROBES))]
        return FittedSklearnScorer(fitted, targets, seen, probes, self.form(train.settings)[1])

    def _targets(self, labels: tuple[str, ...]) -> np.ndarray:
        """Return the labels to fit the classifier on.

        These are the user's own values where scikit-learn accepts their type, so that the
        classifier's `class_weight` can name them. Otherwise they are strings.
        """
        values = [self.values.get(label, label) for label in labels]
        numbers = all(isinstance(value, int | float) for value in values)
        if numbers and np.isfinite(values).all() and type_of_target(values) != "continuous":
            return np.array(values)
        return np.array(labels, object)


@dataclass(frozen=True, eq=False)
class FittedSklearnScorer(FittedItemScorer):
    """A fitted scikit-learn classifier. It can be pickled, but only `storable()` can be saved."""

    fitted: Any
    targets: np.ndarray  # each label as the classifier knows it
    seen: Ints  # the index of the label of each of the classifier's output columns
    probes: Matrix  # a few training inputs
    probability: bool

    @property
    def shape(self) -> tuple[int, int]:
        return self.probes.shape[1], len(self.targets)

    def decider(self, inputs: Matrix) -> Decide:
        """Score all inputs in one call, since the classifier manages its own threads."""
        return self._decisions(inputs).__getitem__

    def storable(self) -> LinearMachines:
        """Return plain weights that give the same scores. The classifier must be linear."""
        refusal = (
            f"the first stage {self._name} cannot be saved, as its scores are not a linear "
            "function given by coef_ and intercept_; use a linear classifier or a built-in "
            "first stage, or pickle the estimator"
        )
        linear = hasattr(self.fitted, "coef_") and hasattr(self.fitted, "intercept_")
        require(linear and not self.probability, refusal)
        weights = np.atleast_2d(dense(self.fitted.coef_)).T
        bias = np.broadcast_to(self.fitted.intercept_, (1, weights.shape[1]))
        weights, bias = (_column_per_label(each).astype(np.float32) for each in (weights, bias))
        require(weights.shape == self.shape and len(self.seen) == len(self.targets), refusal)
        weights, bias = (each[:, np.argsort(self.seen)] for each in (weights, bias))
        machines = LinearMachines(weights, bias[0])
        error = np.abs(machines.decider(self.probes)(slice(None)) - self._decisions(self.probes))
        require((error <= 1e-4 * (1 + abs(self.probes) @ abs(weights) + abs(bias))).all(), refusal)
        return machines

    @property
    def _name(self) -> str:
        return type(self.fitted).__name__

    def _decisions(self, inputs: Matrix) -> Floats:
        inputs = with_int32_indices(inputs)
        if len(self.seen) == 1 or inputs.shape[0] == 0:
            known = np.ones((inputs.shape[0], len(self.seen)))
        elif not self.probability:
            known = _column_per_label(
                self.fitted.decision_function(inputs).reshape(inputs.shape[0], -1)
            )
        elif hasattr(self.fitted, "predict_proba"):
            known = self.fitted.predict_proba(inputs)
        else:
            known = self.fitted.predict(inputs)[:, None] == self.targets[self.seen]
        require(
            known.shape[1] == len(self.seen),
            f"{self._name} does not give one score a label; use a classifier that does",
        )
        require(np.isfinite(known).all(), f"{self._name} gave scores that are not finite")
        values = np.zeros((len(known), len(self.targets)))
        if not self.probability:
            values[:] = np.minimum(known.min(axis=1, keepdims=True), -1)
        values[:, self.seen] = known
        return logit(values.clip(0, 1)) if self.probability else values


def _column_per_label(columns: Floats) -> Floats:
    """Expand scikit-learn's single column for two labels, which favours the second, to two."""
    return np.hstack((-columns, columns)) if columns.shape[1] == 1 else columns
