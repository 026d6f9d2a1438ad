"""An estimator with the arguments, methods and attributes of `sklearn_crfsuite.CRF`."""

import os
import tempfile
import warnings
import weakref
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from numbers import Real
from pathlib import Path
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.exceptions import NotFittedError

from svmcrf.compat.training import (
    ALGORITHMS,
    LabelledSequences,
    is_native,
    train_by_crfsuite,
    train_natively,
)
from svmcrf.compat.writing import crfsuite_bytes
from svmcrf.errors import InputError, require
from svmcrf.learners.crfsuite_file import CrfsuiteModel, WeightList
from svmcrf.storage import archive
from svmcrf.storage.atomic import replacing
from svmcrf.tagging.argument_checks import listed
from svmcrf.tagging.crfsuite_models import model_of, open_crfsuite
from svmcrf.tagging.inputs import Input
from svmcrf.tagging.labels import flattened
from svmcrf.tagging.tagger import Tagger

_NOT_FOR_THE_SOLVER = ("algorithm", "verbose", "model_filename", "keep_tempfiles", "trainer_cls")


class _Trained:
    """A trained model's weights, and the objects that are built from them on first use.

    Pickles from earlier releases refer to this class, so its name and module must not change.
    """

    def __init__(self, weights: CrfsuiteModel) -> None:
        self.weights = weights
        self._file: str | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        return _Trained, (self.weights,)

    @cached_property
    def tagger(self) -> Tagger:
        return Tagger(model_of(self.weights))

    @cached_property
    def content(self) -> bytes:
        return crfsuite_bytes(self.weights)

    @cached_property
    def states(self) -> dict[tuple[str, str], float]:
        return self._named(self.weights.states, self.weights.attributes)

    @cached_property
    def transitions(self) -> dict[tuple[str, str], float]:
        return self._named(self.weights.transitions, self.weights.labels)

    @cached_property
    def crfsuite(self) -> Any:
        import pycrfsuite

        tagger = pycrfsuite.Tagger()
        # It opens a file, since bytes in memory might be freed while it still uses them.
        with tempfile.NamedTemporaryFile() as file:
            Path(file.name).write_bytes(self.content)
            tagger.open(file.name)
        return tagger

    def temporary_file(self, keep: bool) -> str:
        if self._file is None:
            with tempfile.NamedTemporaryFile(suffix=".crfsuite", delete=False) as file:
                file.write(self.content)
            self._file = file.name
            if not keep:
                weakref.finalize(self, Path(file.name).unlink, missing_ok=True)
        return self._file

    def predict(self, sequences: list[list[Any]]) -> list[list[str]]:
        return self.tagger.predict(Input(sequences, known_dicts=True))

    def predict_marginals(self, sequences: list[list[Any]]) -> list[list[dict[str, float]]]:
        """Return a dict for each item, with the labels in CRFsuite's order and not sorted."""
        labels, columns = self.weights.labels, np.argsort(self.tagger.label_codes.order)
        return [
            [dict(zip(labels, row, strict=True)) for row in table[:, columns].tolist()]
            for table in self.tagger.predict_marginals(Input(sequences, known_dicts=True))
        ]

    def _named(self, listed: WeightList, sources: tuple[str, ...]) -> dict[tuple[str, str], float]:
        rows = (each.tolist() for each in (listed.sources, listed.labels, listed.values))
        labels = self.weights.labels
        return {(sources[a], labels[b]): value for a, b, value in zip(*rows, strict=True)}


class _MissingModelFile(InputError, FileNotFoundError):
    """Bad input that is also a `FileNotFoundError`, which is what sklearn-crfsuite raises."""


@dataclass(frozen=True)
class ModelFile:
    name: str | None


def _once_trained(get: Callable[[_Trained], Any]) -> Any:
    """Make a property that is None until the estimator has a model."""
    return property(lambda self: (trained := self._trained_or_none()) and get(trained))


