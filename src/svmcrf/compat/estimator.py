"""The arguments, methods and attributes of sklearn-crfsuite's estimator."""

import os
import tempfile
import weakref
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.exceptions import NotFittedError

from svmcrf.compat.training import (
    ALGORITHMS,
    Examples,
    is_native,
    train_by_crfsuite,
    train_natively,
)
from svmcrf.compat.writing import crfsuite_bytes
from svmcrf.errors import InputError, require
from svmcrf.learners.crfsuite_file import CrfsuiteModel, WeightList
from svmcrf.storage import archive
from svmcrf.storage.atomic import replacing
from svmcrf.tagging.crfsuite_models import model_of, open_crfsuite
from svmcrf.tagging.inputs import Input, listed
from svmcrf.tagging.labels import flattened
from svmcrf.tagging.tagger import Tagger

_NOT_FOR_THE_SOLVER = ("algorithm", "verbose", "model_filename", "keep_tempfiles", "trainer_cls")


class _Trained:
    """Weights, and what is made from them on first use."""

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
        with tempfile.NamedTemporaryFile() as file:  # bytes that it was given might be freed first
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
        """Each dict lists the labels in CRFsuite's order, which is not that of the columns."""
        labels, columns = self.weights.labels, np.argsort(self.tagger.label_codes.order)
        return [
            [dict(zip(labels, row, strict=True)) for row in table[:, columns].tolist()]
            for table in self.tagger.predict_marginals(Input(sequences, known_dicts=True))
        ]

    def _named(self, listed: WeightList, sources: tuple[str, ...]) -> dict[tuple[str, str], float]:
        rows = (each.tolist() for each in (listed.sources, listed.labels, listed.values))
        labels = self.weights.labels
        return {(sources[a], labels[b]): value for a, b, value in zip(*rows, strict=True)}


@dataclass(frozen=True)
class ModelFile:
    name: str | None


def _once_trained(get: Callable[[_Trained], Any]) -> Any:
    """An attribute that is None until there is a model."""
    return property(lambda self: (trained := self._found()) and get(trained))


@dataclass(eq=False, repr=False)
class CRF(BaseEstimator):
    """A linear-chain CRF on feature dicts, with the arguments of `sklearn_crfsuite.CRF`.

    None takes CRFsuite's default. The objective is the loss + c1 |w|_1 + c2 |w|^2. L-BFGS is
    svmcrf's own, and whatever that cannot honour is trained by python-crfsuite: see `backend_`.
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
        """Train. The development data is only scored, after each iteration, in `training_log_`."""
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
        train = _examples(X, y, "")
        require(train.X, "X has no items; give at least one sequence that is not empty")
        dev = Examples([], []) if X_dev is None else _examples(X_dev, y_dev, "_dev")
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
        """Each sequence's list of labels, in an array of objects."""
        return np.array(self._required().predict(_sequences(X, "X")), dtype=object)

    def predict_single(self, xseq: Any) -> list[str]:
        return self._required().predict([_items(xseq, "xseq")])[0]

    def predict_marginals(self, X: Any) -> Any:
        """Each sequence's list of {label: probability}, in an array of objects."""
        return np.array(self._required().predict_marginals(_sequences(X, "X")), dtype=object)

    def predict_marginals_single(self, xseq: Any) -> list[dict[str, float]]:
        return self._required().predict_marginals([_items(xseq, "xseq")])[0]

    def score(self, X: Any, y: Any) -> float:
        """The share of items labelled right."""
        test = _examples(X, y, "")
        pairs = zip(test.y, chain(*self.predict(test.X)), strict=True)
        return float(np.mean([truth == guess for truth, guess in pairs]))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a model file of svmcrf's own, for `svmcrf.load`."""
        archive.save(path, model_of(self._required().weights))

    @property
    def modelfile(self) -> ModelFile:
        """`modelfile.name` is a file in CRFsuite's format: `model_filename`, or a temporary one."""
        if self.model_filename is not None:
            return ModelFile(os.fspath(self.model_filename))
        return ModelFile(
            self._trained.temporary_file(self.keep_tempfiles) if self._trained else None
        )

    def __sklearn_is_fitted__(self) -> bool:
        return self._found() is not None

    def _found(self) -> _Trained | None:
        if self._trained is None and self.model_filename and Path(self.model_filename).exists():
            self._trained = _Trained(open_crfsuite(self.model_filename))
        return self._trained

    def _required(self) -> _Trained:
        if trained := self._found():
            return trained
        require(not self.model_filename, f"{self.model_filename} is missing; check model_filename")
        raise NotFittedError("this CRF is not fitted; call fit, or give it a model_filename")


def _items(sequence: Any, name: str) -> list[Any]:
    """As in python-crfsuite, an item that is no dict is a collection of attributes' names."""
    if type(sequence) is not list:
        prepared = type(sequence).__name__ == "ItemSequence"
        sequence = sequence.items() if prepared else listed(sequence, name, "a list of dicts")
    if sequence and isinstance(sequence[0], str | np.ndarray):
        return list(map(list, sequence))
    return sequence


def _sequences(X: Any, name: str) -> list[list[Any]]:
    sequences = listed(X, name, "a list of sequences, each a list of feature dicts")
    return [_items(sequence, f"a sequence of {name}") for sequence in sequences]


def _examples(X: Any, y: Any, suffix: str) -> Examples:
    X = _sequences(X, f"X{suffix}")
    labels = flattened(y, list(map(len, X)), f"y{suffix}")
    for kind in set(map(type, labels)):
        if not issubclass(kind, str):
            raise InputError(f"y{suffix} holds a label of type {kind.__name__}; use strings")
    return Examples(list(filter(None, X)), labels)
