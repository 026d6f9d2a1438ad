"""One whole fold of the default method, against the recipe that needs no svmcrf."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from benchmarks.crf import features_for, fit_second_stage
from benchmarks.crfsuite_peer import HOEFEL_LBFGS, HOEFEL_SGD, Trainer, indicators, tag
from benchmarks.measuring import Ratio, Step, ocr_parts, score, settings_with, timed
from benchmarks.svm import quadratic_svc, svc_scores
from svmcrf.scorers.first_stage import fit_first_stage
from svmcrf.selection.training import train
from svmcrf.settings.sections import Settings

# The recipe cannot reach the default method's accuracy, so it is timed at its best and in a hurry.
PEERS = {
    "L-BFGS to its optimum": ("lbfgs", HOEFEL_LBFGS),
    "5 epochs of SGD": ("l2sgd", {**HOEFEL_SGD, "max_iterations": 5}),
}
_BYTES_PER_PAIR = 325 * 26 * 32 * 4  # of letters: F(6) adds a padded table of floats per machine


def fold() -> Iterator[Ratio]:
    small, test = ocr_parts()
    few = small.take(np.arange(0, len(small), 2))
    train(few, Settings()).predict(few)  # imports what it needs
    seconds, ours = timed(lambda: train(small, Settings()).predict(test).strings())

    def first_stage() -> tuple:
        svc, labels = quadratic_svc(small), small.truth.distinct()
        return svc_scores(svc, small, labels), svc_scores(svc, test, labels)

    def second_stage(algorithm: str, parameters: dict) -> list[str]:
        features = features_for(small, scores, settings_with("hoefel-345"))
        trainer = Trainer(indicators(features, small, scores), small.split(small.truth.strings()))
        return tag(trainer.fit(algorithm, parameters), indicators(features, test, test_scores))

    first, (scores, test_scores) = timed(first_stage)
    for name, way in PEERS.items():
        second, theirs = timed(partial(second_stage, *way))
        peer, own = score(test, theirs), score(test, ours)
        work = "one whole small fold of the default method, trained and tested"
        recipe = f"scikit-learn's SVC, then python-crfsuite on F(3,4,5): {name}"
        quality = f"accuracy {peer:.4f} and {own:.4f}"
        yield Ratio(work, recipe, first + second, seconds, 10, quality, own >= peer)


def steps() -> Iterator[Step]:
    (small, test), settings = ocr_parts(), Settings()
    seconds, stage = timed(lambda: fit_first_stage(small, settings.svm), repeats=2)
    yield Step(f"training the 325 machines on {small.items:,} letters", seconds)
    seconds, scores = timed(lambda: (stage.scores(small), stage.scores(test)), repeats=2)
    yield Step("scoring all the letters", seconds)
    seconds, labeller = timed(lambda: fit_second_stage(small, scores[0], settings), repeats=2)
    yield Step(f"training the CRF's {len(labeller.decoder.vector):,} weights", seconds)
    seconds, _ = timed(lambda: labeller.predict(test, scores[1]), repeats=2)
    yield Step(f"tagging {test.items:,} letters from their scores", seconds)
    volume = (test.items - len(test)) * _BYTES_PER_PAIR
    for megabytes in (1, 6):
        work = f"only reading as many bytes, {volume / 1e9:.0f} GB, from a table of {megabytes} MB"
        yield Step(f"for comparison with tagging, {work}", _reading(volume, megabytes))


def _reading(volume: int, megabytes: int) -> float:
    """Seconds to read `volume` bytes, by going over one table again and again."""
    table = np.ones(megabytes * 2**18, np.int32)
    return timed(lambda: [table.max() for _ in range(volume // table.nbytes)], repeats=2)[0]
