"""The comparison of candidates, which the searches for a first stage and for a chain share."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

from svmcrf.evaluation.blend import BLEND, CRITERIA
from svmcrf.evaluation.tables import Table, fraction
from svmcrf.selection.validation import HeldOutLabels, LabelFigures, Validation

_BEHIND_FACTOR, _BEHIND_MARGIN = 1.3, 0.02  # on the least loss, beyond which a candidate is dropped
_MARGIN_FOR_ASSUMPTIONS = 0.1  # the share of the loss that a candidate with an assumption must save

Result = TypeVar("Result")


@dataclass(frozen=True)
class Choice:
    """The outcome of a search: the selected values, their loss, and everything that was tried."""

    values: dict[str, Any]
    loss: float | None = None  # None if nothing was tried
    # Each candidate's values, or just its `name`, with its loss.
    trials: list[tuple[dict[str, Any], float]] = field(default_factory=list)
    notes: tuple[str, ...] = ()  # sentences on how they were judged, and why the winner won
    by_label: dict[str, LabelFigures] = field(default_factory=dict)  # the winner's, for a signal

    def text(self, metric: str) -> str:
        """Format a line for each trial, the notes or else the selected values, and `by_label`."""
        lines: list[str] = []
        if self.trials:
            rows = [
                (values.get("name") or _as_text(values), fraction(CRITERIA[metric].as_loss(loss)))
                for values, loss in self.trials
            ]
            lines += _indented(Table(("tried", metric), rows, names=2))
        selected = [f"Selected {_as_text(self.values)}."] if self.trials else []
        lines += self.notes or selected
        if self.by_label:
            figures = [
                (label, f"{recall:.3f}", f"{predicted:,}", f"{true:,}")
                for label, (recall, predicted, true) in self.by_label.items()
            ]
            lines += _indented(Table(("held out", "recall", "segments predicted", "true"), figures))
        return "\n".join(lines)


def _indented(table: Table) -> list[str]:
    return [f"  {line}" for line in table.text().splitlines()]


def _as_text(values: dict[str, Any]) -> str:
    return ", ".join(f"{key}={value}" for key, value in values.items())


@dataclass(frozen=True, eq=False)
class Candidate:
    """Some settings to try, and their name in the table of trials. Adding two combines them."""

    name: str
    values: dict[str, Any]
    ahead: float = 0  # the items that it reads ahead, where a lag cannot shorten that
    assumption: str = ""  # what it requires of new data, beyond what other candidates do
    # Whether any lead will do, even one that may be noise. That is so for a candidate whose trial
    # is trained far more briefly than its final model.
    wins_by_any_lead: bool = False

    def __add__(self, other: "Candidate") -> "Candidate":
        name = " ".join(filter(None, (self.name, other.name)))
        assumption = self.assumption or other.assumption
        return Candidate(name, self.values | other.values, self.ahead + other.ahead, assumption)


@dataclass(frozen=True, eq=False)
class Trial(Generic[Result]):
    """A candidate with its held-out predictions."""

    candidate: Candidate
    predictions: HeldOutLabels
    finish: Callable[[], Result]  # the work that is done only for the winner


class Search(Generic[Result]):
    """Tries candidates in order of preference, and selects one.

    A candidate that is far behind after the first fold goes no further. A later candidate replaces
    an earlier one only for a gain that the held-out data can tell from noise.
    """

    def __init__(self, validation: Validation) -> None:
        self._validation = validation
        self._finished: list[Trial[Result]] = []
        self._dropped: list[Trial[Result]] = []
        self._least_first_loss = float("inf")

    def add(self, try_on: Callable[[int], Trial[Result]], must_lead: bool = False) -> bool:
        """Try a candidate, and return whether it went beyond the first fold.

        `try_on(n)` validates it on the first n folds. With `must_lead`, it goes on only if no
        earlier candidate did better on the first.
        """
        folds = len(self._validation.folds)
        if folds > 1:
            loss = self._loss(first := try_on(1))
            least = self._least_first_loss = min(self._least_first_loss, loss)
            if loss > (least if must_lead else _BEHIND_FACTOR * least + _BEHIND_MARGIN):
                self._dropped.append(first)
                return False
        self._finished.append(try_on(folds))
        return True

    def winner(self) -> Trial[Result]:
        winner, *others = self._finished
        for trial in others:
            if self._displaces(trial, winner):
                winner = trial
        return winner

    def choice(self, subject: str, winner: Trial[Result], values: dict[str, Any]) -> Choice:
        """Describe the search for the user. `subject` names what was chosen."""
        baseline = self._validation.most_frequent_label()
        rows = [(trial.candidate.name, self._loss(trial)) for trial in self._finished]
        rows += [(f"{t.candidate.name} (one fold only)", self._loss(t)) for t in self._dropped]
        rows.append(("always the most frequent label", self._validation.loss(baseline)))
        least = min(map(self._loss, self._finished))
        why = (
            "it did best" if self._loss(winner) == least else "only a clear gain displaces a choice"
        )
        if len(self._finished) + len(self._dropped) == 1:
            why = "the only candidate"
        notes = [f"Selected as {subject}: {winner.candidate.name} ({why}, {self._evidence()})."]
        if winner.candidate.assumption:
            notes.append(winner.candidate.assumption)
        # Random guesses beat a constant in the blend's F1 scores, but not in kappa.
        metric = "kappa" if self._validation.metric == BLEND else None
        if not self._validation.is_better(winner.predictions, baseline, metric):
            notes.append("That is not clearly better than always giving the most frequent label.")
        trials = [({"name": name}, loss) for name, loss in rows]
        return Choice(values, self._loss(winner), trials, tuple(notes))

    def _displaces(self, new: Trial[Result], old: Trial[Result]) -> bool:
        validation, both = self._validation, (new.predictions, old.predictions)
        assumes_more = new.candidate.assumption and not old.candidate.assumption
        share = 1 - _MARGIN_FOR_ASSUMPTIONS if assumes_more else 1

        def is_clear(metric: str) -> bool:
            ours, theirs = (validation.loss(each, metric) for each in both)
            return ours < share * theirs and (
                new.candidate.wins_by_any_lead or validation.is_better(*both, metric)
            )

        # Segments are few, so the blend is noisy. A gain in it may be confirmed by accuracy.
        metrics = (BLEND, "accuracy") if validation.metric == BLEND else (validation.metric,)
        return self._loss(new) < self._loss(old) and any(map(is_clear, metrics))

    def _loss(self, trial: Trial[Result]) -> float:
        return self._validation.loss(trial.predictions)

    def _evidence(self) -> str:
        items, count = self._validation.judged.truth.known().sum(), len(self._validation.folds)
        folds = "one fold" if count == 1 else f"{count} folds"
        stretches = " of stretches" if self._validation.cuts_sequences else ""
        by = f"by {CRITERIA[BLEND].title} " if self._validation.metric == BLEND else ""
        return f"{by}on {items:,} items held out in {folds}{stretches}"
