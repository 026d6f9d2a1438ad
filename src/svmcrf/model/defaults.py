"""Settings that suit a user's data, for whatever they leave unset."""

from collections.abc import Collection
from typing import Any

import numpy as np

from svmcrf.data.sequences import Sequences, SparseRows
from svmcrf.data.spans import are_span_labels
from svmcrf.features.presets import reads_scores
from svmcrf.settings.sections import Settings
from svmcrf.views.repair import Repair

# Past these, exact kernel SVMs for every pair of labels take too long.
MANY_ITEMS = 50_000
MANY_LABELS = 50
LANDMARKS = 1000
TINY = 1000  # labelled items, below which validation would choose by chance
MOST_SYMBOLS = 64  # a text column with more values holds words
LONG = 50  # items in an average sequence


def suggest(data: Sequences, tokens: bool = False) -> dict[str, Any]:
    """Dotted settings. `tokens` says that the first text column holds running words."""
    dense = data.numbers.shape[1] > 0 and not isinstance(data.numbers, SparseRows)
    words = bool(data.text) and (tokens or data.numbers.shape[1] == 0)
    values: dict[str, Any] = {
        "choose.effort": "normal" if data.truth.known().sum() >= TINY else "none",
        "svm.kernel": "rbf",
        "svm.scale": dense,
        "svm.changes": 2 if dense and _drifts(data) else 0,
        "discretize.rule": "real",
        "discretize.pool": True,
        "features.set": "two-stage" if dense else "chain",
        "features.text": "words" if words else "categories",
        "features.scale": dense,
    }
    if data.items > MANY_ITEMS or len(data.truth.distinct()) > MANY_LABELS:
        values |= {"svm.scheme": "one-against-all", "svm.landmarks": LANDMARKS}
    if are_span_labels(data.truth.distinct()):
        values["choose.metric"] = "span_f1"
        if words and may_be_words(data):  # the fewer the spans, the more their balance matters
            values["choose.effort"] = "normal"
    if words:
        values["features.min_count"] = 2 if data.items > MANY_ITEMS else 1
    return values


def may_be_words(data: Sequences) -> bool:
    """Unless text is all there is, and its first column has only a few dozen values."""
    first = next(iter(data.text.values()), None)
    return first is not None and (data.numbers.shape[1] > 0 or len(first.distinct()) > MOST_SYMBOLS)


def is_text(settings: Settings, written: Collection[str], wordy: bool) -> bool:
    """Whether the data is running text, given the rules' settings and `may_be_words`."""
    features = settings.features
    words = features.text not in ("categories", "symbols") and (wordy or "features.text" in written)
    return (words or features.template is not None) and not settings.reads_scores


def _drifts(data: Sequences) -> bool:
    """Whether this is a signal: long sequences, in which most columns move little at a step."""
    if data.items < LONG * len(data):
        return False
    values = np.asarray(data.numbers)
    values = Repair.fit(data, values).apply(data, values)
    steps = np.square(values[data.neighbours(1)] - values).mean(axis=0)
    slow = steps < 0.1 * values.var(axis=0)
    return bool(slow.mean() > 0.5)


def describe(settings: Settings) -> str:
    """The model in a line."""
    svm, features, crf = settings.svm, settings.features, settings.crf
    names = {"crf": "a CRF", "ssvm": "a structured SVM", "lexicon": "the best training word"}
    second = f"{names.get(crf.learner, crf.learner.upper())} on the feature set {features.set}"
    if features.template or features.text != "categories":
        second += (
            f", with text features from {'a template' if features.template else features.text}"
        )
    if crf.learner == "counts":
        second = "a counted chain" if features.order else "no chain"
    elif features.order != 1:
        second += f", of order {features.order}"
    second += ", with boundaries" * bool(settings.section("boundaries").get("weight"))
    if features.window:
        second += f", with a window of {features.window}"
    if not reads_scores(features):
        return second
    first = {"svm": f"{svm.kernel} SVMs", "logistic": "logistic regression"}.get(svm.model)
    first = f"{svm.scheme} {first}" if first else f"the scorer {svm.model}"
    if svm.view != "plain":
        first += f" on the view {svm.view}"
    else:
        first += " on scaled columns" * svm.scale
    first += ", normalised" if svm.normalise else ", centred" * svm.centre
    first += " and their changes" * bool(svm.changes)
    first += f" ({svm.landmarks} Nystroem landmarks)" * bool(
        svm.landmarks and svm.model in ("svm", "logistic")
    )
    first += f", cross-fitted in {svm.cross_fit} folds" * (svm.cross_fit > 1)
    return first if features.set == "none" else f"two stages: {first}, then {second}"
