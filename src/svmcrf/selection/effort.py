"""A budget of work, in items and not in seconds, so that no result depends on the machine."""

from dataclasses import dataclass
from typing import Any

from svmcrf.selection.trial import SearchContext

_TOTAL_RATE = 10.0  # rounds of boosting times their rate
_FEW_LABELS = 12  # with more, each gets fewer trees


@dataclass(frozen=True)
class Size:
    """Of a scorer."""

    examples: int
    rounds: int
    landmarks: int

    def values(self, trial: SearchContext) -> dict[str, Any]:
        fewer = self.rounds * _FEW_LABELS // len(trial.data.truth.distinct())
        rounds = max(1, min(self.rounds, fewer))
        boosting = {"trees.rounds": rounds, "trees.rate": min(0.3, _TOTAL_RATE / rounds)}
        others = {"svm.examples": self.examples, "softmax.landmarks": self.landmarks}
        return others | (boosting if all(map(trial.is_free, boosting)) else {})


@dataclass(frozen=True)
class Effort:
    folds: int  # of three or more, these many are held out in turn
    searched: int  # items that the search reads
    judged: int  # of those, items that are scored; where labels last, every k-th will do
    candidate: Size
    winner: Size


EFFORTS = {
    "fast": Effort(1, 150_000, 15_000, Size(4_000, 20, 100), Size(10_000, 40, 200)),
    "normal": Effort(3, 300_000, 40_000, Size(10_000, 40, 250), Size(40_000, 100, 700)),
    "best": Effort(5, 1_200_000, 150_000, Size(30_000, 100, 700), Size(150_000, 300, 2000)),
}
