"""The estimator with two stages."""

from dataclasses import replace
from typing import Any, Self

from svmcrf.errors import require
from svmcrf.estimators.arguments import ARGUMENTS, plain, taking
from svmcrf.estimators.base import ProbabilisticEstimator
from svmcrf.model.model import Model
from svmcrf.scorers.base import Scorer
from svmcrf.scorers.foreign import Classifier, SklearnScorer
from svmcrf.scorers.registry import SCORERS
from svmcrf.selection.context import FIRST_STAGE
from svmcrf.settings.checking import is_auto
from svmcrf.settings.resolve import Resolved, resolve
from svmcrf.settings.sections import SETS_WITH_SCORES, Settings

_MACHINES = ("model", "kernel", "C", "gamma", "relative_gamma", "scheme", "landmarks")
_BOTH_STAGES = {name: (*ARGUMENTS[name], f"svm.{name}") for name in ("window", "scale", "seed")}
_LEARNERS = {"crf", "counts", "ssvm", "lexicon"}


@taking(ARGUMENTS | _BOTH_STAGES, {"seed": 0})
class TwoStage(ProbabilisticEstimator):
    """Hoefel and Elkan's model: a scorer rates each item, and a CRF labels sequences from that.

    An argument left at None takes a value that suits the data, as in `svmcrf train`; `settings_`
    shows them all after `fit`. `docs/python.md` describes every argument.
    """

    first_stage: Any = None
    warm_start: bool = False

    def fit(self, X: Any, y: Any, groups: Any = None, sample_weight: Any = None) -> Self:
        """Train. `sample_weight` has a number, or a list of them, for each sequence."""
        return self._fit(X, y, groups, sample_weight)

    @classmethod
    def _arguments_for(cls, settings: Settings) -> dict[str, Any]:
        arguments = super()._arguments_for(settings) | {"landmarks": settings.svm.landmarks or 0}
        scorer = SCORERS[settings.svm.model].of(settings)
        if scorer.get_params():
            arguments |= {"first_stage": scorer, "model": None}
        return arguments

    def _resolve(self, written: dict[str, Any], suited: dict[str, Any]) -> Resolved:
        if isinstance(self.first_stage, Scorer):
            require(
                "svm.model" not in written, "model and first_stage both name a scorer; give one"
            )
            written |= plain(self.first_stage.written())
        elif self.first_stage is not None:
            for name in _MACHINES:
                require(
                    is_auto(getattr(self, name)),
                    f"{name} sets up the built-in first stage, and first_stage replaces that; "
                    "set it on the classifier",
                )
        if suited["features.set"] not in SETS_WITH_SCORES:
            suited = suited | {"features.set": "two-stage"}
        # A search would train the user's classifier many times over, and a warm start goes on
        # from a trained chain.
        if self.warm_start or not isinstance(self.first_stage, Scorer | None):
            suited = suited | {"choose.effort": "none"}
        resolved = resolve(written, suited)
        require(
            {*resolved.options("crf.learner")} <= _LEARNERS,
            "learner: use crf, counts, ssvm or lexicon; M3N and CGM are StructuredSVM(kernel=...)",
        )
        return replace(resolved, explicit=(*resolved.explicit, FIRST_STAGE))

    def _scorer(self, labels: dict[str, Any]) -> Scorer | None:
        own = self.first_stage is None or isinstance(self.first_stage, Scorer)
        return None if own else SklearnScorer(self.first_stage, labels)

    def _storable(self, model: Model) -> Model:
        stage = model.first_stage
        if stage and isinstance(stage.machines, Classifier):
            return replace(model, first_stage=replace(stage, machines=stage.machines.storable()))
        return model
