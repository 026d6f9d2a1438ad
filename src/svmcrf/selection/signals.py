"""The automatic search for signals, images, symbols and all other data that is not running text."""

from dataclasses import dataclass, replace
from functools import partial
from operator import attrgetter

import numpy as np

from svmcrf.arrays import Floats
from svmcrf.config.schema import MODEL_KEYS
from svmcrf.data.scores import Scores
from svmcrf.data.sequences import UNKNOWN, Column
from svmcrf.model.calibration import Calibration
from svmcrf.progress import counting
from svmcrf.scorers.average import averaged
from svmcrf.scorers.class_weights import ClassWeights
from svmcrf.selection.candidates import Candidate, CandidateList
from svmcrf.selection.choosing import Choice
from svmcrf.selection.context import SearchContext
from svmcrf.selection.effort import EFFORTS
from svmcrf.selection.held_out import HeldOut, HeldOutPredictions, ValidationFold
from svmcrf.selection.smoothing import Smoothing

_FEWEST = 50  # labelled items
_MIN_GAIN = 0.03  # the share of an earlier candidate's loss that a later one must save


@dataclass(frozen=True, eq=False)
class Trial:
    """A candidate with its cross-validated loss and predictions."""

    candidate: Candidate
    loss: float
    outcome: HeldOutPredictions
    kind: str  # the table shows the best of each


def choose(context: SearchContext) -> Choice:
    """Compare the candidates by cross-validation, and return the winner's settings."""
    context = _without_zero_weights(context)
    listed = CandidateList(context)
    trained = listed.trained()
    smoothed = [(view, scorers) for view in listed.views() if (scorers := listed.scorers(view))]
    if context.effort == "fast" and trained and smoothed:
        trained, smoothed = ([], smoothed) if listed.is_signal else (trained, [])
    defaults = trained + [scorers[-1] + view for view, scorers in smoothed]
    if not smoothed and len(trained) < 2:
        return _untried(context, defaults)
    if (labelled := int(context.data.truth.known().sum())) < _FEWEST:
        return _untried(context, defaults, f"{labelled} labelled items are too few to choose on")
    if len(context.data.truth.distinct()) < 2:
        return _untried(context, defaults, "There is only one label")
    search = _Search(context)
    if not search.held.folds:
        return _untried(
            context, defaults, "Too many labels occur in only one part of the data to validate on"
        )

    # The likeliest winner goes first, because it wins ties and sets the pace for the others.
    entrants = [partial(search.try_smoothed, *each) for each in smoothed]
    others = [partial(search.try_trained, each) for each in trained if not listed.is_costly(each)]
    last = [
        partial(search.try_trained, each, must_lead=True)
        for each in filter(listed.is_costly, trained)
    ]
    with counting("choosing", "candidates", context.run.progress, len(defaults)) as step:
        for enter in (entrants + others if listed.is_signal else others + entrants) + last:
            enter()
            step("")
    return search.choice()


def _without_zero_weights(context: SearchContext) -> SearchContext:
    """Mark the items of weight 0 as unlabelled, so that the folds do not count them."""
    data = context.data
    weights = ClassWeights.of(context.run.settings).of_items(data)
    if weights is None:
        return context
    values = (*(value for value in data.truth.values if value != UNKNOWN), UNKNOWN)
    codes = np.where(weights > 0, data.truth.coded_as(values), len(values) - 1).astype(np.int32)
    return replace(context, data=replace(data, labels=Column(codes, values)))


def _untried(context: SearchContext, candidates: list[Candidate], reason: str = "") -> Choice:
    values = context.free(candidates[0].values) if candidates else {}
    notes = (f"{reason}, so the default stands.",) if reason else ()
    return Choice(values, None, [], notes)


