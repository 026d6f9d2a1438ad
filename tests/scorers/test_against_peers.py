"""The first stage solves the problems that LIBSVM and scikit-learn solve."""

import sys
from itertools import combinations

import numpy as np
import pytest
from libsvm.svmutil import svm_predict, svm_train
from scipy.sparse import csr_matrix
from sklearn.kernel_approximation import Nystroem
from sklearn.linear_model import LogisticRegression
from sklearn.svm import SVC, LinearSVC

from svmcrf import ConvergenceWarning
from svmcrf.data.matrices import as_matrix, dense
from svmcrf.scorers import decomposition, kernel_svm, solvers
from svmcrf.scorers.first_stage import fit_first_stage
from svmcrf.scorers.kernels import KernelFunction
from svmcrf.settings.sections import SvmSettings

OPTIONS = {
    "linear": "-t 0 -c 150",
    "quadratic": "-t 1 -d 2 -c 250",
    "cubic": "-t 1 -d 3 -c 450",
    "rbf": "-t 2 -c 5",
}


def table(data):
    return dense(as_matrix(data.numbers)).astype(float)


def codes(data):
    return data.truth.coded_as(data.truth.distinct())


def libsvm_scores(train, test, options):
    order = np.argsort(codes(train), kind="stable")  # LIBSVM orders classes as they appear
    model = svm_train(codes(train)[order], csr_matrix(table(train)[order]), f"-q {options}")
    votes, _, values = svm_predict([], csr_matrix(table(test)), model, "-q")
    return np.array(votes), np.array(values)


@pytest.mark.parametrize("kernel", OPTIONS)
@pytest.mark.parametrize(("form", "columns"), [("real", 12), ("bits", 140), ("sparse", 300)])
def test_scores_and_votes_are_those_of_a_multi_class_libsvm_run(clouds, kernel, form, columns):
    train, test = clouds(1000, "cab", columns, form), clouds(300, "cab", columns, form, seed=1)
    votes, values = libsvm_scores(train, test, f"{OPTIONS[kernel]} -e 1e-6")
    scores = fit_first_stage(train, SvmSettings(kernel=kernel)).scores(test)
    assert scores.labels == ("a", "b", "c")
    # Both stop at a tolerance, so ours may be about as far from the optimum as LIBSVM's default.
    slack = 2 * np.abs(libsvm_scores(train, test, OPTIONS[kernel])[1] - values).max() + 1e-3
    np.testing.assert_allclose(scores.values, values, atol=slack)
    clear = np.abs(values).min(axis=1) > slack
    assert clear.mean() > 0.8
    assert (scores.vote().codes == votes)[clear].all()


@pytest.mark.parametrize("kernel", ["quadratic", "cubic", "rbf"])
@pytest.mark.parametrize("largest_gram", [5000, 50])
def test_every_item_meets_the_optimality_conditions(clouds, monkeypatch, kernel, largest_gram):
    monkeypatch.setattr(kernel_svm, "LARGEST_GRAM", largest_gram)
    train = clouds(2000, "ab", 8)
    stage = fit_first_stage(train, SvmSettings(kernel=kernel, C=3.0))
    margins = stage.scores(train).values[:, 0] * (1 - 2 * codes(train))
    item = {row.tobytes(): index for index, row in enumerate(train.numbers)}
    alpha = np.zeros(train.items)
    support = [item[row.tobytes()] for row in stage.machines.vectors]
    alpha[support] = np.abs(stage.machines.coefficients.values)
    assert ((alpha > 0) & (alpha < 3)).any()
    assert margins[alpha < 3].min() > 1 - 1e-3
    assert margins[alpha > 0].max() < 1 + 1e-3


def test_overlapping_classes_in_several_blocks_give_libsvms_scores_or_a_warning(monkeypatch):
    rng = np.random.default_rng(0)
    signs = rng.choice([-1.0, 1.0], 2500)
    X = (rng.normal(size=(2500, 4)) + 0.3 * signs[:, None]).astype(np.float32)
    gram = KernelFunction("rbf", 0.25).between(X, X)
    coefficients, bias = decomposition.solve_in_blocks(gram, signs, 5.0, 1e-4)
    wanted = SVC(C=5, gamma=0.25, tol=1e-5).fit(X, signs).decision_function(X)
    assert np.count_nonzero(coefficients) > decomposition._BLOCK
    np.testing.assert_allclose(gram.weighted(coefficients) + bias, wanted, atol=3e-3)
    monkeypatch.setattr(decomposition, "_MOST_MOVES", 1 - 1000 * len(signs))
    with pytest.warns(ConvergenceWarning, match="svm.C"):
        decomposition.solve_in_blocks(gram, signs, 5.0, 1e-4)


@pytest.mark.parametrize(("form", "columns"), [("bits", 20), ("bits", 200), ("real", 20)])
def test_scoring_equals_the_sum_in_double_precision(clouds, form, columns):
    stage = fit_first_stage(clouds(600, "cabd", columns, "bits"), SvmSettings(kernel="cubic"))
    test, machines = clouds(700, "cabd", columns, form, seed=1), stage.machines
    kernel = (table(test) @ machines.vectors.T / columns) ** 3
    exact = kernel @ machines.coefficients.scipy() + machines.bias
    np.testing.assert_allclose(stage.scores(test).values, exact, atol=1e-4, rtol=1e-5)


