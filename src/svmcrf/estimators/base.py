"""The methods that `CRF`, `StructuredSVM` and `TwoStage` share."""

import os
import warnings
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from copy import copy
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import Any, ClassVar, Self, get_args

import numpy as np
from sklearn import exceptions
from sklearn.base import BaseEstimator
from sklearn.utils import InputTags, Tags

from svmcrf.active_learning.in_memory import Suggestion, suggest_from
from svmcrf.arrays import Floats
from svmcrf.config.checking import check_section, check_values
from svmcrf.config.parts import PARTS
from svmcrf.config.project import EvaluateSection
from svmcrf.config.resolve import Resolved
from svmcrf.data.documents import line_breaks_for
from svmcrf.data.sequences import Sequences
from svmcrf.data.span_aligner import CharacterSpan, SpanAligner
from svmcrf.data.tokenisers import Tokeniser
from svmcrf.errors import InputError, require
from svmcrf.estimators.arguments import (
    Keys,
    arguments_of,
    errors_naming_arguments,
    explicit_settings,
    part_settings,
)
from svmcrf.estimators.model_selection import sequence_scorer
from svmcrf.estimators.pruning import pruned
from svmcrf.evaluation.label_summary import LabelSummary
from svmcrf.evaluation.record import evaluation_record
from svmcrf.model.defaults import defaults_for
from svmcrf.model.evaluating import predictions_on
from svmcrf.model.importance import explanation, input_importance
from svmcrf.model.inspection import Weight, carried_over, strongest_weights
from svmcrf.model.live import MAX_LAG
from svmcrf.model.model import Label, Model
from svmcrf.model.segments import Segment
from svmcrf.scorers.base import Scorer
from svmcrf.scorers.class_weights import ClassWeights
from svmcrf.selection.search import Choice
from svmcrf.selection.training import train
from svmcrf.settings.compatible import warn_of_unread
from svmcrf.settings.declare import Part
from svmcrf.settings.sections import Choose, Settings
from svmcrf.storage import archive
from svmcrf.tagging.argument_checks import listed, require_count, strings
from svmcrf.tagging.forms import DICTS, TOKENS
from svmcrf.tagging.inputs import Input
from svmcrf.tagging.labels import flattened, item_weights, named
from svmcrf.tagging.live import LiveTagger
from svmcrf.tagging.tagger import Tagger
from svmcrf.views.base import ItemView


