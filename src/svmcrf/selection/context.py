"""What the automatic search is given, and how it respects the settings that the user wrote."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from svmcrf.config.schema import MODEL_KEYS
from svmcrf.data.label_runs import is_signal
from svmcrf.data.sequences import Sequences, SparseRows
from svmcrf.data.spans import are_span_labels, spans
from svmcrf.errors import InputError
from svmcrf.model.steps import Run
from svmcrf.selection.effort import EFFORTS, Effort, ScorerSize
from svmcrf.selection.search import Candidate
from svmcrf.selection.validation import Validation
from svmcrf.settings.compatible import ALWAYS_MET, check_compatible
from svmcrf.settings.sections import Settings, section_of

COSTLY_ITEMS = 20_000  # from which an exact kernel SVM can take minutes
_SMALL_DATA = 20_000  # labelled items
_FEWEST_ITEMS, _FEWEST_SPANS = 50, 10  # labelled, below which not even `--effort` starts a search


@dataclass(frozen=True)
class SearchContext:
    """The training data, and the settings that the search starts from.

    `run.settings` has the values that the user set, whose keys are `run.explicit`, and the defaults
    for all the others.
    """

    run: Run
    data: Sequences
    may_subsample: bool = False  # whether to judge only every k-th item, to save scoring the rest

    @property
    def effort(self) -> Effort:
        return EFFORTS[self.run.settings.choose.effort]

    @property
    def is_sparse(self) -> bool:
        return isinstance(self.data.numbers, SparseRows)

    @property
    def is_mostly_categories(self) -> bool:
        """Whether at least half of the columns hold text."""
        return len(self.data.text) >= self.data.numbers.shape[1]

    @cached_property
    def is_signal(self) -> bool:
        return is_signal(self.data)

    @cached_property
    def validation(self) -> Validation:
        if self.run.is_text:
            return Validation.for_text(self.data, self.run.settings)
        return Validation.for_non_text(self.data, self.run.settings, self.may_subsample)

    def why_cannot_validate(self) -> str | None:
        """Return a sentence on why nothing can be validated on this data, or None if it can."""
        truth = self.data.truth
        if (labelled := int(truth.known().sum())) < _FEWEST_ITEMS:
            reason = f"{labelled} labelled items are too few to choose on"
        elif len(truth.distinct()) < 2:
            reason = "There is only one label"
        elif (
            are_span_labels(truth.distinct())
            and len(spans(truth, self.data.offsets)) < _FEWEST_SPANS
        ):
            reason = "There are too few labelled spans to choose on"
        elif not self.validation.folds:
            reason = "Too many labels occur in only one part of the data to validate on"
        else:
            return None
        return f"{reason}, so the default stands."

    def is_free(self, key: str) -> bool:
        """Whether the user has left this key to the search."""
        return key not in self.run.explicit

    def without_explicit(self, values: Mapping[str, Any]) -> dict[str, Any]:
        """Return those of `values` whose keys the user has left to the search."""
        return {key: value for key, value in values.items() if self.is_free(key)}

    def settings(self, values: Mapping[str, Any]) -> Settings:
        """Return a candidate's settings: its values, overridden by those that the user set."""
        return self.run.settings.updated(self.without_explicit(values))

    def values_to_record(self, values: Mapping[str, Any]) -> dict[str, Any]:
        """Return those of the winner's values that are free, and that its model reads."""
        settings = self.settings(values)
        return {
            k: v
            for k, v in self.without_explicit(values).items()
            if MODEL_KEYS[k].is_read(settings)
        }

    def size_values(self, size: ScorerSize) -> dict[str, Any]:
        """Return the settings that give a scorer this size on this data."""
        keeps_boosting = not (self.is_free("trees.rounds") and self.is_free("trees.rate"))
        truth = self.data.truth
        items = int(truth.known().sum())
        if items < _SMALL_DATA:  # a network would take most of the time, unless it is cut short
            items = _SMALL_DATA if self.run.settings.uses("tcn") else items // 2
        return size.values(len(truth.distinct()), items, keeps_boosting)

    def compatible(self, candidates: Iterable[Candidate]) -> list[Candidate]:
        """Return the candidates that can run and honour all that the user set, without repeats."""
        distinct: dict[Settings, Candidate] = {}
        for candidate in filter(self._is_compatible, candidates):
            distinct.setdefault(self.settings(candidate.values), candidate)
        return list(distinct.values())

    def is_costly(self, candidate: Candidate) -> bool:
        """Whether it has an exact kernel SVM on many items, whose time may grow as their square."""
        settings = self.settings(candidate.values)
        svm = settings.svm
        exact = svm.model == "svm" and svm.kernel != "linear" and not svm.landmarks
        return exact and settings.reads_scores and self.data.items > COSTLY_ITEMS

    def ignored_keys(self, settings: Settings) -> list[str]:
        """Return the keys that the user set and that have no effect under `settings`."""
        return [
            key
            for key in self.run.explicit
            if key not in ALWAYS_MET
            and section_of(key) != "choose"
            and not MODEL_KEYS[key].is_read(settings)
        ]

    def _is_compatible(self, candidate: Candidate) -> bool:
        settings, given = self.settings(candidate.values), self.run.settings.values()
        try:
            check_compatible(settings)
        except InputError:
            return False
        lag = settings.choose.lag
        return (
            all(self.is_free(key) or given[key] == value for key, value in candidate.values.items())
            and not self.ignored_keys(settings)
            and (settings.reads_scores or not self.run.needs_first_stage)
            and (settings.can_weigh or self.data.weights is None)
            and (lag is None or candidate.ahead <= lag)
        )
