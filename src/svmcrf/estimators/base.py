"""What the estimators share: everything but their arguments."""

import os
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
from sklearn import exceptions
from sklearn.base import BaseEstimator
from sklearn.utils import InputTags, Tags

from svmcrf.arrays import Floats
from svmcrf.errors import require
from svmcrf.estimators.arguments import (
    Keys,
    arguments_of,
    in_terms_of,
    of_parts,
    written,
)
from svmcrf.estimators.pruning import pruned
from svmcrf.estimators.raw_text import RawText
from svmcrf.estimators.scoring import sequence_scorer
from svmcrf.model.defaults import suggest
from svmcrf.model.inspection import Weight, carried_over, strongest_weights
from svmcrf.model.live import MAX_LAG
from svmcrf.model.model import Label, Model
from svmcrf.model.segments import Segment
from svmcrf.model.training import train
from svmcrf.parts import PARTS
from svmcrf.scorers.base import Scorer
from svmcrf.scorers.class_weights import ClassWeights
from svmcrf.selection.choosing import Choice
from svmcrf.settings.checking import check_values
from svmcrf.settings.compatible import warn_of_unread
from svmcrf.settings.declare import Part
from svmcrf.settings.resolve import Resolved
from svmcrf.settings.sections import Settings
from svmcrf.storage import archive
from svmcrf.tagging.inputs import DICTS, TOKENS, Input, listed, require_count
from svmcrf.tagging.labels import flattened, item_weights, named
from svmcrf.tagging.live import LiveTagger
from svmcrf.tagging.tagger import Tagger
from svmcrf.views.base import ItemView


