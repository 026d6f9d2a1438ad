"""The choice that comes before all others: which kind of model suits the data."""

from collections.abc import Collection
from dataclasses import replace

from svmcrf.convergence import without_convergence_warnings
from svmcrf.data.sequences import Sequences
from svmcrf.model.defaults import is_text, may_be_words
from svmcrf.model.order import Run
from svmcrf.selection import signals, text
from svmcrf.selection.choosing import Choice
from svmcrf.selection.trial import FIRST_STAGE, SearchContext
from svmcrf.settings.unread import warn_of_unread


def choose_method(run: Run, fit: Sequences, written: Collection[str]) -> Choice:
    """Values for keys that are not `written`, and what was tried. Only `fit` is read."""
    trial = SearchContext(replace(run, start=None), fit, written)
    if run.settings.choose.effort == "none":
        return Choice({}, None, [])
    with without_convergence_warnings():
        choice = (text if is_text(run.settings, written, may_be_words(fit)) else signals).choose(
            trial
        )
    settings = run.settings.updated(choice.values)
    warn_of_unread([key for key in trial.unread(settings) if key != FIRST_STAGE], settings)
    return choice
