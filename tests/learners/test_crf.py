"""The CRF's solvers against CRFsuite, SciPy and each other."""

from dataclasses import replace

import numpy as np
import pycrfsuite
import pytest
from learners.reference import TYPES, Problem, sequences
from scipy.optimize import minimize

from svmcrf import ConvergenceWarning
from svmcrf.errors import InputError
from svmcrf.features.layout import fit_features
from svmcrf.learners.lbfgs import penalised_likelihood
from svmcrf.model.stages.crf import fit_labeller
from svmcrf.settings.sections import CrfSettings, FeatureSettings

pytestmark = pytest.mark.filterwarnings("error::svmcrf.ConvergenceWarning")

PIXELS = sequences([1, 3, 5, 7] * 15, labels=4, columns=10, bits=True)
REALS = sequences([1, 3, 5, 7] * 15, labels=4, columns=5)


def objective(problem, labeller, sigma=1.0, l1=0.0):
    design, w = problem.features.design(problem.data, problem.scores), labeller.decoder.vector
    return penalised_likelihood(design, problem.y, sigma, 1)(w)[0] + l1 * np.abs(w).sum()


@pytest.mark.parametrize(("sigma", "l1"), [(1.0, 0.0), (0.2, 0.0), (3.0, 0.0), (1.0, 0.7)])
def test_the_optimum_on_hoefel_134_is_crfsuites(sigma, l1, tmp_path):
    parameters = {"c1": l1, "c2": 1 / (2 * sigma**2), "epsilon": 1e-8, "delta": 1e-9}
    parameters |= {"feature.possible_states": True, "feature.possible_transitions": True}
    trainer = pycrfsuite.Trainer("lbfgs", parameters, verbose=False)
    items = [["constant", *(f"x{j}={v:g}" for j, v in enumerate(x))] for x in PIXELS.numbers]
    for x, y in zip(PIXELS.split(items), PIXELS.split(PIXELS.truth.strings()), strict=True):
        trainer.append(x, y)
    trainer.train(str(tmp_path / "model"))
    tagger = pycrfsuite.Tagger()
    tagger.open(str(tmp_path / "model"))

    problem = Problem(PIXELS, "hoefel-134")
    labeller = problem.fit(optimizer="lbfgs", sigma=sigma, l1=l1, tolerance=1e-8)
    optimum = trainer.logparser.last_iteration["loss"]
    assert labeller.history.values[-1] == pytest.approx(optimum, rel=1e-5)
    info, w = tagger.info(), labeller.decoder.vector
    for (_, scope, _, name, codes), place in problem.places.items():
        labels = tuple(problem.labels[code] for code in codes)
        theirs = (
            info.transitions.get(labels, 0)
            if scope == "PAIR"
            else info.state_features.get((name, *labels), 0)
        )
        assert w[place] == pytest.approx(theirs, abs=0.02)
    assert (w[problem.live] == 0).any() == (l1 > 0)
    tags = [tag for x in PIXELS.split(items) for tag in tagger.tag(x)]
    assert labeller.predict(PIXELS, None).strings() == tags


@pytest.mark.parametrize(("name", "order"), [("hoefel-56", 1), ("keerthi-5", 1), ("chain", 3)])
def test_the_optimum_is_that_of_the_enumerated_likelihood(name, order):
    problem = Problem(sequences([4, 1, 5, 3, 5], labels=2, columns=2), name, order=order)
    best = minimize(lambda w: problem.log_loss(w) + w @ w / 2, np.zeros(len(problem.live)))
    labeller = problem.fit(optimizer="lbfgs", tolerance=1e-7)
    assert labeller.decoder.vector[problem.live] == pytest.approx(best.x, abs=5e-3)


