"""Training a CRFsuite model, either with svmcrf's L-BFGS or with python-crfsuite."""

import tempfile
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from svmcrf.arrays import Floats, Ints, offsets_of
from svmcrf.chain.design import Design
from svmcrf.chain.lattice import Lattice
from svmcrf.compat.log import TrainingLog, holdout_scores
from svmcrf.errors import InputError, require
from svmcrf.features.layout import Features, constant_rows
from svmcrf.learners.crfsuite_file import CrfsuiteModel, WeightList, read_crfsuite
from svmcrf.learners.lbfgs import lbfgs
from svmcrf.limits import MAX_WEIGHTS, require_label_count
from svmcrf.tagging.crfsuite_models import SEPARATOR, crfsuite_features
from svmcrf.tagging.feature_dicts import Attributes, Rows, all_attributes

ALGORITHMS = ("lbfgs", "l2sgd", "ap", "averaged-perceptron", "pa", "passive-aggressive", "arow")
# The arguments that our L-BFGS supports, with CRFsuite's defaults. 0 iterations is no limit.
_NATIVE_DEFAULTS = {
    "min_freq": 0.0,
    "all_possible_states": False,
    "all_possible_transitions": False,
    "c1": 0.0,
    "c2": 1.0,
    "max_iterations": 0,
    "period": 10,
    "delta": 1e-5,
}
# These tune CRFsuite's own L-BFGS, so any other value means that CRFsuite must train the model.
_CRFSUITE_SOLVER_DEFAULTS = {
    "num_memories": 6,
    "epsilon": 1e-5,
    "linesearch": "MoreThuente",
    "max_linesearch": 20,
}
# CRFsuite's names for the arguments that sklearn-crfsuite spells differently.
_RENAMED = {
    "min_freq": "feature.minfreq",
    "all_possible_states": "feature.possible_states",
    "all_possible_transitions": "feature.possible_transitions",
    "pa_type": "type",
}


@dataclass(frozen=True)
class LabelledSequences:
    """Non-empty sequences of feature dicts, and one flat list of all their labels."""

    X: list[Any]
    y: list[str]

    @property
    def items(self) -> list[Any]:
        return list(chain.from_iterable(self.X))

    @property
    def offsets(self) -> Ints:
        return offsets_of(list(map(len, self.X)))

    def codes(self, labels: tuple[str, ...]) -> Ints:
        code = {label: place for place, label in enumerate(labels)}
        return np.fromiter(map(code.__getitem__, self.y), np.int32)


def is_native(algorithm: str, options: Mapping[str, Any]) -> bool:
    """Return True if our L-BFGS supports the algorithm and all the given options."""
    asked = (
        name for name, value in options.items() if _CRFSUITE_SOLVER_DEFAULTS.get(name) != value
    )
    return algorithm == "lbfgs" and all(name in _NATIVE_DEFAULTS for name in asked)


def train_natively(
    train: LabelledSequences, dev: LabelledSequences, options: Mapping[str, Any], verbose: bool
) -> tuple[CrfsuiteModel, TrainingLog]:
    """Minimise the loss + c1 |w|_1 + c2 |w|^2, and stop by CRFsuite's rule."""
    given = {
        name: _number(name, options.get(name, usual)) for name, usual in _NATIVE_DEFAULTS.items()
    }
    labels = tuple(map(str, dict.fromkeys(train.y + dev.y)))
    require_label_count(len(labels))
    y, offsets = train.codes(labels), train.offsets
    rows, names = all_attributes(train.items, SEPARATOR)
    if (entry := rows.first_unusable()) is not None:
        raise InputError(
            f"X has the value {rows.values[entry]} for the feature "
            f"{names[rows.columns[entry]]!r}; use a finite number, or leave the feature out"
        )
    states, transitions = _weighted_features(rows, len(names), y, offsets, len(labels), given)
    features = crfsuite_features(labels, tuple(names), states, transitions)
    design = _design(features, offsets, rows.where(rows.values != 0))
    w, log = np.zeros(features.size, np.float32), TrainingLog(features.size, verbose)
    scores = _scores(features, names, dev, w)

    sigma, period = (2 * max(given["c2"], 1e-12)) ** -0.5, int(given["period"])
    limit = int(given["max_iterations"])
    with threadpool_limits(1):  # BLAS's results vary with its threads
        steps = lbfgs(design, y, w, sigma, given["c1"], tolerance=0.0, threads=1)
        losses = [next(steps)[0]]
        for loss, _ in steps:
            losses.append(loss)
            log.add(loss, w, next(scores))
            slow = 0 < period < len(losses) and losses[-1 - period] - loss < given["delta"] * loss
            if slow or (limit and len(log.iterations) >= limit):
                break
    log.close()
    return _without_zeros(labels, names, states, transitions, w), log


