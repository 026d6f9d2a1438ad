"""Candidate models for data that is not running text, chosen by its columns and labels."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from svmcrf.data.sequences import SparseRows
from svmcrf.features.symbols import SYMBOLS_REACH
from svmcrf.model.boundaries import MOST_CELLS
from svmcrf.selection.context import SearchContext
from svmcrf.views.scales import label_runs, suited_reaches

COSTLY_ITEMS = 20_000
_LASTING = 3  # items in the median item's run of one label, from which data is a signal
_BASELINE = 8  # times the longest reach
_FEW_SYMBOL_COLUMNS = 3
_MANY_LABELS = 30  # a tree a label a round is then too slow for what it gains
_HMM = {"crf.learner": "counts", "features.set": "two-stage", "crf.decoding": "marginal"}
_ITEMS = {"svm.categories": True, "svm.changes": 0, "svm.scale": True}


@dataclass(frozen=True)
class Candidate:
    """Some settings to try, and their name in the table of trials. Adding two combines them."""

    name: str
    values: dict[str, Any]  # where a key is written, the written value stands
    ahead: float = 0  # the items that it reads ahead, where a lag cannot shorten that

    def __add__(self, other: "Candidate") -> "Candidate":
        name = " ".join(filter(None, (self.name, other.name)))
        return Candidate(name, self.values | other.values, self.ahead + other.ahead)


class CandidateList:
    """Lists the candidates. Those that would ignore a setting of the user's are left out."""

    def __init__(self, context: SearchContext) -> None:
        self.context, self._defaults = context, context.run.settings
        self._columns = context.data.numbers.shape[1]
        self._sparse = isinstance(context.data.numbers, SparseRows)
        runs, items, _ = label_runs(context.data)
        self.is_signal = np.median(np.repeat(runs, items)) >= _LASTING and not self._sparse

    def trained(self) -> list[Candidate]:
        """Return the candidates with a trained chain, starting with the default model."""
        listed = self._with_variants(Candidate("", {}), self._trained_variants())
        named = (Candidate(self._method(each), {}) + each for each in listed)
        admitted = list(filter(self._admits, named))
        if self.context.effort == "fast":  # symbols alone need their neighbours
            return admitted[:1] if self._columns else admitted[-1:]
        return admitted

    def is_costly(self, candidate: Candidate) -> bool:
        """Whether it is an exact kernel SVM on many items, whose time may grow as their square."""
        settings = self.context.settings(candidate.values)
        svm = settings.svm
        exact = svm.model == "svm" and svm.kernel != "linear" and not svm.landmarks
        return exact and settings.reads_scores and self.context.data.items > COSTLY_ITEMS

    def views(self) -> list[Candidate]:
        """Return the inputs that a scorer may read, in a model with HMM smoothing."""
        if self._sparse:
            return []
        items = Candidate("on the raw items", _ITEMS)
        wanted = {"svm.view": "scales" if self.is_signal else "plain"}
        if self.context.settings(wanted).svm.view == "scales":
            scales = {"svm.view": "scales", "scales.reaches": suited_reaches(self.context.data)}
            first = Candidate("on rolling statistics", _ITEMS | scales)
            views = self._with_variants(first, self._scaled_variants(first))
            if self.context.is_free("svm.view"):
                views.append(items)
        else:
            wider = Candidate("and their neighbours", {"svm.window": 1}, ahead=1)
            views = self._with_variants(items, iter([wider]))
        return views[:1] if self.context.effort == "fast" else views

    def scorers(self, view: Candidate) -> list[Candidate]:
        """Return the scorers to try on a view. If there are three, the last averages the others."""
        names: tuple[str, ...] = ("softmax", "trees", "average")
        if not self.context.is_free("svm.model"):
            names = (self._defaults.svm.model,)
        elif len(self.context.data.truth.distinct()) > _MANY_LABELS:
            names = ("softmax",)
        elif self.context.effort == "fast":
            names = ("trees",)
        for each in (names, (self._defaults.svm.model,)):  # the second reads what is written
            scorers = (Candidate(name, {"svm.model": name} | _HMM) for name in each)
            if admitted := [scorer for scorer in scorers if self._admits(scorer + view)]:
                break
        return admitted

    def _trained_variants(self) -> Iterator[Candidate]:
        text = len(self.context.data.text)
        if self._columns > text and not self._sparse and not self.is_signal:
            unscaled = {"svm.scale": False, "svm.relative_gamma": 1.0}
            yield Candidate("in the columns' own units", unscaled)
            yield Candidate("with neighbours", {"svm.window": 1}, ahead=1)
        if self._columns and (text or not self.is_signal):
            yield Candidate(
                "", {"features.set": "chain" if self._defaults.reads_scores else "two-stage"}
            )
        chain = {"features.set": "chain", "features.text": "categories"}
        if text:
            yield Candidate("with neighbours", chain | {"features.window": 1}, ahead=1)
        if text and self._has_room_for_boundaries():
            yield Candidate("with boundaries", chain | {"boundaries.weight": 1.0})
        if 0 < text <= _FEW_SYMBOL_COLUMNS:
            grams = {"features.text": "symbols"} | self.context.free({"crf.sigma": 0.3})
            yield Candidate("with n-grams", chain | grams, ahead=SYMBOLS_REACH)

    def _has_room_for_boundaries(self) -> bool:
        """Whether boundaries would fit in memory, even for far longer sequences than these."""
        data = self.context.data
        cells = int(data.lengths.max()) * len(data.truth.distinct()) ** 2
        return not self._sparse and self.context.effort != "fast" and 20 * cells <= MOST_CELLS

    def _scaled_variants(self, scales: Candidate) -> Iterator[Candidate]:
        if not self._columns:
            return
        longest = max(self.context.settings(scales.values).section("scales")["reaches"])
        yield Candidate("minus their slow drift", {"scales.baseline": _BASELINE * longest})
        if self.context.is_free("svm.centre"):  # normalising centres too
            yield Candidate("normalised by sequence", {"svm.normalise": True}, ahead=np.inf)
        if self.context.effort == "best":
            yield Candidate("centred by sequence", {"svm.centre": True}, ahead=np.inf)

    def _with_variants(self, first: Candidate, variants: Iterator[Candidate]) -> list[Candidate]:
        """Return `first` and its variants, but for those that a setting or the lag rules out."""
        lag = self._defaults.choose.lag
        return [first] + [
            first + each
            for each in variants
            if all(map(self.context.is_free, each.values)) and (lag is None or each.ahead <= lag)
        ]

    def _admits(self, candidate: Candidate) -> bool:
        settings = self.context.settings(candidate.values)
        defining = {"svm.model", "crf.learner", "features.set"} & candidate.values.keys()
        if settings.is_vote:
            defining -= {"features.set"}
        heeds = self.context.data.weights is None or settings.can_weigh
        fed = self._columns or settings.svm.categories or not settings.reads_scores
        return heeds and bool(fed) and self.context.admits(candidate.values, defining)

    def _method(self, candidate: Candidate) -> str:
        settings = self.context.settings(candidate.values)
        second = "vote" if settings.is_vote else settings.crf.learner.upper()
        first = "SVM" if settings.svm.model == "svm" else settings.svm.model
        return f"{first}/{second}" if settings.reads_scores else second
