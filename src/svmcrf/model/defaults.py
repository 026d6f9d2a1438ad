"""Default settings that depend on the data, and a one-line description of a model."""

from collections.abc import Collection
from typing import Any

import numpy as np

from svmcrf.data.label_runs import has_segments
from svmcrf.data.sequences import Sequences, SparseRows
from svmcrf.data.spans import are_span_labels
from svmcrf.evaluation.blend import BLEND
from svmcrf.settings.sections import Settings
from svmcrf.views.repair import Repair

# Past these, exact kernel SVMs for every pair of labels take too long.
MANY_ITEMS = 50_000
MANY_LABELS = 50
LANDMARKS = 1000
TINY = 1000  # labelled items, below which validation would choose by chance
MOST_SYMBOLS = 64  # a text column with more values holds words
LONG = 50  # items in an average sequence


def defaults_for(data: Sequences, tokens: bool = False) -> dict[str, Any]:
    """Return, by dotted key, the defaults that suit this data.

    `tokens` says that the first text column holds running words.
    """
    dense = data.numbers.shape[1] > 0 and not isinstance(data.numbers, SparseRows)
    words = bool(data.text) and (tokens or data.numbers.shape[1] == 0)
    values: dict[str, Any] = {
        "choose.effort": "normal" if data.truth.known().sum() >= TINY else "none",
        "svm.kernel": "rbf",
        "svm.scale": dense,
        "svm.changes": 2 if dense and _changes_slowly(data) else 0,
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
    elif has_segments(data) and not (words and may_be_words(data)):
        values["choose.metric"] = BLEND
    if not data.text:  # or the key would follow `crf.learner`, and refit the same first stage
        values["svm.categories"] = False
    if words:
        values["features.min_count"] = 2 if data.items > MANY_ITEMS else 1
    return values


def may_be_words(data: Sequences) -> bool:
    """Whether the first text column may hold words.

    If there are no numeric columns and it has only a few dozen values, it holds symbols instead.
    """
    first = next(iter(data.text.values()), None)
    return first is not None and (data.numbers.shape[1] > 0 or len(first.distinct()) > MOST_SYMBOLS)


def is_text(settings: Settings, explicit: Collection[str], has_words: bool) -> bool:
    """Whether to choose the model as for running text. `has_words` is from `may_be_words`."""
    features = settings.features
    has_words = has_words or "features.text" in explicit or "encoder.name" in explicit
    reads_words = has_words and features.text not in ("categories", "symbols")
    return (reads_words or features.template is not None) and not settings.reads_scores


def _changes_slowly(data: Sequences) -> bool:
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
        return chain_title(settings)
    if settings.is_vote:
        return describe_first_stage(settings)
    return f"two stages: {describe_first_stage(settings)}, then {chain_title(settings)}"


def chain_title(settings: Settings) -> str:
    """Name the second stage, for the user."""
    features, learner = settings.features, settings.crf.learner
    if learner == "counts":
        parts = ["HMM smoothing" if features.order else "no smoothing"]
    else:
        names = {"crf": "a CRF", "ssvm": "a structured SVM", "lexicon": "the best training word"}
        reads = {"two-stage": "the scores", "chain": "the inputs"}
        source = reads.get(features.set, f"the feature set {features.set}")
        parts = [f"{names.get(learner, learner.upper())} on {source}"]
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


def scorer_title(settings: Settings) -> str:
    """Name the first stage's scorer, for the user. An average is named by its members."""
    titles = {
        "svm": f"{settings.svm.kernel} SVMs",
        "logistic": "logistic regression",
        "trees": "boosted trees",
        "softmax": "kernel softmax",
        "tcn": "a TCN",
    }
    return " + ".join(titles.get(name, f"the scorer {name}") for name in settings.scorers)


def describe_first_stage(settings: Settings) -> str:
    """Name the scorer and what it reads, for the user."""
    svm, binary = settings.svm, settings.svm.model in ("svm", "logistic")
    text = f"{svm.scheme} {scorer_title(settings)}" if binary else scorer_title(settings)
    if not settings.has_item_scorer:
        text += " on the items"
    elif svm.view != "plain":
        text += " on rolling statistics" if svm.view == "scales" else f" on the view {svm.view}"
    elif svm.scale:
        text += " on scaled columns"
    if svm.pose:
        text += " of the symmetric pose" if svm.symmetric else " of the pose"
    if svm.normalise:
        text += " normalised by sequence"
    elif svm.centre:
        text += " centred by sequence"
    if svm.changes:
        text += " and their changes"
    if binary and svm.landmarks:
        text += f" ({svm.landmarks} Nystroem landmarks)"
    if svm.cross_fit > 1:
        text += f", cross-fitted in {svm.cross_fit} folds"
    return text