@pytest.mark.parametrize(("shift", "size"), [(0, 1), (1000, 1), (0, 100), (0, 0.01)])
def test_the_linear_objective_is_no_worse_than_libsvms(clouds, sequences, shift, size):
    data = clouds(600, "ab", 5)
    values, signs = table(data) * size + shift, 1 - 2 * codes(data)
    values = np.column_stack((values, values[:, 0], np.ones(600)))  # of less than full rank
    cost = 10 / size**2
    train = sequences(values, data.truth.strings())
    ours = fit_first_stage(train, SvmSettings(kernel="linear", C=cost)).machines
    centred = values - values.mean(axis=0)  # the same problem, in the form that suits LIBSVM
    theirs = SVC(kernel="linear", C=cost).fit(centred, signs)

    def objective(weights, decisions):
        return weights @ weights / 2 + cost * np.maximum(0, 1 - signs * decisions).sum()

    found = objective(ours.weights[:, 0], table(train) @ ours.weights[:, 0] + ours.bias[0])
    peer = objective(theirs.coef_[0], theirs.decision_function(centred))
    assert 0.99 * peer < found <= peer * (1 + 1e-5)


@pytest.mark.parametrize(("form", "columns"), [("real", 6), ("sparse", 300)])
def test_logistic_probabilities_favour_the_first_label(clouds, form, columns):
    train = clouds(columns=columns, form=form)
    scores = fit_first_stage(train, SvmSettings(model="logistic")).scores(train)
    assert scores.probability
    for column, pair in enumerate(combinations(range(3), 2)):
        rows = np.isin(codes(train), pair)
        peer = LogisticRegression(tol=1e-10, max_iter=1000)
        peer.fit(table(train)[rows], codes(train)[rows])
        expected = peer.predict_proba(table(train))[:, 0]
        np.testing.assert_allclose(scores.values[:, column], expected, atol=1e-3)


@pytest.mark.parametrize("model", ["svm", "logistic"])
def test_one_against_all(clouds, model):
    train = clouds(900)
    settings = SvmSettings(model=model, kernel="rbf", relative_gamma=2.0, scheme="one-against-all")
    scores, X = fit_first_stage(train, settings).scores(train), table(train)
    assert not scores.pairwise
    for label in range(3):
        own = codes(train) == label
        if model == "svm":
            expected = SVC(C=5, gamma=2 / X.var(axis=0).sum()).fit(X, own).decision_function(X)
        else:
            expected = LogisticRegression(tol=1e-10).fit(X, own).predict_proba(X)[:, 1]
        np.testing.assert_allclose(scores.values[:, label], expected, atol=0.01)


@pytest.mark.parametrize("items", [200, 3000])
def test_landmarks_give_the_squared_hinge_on_nystroem_coordinates(clouds, items):
    train = clouds(items)
    settings = SvmSettings(kernel="rbf", landmarks=30, scheme="one-against-all")
    stage = fit_first_stage(train, settings)
    mapping = Nystroem(gamma=1 / 6, n_components=30).fit(stage.machines.vectors.astype(float))
    X = mapping.transform(table(train))
    peer = LinearSVC(C=5, dual=False, intercept_scaling=100, tol=1e-10).fit(X, codes(train))
    np.testing.assert_allclose(stage.scores(train).values, peer.decision_function(X), atol=0.02)


def test_many_sparse_items_go_to_liblinear(clouds, monkeypatch):
    monkeypatch.setattr(solvers, "LIBSVM_ITEMS", 50)
    train = clouds(columns=300, form="sparse")
    stage = fit_first_stage(train, SvmSettings(kernel="linear", C=1.0, scheme="one-against-all"))
    peer = LinearSVC(dual=False, tol=1e-8).fit(table(train), codes(train))
    expected = peer.decision_function(table(train))
    np.testing.assert_allclose(stage.scores(train).values, expected, atol=0.01)


def test_rbf_is_exact_far_from_the_origin(clouds, sequences):
    near = clouds()
    far = sequences(near.numbers + 2000, near.truth.strings())
    first, second = (fit_first_stage(d, SvmSettings(kernel="rbf")).scores(d) for d in (near, far))
    np.testing.assert_allclose(first.values, second.values, atol=0.01)


@pytest.mark.parametrize("kernel", ["cubic", "rbf"])
@pytest.mark.parametrize(("form", "columns"), [("real", 8), ("sparse", 300)])
@pytest.mark.parametrize("largest_gram", [5000, 50])
def test_without_libsvms_binding_scikit_learns_copy_solves_the_same_problem(
    clouds, monkeypatch, kernel, form, columns, largest_gram
):
    monkeypatch.setattr(kernel_svm, "LARGEST_GRAM", largest_gram)
    train, settings = clouds(400, "cab", columns, form), SvmSettings(kernel=kernel, C=3.0)
    expected = fit_first_stage(train, settings).scores(train).values
    for module in ("libsvm", "svmcrf.scorers.libsvm_binding"):
        monkeypatch.setitem(sys.modules, module, None)
    found = fit_first_stage(train, settings).scores(train).values
    np.testing.assert_allclose(found, expected, atol=0.01)
