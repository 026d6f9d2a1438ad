"""Logistic regression for all labels at once, on a Nystroem approximation of the RBF kernel."""

import warnings
from dataclasses import dataclass
from typing import Annotated

import numpy as np
from annotated_types import Ge, Le

from svmcrf.arrays import Floats, require_array
from svmcrf.blas import one_blas_thread
from svmcrf.data.matrices import Matrix, as_matrix, as_storable, total_variance
from svmcrf.data.sequences import SparseRows
from svmcrf.scorers.base import ABSENT, Decide, FittedItemScorer, Scorer, TrainingSequences
from svmcrf.scorers.kernels import KernelFunction, Landmarks
from svmcrf.scorers.solvers import logistic_regression
from svmcrf.settings.declare import Positive, setting
from svmcrf.storage.schema import stored

_ITERATIONS = 60


@dataclass
class Softmax(Scorer, name="softmax"):
    """The scorer of smooth probabilities: kernel logistic regression, for all labels at once.

    It is multinomial logistic regression on a Nystroem approximation of the RBF kernel. Give it
    to `TwoStage` as `first_stage`.

    Parameters
    ----------
    landmarks : int, default=500
        How many training items approximate the kernel, up to 10,000.
    relative_gamma : float, default=0.5
        The kernel's gamma times the inputs' total variance.
    C : float, default=10.0
        The inverse strength of the L2 penalty. Lower it if the scorer overfits.
    """

    landmarks: Annotated[int, Ge(1), Le(10_000)] = setting(500, "items that span the kernel")
    relative_gamma: Positive = setting(0.5, "the RBF kernel's gamma times the total variance")
    C: Positive = setting(10.0, "the cost of an error: lower it if the scorer overfits")

    def fit(self, train: TrainingSequences) -> "LandmarkMachines":
        from sklearn.exceptions import ConvergenceWarning

        inputs, seen = train.matrix, np.unique(train.codes)
        kernel = KernelFunction("rbf", self.relative_gamma / (total_variance(inputs) or 1.0))
        with one_blas_thread():
            landmarks = Landmarks.fit(inputs, kernel, self.landmarks, train.settings.seed)
            weights = np.zeros((landmarks.whitening.shape[1], len(train.labels)), np.float32)
            bias = np.full(len(train.labels), ABSENT, np.float32)
            bias[seen] = 0
            if len(seen) > 1:
                coordinates = landmarks.coordinates(inputs)
                centre = coordinates.mean(axis=0)
                coordinates -= centre  # uncentred coordinates slow the solver's convergence
                model = logistic_regression(self.C, max_iter=_ITERATIONS)
                with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
                    model.fit(coordinates, train.codes, train.weights)
                fitted = seen[-len(model.coef_) :]  # with two labels, only the second has weights
                weights[:, fitted] = model.coef_.T
                bias[fitted] = model.intercept_ - model.coef_ @ centre
            by_vector = landmarks.whitening @ weights
        return LandmarkMachines(kernel, as_storable(landmarks.vectors), by_vector, bias)


@stored("landmark-machines")
@dataclass(frozen=True, eq=False)
class LandmarkMachines(FittedItemScorer):
    """A fitted `Softmax`, with the decision values f(x) = k(x, vectors) @ weights + bias."""

    kernel: KernelFunction
    vectors: Floats | SparseRows  # float32 (vectors, columns)
    weights: Floats  # float32 (vectors, labels)
    bias: Floats  # float32 (labels,)

    def __post_init__(self) -> None:
        if not isinstance(self.vectors, SparseRows):
            require_array("the landmarks", self.vectors, np.float32, None, None)
        require_array("the labels' biases", self.bias, np.float32, None)
        shape = self.vectors.shape[0], len(self.bias)
        require_array("the landmarks' weights", self.weights, np.float32, *shape)

    @property
    def shape(self) -> tuple[int, int]:
        return self.vectors.shape[1], len(self.bias)

    def decider(self, inputs: Matrix) -> Decide:
        gram = self.kernel.between(inputs, as_matrix(self.vectors))
        return lambda block: gram[block, :].values() @ self.weights + self.bias
