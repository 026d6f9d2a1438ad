"""Fit the second stage."""

from dataclasses import replace

from svmcrf.arrays import Floats
from svmcrf.data.scores import Scores
from svmcrf.data.sequences import Sequences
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
from svmcrf.model.order import Run
from svmcrf.model.spans import adjusted
from svmcrf.settings.sections import CrfSettings


def run(run: Run, fit: Sequences, scores: Scores | None, features: Features) -> tuple[Labeller]:
    settings = run.settings
    if Counts.is_used(settings):
        chain = Counts.of(settings).fit(fit, features.labels, settings.features.order)
        labeller = Labeller(
            features, chain, History("counts", "objective", (), True), settings.crf.decoding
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
    return (adjusted(labeller, fit, run.settings),)


def fit_labeller(
    features: Features,
    train: Sequences,
    scores: Scores | None,
    settings: CrfSettings,
    threads: int = 1,
    progress: bool = False,
    start: Floats | None = None,
) -> Labeller:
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
