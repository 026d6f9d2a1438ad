"""The search for the chain: none, HMM smoothing, or a chain trained on the scores or the inputs.

It fits no first stage. The candidates that read scores get those that the selected first stage
gave in each fold, and are judged on the out-of-fold ones. Every held-out item is judged, since
segments and confidence look different on every k-th.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from svmcrf.convergence import without_convergence_warnings
from svmcrf.data.label_runs import has_segments, label_runs
from svmcrf.data.scores import FoldScores
from svmcrf.data.sequences import Sequences
from svmcrf.data.spans import are_span_labels
from svmcrf.features.templates import SYMBOLS_REACH
from svmcrf.learners.counts import Counts
from svmcrf.model.boundaries import MOST_CELLS
from svmcrf.model.calibration import Calibration
from svmcrf.model.defaults import chain_title
from svmcrf.model.steps import Run
from svmcrf.progress import counting
from svmcrf.selection.context import SearchContext
from svmcrf.selection.search import Candidate, Choice, Search, Trial
from svmcrf.selection.smoothing import SMOOTHED, Smoother, Smoothing
from svmcrf.selection.trained_chain import TrainedChainTrials
from svmcrf.settings.compatible import warn_of_unread

_SMOOTHING_KEYS = {
    "weight": "counts.weight",
    "prior": "counts.prior",
    "order": "features.order",
    "decoding": "crf.decoding",
    "min_durations": "counts.min_duration",
}
# Minimum durations are tried at these quantiles of each label's runs, times these factors.
_DURATIONS = ((0.02, 0.5), (0.02, 1.0), (0.1, 1.0))
_FEW_SYMBOL_COLUMNS = 3
_VECTORS = 32  # numeric columns of running text, from which they count as an encoder's vectors
# The values of `crf.sigma` from which tuning starts. That for vectors is divided by their length.
_SPAN_SIGMA, _VECTOR_SIGMA, _N_GRAM_SIGMA = 1.5, 3.0, 0.3


def run(run: Run, fit: Sequences, out_of_fold: FoldScores | None) -> tuple[Choice]:
    """Choose the open settings of the second stage."""
    context = SearchContext(replace(run, start=None), fit)
    with without_convergence_warnings():
        choice = _choose(context, out_of_fold)
    settings = context.settings(choice.values)
    warn_of_unread(context.ignored_keys(settings), settings)
    if out_of_fold and settings.trains_chain:
        choice = replace(choice, notes=choice.notes + _why_not_smoothed(context))
    if out_of_fold and not settings.reads_scores:
        note = "This chain reads the inputs themselves, so the model has no first stage."
        choice = replace(choice, notes=(*choice.notes, note))
    return (choice,)


def _choose(context: SearchContext, scores: FoldScores | None) -> Choice:
    candidates = _candidates(context) or [Candidate(chain_title(context.run.settings), {})]
    settings = context.settings(candidates[0].values)
    # Where nothing can be validated, a trained chain is the default, as it needs no tuning.
    trained = [each for each in candidates if context.settings(each.values).trains_chain]
    default = Choice(context.values_to_record((trained or candidates)[0].values))
    has_rules_to_tune = context.run.is_text or not settings.trains_chain
    if settings.crf.can.has_kernel or not (context.effort.compares or has_rules_to_tune):
        return default
    if scores and not scores.held_out:  # the first stage's search has already said why
        return default
    if obstacle := context.why_cannot_validate():
        return replace(default, notes=(obstacle,))

    search: Search[dict[str, Any]] = Search(context.validation)
    with counting(
        "choosing the chain", "candidates", context.run.progress, len(candidates)
    ) as step:
        for candidate in candidates:
            if context.settings(candidate.values).trains_chain:
                # A slow first stage that the default chain does without must earn its cost.
                must_lead = context.is_costly(candidate) and not settings.reads_scores
                search.add(TrainedChainTrials(context, candidate, scores).trial, must_lead)
            elif scores:
                search.add(partial(_smoothing_trial, context, candidate, scores))
            step("")
    winner = search.winner()
    values = context.values_to_record(winner.candidate.values | winner.finish())
    choice = search.choice("the chain", winner, values)
    if durations := values.get("counts.min_duration"):
        choice = replace(choice, notes=(*choice.notes, _note_on_durations(durations, context.data)))
    if _counts_segments(context):
        return replace(choice, by_label=context.validation.by_label(winner.predictions))
    return choice


def _note_on_durations(durations: tuple[str, ...], data: Sequences) -> str:
    unit = f"items of {data.time_step:g} s" if data.time_step else "items"
    return (
        f"A segment that is briefer than its label's minimum joins a neighbour: "
        f"{', '.join(durations)}, in {unit}. To keep them all, set counts.min_duration to []."
    )


def _counts_segments(context: SearchContext) -> bool:
    """Whether runs of a label are what the user counts, as they are not in text or with spans."""
    marks_spans = are_span_labels(context.data.truth.distinct())
    return not (context.run.is_text or marks_spans) and has_segments(context.data)


def _why_not_smoothed(context: SearchContext) -> tuple[str, ...]:
    """Return a note if the user's settings rule out HMM smoothing, the default for a signal."""
    given = context.run.settings.values()
    keys = [k for k, value in SMOOTHED.items() if not context.is_free(k) and given[k] != value]
    keys += context.ignored_keys(context.run.settings.updated(SMOOTHED))
    if not (keys and context.is_signal):
        return ()
    return (f"HMM smoothing, the default for a signal, is ruled out by {', '.join(keys)}.",)


