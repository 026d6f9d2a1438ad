"""What each learner of the second stage can do, so that other code need not ask which one it is."""

from dataclasses import dataclass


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
