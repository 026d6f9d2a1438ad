"""A learner that says it converged is about as accurate as an exact solve."""

import warnings
from dataclasses import replace

import numpy as np
import pytest
from learners.reference import Problem, sequences

from svmcrf import ConvergenceWarning
from svmcrf.chain import design as designs
from svmcrf.features.layout import fit_features
from svmcrf.learners import fit, lbfgs
from svmcrf.model.stages.crf import fit_labeller
from svmcrf.settings.sections import CrfSettings, FeatureSettings

pytestmark = pytest.mark.filterwarnings("ignore::svmcrf.ConvergenceWarning")

SOLVERS = {
    "auto": {},
    "lbfgs": {"optimizer": "lbfgs"},
    "l1": {"l1": 0.1},
    "sgd": {"optimizer": "sgd"},
    "ssvm": {"learner": "ssvm"},
    "m3n": {"learner": "m3n"},
    "cgm": {"learner": "cgm"},
    "crfsuite": {"backend": "crfsuite"},
    "crfsuite sgd": {"backend": "crfsuite", "optimizer": "sgd"},
}
HELD_OUT = sequences([6] * 500, seed=99)


def in_units(data, scales, offset=0.0):
    return replace(data, numbers=((data.numbers + offset) * scales).astype(np.float32))


def trained(train, order=1, **settings):
    features = fit_features(train, None, None, FeatureSettings("chain", order=order))
    return fit_labeller(features, train, None, CrfSettings(**settings))


def accuracy(labeller, test):
    return np.mean(np.array(labeller.predict(test, None).strings()) == test.truth.strings())


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("solver", SOLVERS)
def test_converged_means_as_accurate_as_an_exact_solve(solver, seed, monkeypatch):
    monkeypatch.setattr(fit, "_CHEAP", 0)  # as on large data
    rng, settings = np.random.default_rng([seed, len(solver)]), SOLVERS[solver]
    likelihood = "learner" not in settings
    order = int(rng.integers(1, 4)) if likelihood and "backend" not in settings else 1
    count = rng.choice([20, 100, 300]) if likelihood else 30
    units = 10 ** rng.uniform(-1, 3 if likelihood else 0.5, 3), rng.choice([0, 2, 20]) * likelihood
    train, test = in_units(sequences([6] * count, seed=seed), *units), in_units(HELD_OUT, *units)
    exact = {"tolerance": 1e-8, "optimizer": "lbfgs", "backend": "native"}
    exact = exact if likelihood else {"tolerance": 1e-3, "max_iterations": 200}

    labeller = trained(train, order, **settings)

    assert labeller.history.converged or not likelihood
    if labeller.history.converged:
        best = trained(train, order, **settings | exact)
        assert accuracy(labeller, test) >= accuracy(best, test) - 0.01


@pytest.mark.parametrize("optimizer", ["lbfgs", "sgd"])
def test_units_do_not_matter_under_a_weak_penalty(optimizer):
    train, settings = sequences([6] * 300), {"optimizer": optimizer, "sigma": 1e4}
    plain = accuracy(trained(train, 2, **settings), HELD_OUT)
    units = [1e-2, 60, 1e4], 30
    found = accuracy(trained(in_units(train, *units), 2, **settings), in_units(HELD_OUT, *units))
    assert found == pytest.approx(plain, abs=0.01)


@pytest.mark.parametrize("solver", [name for name in SOLVERS if name != "l1"])
def test_the_whole_range_of_sigma_works(solver):
    train, settings = sequences([6] * 40), SOLVERS[solver] | {"max_iterations": 60}

    def typical(sigma):
        """With no penalty, a margin solver wanders, and one run's end depends on rounding."""
        runs = (trained(train, sigma=sigma, seed=seed, **settings) for seed in range(5))
        return np.median([accuracy(each, HELD_OUT) for each in runs])

    for extreme, moderate, slack in ((1e-10, 3e-3, 0.02), (1e10, 1.0, 0.15)):
        assert typical(extreme) > typical(moderate) - slack


def test_a_strong_penalty_leaves_sigma_squared_times_the_gradient():
    problem = Problem(sequences([3, 4, 2]), "chain")
    slope = sum(phi[true] - phi.mean(axis=0) for _, phi, true in problem.tables)
    w = problem.fit(sigma=1e-10).decoder.vector[problem.live]
    assert w / 1e-20 == pytest.approx(slope, abs=0.03 * np.abs(slope).max())


def test_when_crfsuite_gives_up_that_is_said_and_the_optimum_is_still_found():
    train, test = (in_units(data, 1e5) for data in (sequences([200] * 3), HELD_OUT))
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", ConvergenceWarning)
        labeller = trained(train, backend="crfsuite")
    assert any("CRFsuite gave up" in str(warning.message) for warning in caught)
    assert labeller.history.solver == "CRFsuite, then L-BFGS"
    assert accuracy(labeller, test) == pytest.approx(accuracy(trained(train), test), abs=0.01)


def test_crfsuites_stochastic_gradient_follows_the_seed():
    settings = SOLVERS["crfsuite sgd"] | {"max_iterations": 2}
    first, again, other = (
        trained(sequences([4] * 20), seed=seed, **settings).decoder.vector for seed in (0, 0, 1)
    )
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


@pytest.mark.parametrize("solver", ["lbfgs", "sgd", "ssvm"])
def test_cutting_a_pass_into_short_calls_changes_nothing(solver, monkeypatch):
    train, settings = sequences([6] * 40), SOLVERS[solver] | {"max_iterations": 3}
    whole = trained(train, **settings)
    monkeypatch.setattr(designs, "_CALL", 1)
    assert trained(train, **settings).decoder.vector == pytest.approx(whole.decoder.vector)


def test_no_call_takes_more_than_its_share_of_the_work(monkeypatch):
    monkeypatch.setattr(designs, "_CALL", 1e5)
    calls, kernel = [], lbfgs.likelihood.add_gradients
    monkeypatch.setattr(
        lbfgs.likelihood, "add_gradients", lambda *a: calls.append(a[3]) or kernel(*a)
    )
    trained(sequences([6] * 100), max_iterations=1)
    assert max(map(len, calls)) < 10
