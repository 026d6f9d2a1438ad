"""How much work the automatic search may do.

Budgets count items and not seconds, so that no result depends on the machine's speed.
"""

from dataclasses import dataclass
from typing import Any

_TOTAL_RATE = 10.0  # rounds of boosting times their rate
_FEW_LABELS = 12  # with more, each gets fewer trees
_FEWEST_STEPS = 20


@dataclass(frozen=True)
class ScorerSize:
    """How large a scorer is: its training items, rounds of boosting, landmarks and steps."""

    examples: int
    rounds: int
    landmarks: int
    steps: int  # the most that a network trains for
    items_a_step: int  # on small data, a network trains for one step per this many labelled items

    def values(self, labels: int, items: int, keeps_boosting: bool) -> dict[str, Any]:
        """Return the settings that give this size for so many labels and items, by dotted key.

        The rounds and the rate of boosting go together, so `keeps_boosting` leaves out both.
        """
        rounds = max(1, min(self.rounds, self.rounds * _FEW_LABELS // labels))
        boosting = {"trees.rounds": rounds, "trees.rate": min(0.3, _TOTAL_RATE / rounds)}
        others = {
            "svm.examples": self.examples,
            "softmax.landmarks": self.landmarks,
            "tcn.steps": max(_FEWEST_STEPS, min(self.steps, items // self.items_a_step)),
        }
        return others if keeps_boosting else others | boosting


@dataclass(frozen=True)
class Effort:
    """What one value of `choose.effort` allows."""

    compares: bool  # if not, only the likeliest winner is validated, to tune its smoothing or spans
    exhaustive: bool  # whether candidates that seldom win are tried too
    folds: int  # the most that are held out in turn
    max_items: int  # the most items of a signal that the search reads
    max_judged_items: int  # the most of those that it scores, by taking every k-th
    tokens: int  # for running text, folds are added until they hold out this many
    candidate: ScorerSize  # while candidates are compared
    winner: ScorerSize  # for the final model


EFFORTS = {
    "fast": Effort(
        compares=False,
        exhaustive=False,
        folds=1,
        max_items=150_000,
        max_judged_items=15_000,
        tokens=1000,
        candidate=ScorerSize(4_000, rounds=20, landmarks=100, steps=100, items_a_step=200),
        winner=ScorerSize(10_000, rounds=40, landmarks=200, steps=300, items_a_step=50),
    ),
    "normal": Effort(
        compares=True,
        exhaustive=False,
        folds=3,
        max_items=300_000,
        max_judged_items=40_000,
        tokens=5000,
        candidate=ScorerSize(10_000, rounds=40, landmarks=250, steps=300, items_a_step=80),
        winner=ScorerSize(40_000, rounds=100, landmarks=700, steps=2000, items_a_step=20),
    ),
    "best": Effort(
        compares=True,
        exhaustive=True,
        folds=5,
        max_items=1_200_000,
        max_judged_items=150_000,
        tokens=50_000,
        candidate=ScorerSize(30_000, rounds=100, landmarks=700, steps=600, items_a_step=20),
        winner=ScorerSize(150_000, rounds=300, landmarks=2000, steps=6000, items_a_step=8),
    ),
}