@dataclass(eq=False, repr=False)
class CRF(BaseEstimator):
    """A linear-chain CRF on feature dicts, with the interface of `sklearn_crfsuite.CRF`.

    An argument left at None takes CRFsuite's default. svmcrf's own L-BFGS trains the model if it
    supports all the arguments given, and otherwise python-crfsuite does. Predictions are always
    svmcrf's.

    Parameters
    ----------
    algorithm : {"lbfgs", "l2sgd", "ap", "pa", "arow"}, optional
        L-BFGS (the default), SGD, the averaged perceptron, passive-aggressive, or AROW.
    min_freq : float, optional
        An attribute and a label get a weight if the values with which they occur together add up
        to at least this. By default 0.
    all_possible_states : bool, optional
        Give weights to the (attribute, label) pairs that training never saw, too.
    all_possible_transitions : bool, optional
        Give weights to the pairs of labels that training never saw, too.
    c1, c2 : float, optional
        The penalty is c1 |w|_1 + c2 |w|^2. By default c1 is 0 and c2 is 1. Only "lbfgs" takes
        `c1`, and only "lbfgs" and "l2sgd" take `c2`.
    max_iterations : int, optional
        The limit on iterations. "lbfgs" has none by default.
    num_memories : int, optional
        For "lbfgs": how many past steps approximate the inverse Hessian.
    epsilon : float, optional
        The convergence threshold of every algorithm but "l2sgd".
    period : int, optional
        For "lbfgs" and "l2sgd": the number of iterations over which `delta` is measured.
    delta : float, optional
        Training stops once the loss falls by less than this share of itself in `period` iterations.
    linesearch : {"MoreThuente", "Backtracking", "StrongBacktracking"}, optional
        For "lbfgs": the line search.
    max_linesearch : int, optional
        For "lbfgs": the limit on the trials of one line search.
    calibration_eta, calibration_rate : float, optional
        For "l2sgd": the first learning rate to try, and the factor between trials.
    calibration_samples, calibration_candidates, calibration_max_trials : int, optional
        For "l2sgd": how many sequences, candidate rates and trials choose the learning rate.
    pa_type : {0, 1, 2}, optional
        For "pa": no slack variables, PA-I or PA-II.
    c : float, optional
        For "pa": the aggressiveness of PA-I and PA-II.
    error_sensitive : bool, optional
        For "pa": let the loss grow with the square root of the number of wrong labels.
    averaging : bool, optional
        For "pa": average the weights over all updates.
    variance : float, optional
        For "arow": the initial variance of each weight.
    gamma : float, optional
        For "arow": the trade-off between the loss and changes to the weights.
    verbose : bool, default=False
        Print the progress of training.
    model_filename : str or path-like, optional
        A file in CRFsuite's format. `fit` writes it, and an unfitted estimator predicts from it.
    keep_tempfiles : bool, default=False
        Never delete the temporary file that `modelfile` makes.
    trainer_cls : type, optional
        A subclass of `pycrfsuite.Trainer` to train with.

    Attributes
    ----------
    classes_, attributes_ : list of str
        The labels, and the names of the attributes that have weights.
    num_attributes_ : int
        The length of `attributes_`.
    state_features_, transition_features_ : dict
        The weights, by (attribute, label) and by (label, next label).
    size_ : int
        The model's size in bytes, in CRFsuite's format.
    tagger_ : pycrfsuite.Tagger
        CRFsuite's own tagger for the model.
    training_log_ : object
        The record of training, with a dict for each of its `iterations`.
    backend_ : {"native", "crfsuite"}
        Whether svmcrf or python-crfsuite trained the model.
    """

    algorithm: str | None = None
    min_freq: float | None = None
    all_possible_states: bool | None = None
    all_possible_transitions: bool | None = None
    c1: float | None = None
    c2: float | None = None
    max_iterations: int | None = None
    num_memories: int | None = None
    epsilon: float | None = None
    period: int | None = None
    delta: float | None = None
    linesearch: str | None = None
    max_linesearch: int | None = None
    calibration_eta: float | None = None
    calibration_rate: float | None = None
    calibration_samples: int | None = None
    calibration_candidates: int | None = None
    calibration_max_trials: int | None = None
    pa_type: int | None = None
    c: float | None = None
    error_sensitive: bool | None = None
    averaging: bool | None = None
    variance: float | None = None
    gamma: float | None = None
    verbose: bool = False
    model_filename: str | os.PathLike[str] | None = None
    keep_tempfiles: bool = False
    trainer_cls: type | None = None

    _trained = None  # type: _Trained | None
    backend_ = None  # type: str | None
    training_log_ = None  # type: Any

    classes_ = _once_trained(lambda trained: list(trained.weights.labels))
    attributes_ = _once_trained(lambda trained: list(trained.weights.attributes))
    num_attributes_ = _once_trained(lambda trained: len(trained.weights.attributes))
    state_features_ = _once_trained(lambda trained: trained.states)
    transition_features_ = _once_trained(lambda trained: trained.transitions)
    size_ = _once_trained(lambda trained: len(trained.content))
    tagger_ = _once_trained(lambda trained: trained.crfsuite)

    def fit(self, X: Any, y: Any, X_dev: Any = None, y_dev: Any = None) -> Self:
        """Train on sequences of feature dicts.

        Parameters
        ----------
        X : list of lists of dicts
            The features of each sequence's items.
        y : list of lists of str
            The labels of each sequence's items.
        X_dev, y_dev : optional
            Development data in the same form. It is not trained on; its scores after each
            iteration are in `training_log_`.

        Returns
        -------
        self
        """
        require((X_dev is None) == (y_dev is None), "give both X_dev and y_dev, or neither")
        algorithm = "lbfgs" if self.algorithm is None else str(self.algorithm).lower()
        require(
            algorithm in ALGORITHMS,
            f"algorithm: {self.algorithm!r} is unknown; use lbfgs, l2sgd, ap, pa or arow",
        )
        options = {
            name: value
            for name in CRF.__dataclass_fields__
            if (value := getattr(self, name)) is not None and name not in _NOT_FOR_THE_SOLVER
        }
        if isinstance(self.max_iterations, Real) and self.max_iterations < 0:
            warnings.warn(
                f"max_iterations={self.max_iterations} ends training at once, as in CRFsuite; "
                "for no limit, use None",
                stacklevel=2,
            )
        train = _examples(X, y, "")
        require(train.X, "X has no items; give at least one sequence that is not empty")
        dev = LabelledSequences([], []) if X_dev is None else _examples(X_dev, y_dev, "_dev")
        native = self.trainer_cls is None and is_native(algorithm, options)
        weights, self.training_log_ = (
            train_natively(train, dev, options, self.verbose)
            if native
            else train_by_crfsuite(train, dev, algorithm, options, self.verbose, self.trainer_cls)
        )
        self._trained, self.backend_ = _Trained(weights), "native" if native else "crfsuite"
        if self.model_filename is not None:
            with replacing(self.model_filename) as temporary:
                temporary.write_bytes(self._trained.content)
        return self

    def predict(self, X: Any) -> Any:
        """Return the likeliest labels of each sequence.

        Parameters
        ----------
        X : list of lists of dicts
            The features of each sequence's items.

        Returns
        -------
        array of objects
            Each sequence's labels.
        """
        return np.array(self._require_trained().predict(_sequences(X, "X")), dtype=object)

    def predict_single(self, xseq: Any) -> list[str]:
        """Return the likeliest labels of one sequence.

        Parameters
        ----------
        xseq : list of dicts
            The features of each item.

        Returns
        -------
        list of str
        """
        return self._require_trained().predict([_items(xseq, "xseq")])[0]

    def predict_marginals(self, X: Any) -> Any:
        """Return each label's marginal probability at each item of each sequence.

        Parameters
        ----------
        X : list of lists of dicts
            The features of each sequence's items.

        Returns
        -------
        array of objects
            For each sequence, a dict {label: probability} for each item.
        """
        return np.array(self._require_trained().predict_marginals(_sequences(X, "X")), dtype=object)

    def predict_marginals_single(self, xseq: Any) -> list[dict[str, float]]:
        """Return each label's marginal probability at each item of one sequence.

        Parameters
        ----------
        xseq : list of dicts
            The features of each item.

        Returns
        -------
        list of dicts
            {label: probability} for each item.
        """
        return self._require_trained().predict_marginals([_items(xseq, "xseq")])[0]

    def score(self, X: Any, y: Any) -> float:
        """Return the accuracy over all items.

        Parameters
        ----------
        X, y
            As in `fit`.

        Returns
        -------
        float
        """
        test = _examples(X, y, "")
        pairs = zip(test.y, chain(*self.predict(test.X)), strict=True)
        return float(np.mean([truth == guess for truth, guess in pairs]))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model in svmcrf's own format.

        Parameters
        ----------
        path : str or path-like
            The file, which `svmcrf.load` and `svmcrf.Tagger.load` can open.
        """
        archive.save(path, model_of(self._require_trained().weights))

    @property
    def modelfile(self) -> ModelFile:
        """`modelfile.name` is a file in CRFsuite's format: `model_filename`, or a temporary one."""
        if self.model_filename is not None:
            return ModelFile(os.fspath(self.model_filename))
        return ModelFile(
            self._trained.temporary_file(self.keep_tempfiles) if self._trained else None
        )

    def __sklearn_is_fitted__(self) -> bool:
        return self._trained_or_none() is not None

    def _trained_or_none(self) -> _Trained | None:
        """Return the model, which is read from `model_filename` if `fit` has not been called."""
        if self._trained is None and self.model_filename and Path(self.model_filename).exists():
            self._trained = _Trained(open_crfsuite(self.model_filename))
        return self._trained

    def _require_trained(self) -> _Trained:
        if trained := self._trained_or_none():
            return trained
        if self.model_filename:
            raise _MissingModelFile(f"{self.model_filename} is missing; check model_filename")
        raise NotFittedError("this CRF is not fitted; call fit, or give it a model_filename")