def _candidates(context: SearchContext) -> list[Candidate]:
    """Return the candidates in order of preference."""
    if context.run.is_text:
        trained = context.compatible(_for_text(context))
        return trained if context.effort.exhaustive else trained[:1]
    smoothed = context.compatible(_smoothed(context))
    trained = context.compatible(_trained(context))
    if context.effort.compares:
        if context.is_mostly_categories:  # a chain reads those well, with no first stage to fit
            trained.sort(key=lambda each: context.settings(each.values).reads_scores)
        return smoothed + trained if context.is_signal else trained + smoothed
    # Only one is tried. Symbols with no numeric columns need the last, which reads their n-grams.
    likeliest = trained[:1] if context.data.numbers.shape[1] else trained[-1:]
    return (smoothed + likeliest if context.is_signal else likeliest + smoothed)[:1]


def _smoothed(context: SearchContext) -> Iterator[Candidate]:
    values = SMOOTHED | context.without_explicit({"crf.decoding": "marginal"})
    yield Candidate("HMM smoothing", values | {"features.order": 1})
    # A user who weighs the scores against the transitions wants transitions.
    if context.is_free("counts.weight") or not context.is_free("features.order"):
        yield Candidate("no smoothing", values | {"features.order": 0})


def _trained(context: SearchContext) -> Iterator[Candidate]:
    """Yield the chains that are trained, starting with the one that the fixed rules give."""
    settings, data = context.run.settings, context.data
    if not settings.trains_chain:
        return
    columns, text = data.numbers.shape[1], len(data.text)

    def candidate(values: dict[str, Any], ahead: int = 0) -> Candidate:
        return Candidate(chain_title(settings.updated(values)), values, ahead)

    yield candidate({})
    if columns and (text or not context.is_signal):
        yield candidate({"features.set": "chain" if settings.reads_scores else "two-stage"})
    categories = {"features.set": "chain", "features.text": "categories"}
    if text:
        yield candidate(categories | {"features.window": 1}, ahead=1)
    # Boundaries must fit in memory, even for far longer sequences than these.
    cells = 20 * int(data.lengths.max()) * len(data.truth.distinct()) ** 2
    if text and context.effort.compares and not context.is_sparse and cells <= MOST_CELLS:
        yield candidate(categories | {"boundaries.weight": 1.0})
    if 0 < text <= _FEW_SYMBOL_COLUMNS:
        n_grams = {"features.set": "chain", "features.text": "symbols"}
        yield candidate(
            n_grams | context.without_explicit({"crf.sigma": _N_GRAM_SIGMA}), SYMBOLS_REACH
        )


