"""The paper's scorers: a binary machine for each pair of labels, or for each label.

Their settings are those of the section `svm`.
"""

from dataclasses import dataclass, replace

from svmcrf.scorers.base import Examples, FittedScorer, Scorer
from svmcrf.scorers.training import BinaryProblems
from svmcrf.settings.sections import SvmSettings


@dataclass
class Svms(Scorer, name="svm"):
    def fit(self, examples: Examples) -> FittedScorer:
        problems = self.problems(examples)
        return problems.join([problems.solve(0, 1)])

    def problems(self, examples: Examples) -> BinaryProblems:
        settings = replace(examples.settings, model=self.name)
        return BinaryProblems(replace(examples, settings=settings))

    def form(self, settings: SvmSettings) -> tuple[bool, bool]:
        return settings.scheme == "one-against-one", self.name == "logistic"


@dataclass
class Logistic(Svms, name="logistic"):
    """The same machines with the logistic loss, whose scores are probabilities."""
