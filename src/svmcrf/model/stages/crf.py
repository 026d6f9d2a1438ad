"""The stage `crf`: fit the second stage, and attach its boundaries, calibration and span rules."""

from dataclasses import replace

from svmcrf.arrays import Floats
from svmcrf.data.scores import Scores
from svmcrf.data.sequences import Sequences
from svmcrf.data.spans import Tags, are_span_labels, spans
from svmcrf.errors import require
from svmcrf.features.layout import Features
from svmcrf.learners.cgm import fit_cgm
from svmcrf.learners.counts import Counts
from svmcrf.learners.fit import fit_weights
from svmcrf.learners.history import History
from svmcrf.learners.lexicon import Lexicon
from svmcrf.learners.m3n import fit_m3n
from svmcrf.learners.unlabelled import require_learnable_labels
from svmcrf.model.boundaries import Boundaries
from svmcrf.model.calibration import Calibration
from svmcrf.model.labeller import Labeller
from svmcrf.model.span_rules import SchemeRules, Spans
from svmcrf.model.steps import Run
from svmcrf.settings.sections import CrfSettings, Settings


def run(run: Run, fit: Sequences, scores: Scores | None, features: Features) -> tuple[Labeller]:
    settings = run.settings
    if Counts.is_used(settings):
        counts, history = Counts.of(settings), History("counts", "objective", (), True)
        chain = counts.fit(fit, features.labels, settings.features.order)
        durations = counts.min_durations(features.labels)
        labeller = Labeller(
            features, chain, history, settings.crf.decoding, min_durations=durations
        )
    else:
        start = run.start(features) if run.start else None
        labeller = fit_labeller(
            features, fit, scores, settings.crf, run.threads, run.progress, start
        )
    if Boundaries.is_used(settings) and Boundaries.of(settings).weight:
        labeller = replace(labeller, changes=Boundaries.of(settings).fit(fit))
    if Calibration.is_used(settings) and Calibration.of(settings) != Calibration():
        labeller = replace(labeller, calibration=Calibration.of(settings))
    return (with_span_rules(labeller, fit, run.settings),)


def fit_labeller(
    features: Features,
    train: Sequences,
    scores: Scores | None,
    settings: CrfSettings,
    threads: int = 1,
    progress: bool = False,
    start: Floats | None = None,
) -> Labeller:
    """Train the decoder that `settings.learner` names."""
    require_learnable_labels(train, features.settings, settings)
    nothing = History("none", "objective", (), converged=True)
    if features.settings.set == "none":
        return Labeller(features, None, nothing)
    if settings.learner == "lexicon":
        return Labeller(features, Lexicon.fit(features, train), nothing)
    if settings.learner == "m3n":
        return Labeller(features, *fit_m3n(features, train, scores, settings, progress))
    if settings.learner == "cgm":
        return Labeller(features, *fit_cgm(features, train, settings, progress))
    fitted = fit_weights(features, train, scores, settings, threads, progress, start)
    return Labeller(features, *fitted, settings.decoding)


def with_span_rules(labeller: Labeller, fit: Sequences, settings: Settings) -> Labeller:
    """Attach the rules for spans, if the labels mark spans and the settings ask for any rule."""
    if not (settings.section(Spans.name) and Spans.is_used(settings)):
        return labeller
    rules, labels = Spans.of(settings), labeller.features.labels
    asked = bool(rules.balance or rules.scheme) or rules.temperature not in (None, 1)
    if not are_span_labels(labels):
        require(not asked, "spans: needs labels such as B-PER, I-PER and O; leave its keys at auto")
        return labeller
    if rules.scheme is None:
        papers = settings.features.set.startswith("hoefel")
        rules = replace(rules, scheme=not papers and _follows_scheme(fit, labels, 0.1))
    require(
        not rules.scheme or _follows_scheme(fit, labels, 0.5),
        "spans.scheme: the training labels keep none of IOB2, IOBES, BILOU and BMES; write auto",
    )
    return replace(labeller, spans=rules) if asked or rules.scheme else labeller


def _follows_scheme(fit: Sequences, labels: tuple[str, ...], breaking: float) -> bool:
    """Whether the training labels follow a tagging scheme that allows spans of any length.

    Up to the share `breaking` of the spans may break it.
    """
    bars = SchemeRules.of(Tags.of(labels))
    breaches = bars.breaches(fit.truth.coded_as(labels), fit.offsets)
    free = ~(bars.first | bars.last | bars.pairs.diagonal())
    return bool(free.any()) and breaches < breaking * len(spans(fit.truth, fit.offsets))
