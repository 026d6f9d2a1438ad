"""The automatic search, which chooses the kind of model before any `select` list is tried."""

from collections.abc import Collection
from dataclasses import replace

from svmcrf.convergence import without_convergence_warnings
from svmcrf.data.sequences import Sequences
from svmcrf.model.defaults import is_text, may_be_words
from svmcrf.model.order import Run
from svmcrf.selection import signals, text
from svmcrf.selection.choosing import Choice
from svmcrf.selection.context import FIRST_STAGE, SearchContext
from svmcrf.settings.compatible import warn_of_unread


def choose_method(run: Run, fit: Sequences, written: Collection[str]) -> Choice:
    """Choose values for the keys that are not `written`, using only the training data `fit`."""
    context = SearchContext(replace(run, start=None), fit, written)
    if run.settings.choose.effort == "none":
        return Choice({}, None, [])
    with without_convergence_warnings():
        choice = (text if is_text(run.settings, written, may_be_words(fit)) else signals).choose(
            context
        )
    settings = run.settings.updated(choice.values)
    warn_of_unread([key for key in context.unread(settings) if key != FIRST_STAGE], settings)
    return choice
