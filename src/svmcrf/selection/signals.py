"""The choice for signals, images, symbols and all else that is not running text."""

from dataclasses import dataclass, replace
from functools import partial
from operator import attrgetter

import numpy as np

from svmcrf.arrays import Floats
from svmcrf.data.scores import Scores
from svmcrf.data.sequences import UNKNOWN, Column
from svmcrf.model.calibration import Calibration
from svmcrf.progress import counting
from svmcrf.scorers.average import averaged
from svmcrf.scorers.class_weights import ClassWeights
from svmcrf.selection.candidates import Candidate, ShortList
from svmcrf.selection.choosing import Choice
from svmcrf.selection.effort import EFFORTS
from svmcrf.selection.held_out import Fold, HeldOut, Outcome
from svmcrf.selection.smoothing import Smoothing
from svmcrf.selection.trial import SearchContext
from svmcrf.settings.schema import MODEL_KEYS

_FEWEST = 50  # labelled items
_WORTH = 0.03  # the share of an earlier candidate's loss that a later one must save


@dataclass(frozen=True, eq=False)
class Tried:
    candidate: Candidate
    loss: float
    outcome: Outcome
    kind: str  # the table shows the best of each


def choose(trial: SearchContext) -> Choice:
    trial = _without_the_weightless(trial)
    listed = ShortList(trial)
    trained = listed.trained()
    counted = [(view, scorers) for view in listed.views() if (scorers := listed.scorers(view))]
    if trial.effort == "fast" and trained and counted:
        trained, counted = ([], counted) if listed.is_signal else (trained, [])
    defaults = trained + [scorers[-1] + view for view, scorers in counted]
    if not counted and len(trained) < 2:
        return _untried(trial, defaults)
    if (labelled := int(trial.data.truth.known().sum())) < _FEWEST:
        return _untried(trial, defaults, f"{labelled} labelled items are too few to choose on")
    if len(trial.data.truth.distinct()) < 2:
        return _untried(trial, defaults, "There is only one label")
    race = _Race(trial)
    if not race.held.folds:
        return _untried(trial, defaults, "The labelled items cannot be parted into folds")

    # The likeliest to win goes first, as ties go to it and the others must keep up with it.
    entrants = [partial(race.counted, *each) for each in counted]
    others = [partial(race.trained, each) for each in trained if not listed.is_costly(each)]
    last = [
        partial(race.trained, each, must_lead=True) for each in filter(listed.is_costly, trained)
    ]
    with counting("choosing", "candidates", trial.run.progress, len(defaults)) as step:
        for enter in (entrants + others if listed.is_signal else others + entrants) + last:
            enter()
            step("")
    return race.choice()


def _without_the_weightless(trial: SearchContext) -> SearchContext:
    """To the folds, an item of weight 0 is one with no label."""
    data = trial.data
    weights = ClassWeights.of(trial.run.settings).of_items(data)
    if weights is None:
        return trial
    values = (*(value for value in data.truth.values if value != UNKNOWN), UNKNOWN)
    codes = np.where(weights > 0, data.truth.coded_as(values), len(values) - 1).astype(np.int32)
    return replace(trial, data=replace(data, labels=Column(codes, values)))


def _untried(trial: SearchContext, candidates: list[Candidate], reason: str = "") -> Choice:
    values = trial.free(candidates[0].values) if candidates else {}
    return Choice(values, None, [], (f"{reason}, so the default stands.",) * bool(reason))