class _Search:
    """Tries candidates one at a time. One that is far behind after the first fold is dropped."""

    def __init__(self, context: SearchContext) -> None:
        self._context, self._effort = context, EFFORTS[context.effort].signals
        self.held = HeldOut(context, self._effort)
        self._smoothing = Smoothing(self.held)
        self._finished: list[Trial] = []
        self._dropped: list[Trial] = []
        self._best_start = float("inf")  # the least loss on the first fold

    def try_trained(self, candidate: Candidate, must_lead: bool = False) -> None:
        """Try a model with a trained chain. With `must_lead`, it is dropped unless it leads."""
        first, *others = self.held.folds
        outcomes = [self.held.labelled(first, candidate.values)]
        if others and self._drops(self._judged(candidate, outcomes[0]), must_lead):
            return
        outcomes += [self.held.labelled(fold, candidate.values) for fold in others]
        tried = [self._judged(candidate, whole := HeldOutPredictions.joined(outcomes))]
        if whole.marginals is not None and self._context.is_free("crf.decoding"):
            by_item = candidate + Candidate("", {"crf.decoding": "marginal"})  # needs no new fit
            tried.append(
                self._judged(
                    by_item, HeldOutPredictions(whole.marginals.argmax(1), whole.marginals)
                )
            )
        self._finished.append(min(tried, key=attrgetter("loss")))

    def try_smoothed(self, view: Candidate, scorers: list[Candidate]) -> None:
        """Try each of the scorers on one view, with HMM smoothing and without."""
        (first, *others), orders = self.held.folds, self._orders()
        logs = [self._log_probabilities(first, view, scorers)]  # by fold, then by scorer
        if others and self._drops(self._smoothed(scorers[-1], view, [logs[0][-1]], orders[0])):
            return
        logs += [self._log_probabilities(fold, view, scorers) for fold in others]
        for place, scorer in reversed(list(enumerate(scorers))):
            own = [of_fold[place] for of_fold in logs]
            self._finished += [self._smoothed(scorer, view, own, order) for order in orders]

    def choice(self) -> Choice:
        """Return the winner. A later candidate beats an earlier one only by a clear margin."""
        winner = self._finished[0]
        for tried in self._finished:
            winner = tried if tried.loss < winner.loss * (1 - _MIN_GAIN) else winner
        values = dict(winner.candidate.values)
        if "counts.weight" in values:
            values |= self._effort.winner.values(self._context)
        if winner.outcome.marginals is not None:
            truth = self.held.judged.truth.coded_as(self.held.labels)
            values |= Calibration.fit(winner.outcome.marginals, truth).written()
        settings, values = self._context.settings(values), self._context.free(values)
        read = {key: value for key, value in values.items() if MODEL_KEYS[key].is_read(settings)}
        return Choice(read, winner.loss, self._table(winner), (self._reason(winner),))

    def _orders(self) -> tuple[int, ...]:
        settings = self._context.run.settings
        if settings.is_vote:
            return (0,)
        free = all(map(self._context.is_free, ("features.order", "counts.weight")))
        return (1, 0) if free else (settings.features.order,)

    def _log_probabilities(
        self, fold: ValidationFold, view: Candidate, scorers: list[Candidate]
    ) -> list[Floats]:
        """Return each scorer's held-out log-probabilities. An average needs no fit of its own."""
        sized = self._effort.candidate.values(self._context)
        settings = [self._context.settings((each + view).values | sized) for each in scorers[:2]]
        found = self.held.scores(fold, settings)
        if len(scorers) > 2:
            found.append(Scores(averaged(found), self.held.labels, False, False))
        return [scores.log_probabilities() for scores in found]

    def _judged(self, candidate: Candidate, outcome: HeldOutPredictions) -> Trial:
        return Trial(candidate, self.held.loss(outcome), outcome, candidate.name)

    def _smoothed(
        self, scorer: Candidate, view: Candidate, logs: list[Floats], order: int
    ) -> Trial:
        values, loss, outcome = self._smoothing.best(logs, order)
        kind = f"{view.name}, " + ("with HMM smoothing" if order else "with no smoothing")
        return Trial(scorer + Candidate(kind, view.values | values), loss, outcome, kind)

    def _drops(self, start: Trial, must_lead: bool = False) -> bool:
        self._best_start = min(self._best_start, start.loss)
        behind = start.loss > (self._best_start if must_lead else 1.3 * self._best_start + 0.02)
        if behind:
            self._dropped.append(start)
        return behind

    def _table(self, winner: Trial) -> list[tuple[dict[str, str], float]]:
        kinds: dict[str, Trial] = {}
        for tried in sorted(self._finished, key=lambda each: (each is not winner, each.loss)):
            kinds.setdefault(tried.kind, tried)
        rows = [(each.candidate.name, each.loss) for each in kinds.values()]
        rows += [(f"{each.candidate.name} (one fold only)", each.loss) for each in self._dropped]
        return [({"name": name}, loss) for name, loss in rows]

    def _reason(self, winner: Trial) -> str:
        best = all(winner.loss <= each.loss for each in self._finished)
        why = "it did best" if best else f"no other had {_MIN_GAIN:.0%} less loss"
        items, count = self.held.judged.truth.known().sum(), len(self.held.folds)
        folds = "one fold" if count == 1 else f"{count} folds"
        if self.held.cuts_sequences:
            folds += ", made of stretches of the sequences"
        return f"Selected {winner.candidate.name}: {why} on {items:,} items held out in {folds}."
