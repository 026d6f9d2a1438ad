"""The learner `counts`, which fits the HMM smoothing of `chain/hmm.py`."""

from dataclasses import dataclass
from typing import Annotated, Any

from annotated_types import Ge, Le

from svmcrf.chain.hmm import HmmSmoothing, Weight, log_frequencies
from svmcrf.data.sequences import Sequences
from svmcrf.settings.declare import Part, setting
from svmcrf.settings.sections import Settings


@dataclass
class Counts(Part, name="counts"):
    """The chain of `crf.learner: counts`, whose transitions are counted in the labels."""

    weight: Weight | None = setting(
        None,
        "of the log scores against the transitions: lower it to smooth more",
        "Auto: chosen on out-of-fold scores, or else 1",
    )
    prior: Annotated[float, Ge(-1), Le(1)] | None = setting(
        None,
        "how much of the labels' frequencies to divide out: raise it for rare labels",
        "Auto: chosen likewise, or else 0",
    )

    @classmethod
    def is_used(cls, settings: Settings) -> bool:
        return settings.crf.learner == "counts" and not settings.is_vote

    @classmethod
    def implied(cls) -> dict[str, Any]:
        return {"crf.learner": "counts"}

    def fit(self, train: Sequences, labels: tuple[str, ...], order: int) -> HmmSmoothing:
        counted = log_frequencies(train, labels)
        return HmmSmoothing.of(counted, self.weight or 1.0, self.prior or 0.0, order)