@dataclass(eq=False, repr=False, kw_only=True)
class SequenceEstimator(RawText, BaseEstimator):
    """`docs/python.md` describes the forms of `X` and `y`, and every argument."""

    _keys: ClassVar[Keys]
    __metadata_request__fit: ClassVar = {"groups": True}
    parts: Sequence[Part] | None = None
    threads: int = 1
    progress: bool = False

    if TYPE_CHECKING:  # `taking` makes the real one

        def __init__(self, **arguments: Any) -> None: ...

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Train. `groups` has an entry a sequence; `select` and `cross_fit` keep groups whole."""
        return self._fit(X, y, groups)

    def _fit(self, X: Any, y: Any, groups: Any, sample_weight: Any = None) -> Self:
        require_count("threads", self.threads)
        values = written(self.get_params(deep=False), self._keys) | of_parts(self.parts)
        with self._in_its_terms():
            given, candidates = check_values(values)
        source = Input(X)
        require(
            source.form != DICTS or "features.min_count" not in candidates,
            "min_count: feature dicts are counted before selection; use GridSearchCV for it",
        )
        for name in ("text", "template") if source.form == DICTS else ():
            require(
                values.get(f"features.{name}", "categories") == "categories",
                f"{name}: feature dicts are used as they are, so this would do nothing; leave it "
                "out, or give lists of tokens or data frames, from which it makes the features",
            )
        labels, originals = named(flattened(y, source.lengths))
        data = source.for_training(given.get("features.min_count", 1))
        data = replace(data, labels=labels, groups=_groups(groups, source))
        suited = suggest(data, tokens=source.form == TOKENS)
        if sample_weight is not None:
            data = replace(data, weights=item_weights(sample_weight, source.lengths))
            suited |= ClassWeights.implied()
        choices: list[Choice] = []
        with self._in_its_terms():
            resolved = self._resolve(values, suited)
            of_a_part = of_parts(self.parts)
            warn_of_unread([key for key in resolved.unread if key in of_a_part], resolved.settings)
            model = train(
                data,
                resolved.settings,
                resolved.candidates,
                self.threads,
                self.progress,
                scorer=self._scorer(originals),
                start=self._start(resolved.settings),
                explicit=resolved.explicit,
                show=choices.append,
            )
        self.choices_ = [each for each in choices if each.trials or each.notes]
        classes = tuple(originals[label] for label in model.labels)
        model = replace(
            model,
            reading=source.reading(data),
            label_values=None if set(map(type, classes)) == {str} else classes,
            feature_dicts=source.form == DICTS,
        )
        return self._adopt(pruned(model))

    def predict(self, X: Any, *, fixed: Any = None, forbidden: Any = None) -> list[list[Any]]:
        """The best labels of each sequence.

        `fixed` is shaped like `y`, with None where the label is free. `forbidden` lists the
        (label, next label) pairs that must not occur.
        """
        return self._fitted().predict(X, fixed=fixed, forbidden=forbidden, threads=self._threads)

    def predict_n_best(
        self, X: Any, n: int, *, fixed: Any = None, forbidden: Any = None
    ) -> list[list[tuple[list[Any], float]]]:
        """Each sequence's `n` best labellings, exactly, as (labels, value) with the best first.

        The value is a CRF's probability, given any constraints, or another learner's score.
        """
        tagger = self._fitted()
        return tagger.predict_n_best(X, n, fixed=fixed, forbidden=forbidden, threads=self._threads)

    def predict_segments(self, X: Any) -> list[list[Segment]]:
        """Each sequence's spans or runs, as (sequence, start, end, label, confidence)."""
        return self._fitted().predict_segments(X, threads=self._threads)

    def tag(self, texts: Any) -> list[Any]:
        """The spans in a string, or a list of them for each of many.

        A span is a named tuple (start, end, label, confidence), and is `text[start:end]`.
        """
        return self._fitted().tag(texts, threads=self._threads)

    def live(self, lag: int, *, confidence: bool = False) -> LiveTagger:
        """A tagger that answers each item at most `lag` items after it is pushed."""
        whole = isinstance(lag, int | np.integer) and not isinstance(lag, bool)
        require(whole and 0 <= lag <= MAX_LAG, f"lag: use a whole number from 0 to {MAX_LAG:,}")
        return LiveTagger(self._fitted(), lag, confidence)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The share of items labelled right. `sequence_scorer` has the other metrics."""
        if sample_weight is None:
            return sequence_scorer("accuracy_per_char")(self, X, y)
        predicted = self.predict(X)
        lengths = list(map(len, predicted))
        pairs = zip(flattened(y, lengths), chain.from_iterable(predicted), strict=True)
        right, known = np.transpose([(true == guess, true is not None) for true, guess in pairs])
        return float(np.average(right, weights=item_weights(sample_weight, lengths) * known))

    def strongest_weights(self, n: int = 20) -> list[Weight]:
        """The `n` largest weights by size, each a named tuple (attribute, labels, value)."""
        require_count("n", n)
        model = self._fitted().model
        values = dict(zip(model.labels, self._tagger.label_codes.values, strict=True))
        return [
            weight._replace(labels=tuple(map(values.get, weight.labels)))
            for weight in strongest_weights(model.labeller, n)
        ]

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write one file, with no pickle, for `svmcrf.load` and the command line."""
        model = self._storable(self._fitted().model)
        for label in self.classes_:
            require(
                type(label) in Label.__args__ and label not in (np.inf, -np.inf),
                f"the label {label!r} cannot be saved; use strings, finite numbers or bools",
            )
        archive.save(path, model)

    def __sklearn_tags__(self) -> Tags:
        """`X` is a list of sequences, and `y` a list of label lists."""
        tags = super().__sklearn_tags__()
        tags.input_tags = InputTags(two_d_array=False, string=True, dict=True, allow_nan=True)
        tags.target_tags.required = True
        return tags

    @property
    def _threads(self) -> int:
        """The threads for predicting. Only `fit` refuses a count below 1."""
        return max(1, int(self.threads))

    def _in_its_terms(self) -> AbstractContextManager[None]:
        return in_terms_of(self._keys, self.get_params(deep=False))

    @classmethod
    def _arguments_for(cls, settings: Settings) -> dict[str, Any]:
        """The arguments that give these settings."""
        check_values(settings.values())  # a file may hold anything
        used = (part for part in PARTS.values() if part.is_used(settings))
        parts = [part.of(settings) for part in used if not issubclass(part, Scorer)]
        parts = [part for part in parts if part != type(part)() or isinstance(part, ItemView)]
        return arguments_of(settings, cls._keys) | {"parts": parts or None}

    def _resolve(self, written: dict[str, Any], suited: dict[str, Any]) -> Resolved:
        """The settings to train with, from the arguments and from what suits the data."""
        raise NotImplementedError

    def _scorer(self, labels: dict[str, Any]) -> Scorer | None:
        """One that no setting can name."""
        return None

    def _storable(self, model: Model) -> Model:
        return model

    def _start(self, settings: Settings) -> Callable[..., Floats] | None:
        if not getattr(self, "warm_start", False):
            return None
        require(
            settings.crf.learner == "crf" and settings.crf.backend == "native",
            "warm_start needs the CRF's own solvers; turn it off, or change learner or backend",
        )
        return partial(carried_over, self._model.labeller) if hasattr(self, "_model") else None

    def _adopt(self, model: Model) -> Self:
        self._model, self._tagger = model, Tagger(model)
        self.classes_ = self._tagger.classes_
        self.history_ = model.labeller.history
        self.settings_ = self._arguments_for(model.settings)
        return self

    def _fitted(self) -> Tagger:
        if not hasattr(self, "_model"):
            raise exceptions.NotFittedError(
                f"this {type(self).__name__} is not fitted; call fit, or svmcrf.load"
            )
        return self._tagger


class ProbabilisticEstimator(SequenceEstimator):
    def predict_marginals(
        self, X: Any, *, fixed: Any = None, forbidden: Any = None
    ) -> list[Floats]:
        """For each sequence, P(label) as (items, labels), in the order of `classes_`."""
        tagger = self._fitted()
        if not tagger.model.settings.gives_probabilities:
            with self._in_its_terms():
                tagger.model.require_probabilities()
        return tagger.predict_marginals(X, fixed=fixed, forbidden=forbidden, threads=self._threads)


def _groups(groups: Any, source: Input) -> Any:
    if groups is None:
        return None
    groups = listed(groups, "groups", "a list with an entry a sequence")
    require(
        len(groups) == len(source.lengths),
        f"X has {len(source.lengths)} sequences and groups has {len(groups)}; give one for each",
    )
    return named([groups[place] for place in source.places], "groups")[0]
