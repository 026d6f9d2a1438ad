"""The first stage against LIBSVM, on a large OCR fold."""

import itertools
from collections.abc import Iterator
from typing import Any

import numpy as np
from libsvm import svmutil
from scipy.sparse import csr_matrix
from sklearn.svm import SVC

from benchmarks.measuring import Ratio, letters, ocr_parts, score, timed
from svmcrf.arrays import Floats
from svmcrf.data.scores import Scores
from svmcrf.data.sequences import Sequences
from svmcrf.scorers.first_stage import fit_first_stage
from svmcrf.settings import SvmSettings

SCORED = 4096  # letters; LIBSVM would take minutes over them all
PAIRS = 8  # of the 325 linear machines, likewise
CACHE_MB = 1000  # holds any pair's whole kernel matrix
BINDING, SCIKIT = "LIBSVM's own binding", "scikit-learn's SVC"


def quadratic_svc(train: Sequences) -> SVC:
    """The paper's first stage, off the shelf."""
    svc = SVC(C=250, kernel="poly", degree=2, gamma="auto", cache_size=CACHE_MB)
    svc.set_params(decision_function_shape="ovo")
    return svc.fit(train.numbers, train.truth.coded_as(train.truth.distinct()))


def svc_scores(svc: SVC, data: Sequences, labels: tuple[str, ...]) -> Scores:
    values = svc.decision_function(data.numbers).astype(np.float32)
    return Scores(values, labels, pairwise=True, probability=False)


def quadratic() -> Iterator[Ratio]:
    test, train = ocr_parts()
    labels = train.truth.distinct()
    fit_first_stage(test, SvmSettings()).scores(test)  # loads the compiled code
    seconds, stage = timed(lambda: fit_first_stage(train, SvmSettings()))
    fits = {
        BINDING: timed(lambda: _libsvm(train, "-t 1 -d 2 -c 250")),
        SCIKIT: timed(lambda: quadratic_svc(train)),
    }
    (_, model), (_, svc) = fits.values()
    peer = min(fits, key=lambda name: fits[name][0])
    held_out = svc_scores(svc, test, labels), stage.scores(test)
    theirs, own = (score(test, scores.vote().strings()) for scores in held_out)
    work = "training the 325 quadratic machines, large fold"
    quality = f"accuracy {theirs:.4f} and {own:.4f}"
    yield Ratio(work, peer, fits[peer][0], seconds, 2, quality, own >= theirs - 0.002)

    rows = np.random.default_rng(0).choice(letters().items, SCORED, replace=False)
    sample = _items(letters(), rows)
    seconds, ours = timed(lambda: stage.scores(sample))
    runs = {
        BINDING: timed(lambda: svmutil.svm_predict([], csr_matrix(sample.numbers), model, "-q")),
        SCIKIT: timed(lambda: svc_scores(svc, sample, labels)),
    }
    peer = min(runs, key=lambda name: runs[name][0])
    error = float(np.abs(ours.values - runs[SCIKIT][1].values).max())
    work = f"kernel scores, large fold (a seeded sample of {SCORED:,} letters)"
    quality = f"scores differ by at most {error:.4f}"
    yield Ratio(work, peer, runs[peer][0], seconds, 20, quality, error < 0.02)


def linear() -> Iterator[Ratio]:
    _, train = ocr_parts()
    settings, labels = SvmSettings(kernel="linear", C=150), train.truth.distinct()
    y, pairs = train.truth.coded_as(labels), list(itertools.combinations(range(len(labels)), 2))
    seconds, objectives = np.zeros(2), []
    for pair in np.random.default_rng(0).choice(pairs, PAIRS, replace=False):
        data = _items(train, np.flatnonzero(np.isin(y, pair)))
        slow, model = timed(lambda data=data: _libsvm(data, "-t 0 -c 150"))
        quick, stage = timed(lambda data=data: fit_first_stage(data, settings), repeats=2)
        seconds += slow, quick
        ours = stage.machines.weights[:, 0], stage.machines.bias[0]
        objectives.append([_primal(data, *_hyperplane(model, data)), _primal(data, *ours)])
    theirs, own = np.transpose(objectives)
    no_worse = int((own <= theirs).sum())
    yield Ratio(
        f"training linear machines at C=150, large fold (a seeded sample of {PAIRS} pairs)",
        BINDING,
        *seconds.tolist(),
        15,
        f"objectives sum to {theirs.sum():,.1f} and {own.sum():,.1f}; no worse on {no_worse} pairs",
        no_worse == PAIRS,
    )


def _items(data: Sequences, rows: Any) -> Sequences:
    return Sequences(np.arange(len(rows) + 1), data.numbers[rows], labels=data.truth.take(rows))


def _libsvm(train: Sequences, options: str) -> Any:
    y = train.truth.coded_as(train.truth.distinct())
    return svmutil.svm_train(y, csr_matrix(train.numbers), f"{options} -m {CACHE_MB} -q")


def _hyperplane(model: Any, data: Sequences) -> tuple[Floats, float]:
    """LIBSVM's machine, turned to favour the first label in sorted order."""
    sign = 1 if model.get_labels()[0] == 0 else -1
    support = data.numbers[np.array(model.get_sv_indices()) - 1]
    return sign * np.ravel(model.get_sv_coef()) @ support, -sign * model.rho[0]


def _primal(data: Sequences, w: Floats, bias: float) -> float:
    w, signs = w.astype(np.float64), 1 - 2 * data.truth.coded_as(data.truth.distinct())
    return float(w @ w / 2 + 150 * np.maximum(0, 1 - signs * (data.numbers @ w + bias)).sum())