def train_by_crfsuite(
    train: LabelledSequences,
    dev: LabelledSequences,
    algorithm: str,
    options: Mapping[str, Any],
    verbose: bool,
    trainer_class: Any,
) -> tuple[CrfsuiteModel, Any]:
    """Train with python-crfsuite, and return the weights and its log parser."""
    import pycrfsuite

    known = pycrfsuite.Trainer(algorithm).params()
    parameters = {}
    for name, value in options.items():
        key = _RENAMED.get(name, name.replace("calibration_", "calibration."))
        require(
            key in known, f"{name} is not an argument of the algorithm {algorithm}; leave it out"
        )
        parameters[key] = value.item() if isinstance(value, np.generic) else value
    trainer = (trainer_class or pycrfsuite.Trainer)(
        algorithm=algorithm, params=parameters, verbose=verbose
    )
    for group, examples in enumerate((train, dev)):
        for sequence, start in zip(examples.X, examples.offsets.tolist(), strict=False):
            trainer.append(sequence, examples.y[start : start + len(sequence)], group)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "model")
        trainer.train(str(path), holdout=1 if dev.X else -1)
        return read_crfsuite(path.read_bytes(), "CRFsuite's model"), trainer.logparser


def _number(name: str, value: Any) -> float:
    try:
        number = float(value)
    except (TypeError, ValueError):
        number = np.nan
    if not (np.isfinite(number) and (number >= 0 or name in ("min_freq", "max_iterations"))):
        raise InputError(f"{name}: {value!r} is not allowed; use a number of at least 0, or None")
    return number


def _design(features: Features, offsets: Ints, rows: Rows) -> Design:
    """Lay out the weights over items that have the constant, and the attributes in `rows`."""
    with np.errstate(over="ignore"):
        attributes = rows._replace(values=rows.values.astype(np.float32))
    return features.empty_design.over(offsets, [constant_rows(int(offsets[-1])), attributes])


def _weighted_features(
    rows: Rows, attributes: int, y: Ints, offsets: Ints, labels: int, given: Mapping[str, float]
) -> tuple[Ints, Ints]:
    """Return the state and transition features that get a weight, as `source * labels + label`.

    As in CRFsuite, a feature counts as seen even if its value is always 0. `min_freq` applies to
    the sum of its values, so by default a feature whose sum is negative gets no weight.
    """

    def wanted(keys: Ints, values: Floats | None, size: int, everything: float) -> Ints:
        if everything or size <= len(keys):
            require(size <= MAX_WEIGHTS, f"{size:,} weights are too many; drop all_possible_states")
            occurs = np.bincount(keys, minlength=size) >= (not everything)
            return np.flatnonzero(occurs & (np.bincount(keys, values, size) >= given["min_freq"]))
        seen, places = np.unique(keys, return_inverse=True)
        return seen[np.bincount(places, values) >= given["min_freq"]]

    states = rows.columns * np.int64(labels) + np.repeat(y, np.diff(rows.starts))
    steps = np.delete(y[:-1] * np.int64(labels) + y[1:], offsets[1:-1] - 1)
    return (
        wanted(states, rows.values, attributes * labels, given["all_possible_states"]),
        wanted(steps, None, labels * labels, given["all_possible_transitions"]),
    )


def _scores(
    features: Features, names: list[str], dev: LabelledSequences, w: Floats
) -> Iterator[Any]:
    """Yield the scores of `w` on the development data, as the solver updates `w` in place."""
    while not dev.X:
        yield {}
    design = _design(features, dev.offsets, Attributes(names, SEPARATOR).rows(dev.items))
    truth = dev.codes(features.labels)
    while True:
        yield holdout_scores(
            features.labels, truth, Lattice.of_weights(design, w).best(), design.offsets
        )


def _without_zeros(
    labels: tuple[str, ...], names: list[str], states: Ints, transitions: Ints, w: Floats
) -> CrfsuiteModel:
    def listed(keys: Ints, values: Floats) -> tuple[Ints, Ints, Floats]:
        return *np.divmod(keys[values != 0], len(labels)), values[values != 0].astype(np.float64)

    sources, targets, values = listed(states, w[: len(states)])
    used, sources = np.unique(sources, return_inverse=True)
    return CrfsuiteModel(
        labels,
        tuple(names[each] for each in used.tolist()),
        WeightList(sources, targets, values),
        WeightList(*listed(transitions, w[len(states) :])),
    )