def _for_text(context: SearchContext) -> Iterator[Candidate]:
    """Yield a chain for each set of word features that suits running text."""
    settings, marks_spans = context.run.settings, are_span_labels(context.data.truth.distinct())
    options: list[dict[str, Any]] = [{}]
    is_open = context.is_free("features.text") and settings.features.template is None
    if is_open and settings.features.text == "words":
        order = ("names", "words") if marks_spans else ("words", "names")
        options = [{"features.text": name} for name in order]
    sigma = _SPAN_SIGMA if marks_spans else settings.crf.sigma
    if length := _vector_length(context):
        sigma = float(f"{_VECTOR_SIGMA / length:.2g}")
    start = context.without_explicit(
        {"crf.sigma": sigma} if settings.crf.can.maximises_likelihood else {}
    )
    for values in options:
        yield Candidate(chain_title(settings.updated(values)), values | start)


def _vector_length(context: SearchContext) -> float:
    """Return the length of a typical item's numeric vector, or 0 if it has few columns."""
    columns = context.data.numbers.shape[1]
    if context.is_sparse or columns < _VECTORS:
        return 0.0
    if context.run.settings.features.scale:
        return float(columns**0.5)
    numbers = np.asarray(context.data.numbers)
    sample = np.nan_to_num(numbers[:: 1 + len(numbers) // 1000]).astype(float)
    return float(np.sqrt(np.square(sample).sum(axis=1).mean()))


def _smoothing_trial(
    context: SearchContext, candidate: Candidate, scores: FoldScores, folds: int
) -> Trial[dict[str, Any]]:
    """Tune the HMM's weight, prior, decoding and durations, as far as they are left open."""
    validation, settings = context.validation, context.settings(candidate.values)
    smoother = Smoother(validation, [each.log_probabilities() for each in scores.held_out[:folds]])
    given, order, labels = Counts.of(settings), settings.features.order, validation.labels
    start = Smoothing(given.weight or 1.0, given.prior or 0.0, order, settings.crf.decoding)
    if (durations := given.min_durations(labels)) is not None:
        start = replace(start, min_durations=tuple(durations.tolist()))
    fixed = [name for name, key in _SMOOTHING_KEYS.items() if not context.is_free(key)]
    best = smoother.tune(start, fixed, _durations_to_try(context))
    predictions, marginals = smoother.predict(best)
    values = {key: getattr(best, name) for name, key in _SMOOTHING_KEYS.items()}
    pairs = zip(labels, best.min_durations, strict=False)
    values["counts.min_duration"] = tuple(f"{label}={items}" for label, items in pairs if items > 1)
    tuned = Candidate("with minimum durations" if best.min_durations else "", values)
    truth = validation.judged.truth.coded_as(validation.labels)
    return Trial(
        candidate + tuned, predictions, lambda: Calibration.fit(marginals, truth).written()
    )


def _durations_to_try(context: SearchContext) -> list[tuple[int, ...]]:
    """Return some lists of each label's minimum duration, from its runs in the training data."""
    is_live = context.run.settings.choose.lag is not None  # live labels cannot be taken back
    if is_live or not _counts_segments(context):
        return []
    lengths, _, codes = label_runs(context.data)
    values = context.data.truth.values
    runs = [lengths[codes == values.index(label)] for label in context.validation.labels]
    return [
        tuple(int(factor * np.quantile(each, quantile, method="lower")) for each in runs)
        for quantile, factor in _DURATIONS
    ]
