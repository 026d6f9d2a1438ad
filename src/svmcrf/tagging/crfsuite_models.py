"""Convert the weights in a CRFsuite file into a `Model`."""

import os
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from svmcrf.arrays import Floats, Ints, offsets_of, require_array
from svmcrf.chain.patterns import Patterns
from svmcrf.errors import InputError, require
from svmcrf.features.layout import Entries, Features
from svmcrf.features.numbers import NumberEncoder
from svmcrf.features.presets import TRANSITION, Block, Scope
from svmcrf.learners.crfsuite_file import MAGIC, CrfsuiteModel, read_crfsuite
from svmcrf.learners.history import History
from svmcrf.learners.linear import Weights
from svmcrf.limits import require_label_count
from svmcrf.model.labeller import Labeller
from svmcrf.model.model import Model
from svmcrf.settings.sections import Settings
from svmcrf.storage.schema import stored

SEPARATOR = ":"
_SETTINGS = Settings().updated(
    {"features.set": "keerthi-2", "features.min_count": 1, "spans.scheme": False}
)


@stored("crfsuite-model")
@dataclass(frozen=True, eq=False)
class CrfsuiteNamed(Model):
    """A model with CRFsuite's attribute names: `{"word": "cat"}` is word:cat, not word=cat."""


@stored("exact-weights")
@dataclass(frozen=True, eq=False)
class ExactWeights(Weights):
    """Weights that are kept and added up in float64, so that the labels equal CRFsuite's."""

    def __post_init__(self) -> None:
        require_array("the weights", self.rest, np.float64, None)
        require(not self.rows.size, "exact weights have no full rows")
        with np.errstate(over="ignore"):
            Weights(self.rows, self.rest.astype(np.float32))  # which checks their size

    @cached_property
    def working(self) -> Floats:
        return self.rest


def separator_of(model: Model) -> str:
    """Return the character between a feature's name and its text in the model's attributes."""
    return SEPARATOR if isinstance(model, CrfsuiteNamed) else "="


def is_crfsuite(path: str | os.PathLike[str]) -> bool:
    """Whether the file starts as CRFsuite's files do, whatever its name."""
    with suppress(OSError), Path(path).open("rb") as file:
        return file.read(len(MAGIC)) == MAGIC
    return False


def open_crfsuite(path: str | os.PathLike[str]) -> CrfsuiteModel:
    try:
        content = Path(path).read_bytes()
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror}); check the path") from error
    return read_crfsuite(content, str(path))


def crfsuite_features(
    labels: tuple[str, ...], attributes: tuple[str, ...], states: Ints, transitions: Ints
) -> Features:
    """Lay out CRFsuite's weights.

    There is one for each `attribute * L + label` in `states`, and then one for each `before * L +
    label` in `transitions`. Both lists must rise.
    """
    require_label_count(count := len(labels))
    sizes = np.append(np.bincount(states // count, minlength=len(attributes)), len(transitions))
    return Features(
        settings=_SETTINGS.features,
        labels=labels,
        numbers=NumberEncoder(len(attributes), attributes, None, None, None),
        text=None,
        pair_text=None,
        bins=None,
        patterns=Patterns.none(count),
        entries=Entries(offsets_of(sizes), np.append(states % count, transitions).astype(np.int32)),
        layout=(Block("numbers", Scope.LABEL), TRANSITION),
        min_count=1,
    )


def model_of(source: CrfsuiteModel) -> Model:
    """Convert CRFsuite's weights. The labels keep CRFsuite's order, which settles ties."""
    keys, values = [], []
    for listed in (source.states, source.transitions):
        key = listed.sources * len(source.labels) + listed.labels
        keys.append(np.sort(key))
        values.append(listed.values[np.argsort(key)])
    features = crfsuite_features(source.labels, source.attributes, *keys)
    no_rows = np.empty((0, len(source.labels)), np.float32)
    weights = ExactWeights(no_rows, np.concatenate(values))
    labeller = Labeller(features, weights, History("CRFsuite", "objective", (), converged=True))
    return CrfsuiteNamed(_SETTINGS, None, labeller, feature_dicts=True)
