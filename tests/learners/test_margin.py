"""The structured SVM, M3N and CGM against enumeration and general solvers."""

import itertools
from dataclasses import replace

import numpy as np
import pytest
from learners.reference import Problem, sequences
from sklearn.svm import LinearSVC

from svmcrf.data.sequences import Column, Sequences
from svmcrf.errors import InputError
from svmcrf.learners import m3n
from svmcrf.learners.margin import Dual, KernelBlock

pytestmark = pytest.mark.filterwarnings("error::svmcrf.ConvergenceWarning")

TINY = sequences([3, 1, 2, 3, 3, 2])
EXACT = {"tolerance": 1e-4, "max_iterations": 5000}


@pytest.mark.parametrize("name", ["hoefel-56", "keerthi-3", "keerthi-5", "chain"])
def test_loss_augmented_decoding_equals_enumeration(name):
    problem = Problem(TINY, name)
    design = problem.features.design(TINY, problem.scores)
    dual = Dual(design, problem.y, 1.0, 0)
    for w in np.random.default_rng(0).normal(0, 0.6, (10, len(problem.live))):
        dual.w = design.working(problem.placed(w))
        for s, (loss, differences) in enumerate(problem.margins):
            hinge, _ = dual.losses(np.array([s]), KernelBlock.none(len(TINY)))
            assert hinge == pytest.approx((loss + differences @ w).max(), abs=1e-5)


@pytest.mark.parametrize("name", ["hoefel-345", "hoefel-56", "keerthi-3", "keerthi-5", "chain"])
@pytest.mark.parametrize("sigma", [0.2, 1.5])
def test_the_optimum_is_a_quadratic_programmes_and_the_gap_bounds_it(name, sigma):
    problem = Problem(TINY, name, window=1)
    optimum = problem.hinge_optimum(sigma)
    for tolerance in (0.1, 1e-4):
        labeller = problem.fit(
            learner="ssvm", sigma=sigma, tolerance=tolerance, max_iterations=5000
        )
        value = problem.hinge_objective(labeller.decoder.vector[problem.live], sigma)
        assert -1e-6 <= (value - optimum) / value <= labeller.history.values[-1] + 1e-5
        assert labeller.history.values[-1] <= tolerance


@pytest.mark.parametrize(("name", "order"), [("keerthi-1", 1), ("chain", 0)])
def test_without_transitions_it_is_crammer_and_singers_svm(name, order):
    data = sequences([1, 4, 7] * 8, labels=4)
    data = replace(data, numbers=np.abs(data.numbers) + 0.1)
    problem, sigma = Problem(data, name, order=order), 0.7
    x, y = np.c_[data.numbers, np.ones(data.items)], problem.y

    def objective(w):
        scores = x @ w + (y[:, None] != np.arange(4))
        return (w**2).sum() / (2 * sigma**2) + (scores.max(1) - scores[np.arange(len(y)), y]).sum()

    svm = LinearSVC(C=sigma**2, multi_class="crammer_singer", fit_intercept=False, tol=1e-6)
    theirs = svm.set_params(random_state=0).fit(x, y).coef_.T
    ours = problem.fit(learner="ssvm", sigma=sigma, **EXACT).decoder.vector[problem.live]
    assert objective(ours.reshape(-1, 4)) == pytest.approx(objective(theirs), rel=2e-4)


def kernel_values(kernel, gamma, x, z):
    x, z = x.astype(np.float64), z.astype(np.float64)
    if kernel == "rbf":
        return np.exp(-gamma * ((x[:, None] - z) ** 2).sum(axis=2))
    return (gamma * x @ z.T) ** {"linear": 1, "quadratic": 2, "cubic": 3}[kernel]


def m3n_objective(problem, labeller, kernel, gamma, sigma):
    """The primal, from the stored expansion and by enumeration."""
    support, beta = labeller.decoder.expansion.support, labeller.decoder.expansion.beta
    w = labeller.decoder.linear.vector[problem.live]
    norm = w @ w + np.sum(beta * (kernel_values(kernel, gamma, support, support) @ beta))
    fields = problem.data.split(kernel_values(kernel, gamma, problem.data.numbers, support) @ beta)
    hinge, best = 0.0, []
    for (paths, phi, true), field in zip(problem.tables, fields, strict=True):
        scores = phi @ w + field[np.arange(len(field)), paths].sum(axis=1)
        hinge += (scores + (paths != paths[true]).sum(axis=1)).max() - scores[true]
        best.append(dict(zip(map(tuple, paths), scores.max() - scores, strict=True)))
    predicted = problem.data.split(labeller.predict(problem.data, None).codes)
    assert all(regret[tuple(path)] < 1e-4 for regret, path in zip(best, predicted, strict=True))
    return hinge + norm / (2 * sigma**2)


