"""Default settings that depend on the data, and a one-line description of a model."""

from collections.abc import Collection
from typing import Any

import numpy as np

from svmcrf.data.sequences import Sequences, SparseRows
from svmcrf.data.spans import are_span_labels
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
    """Return, by dotted key, the defaults that suit this data.

    `tokens` says that the first text column holds running words.
    """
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
    """Whether the first text column may hold words.

    If there are no numeric columns and it has only a few dozen values, it holds symbols instead.
    """
    first = next(iter(data.text.values()), None)
    return first is not None and (data.numbers.shape[1] > 0 or len(first.distinct()) > MOST_SYMBOLS)


def is_text(settings: Settings, written: Collection[str], wordy: bool) -> bool:
    """Whether to choose the model as for running text. `wordy` is the result of `may_be_words`."""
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
    """Describe the model in one line, for the user."""
    if not settings.reads_scores:
        return _describe_chain(settings)
    if settings.is_vote:
        return _describe_first_stage(settings)
    return f"two stages: {_describe_first_stage(settings)}, then {_describe_chain(settings)}"


def _describe_chain(settings: Settings) -> str:
    features, learner = settings.features, settings.crf.learner
    if learner == "counts":
        parts = ["HMM smoothing" if features.order else "no smoothing"]
    else:
        names = {"crf": "a CRF", "ssvm": "a structured SVM", "lexicon": "the best training word"}
        parts = [f"{names.get(learner, learner.upper())} on the feature set {features.set}"]
        if features.template:
            parts.append("with text features from a template")
        elif features.text != "categories":
            parts.append(f"with text features from {features.text}")
        if features.order != 1:
            parts.append(f"of order {features.order}")
    if settings.section("boundaries").get("weight"):
        parts.append("with boundaries")
    if features.window:
        parts.append(f"with a window of {features.window}")
    return ", ".join(parts)


def _describe_first_stage(settings: Settings) -> str:
    svm = settings.svm
    binary = {"svm": f"{svm.kernel} SVMs", "logistic": "logistic regression"}.get(svm.model)
    text = f"{svm.scheme} {binary}" if binary else f"the scorer {svm.model}"
    if svm.view != "plain":
        text += f" on the view {svm.view}"
    elif svm.scale:
        text += " on scaled columns"
    if svm.normalise:
        text += ", normalised"
    elif svm.centre:
        text += ", centred"
    if svm.changes:
        text += " and their changes"
    if binary and svm.landmarks:
        text += f" ({svm.landmarks} Nystroem landmarks)"
    if svm.cross_fit > 1:
        text += f", cross-fitted in {svm.cross_fit} folds"
    return text