@pytest.mark.parametrize("name", ["hoefel-134", "hoefel-345", "keerthi-2", "chain", "two-stage"])
@pytest.mark.parametrize("l1", [0.0, 0.5])
def test_the_crfsuite_back_end_agrees_with_ours(name, l1):
    problem = Problem(REALS, name, window=1)
    ours, theirs = (
        problem.fit(backend=backend, l1=l1, tolerance=1e-7) for backend in ("native", "crfsuite")
    )
    assert theirs.history.solver == "CRFsuite"
    assert theirs.decoder.vector == pytest.approx(ours.decoder.vector, abs=0.02)
    assert objective(problem, theirs, l1=l1) == pytest.approx(theirs.history.values[-1], rel=1e-5)


def test_the_crfsuite_back_end_refuses_pair_templates():
    data = type(REALS)(REALS.offsets, REALS.numbers, text={"word": REALS.truth}, labels=REALS.truth)
    features = fit_features(data, None, None, FeatureSettings("chain", template="B01:%x[0,0]\n"))
    with pytest.raises(InputError, match="B lines"):
        fit_labeller(features, data, None, CrfSettings(backend="crfsuite"))


@pytest.mark.parametrize("name", ["hoefel-134", "hoefel-56", "keerthi-5"])
@pytest.mark.parametrize("sigma", [0.05, 1.0])
def test_stochastic_gradient_nears_the_optimum(name, sigma):
    problem = Problem(sequences([1, 3, 5, 7] * 100, labels=4, columns=5), name)
    exact, near = (problem.fit(optimizer=solver, sigma=sigma) for solver in ("lbfgs", "sgd"))
    assert 1 - 1e-4 < objective(problem, near, sigma) / objective(problem, exact, sigma) < 1.05


def test_patterns_without_weight_leave_the_ordinary_chain():
    first, third = Problem(REALS, "chain"), Problem(REALS, "chain", order=3)
    assert len(first.features.patterns) == 0 < len(third.features.patterns)
    w = np.random.default_rng(0).normal(size=len(first.live))
    (value, gradient), (longer_value, longer_gradient) = (
        penalised_likelihood(p.features.design(REALS, None), p.y, 1.0, 1)(
            p.placed(np.pad(w, (0, len(p.live) - len(w))))
        )
        for p in (first, third)
    )
    assert longer_value == pytest.approx(value, rel=1e-6)
    assert longer_gradient[: len(gradient)] == pytest.approx(gradient, abs=1e-4)


@pytest.mark.parametrize(
    "settings",
    [
        {"optimizer": "lbfgs"},
        {"optimizer": "sgd"},
        {"backend": "crfsuite"},
        {"learner": "ssvm"},
        {"learner": "m3n"},
    ],
    ids=str,
)
def test_stopping_at_the_limit_warns(settings):
    with pytest.warns(ConvergenceWarning, match=r"not converge in 1 iter.*crf\.max_iterations"):
        history = Problem(REALS, "chain").fit(max_iterations=1, **settings).history
    assert (history.converged, len(history.values)) == (False, 1)


def test_inputs_far_from_unit_scale_warn_unless_they_are_scaled():
    large = replace(REALS, numbers=REALS.numbers + 1000)
    with pytest.warns(ConvergenceWarning, match="features.scale"):
        Problem(large, "chain").fit()
    assert Problem(large, "chain", scale=True).fit().history.converged


@pytest.mark.parametrize("optimizer", ["lbfgs", "sgd"])
def test_threads_change_nothing(optimizer):
    problem = Problem(sequences([10] * 1500, labels=4), "chain")
    one, two = (problem.fit(threads, optimizer=optimizer) for threads in (1, 2))
    assert np.array_equal(one.decoder.vector, two.decoder.vector)
    assert one.history == two.history


@pytest.mark.parametrize("name", TYPES)
@pytest.mark.parametrize(
    "settings", [{"optimizer": "lbfgs"}, {"optimizer": "sgd"}, {"learner": "ssvm"}], ids=str
)
def test_degenerate_data_trains(name, settings):
    for data in (sequences([3, 1], labels=1), sequences([1]), sequences([1] * 8)):
        problem = Problem(data, name)
        predicted = problem.fit(**settings).predict(data, problem.scores)
        assert len(predicted) == data.items
        assert set(predicted.strings()) <= set(problem.labels)