def _items(sequence: Any, name: str) -> list[Any]:
    """Return a sequence as a list. An item that is not a dict holds the names of attributes."""
    if type(sequence) is not list:
        prepared = type(sequence).__name__ == "ItemSequence"
        sequence = sequence.items() if prepared else listed(sequence, name, "a list of dicts")
    if set(map(type, sequence)) <= {dict, list}:
        return sequence
    return [list(item) if _holds_names(item) else item for item in sequence]


def _holds_names(item: Any) -> bool:
    return isinstance(item, Collection) and not isinstance(item, Mapping | bytes)


def _sequences(X: Any, name: str) -> list[list[Any]]:
    sequences = listed(X, name, "a list of sequences, each a list of feature dicts")
    return [_items(sequence, f"a sequence of {name}") for sequence in sequences]


def _examples(X: Any, y: Any, suffix: str) -> LabelledSequences:
    X = _sequences(X, f"X{suffix}")
    # CRFsuite takes a string for a label a letter, and bytes for a label in UTF-8.
    y = listed(y, f"y{suffix}", "a list of label lists")
    y = [list(labels) if isinstance(labels, str) else labels for labels in y]
    labels = flattened(y, list(map(len, X)), f"y{suffix}")
    if any(issubclass(kind, bytes) for kind in set(map(type, labels))):
        labels = [label.decode() if isinstance(label, bytes) else label for label in labels]
    for kind in set(map(type, labels)):
        if not issubclass(kind, str):
            raise InputError(f"y{suffix} holds a label of type {kind.__name__}; use strings")
    return LabelledSequences(list(filter(None, X)), labels)
