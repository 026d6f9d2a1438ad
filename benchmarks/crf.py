"""CRF training and tagging on the OCR letters."""

import time
from collections.abc import Iterator
from functools import partial
from itertools import chain

import numpy as np

from benchmarks.crfsuite_peer import HOEFEL_LBFGS, HOEFEL_SGD, Trainer, indicators, tag
from benchmarks.measuring import Ratio, in_turn, ocr_parts, score, settings_with, timed
from svmcrf import CRF
from svmcrf.arrays import Floats
from svmcrf.data.scores import Scores
from svmcrf.data.sequences import Sequences
from svmcrf.features.bins import fit_bins
from svmcrf.features.layout import Features, fit_features
from svmcrf.model.labeller import Labeller
from svmcrf.model.stages.crf import fit_labeller
from svmcrf.scorers.first_stage import fit_first_stage
from svmcrf.settings.sections import Settings, SvmSettings

WITHIN = 1.001  # of the optimum


def crf_134() -> Iterator[Ratio]:
    yield from _train_and_tag("hoefel-134", "F(1,3,4)", None, None)


def crf_345() -> Iterator[Ratio]:
    train, test = ocr_parts()
    stage = fit_first_stage(train, SvmSettings())
    yield from _train_and_tag("hoefel-345", "F(3,4,5)", stage.scores(train), stage.scores(test))


def pixels() -> Iterator[Ratio]:
    """Both sides with their defaults, from an array for each word to lists of labels."""
    train, test = ocr_parts()
    y, names = train.split(train.truth.strings()), np.array([b"%x" % j for j in range(128)], object)
    X, new = (data.split(data.numbers) for data in (train, test))

    def on(words: list[Floats]) -> Iterator[list[list[bytes]]]:
        return ([names[row].tolist() for row in word > 0] for word in words)

    CRF().fit(X[::4], y[::4]).predict(X)  # imports what it needs
    ways = [lambda: Trainer(on(X), y).fit("lbfgs", {}), lambda: CRF().fit(X, y)]
    seconds, (theirs, ours) = in_turn(ways, 3)
    tagging, found = in_turn([lambda: tag(theirs, on(new)), lambda: ours.predict(new)], 9)
    peer, own = score(test, found[0]), score(test, list(chain.from_iterable(found[1])))
    judged = f"accuracy {peer:.4f} and {own:.4f}", own >= peer - 0.002
    rival = "python-crfsuite, given the pixels that are on"
    yield Ratio("`CRF().fit`, small fold", rival, *seconds, 10, *judged)
    yield Ratio(f"`CRF().predict`, {test.items:,} letters", rival, *tagging, 15, *judged)


def dense() -> Iterator[Ratio]:
    """Vectors like an encoder's: many columns, which follow far fewer causes."""
    rng = np.random.default_rng(0)
    labels = np.where(rng.random(60_000) < 0.8, 0, rng.integers(1, 13, 60_000))
    causes = 0.5 * rng.normal(size=(13, 48))[labels] + rng.normal(size=(60_000, 48))
    vectors = causes @ rng.normal(size=(48, 384)) / 48**0.5 + rng.normal(size=(60_000, 384))
    X, y = np.split(vectors.astype(np.float32) / 4, 3000), labels.reshape(3000, -1).tolist()
    models = {name: CRF(optimizer=name) for name in ("auto", "sgd", "lbfgs")}
    seconds, _ = in_turn([partial(each.fit, X[:2000], y[:2000]) for each in models.values()], 2)
    own, *accuracy = (each.score(X[2000:], y[2000:]) for each in models.values())
    better = 1 + int(np.argmin(seconds[1:]))
    work, peer = "`optimizer: auto` on dense vectors", f"`optimizer: {[*models][better]}`"
    judged = f"accuracy {accuracy[better - 1]:.4f} and {own:.4f}", own >= max(accuracy) - 0.002
    yield Ratio(work, peer, seconds[better], seconds[0], 1 / 1.5, *judged)


def threads() -> Iterator[Ratio]:
    _, train = ocr_parts()
    settings = settings_with("hoefel-134", optimizer="lbfgs")
    ways = [partial(fit_second_stage, train, None, settings, count) for count in (1, 2)]
    (slow, quick), (one, two) = in_turn(ways, 5, time.perf_counter)
    same = np.array_equal(one.decoder.vector, two.decoder.vector)
    work = "L-BFGS on two threads, F(1,3,4), large fold (wall time)"
    quality = f"{'identical' if same else 'different'} weights"
    yield Ratio(work, "svmcrf on one thread", slow, quick, 1.7, quality, same)


def features_for(train: Sequences, scores: Scores | None, settings: Settings) -> Features:
    bins = scores and fit_bins(scores, settings.discretize)
    return fit_features(train, scores, bins, settings.features)


def fit_second_stage(
    train: Sequences, scores: Scores | None, settings: Settings, threads: int = 1
) -> Labeller:
    return fit_labeller(features_for(train, scores, settings), train, scores, settings.crf, threads)


def _train_and_tag(
    name: str, title: str, scores: Scores | None, test_scores: Scores | None
) -> Iterator[Ratio]:
    """Each side is timed up to its first iteration within 0.1% of the optimum."""
    train, test = ocr_parts()
    exact = fit_second_stage(train, scores, settings_with(name, optimizer="lbfgs", tolerance=1e-7))
    optimum = exact.history.values[-1]
    needed = 1 + int(np.argmax(np.array(exact.history.values) <= WITHIN * optimum))
    settings = settings_with(name, optimizer="lbfgs", max_iterations=needed)
    seconds, ours = timed(lambda: fit_second_stage(train, scores, settings))

    def convert() -> Trainer:
        items = indicators(features_for(train, scores, settings), train, scores)
        return Trainer(items, train.split(train.truth.strings()))

    converting, trainer = timed(convert)
    model = trainer.fit("lbfgs", HOEFEL_LBFGS)
    curves = {"L-BFGS": trainer.curve}
    # An epoch costs no less than an iteration, so more epochs than this could not be quicker.
    trainer.fit("l2sgd", {**HOEFEL_SGD, "max_iterations": len(trainer.curve)})
    curves["SGD"] = trainer.curve
    training, objective, algorithm = min(
        (elapsed, value, algorithm)
        for algorithm, curve in curves.items()
        for elapsed, value in curve
        if value <= WITHIN * optimum
    )
    reached = ours.history.values[-1]
    yield Ratio(
        f"CRF training to within 0.1% of the optimum, {title}, small fold",
        f"python-crfsuite, {algorithm}",
        converting + training,
        seconds,
        8,
        f"objective {objective:.2f} and {reached:.2f}; the optimum is {optimum:.2f}",
        reached <= WITHIN * optimum,
    )

    slow, theirs = timed(lambda: tag(model, indicators(ours.features, test, test_scores)))
    quick, labels = timed(lambda: ours.predict(test, test_scores).strings(), repeats=2)
    peer, own = score(test, theirs), score(test, labels)
    work, quality = f"tagging {test.items:,} letters, {title}", f"accuracy {peer:.4f} and {own:.4f}"
    yield Ratio(work, "python-crfsuite", slow, quick, 15, quality, own >= peer - 0.002)
