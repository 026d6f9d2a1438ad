"""The second stage's settings, and what each learner can do, so that no code asks which it is.

They have a file of their own, so that editing them leaves the pipeline's earlier stages cached.
"""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Literal

from annotated_types import Ge, Le

from svmcrf.settings.declare import Count, Kernel, NonNegative, Positive, Seed, setting
from svmcrf.storage.schema import stored

if TYPE_CHECKING:
    from svmcrf.settings.sections import Settings

Decoding = Literal["viterbi", "marginal"]


@dataclass(frozen=True)
class Capabilities:
    """The abilities and needs of one value of `crf.learner`."""

    # It maximises the likelihood of linear weights. That allows an L1 penalty, label patterns,
    # warm starts and, with our own solvers, unlabelled items.
    maximises_likelihood: bool = False
    has_penalty: bool = False  # it reads `crf.sigma`
    has_kernel: bool = False  # it applies a kernel to the inputs, which limits their number
    gives_probabilities: bool = False
    needs_scores: bool = False  # it reads nothing but a first stage's scores
    has_lattice: bool = True  # its labels come from potentials, which span rules can adjust
    learns_features: bool = True  # if not, it only smooths the scores, and keeps their weighting


LEARNERS = {
    "crf": Capabilities(maximises_likelihood=True, has_penalty=True, gives_probabilities=True),
    "counts": Capabilities(gives_probabilities=True, needs_scores=True, learns_features=False),
    "ssvm": Capabilities(has_penalty=True),
    "m3n": Capabilities(has_penalty=True, has_kernel=True),
    "cgm": Capabilities(has_penalty=True, has_kernel=True),
    "lexicon": Capabilities(needs_scores=True, has_lattice=False),
}


def _trains_chain(settings: "Settings") -> bool:
    return settings.trains_chain


def _learner_has_kernel(settings: "Settings") -> bool:
    return settings.crf.can.has_kernel


@stored("crf-settings")
@dataclass(frozen=True)
class CrfSettings:
    """The second stage, which labels the sequence."""

    learner: Literal["crf", "counts", "ssvm", "m3n", "cgm", "lexicon"] = setting(
        "crf",
        "crf, counts, ssvm, m3n, cgm or lexicon",
        "`counts` counts its transitions, `ssvm` is the structured SVM, `m3n` its kernel form, "
        "and `lexicon` picks the "
        "best-scoring label sequence of the training data",
        argument="learner",
    )
    sigma: Annotated[float, Ge(1e-10), Le(1e10)] = setting(
        1.0,
        "the penalty is |w|^2 / (2 sigma^2): lower it if the chain overfits",
        "Keerthi's lambda is 1 / sigma^2, and CRFsuite's `c2` half that",
        argument="sigma",
        when=lambda settings: settings.crf.can.has_penalty,
    )
    l1: NonNegative = setting(
        0.0, "an L1 penalty, for sparse weights", argument="l1", when=_trains_chain
    )
    backend: Literal["native", "crfsuite"] = setting(
        "native",
        "native, or crfsuite for the sets that it can express",
        argument="backend",
        when=_trains_chain,
    )
    optimizer: Literal["auto", "sgd", "lbfgs"] = setting(
        "auto",
        "sgd or lbfgs",
        "Auto: stochastic gradient where a pass is costly and there are many sequences",
        argument="optimizer",
        when=lambda settings: settings.crf.can.maximises_likelihood,
    )
    tolerance: Positive | None = setting(
        None,
        "when the solver has converged",
        "Auto: the solver's own",
        argument="tolerance",
        when=_trains_chain,
    )
    max_iterations: Count | None = setting(
        None,
        "when it gives up, with a warning",
        "Auto: likewise",
        argument="max_iterations",
        when=_trains_chain,
    )
    decoding: Decoding = setting(
        "viterbi",
        "viterbi: the likeliest labelling; marginal: each item's likeliest label",
        argument="decoding",
    )
    kernel: Kernel = setting("quadratic", "for m3n and cgm", when=_learner_has_kernel)
    gamma: Positive | None = setting(
        None,
        "for m3n and cgm",
        "Auto: 1 / columns. A clique divides it by its size",
        when=_learner_has_kernel,
    )
    clique: Annotated[int, Ge(1), Le(5)] = setting(
        2,
        "for cgm: neighbouring items that are labelled together",
        when=lambda settings: settings.crf.learner == "cgm",
    )
    seed: Seed = setting(
        0,
        "for the order in which solvers visit sequences",
        "It also draws the held-out text of a search, and outside the pipeline that of `select`",
        argument="seed",
    )

    @property
    def can(self) -> Capabilities:
        """What the learner can do."""
        return LEARNERS[self.learner]
