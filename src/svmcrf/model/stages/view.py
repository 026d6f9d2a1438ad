"""Apply the views that need no labels."""

from svmcrf.data.sequences import Sequences
from svmcrf.model.steps import Run
from svmcrf.views.base import FittedView, SharedView
from svmcrf.views.encoder import Encoder
from svmcrf.views.gazetteer import Gazetteer

_VIEWS: tuple[type[SharedView], ...] = (Encoder, Gazetteer)  # in the order of their columns


def run(run: Run, data: Sequences) -> tuple[Sequences, tuple[FittedView, ...]]:
    fitted_views = []
    for part in _VIEWS:
        if part.is_used(run.settings):
            fitted_views.append(part.of(run.settings).build(data))
            data = fitted_views[-1].apply(data, run.threads)
    return data, tuple(fitted_views)
