"""The first stage against LIBSVM, on a large OCR fold."""

import itertools
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from libsvm import svmutil
from scipy.sparse import csr_matrix
from sklearn.svm import SVC

from benchmarks.measuring import Ratio, in_turn, letters, ocr_parts, score, timed
from svmcrf.arrays import Floats
from svmcrf.data.scores import Scores
from svmcrf.data.sequences import Column, Sequences
from svmcrf.scorers.first_stage import fit_first_stage
from svmcrf.settings.sections import SvmSettings

SCORED = 4096  # letters; LIBSVM would take minutes over them all
PAIRS = 12  # of the 325 linear machines, likewise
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
    fit_first_stage(test, SvmSettings()).scores(test)  # imports what it needs
    seconds, stage = timed(lambda: fit_first_stage(train, SvmSettings()))
    slow, svc = timed(lambda: quadratic_svc(train))  # LIBSVM's own binding trains far more slowly
    held_out = svc_scores(svc, test, labels), stage.scores(test)
    theirs, own = (score(test, scores.vote().strings()) for scores in held_out)
    work = "training the 325 quadratic machines, large fold"
    quality = f"accuracy {theirs:.4f} and {own:.4f}"
    yield Ratio(work, SCIKIT, slow, seconds, 2, quality, own >= theirs - 0.002)

    rows = np.random.default_rng(0).choice(letters().items, SCORED, replace=False)
    sample, model = _items(letters(), rows), _as_libsvm_model(svc)
    seconds, ours = timed(lambda: stage.scores(sample))
    runs = {
        BINDING: timed(lambda: svmutil.svm_predict([], csr_matrix(sample.numbers), model, "-q")),
        SCIKIT: timed(lambda: svc_scores(svc, sample, labels)),
    }
    peer = min(runs, key=lambda name: runs[name][0])
    (_, (_, _, from_binding)), (_, from_scikit) = runs.values()
    error = float(np.abs(ours.values - [from_binding, from_scikit.values]).max())
    work = f"kernel scores, large fold (a seeded sample of {SCORED:,} letters)"
    quality = f"scores differ by at most {error:.4f}"
    yield Ratio(work, peer, runs[peer][0], seconds, 20, quality, error < 0.02)


def overlapping() -> Iterator[Ratio]:
    """Two classes of Gaussian noise, so close that most items are support vectors."""
    for items, columns, gap, cost in ((2000, 2, 1, 100), (12_000, 10, 1, 1), (8000, 100, 0.5, 1)):
        rng = np.random.default_rng(0)
        y = rng.integers(2, size=2 * items)
        X = rng.normal(size=(2 * items, columns)) + gap * np.outer(y, np.eye(columns)[0])
        whole = Sequences(
            np.arange(2 * items + 1), X.astype(np.float32), labels=Column.of(y.astype(str).tolist())
        )
        train, test = _items(whole, np.arange(items)), _items(whole, np.arange(items, 2 * items))
        ways = [
            partial(SVC(C=cost, gamma="auto", cache_size=CACHE_MB).fit, X[:items], y[:items]),
            partial(fit_first_stage, train, SvmSettings(kernel="rbf", C=cost)),
        ]
        seconds, (svc, stage) = in_turn(ways, 2)
        peer, own = (
            svc.score(X[items:], y[items:]),
            score(test, stage.scores(test).vote().strings()),
        )
        work = f"RBF on overlapping classes, {items:,} items of {columns} columns, C={cost}"
        quality = f"accuracy {peer:.4f} and {own:.4f}"
        yield Ratio(work, SCIKIT, *seconds, 1, quality, own >= peer - 0.002)


def linear() -> Iterator[Ratio]:
    _, train = ocr_parts()
    settings, labels = SvmSettings(kernel="linear", C=150), train.truth.distinct()
    y, pairs = train.truth.coded_as(labels), list(itertools.combinations(range(len(labels)), 2))
    seconds, objectives = np.zeros(2), []
    for pair in np.random.default_rng(0).choice(pairs, PAIRS, replace=False):
        data = _items(train, np.flatnonzero(np.isin(y, pair)))
        slow, model = timed(lambda data=data: _linear_libsvm(data))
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


def _linear_libsvm(train: Sequences) -> Any:
    y = train.truth.coded_as(train.truth.distinct())
    return svmutil.svm_train(y, csr_matrix(train.numbers), f"-t 0 -c 150 -m {CACHE_MB} -q")


def _as_libsvm_model(svc: SVC) -> Any:
    """The same quadratic machines for LIBSVM's own binding, by way of its model file."""
    lines = [
        ["svm_type c_svc kernel_type polynomial degree 2 coef0 0 gamma", 1 / svc.n_features_in_],
        ["nr_class", len(svc.classes_), "total_sv", len(svc.support_)],
        ["rho", *-svc.intercept_],
        ["label", *svc.classes_],
        ["nr_sv", *svc.n_support_],
        ["SV"],
    ]
    for coefficients, pixels in zip(svc.dual_coef_.T, svc.support_vectors_, strict=True):
        lines.append([*coefficients, *(f"{j + 1}:1" for j in np.flatnonzero(pixels))])
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "model")
        path.write_text("".join(" ".join(map(str, line)) + "\n" for line in lines))
        return svmutil.svm_load_model(str(path))


def _hyperplane(model: Any, data: Sequences) -> tuple[Floats, float]:
    """LIBSVM's machine, turned to favour the first label in sorted order."""
    sign = 1 if model.get_labels()[0] == 0 else -1
    support = data.numbers[np.array(model.get_sv_indices()) - 1]
    return sign * np.ravel(model.get_sv_coef()) @ support, -sign * model.rho[0]


def _primal(data: Sequences, w: Floats, bias: float) -> float:
    w, signs = w.astype(np.float64), 1 - 2 * data.truth.coded_as(data.truth.distinct())
    return float(w @ w / 2 + 150 * np.maximum(0, 1 - signs * (data.numbers @ w + bias)).sum())