class SequenceEstimator(BaseEstimator):
    """Base class of the estimators. Each subclass is a dataclass of its constructor arguments."""

    _keys: ClassVar[Keys]
    __metadata_request__fit: ClassVar = {"groups": True}
    parts: Sequence[Part] | None
    threads: int
    progress: bool

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Train on labelled sequences.

        Parameters
        ----------
        X : list of sequences
            Each is a 2-D array, a sparse matrix, a data frame, a list of tokens or a list of
            feature dicts. All must have the same form.
        y : list of lists
            The labels of each sequence's items. None marks an item with no label.
        groups : list, optional
            Each sequence's group, such as its writer or patient. Validation never splits a group.

        Returns
        -------
        self
        """
        return self._fit(X, y, groups)

    def fit_spans(
        self, texts: Any, spans: Any, groups: Any = None, *, tokeniser: Tokeniser = "fine"
    ) -> Self:
        """Train on raw texts with labelled spans, for use with `tag`.

        Settings are chosen as `svmcrf train` chooses them, unless `parts` has a `Choose`.

        Parameters
        ----------
        texts : list of str
            The training texts.
        spans : list of lists
            Each text's spans, as (start, end, label) in characters, or as dicts with those keys.
        groups : list, optional
            Each text's group. Validation never splits a group.
        tokeniser : {"fine", "words", "spaces", "characters"}, default="fine"
            How texts are cut into tokens. The model keeps this choice.

        Returns
        -------
        self
        """
        names = get_args(Tokeniser)
        require(tokeniser in names, f"tokeniser: {tokeniser!r} is unknown; use {', '.join(names)}")
        texts, spans = strings(texts), listed(spans, "spans", "a list of spans for each text")
        require(
            len(texts) == len(spans),
            f"texts has length {len(texts)} and spans has {len(spans)}; give a list for each text",
        )
        aligner, documents = SpanAligner(tokeniser), []
        for index, (text, text_spans) in enumerate(zip(texts, spans, strict=True)):
            place = f"spans[{index}]"
            marked = listed(text_spans, place, "a list of (start, end, label)")
            try:
                parsed = [CharacterSpan.of(span, text) for span in marked]
            except InputError as error:
                raise InputError(f"{place}: {error}") from error
            documents.append(aligner.document(text, parsed, place))
        for report in aligner.finish():
            warnings.warn(report, stacklevel=2)
        line_breaks = line_breaks_for(documents)
        documents = [(each.parts(line_breaks) or [each])[0] for each in documents]
        trained = copy(self)  # so that the user's `parts` stays as it was given
        if not any(isinstance(part, Choose) for part in self.parts or ()):
            trained.parts = [Choose(effort="normal", metric="span_f1"), *(self.parts or ())]
        trained.fit([each.words for each in documents], [each.tags for each in documents], groups)
        self.__dict__.update(vars(trained), parts=self.parts)
        model = self._fitted().model
        assert model.reading is not None  # `fit` sets it for lists of tokens
        reading = replace(model.reading, format="jsonl", label=None, tokeniser=tokeniser)
        return self._set_model(replace(model, reading=replace(reading, line_breaks=line_breaks)))

    def _fit(self, X: Any, y: Any, groups: Any, sample_weight: Any = None) -> Self:
        require_count("threads", self.threads)
        values = explicit_settings(self.get_params(deep=False), self._keys) | part_settings(
            self.parts
        )
        with self._errors_naming_arguments():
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
        data_defaults = defaults_for(data, tokens=source.form == TOKENS)
        if sample_weight is not None:
            data = replace(data, weights=item_weights(sample_weight, source.lengths))
            data_defaults |= ClassWeights.implied()
        choices: list[Choice] = []
        with self._errors_naming_arguments():
            resolved = self._resolve(values, data_defaults)
            part_keys = part_settings(self.parts)
            warn_of_unread([key for key in resolved.unread if key in part_keys], resolved.settings)
            model = train(
                data,
                resolved.settings,
                resolved.candidates,
                self.threads,
                self.progress,
                scorer=self._scorer(originals),
                start=self._start(resolved.settings),
                explicit=resolved.explicit,
                needs_first_stage=self._needs_first_stage,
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
        return self._set_model(pruned(model))

    def predict(self, X: Any, *, fixed: Any = None, forbidden: Any = None) -> list[list[Any]]:
        """Return the best labels of each sequence.

        Parameters
        ----------
        X : list of sequences
            In the form that the model was trained on.
        fixed : list of lists, optional
            For each item, the label that it must have, or None where it is free.
        forbidden : list of pairs, optional
            The (label, next label) pairs that must not occur.

        Returns
        -------
        list of lists
            A label for each item.
        """
        return self._fitted().predict(X, fixed=fixed, forbidden=forbidden, threads=self._threads)

    def predict_n_best(
        self, X: Any, n: int, *, fixed: Any = None, forbidden: Any = None
    ) -> list[list[tuple[list[Any], float]]]:
        """Return exactly the `n` best labellings of each sequence.

        Parameters
        ----------
        X, fixed, forbidden
            As in `predict`.
        n : int
            How many labellings to return, up to 100,000.

        Returns
        -------
        list of lists
            Each sequence's (labels, value) pairs, with the best first. The value is a CRF's
            probability, given any constraints, or another learner's score.
        """
        tagger = self._fitted()
        return tagger.predict_n_best(X, n, fixed=fixed, forbidden=forbidden, threads=self._threads)

    def predict_segments(self, X: Any) -> list[list[Segment]]:
        """Return each sequence's spans, or its runs of one label if the labels mark no spans.

        Parameters
        ----------
        X : list of sequences
            In the form that the model was trained on.

        Returns
        -------
        list of lists
            Named tuples (sequence, start, end, label, confidence). They count items, or seconds
            for what `read_recordings` gave, and `end` is excluded. `confidence` is None if the
            model gives no probabilities.
        """
        return self._fitted().predict_segments(X, threads=self._threads)

    def predict_summary(self, X: Any, *, rate: float | None = None) -> list[LabelSummary]:
        """Return the totals of each label in each sequence, as `svmcrf tag --summary` does.

        Parameters
        ----------
        X : list of sequences
            In the form that the model was trained on.
        rate : float, optional
            Items per second, so that times are in seconds and not in items. The default is the
            `--rate` that the model was trained with, if any. Recordings have their own.

        Returns
        -------
        list
            Named tuples (sequence, label, duration, share, segments, mean_duration, first_start).
        """
        return self._fitted().predict_summary(X, rate=rate, threads=self._threads)

    def tag(self, texts: Any) -> list[Any]:
        """Return the spans in raw text, for a model that reads only words.

        Parameters
        ----------
        texts : str or list of str
            One text, which gives a list of spans, or many, which give a list for each.

        Returns
        -------
        list
            A span is a named tuple (start, end, label, confidence), and is `text[start:end]`.
        """
        return self._fitted().tag(texts, threads=self._threads)

    def live(self, lag: int, *, confidence: bool = False) -> LiveTagger:
        """Return a tagger for a sequence whose items are still arriving.

        Parameters
        ----------
        lag : int
            How many later items the label of an item may wait for.
        confidence : bool, default=False
            Whether to answer with (label, confidence) pairs instead of labels.

        Returns
        -------
        LiveTagger
            Its `push(items)` returns the labels that are now due, and `finish()` the rest.
        """
        whole = isinstance(lag, int | np.integer) and not isinstance(lag, bool)
        require(whole and 0 <= lag <= MAX_LAG, f"lag: use a whole number from 0 to {MAX_LAG:,}")
        return LiveTagger(self._fitted(), lag, confidence)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Return the accuracy over labelled items. `svmcrf.sequence_scorer` has other metrics.

        Parameters
        ----------
        X, y
            As in `fit`.
        sample_weight : list, optional
            For each sequence, one weight, or a list with a weight for each item.

        Returns
        -------
        float
        """
        if sample_weight is None:
            return sequence_scorer("accuracy_per_char")(self, X, y)
        predicted = self.predict(X)
        lengths = list(map(len, predicted))
        pairs = zip(flattened(y, lengths), chain.from_iterable(predicted), strict=True)
        right, known = np.transpose([(true == guess, true is not None) for true, guess in pairs])
        return float(np.average(right, weights=item_weights(sample_weight, lengths) * known))

    def strongest_weights(self, n: int = 20) -> list[Weight]:
        """Return the chain's largest non-zero weights, by absolute value.

        Parameters
        ----------
        n : int, default=20
            How many weights to return at most.

        Returns
        -------
        list
            Named tuples (attribute, labels, value), where `labels` holds one label, a transition
            or a longer pattern.
        """
        require_count("n", n)
        model = self._fitted().model
        values = dict(zip(model.labels, self._tagger.label_codes.values, strict=True))
        return [
            weight._replace(labels=tuple(map(values.get, weight.labels)))
            for weight in strongest_weights(model.labeller, n)
        ]

    def evaluate(
        self,
        X: Any,
        y: Any,
        groups: Any = None,
        *,
        rate: float | None = None,
        background: Any = None,
        tolerance: float | None = None,
        span_mode: str = "conlleval",
    ) -> dict[str, Any]:
        """Measure the model on labelled sequences.

        Parameters
        ----------
        X, y, groups
            As in `fit`, but data that the model was not trained on.
        rate : float, optional
            Items per second, so that times are in seconds and not in items. The default is the
            `--rate` that the model was trained with, if any. Recordings have their own.
        background : label, optional
            The label between events, which the edit error and the boundaries leave out. By default
            it is the one with which the training files were read.
        tolerance : float, optional
            How far a boundary may be from the true one. By default it is a quarter of the median
            true segment.
        span_mode : {"conlleval", "strict"}, default="conlleval"
            "strict" counts only well-formed spans.

        Returns
        -------
        dict
            What `svmcrf evaluate --json` prints, with labels as strings: every metric, the
            `headline` with its 95% interval, the `thresholds` of confidence, and breakdowns.
        """
        model, data = self._fitted().model, self._labelled(X, y, groups, rate)
        given = check_section("evaluate", {"span_mode": span_mode, "tolerance": tolerance})
        options = EvaluateSection(**given)
        name = model.background if background is None else str(background)
        require(
            background is None or name in (*model.labels, *data.truth.values),
            f"background: {background!r} is not among the labels; check its spelling",
        )
        tested = predictions_on(
            model, data, options.span_mode, name, options.tolerance, self._threads
        )
        return evaluation_record(tested)

    def explain(
        self, X: Any, y: Any, groups: Any = None, *, metric: str | None = None
    ) -> dict[str, Any]:
        """Measure how much the model relies on each input column, by shuffling it.

        Parameters
        ----------
        X, y, groups
            As in `fit`, but data that the model was not trained on.
        metric : str, optional
            By default span F1 if the labels mark spans, and otherwise accuracy.

        Returns
        -------
        dict
            What `svmcrf explain --json` prints. `importance` lists each input with the metric's
            `drop` and its 95% interval from `low` to `high`, the largest first. `features` lists
            the strongest features of text for each span type or label.
        """
        model, data = self._fitted().model, self._labelled(X, y, groups)
        found = input_importance(model, data, metric, self._threads, background=model.background)
        return explanation(model, found)

    def suggest(
        self, X: Any, y: Any = None, *, budget: int, stretch: int | None = None
    ) -> list[Suggestion]:
        """Choose what to label next: whole records of text, or stretches of recordings.

        Parameters
        ----------
        X : list of sequences, or list of str
            The pool, in the form that the model was trained on, or as raw texts.
        y : list of lists, optional
            The labels that the pool already has, with None for an item that has none.
        budget : int
            The most tokens or items to choose.
        stretch : int, optional
            The items in a stretch of a recording. By default, twice the budget's square root.

        Returns
        -------
        list
            Named tuples (sequence, start, end, labels), each of which stands for
            `X[sequence][start:end]`. The labels are the model's or, for raw text, its spans.
        """
        return suggest_from(self._fitted(), X, y, budget, stretch, self._threads)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model to one file, which holds no pickle.

        Parameters
        ----------
        path : str or path-like
            The file. `svmcrf.load`, `svmcrf.Tagger.load` and the command line can open it.
        """
        model = self._storable(self._fitted().model)
        for label in self.classes_:
            require(
                type(label) in Label.__args__ and label not in (np.inf, -np.inf),
                f"the label {label!r} cannot be saved; use strings, finite numbers or bools",
            )
        archive.save(path, model)

    def __sklearn_tags__(self) -> Tags:
        """Tell scikit-learn that `X` is a list of sequences, and that `y` is required."""
        tags = super().__sklearn_tags__()
        tags.input_tags = InputTags(two_d_array=False, string=True, dict=True, allow_nan=True)
        tags.target_tags.required = True
        return tags

    @property
    def _threads(self) -> int:
        """The number of threads for predicting. Only `fit` refuses a count below 1."""
        return max(1, int(self.threads))

    def _labelled(self, X: Any, y: Any, groups: Any, rate: float | None = None) -> Sequences:
        """Return labelled sequences in the form that the fitted model reads."""
        source = Input(X)
        require(source.places, "X has no items; give at least one sequence that is not empty")
        labels, _ = named(flattened(y, source.lengths))
        expected = self._fitted().expected
        data, step = source.for_model(expected), source.seconds_per_item(rate, expected)
        return replace(data, labels=labels, groups=_groups(groups, source), time_step=step)

    def _errors_naming_arguments(self) -> AbstractContextManager[None]:
        return errors_naming_arguments(self._keys, self.get_params(deep=False))

    @classmethod
    def _arguments_for(cls, settings: Settings) -> dict[str, Any]:
        """Return the constructor arguments that give these settings."""
        check_values(settings.values())  # they may come from a damaged file
        used = (part for part in PARTS.values() if part.is_used(settings))
        parts = [part.of(settings) for part in used if not issubclass(part, Scorer)]
        parts = [part for part in parts if part != type(part)() or isinstance(part, ItemView)]
        if settings.reads_scores:  # every value is now given, so there is nothing to search for
            parts.append(Choose(effort="none"))
        return arguments_of(settings, cls._keys) | {"parts": parts or None}

    _needs_first_stage = False

    def _resolve(self, explicit: dict[str, Any], data_defaults: dict[str, Any]) -> Resolved:
        """Return the settings to train with. Explicit ones override the defaults for the data."""
        raise NotImplementedError

    def _scorer(self, labels: dict[str, Any]) -> Scorer | None:
        """Return a first stage that settings cannot describe, such as a user's classifier."""
        return None

    def _storable(self, model: Model) -> Model:
        """Return the model in a form that a model file can hold."""
        return model

    def _start(self, settings: Settings) -> Callable[..., Floats] | None:
        """Return the function that gives the solver's initial weights, for a warm start."""
        if not getattr(self, "warm_start", False):
            return None
        require(
            settings.crf.can.maximises_likelihood and settings.crf.backend == "native",
            "warm_start needs the CRF's own solvers; turn it off, or change learner or backend",
        )
        return partial(carried_over, self._model.labeller) if hasattr(self, "_model") else None

    def _set_model(self, model: Model) -> Self:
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
    """Base class of the estimators that can give probabilities."""

    def predict_marginals(
        self, X: Any, *, fixed: Any = None, forbidden: Any = None
    ) -> list[Floats]:
        """Return each label's marginal probability at each item.

        Parameters
        ----------
        X, fixed, forbidden
            As in `predict`. The probabilities are conditional on any constraints.

        Returns
        -------
        list of arrays
            For each sequence, an array of shape (items, labels), with its columns in the order of
            `classes_`.
        """
        tagger = self._fitted()
        if not tagger.model.settings.gives_probabilities:
            with self._errors_naming_arguments():
                tagger.model.require_probabilities()
        return tagger.predict_marginals(X, fixed=fixed, forbidden=forbidden, threads=self._threads)


def _groups(groups: Any, source: Input) -> Any:
    if groups is None:
        return None
    groups = listed(groups, "groups", "a list with an entry a sequence")
    require(
        len(groups) == len(source.lengths),
        f"X has length {len(source.lengths)} and groups has {len(groups)}; "
        "give a group for each sequence",
    )
    return named([groups[place] for place in source.places], "groups")[0]
