"""How much work the automatic search may do.

Budgets count items and not seconds, so that no result depends on the machine's speed.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

from svmcrf.selection.context import SearchContext

_TOTAL_RATE = 10.0  # rounds of boosting times their rate
_FEW_LABELS = 12  # with more, each gets fewer trees


@dataclass(frozen=True)
class ScorerSize:
    """How large a scorer is: its training items, rounds of boosting and kernel landmarks."""

    examples: int
    rounds: int
    landmarks: int

    def values(self, context: SearchContext) -> dict[str, Any]:
        """Return the settings that give this size, by dotted key."""
        fewer = self.rounds * _FEW_LABELS // len(context.data.truth.distinct())
        rounds = max(1, min(self.rounds, fewer))
        boosting = {"trees.rounds": rounds, "trees.rate": min(0.3, _TOTAL_RATE / rounds)}
        others = {"svm.examples": self.examples, "softmax.landmarks": self.landmarks}
        return others | (boosting if all(map(context.is_free, boosting)) else {})


@dataclass(frozen=True)
class SignalBudget:
    """How much work goes into choosing a model for data that is not running text."""

    folds: int  # how many are held out in turn, out of three or more
    searched: int  # the most items that the search reads
    judged: int  # the most items that it scores; where labels last, it scores every k-th
    candidate: ScorerSize  # while candidates are compared
    winner: ScorerSize  # for the final model


@dataclass(frozen=True)
class TextBudget:
    """How much work goes into choosing a model for running text."""

    candidates: int
    fits: int  # in all, over candidates and folds
    items: int  # folds are added until they hold out this many


class Effort(NamedTuple):
    """What one value of `choose.effort` allows."""

    signals: SignalBudget
    text: TextBudget


EFFORTS = {
    "fast": Effort(
        SignalBudget(1, 150_000, 15_000, ScorerSize(4_000, 20, 100), ScorerSize(10_000, 40, 200)),
        TextBudget(1, 1, 1000),
    ),
    "normal": Effort(
        SignalBudget(3, 300_000, 40_000, ScorerSize(10_000, 40, 250), ScorerSize(40_000, 100, 700)),
        TextBudget(2, 3, 5000),
    ),
    "best": Effort(
        SignalBudget(
            5, 1_200_000, 150_000, ScorerSize(30_000, 100, 700), ScorerSize(150_000, 300, 2000)
        ),
        TextBudget(6, 30, 50_000),
    ),
}
