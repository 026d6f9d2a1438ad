"""Reproducible sequence labelling: the two-stage SVM/CRF, CRFs and structured SVMs.

The names below are the whole public interface. Each is imported on first use, so that a pipeline
job or a command does not wait for scikit-learn.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from svmcrf.convergence_warning import ConvergenceWarning
    from svmcrf.errors import InputError
    from svmcrf.estimators.chains import CRF, StructuredSVM
    from svmcrf.estimators.loading import load
    from svmcrf.estimators.model_selection import cross_val_predict, sequence_scorer
    from svmcrf.estimators.two_stage import TwoStage
    from svmcrf.learners.counts import Counts
    from svmcrf.model.boundaries import Boundaries
    from svmcrf.model.calibration import Calibration
    from svmcrf.model.span_rules import Spans
    from svmcrf.pipeline.location import workflow_path
    from svmcrf.scorers.average import Average
    from svmcrf.scorers.class_weights import ClassWeights
    from svmcrf.scorers.softmax import Softmax
    from svmcrf.scorers.tcn.scorer import TCN
    from svmcrf.scorers.trees import Trees
    from svmcrf.settings.sections import Choose
    from svmcrf.tagging.recordings import read_recordings
    from svmcrf.tagging.tagger import Tagger
    from svmcrf.views.encoder import Encoder
    from svmcrf.views.gazetteer import Gazetteer
    from svmcrf.views.scales import Scales

__all__ = [
    "CRF",
    "TCN",
    "Average",
    "Boundaries",
    "Calibration",
    "Choose",
    "ClassWeights",
    "ConvergenceWarning",
    "Counts",
    "Encoder",
    "Gazetteer",
    "InputError",
    "Scales",
    "Softmax",
    "Spans",
    "StructuredSVM",
    "Tagger",
    "Trees",
    "TwoStage",
    "cross_val_predict",
    "load",
    "read_recordings",
    "sequence_scorer",
    "workflow_path",
]

_MODULES = {
    "Average": "scorers.average",
    "Boundaries": "model.boundaries",
    "Calibration": "model.calibration",
    "ClassWeights": "scorers.class_weights",
    "Counts": "learners.counts",
    "Encoder": "views.encoder",
    "Gazetteer": "views.gazetteer",
    "Spans": "model.span_rules",
    "Scales": "views.scales",
    "Softmax": "scorers.softmax",
    "TCN": "scorers.tcn.scorer",
    "Tagger": "tagging.tagger",
    "Trees": "scorers.trees",
    "workflow_path": "pipeline.location",
    "CRF": "estimators.chains",
    "Choose": "settings.sections",
    "ConvergenceWarning": "convergence_warning",
    "InputError": "errors",
    "StructuredSVM": "estimators.chains",
    "TwoStage": "estimators.two_stage",
    "cross_val_predict": "estimators.model_selection",
    "load": "estimators.loading",
    "read_recordings": "tagging.recordings",
    "sequence_scorer": "estimators.model_selection",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