@pytest.mark.parametrize(
    ("kernel", "batch", "bits"),
    [
        *itertools.product(["linear", "quadratic", "cubic", "rbf"], [1000], [False, True]),
        ("linear", 8, True),
        ("rbf", 8, False),
    ],
)
def test_m3n_is_the_structured_svm_on_explicit_features(kernel, batch, bits, monkeypatch):
    monkeypatch.setattr(m3n, "_BATCH", batch)
    data, gamma, sigma = sequences([3, 1, 2, 3, 3, 2], columns=4, bits=bits), 0.5, 0.8
    sizes, vectors = np.linalg.eigh(kernel_values(kernel, gamma, data.numbers, data.numbers))
    explicit = (vectors * np.sqrt(sizes.clip(0))).astype(np.float32)
    optimum = Problem(replace(data, numbers=explicit), "chain").hinge_optimum(sigma)

    problem = Problem(data, "transitions")
    labeller = problem.fit(learner="m3n", kernel=kernel, gamma=gamma, sigma=sigma, **EXACT)
    value = m3n_objective(problem, labeller, kernel, gamma, sigma)
    assert value == pytest.approx(optimum, rel=2e-4)


def test_batches_of_sorted_data_need_few_more_passes_than_the_whole(monkeypatch):
    data = sequences([1] * 1000, columns=8)
    problem = Problem(data.take(np.argsort(data.truth.strings(), stable=True)), "transitions")
    settings = {"learner": "m3n", "kernel": "rbf", "gamma": 0.05, "sigma": 2.0, "tolerance": 0.05}
    whole = problem.fit(**settings).history
    monkeypatch.setattr(m3n, "_BATCH", 125)
    batched = problem.fit(**settings).history
    assert len(batched.values) <= 2 * len(whole.values)


def test_kernel_learners_need_numbers():
    data = replace(TINY, numbers=TINY.numbers[:, :0])
    with pytest.raises(InputError, match="kernel needs numeric columns"):
        Problem(data, "transitions").fit(learner="m3n")


@pytest.mark.parametrize("learner", ["m3n", "cgm"])
@pytest.mark.parametrize("kernel", ["quadratic", "rbf"])
@pytest.mark.parametrize("bits", [False, True])
def test_kernel_learners_take_one_label(learner, kernel, bits):
    data = sequences([3, 1, 2], labels=1, bits=bits)
    labeller = Problem(data, "transitions").fit(learner=learner, kernel=kernel)
    assert labeller.predict(data, None).strings() == data.truth.strings()


@pytest.mark.parametrize("size", [1, 2, 3, 4])
def test_cgm_decodes_the_best_labelling_made_of_seen_cliques(size):
    problem = Problem(sequences([6, 5, 1, 6, 4]), "transitions")
    labeller = problem.fit(learner="cgm", clique=size, kernel="rbf", gamma=0.2)
    runs = sorted({y[t : t + size] for y in problem.truths for t in range(len(y) - size + 1)})
    single, joint = labeller.decoder.single, labeller.decoder.joint
    assert list(map(tuple, (joint or single).runs)) == runs

    def clique_scores(machine, x):
        width, expansion = machine.runs.shape[1], machine.expansion
        cliques = [x[t : t + width].ravel() for t in range(len(x) - width + 1)]
        cliques = np.reshape(cliques, (-1, width * x.shape[1]))
        return kernel_values("rbf", 0.2 / width, cliques, expansion.support) @ expansion.beta

    test = sequences([5, 1, 4, 2, 5, 3, 5], seed=1)
    predicted = test.split(labeller.predict(test, None).codes.tolist())
    for x, found in zip(test.split(test.numbers), predicted, strict=True):
        alone, together = clique_scores(single, x), joint and clique_scores(joint, x)
        totals = {}
        for path in itertools.product(range(3), repeat=len(x)):
            cliques = [path[t : t + size] for t in range(len(x) - size + 1)]
            if set(cliques) <= set(runs):
                totals[path] = size * alone[np.arange(len(x)), path].sum()
                if joint:
                    totals[path] += sum(together[t, runs.index(c)] for t, c in enumerate(cliques))
        assert totals[tuple(found)] == pytest.approx(max(totals.values()), abs=1e-4)


def test_cgms_machine_is_crammer_and_singers_on_the_cliques():
    problem = Problem(sequences([6, 5, 1, 6, 4] * 3, labels=2), "transitions")
    data = problem.data
    ends = np.setdiff1d(np.arange(data.items), data.offsets)
    x = np.c_[data.numbers[ends - 1], data.numbers[ends]]
    svm = LinearSVC(C=0.25, multi_class="crammer_singer", fit_intercept=False, tol=1e-6)
    svm.set_params(random_state=0).fit(x, 2 * problem.y[ends - 1] + problem.y[ends])
    labeller = problem.fit(learner="cgm", kernel="linear", gamma=2.0, sigma=0.5, **EXACT)
    machine = labeller.decoder.joint.expansion
    assert machine.beta.T @ machine.support == pytest.approx(svm.coef_, abs=0.02)


def test_cgm_refuses_cliques_longer_than_every_sequence():
    data = Sequences(np.arange(3), np.ones((2, 1), np.float32), labels=Column.of("ab"))
    with pytest.raises(InputError, match=r"lower crf\.clique"):
        Problem(data, "transitions").fit(learner="cgm")
