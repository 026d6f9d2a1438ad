"""Every part of a model, by the name of its section in `params.yaml`."""

from svmcrf.learners.counts import Counts
from svmcrf.model.boundaries import Boundaries
from svmcrf.model.calibration import Calibration
from svmcrf.model.span_rules import Spans
from svmcrf.scorers.class_weights import ClassWeights
from svmcrf.scorers.registry import SCORERS, VIEWS
from svmcrf.settings.declare import Part
from svmcrf.views.encoder import Encoder
from svmcrf.views.gazetteer import Gazetteer

_OTHERS = (Boundaries, Calibration, ClassWeights, Counts, Encoder, Gazetteer, Spans)
_ALL: tuple[type[Part], ...] = (*SCORERS.values(), *VIEWS.values(), *_OTHERS)
PARTS = {part.name: part for part in sorted(_ALL, key=lambda part: part.name)}
