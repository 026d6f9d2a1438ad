"""Apply the views that need no labels."""

from svmcrf.data.sequences import Sequences
from svmcrf.model.order import Run
from svmcrf.parts import PARTS
from svmcrf.views.base import FittedView, SharedView


def run(run: Run, data: Sequences) -> tuple[Sequences, tuple[FittedView, ...]]:
    viewers = []
    for part in PARTS.values():
        if issubclass(part, SharedView) and part.is_used(run.settings):
            viewers.append(part.of(run.settings).build(data))
            data = viewers[-1].apply(data, run.threads)
    return data, tuple(viewers)