class _Race:
    """A candidate that is far behind after one fold is not tried on the others."""

    def __init__(self, trial: SearchContext) -> None:
        self._trial, self._effort = trial, EFFORTS[trial.effort]
        self.held = HeldOut(trial, self._effort)
        self._smoothing = Smoothing(self.held)
        self._finished: list[Tried] = []
        self._dropped: list[Tried] = []
        self._best_start = float("inf")  # the least loss on the first fold

    def trained(self, candidate: Candidate, must_lead: bool = False) -> None:
        first, *others = self.held.folds
        outcomes = [self.held.labelled(first, candidate.values)]
        if others and self._drops(self._judged(candidate, outcomes[0]), must_lead):
            return
        outcomes += [self.held.labelled(fold, candidate.values) for fold in others]
        tried = [self._judged(candidate, whole := Outcome.joined(outcomes))]
        if whole.marginals is not None and self._trial.is_free("crf.decoding"):
            by_item = candidate + Candidate("", {"crf.decoding": "marginal"})  # needs no new fit
            tried.append(self._judged(by_item, Outcome(whole.marginals.argmax(1), whole.marginals)))
        self._finished.append(min(tried, key=attrgetter("loss")))

    def counted(self, view: Candidate, scorers: list[Candidate]) -> None:
        (first, *others), orders = self.held.folds, self._orders()
        logs = [self._log_probabilities(first, view, scorers)]  # by fold, then by scorer
        if others and self._drops(self._smoothed(scorers[-1], view, [logs[0][-1]], orders[0])):
            return
        logs += [self._log_probabilities(fold, view, scorers) for fold in others]
        for place, scorer in reversed(list(enumerate(scorers))):
            own = [of_fold[place] for of_fold in logs]
            self._finished += [self._smoothed(scorer, view, own, order) for order in orders]

    def choice(self) -> Choice:
        winner = self._finished[0]
        for tried in self._finished:
            winner = tried if tried.loss < winner.loss * (1 - _WORTH) else winner
        values = dict(winner.candidate.values)
        if "counts.weight" in values:
            values |= self._effort.winner.values(self._trial)
        if winner.outcome.marginals is not None:
            truth = self.held.judged.truth.coded_as(self.held.labels)
            values |= Calibration.fit(winner.outcome.marginals, truth).written()
        settings, values = self._trial.settings(values), self._trial.free(values)
        read = {key: value for key, value in values.items() if MODEL_KEYS[key].is_read(settings)}
        return Choice(read, winner.loss, self._table(winner), (self._reason(winner),))

    def _orders(self) -> tuple[int, ...]:
        settings = self._trial.run.settings
        if settings.is_vote:
            return (0,)
        free = all(map(self._trial.is_free, ("features.order", "counts.weight")))
        return (1, 0) if free else (settings.features.order,)

    def _log_probabilities(
        self, fold: Fold, view: Candidate, scorers: list[Candidate]
    ) -> list[Floats]:
        """Of three scorers the last is their average, which needs no fit of its own."""
        sized = self._effort.candidate.values(self._trial)
        settings = [self._trial.settings((each + view).values | sized) for each in scorers[:2]]
        found = self.held.scores(fold, settings)
        if len(scorers) > 2:
            found.append(Scores(averaged(found), self.held.labels, False, False))
        return [scores.log_probabilities() for scores in found]

    def _judged(self, candidate: Candidate, outcome: Outcome) -> Tried:
        return Tried(candidate, self.held.loss(outcome), outcome, candidate.name)

    def _smoothed(
        self, scorer: Candidate, view: Candidate, logs: list[Floats], order: int
    ) -> Tried:
        values, loss, outcome = self._smoothing.best(logs, order)
        kind = f"{view.name}, " + ("with a counted chain" if order else "alone")
        return Tried(scorer + Candidate(kind, view.values | values), loss, outcome, kind)

    def _drops(self, start: Tried, must_lead: bool = False) -> bool:
        self._best_start = min(self._best_start, start.loss)
        behind = start.loss > (self._best_start if must_lead else 1.3 * self._best_start + 0.02)
        self._dropped += [start] * behind
        return behind

    def _table(self, winner: Tried) -> list[tuple[dict[str, str], float]]:
        kinds: dict[str, Tried] = {}
        for tried in sorted(self._finished, key=lambda each: (each is not winner, each.loss)):
            kinds.setdefault(tried.kind, tried)
        rows = [(each.candidate.name, each.loss) for each in kinds.values()]
        rows += [(f"{each.candidate.name} (one fold only)", each.loss) for each in self._dropped]
        return [({"name": name}, loss) for name, loss in rows]

    def _reason(self, winner: Tried) -> str:
        best = all(winner.loss <= each.loss for each in self._finished)
        why = "it did best" if best else f"none had {_WORTH:.0%} less loss"
        items, folds = self.held.judged.truth.known().sum(), len(self.held.folds)
        return (
            f"Chose {winner.candidate.name}, as {why} on {items:,} items held out in "
            f"{folds} fold{'s' * (folds > 1)}."
        )
