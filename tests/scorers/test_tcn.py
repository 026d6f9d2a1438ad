"""The temporal convolutional network, against finite differences and PyTorch."""

import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from scipy.special import log_softmax

from benchmarks.fields.synthetic import made
from svmcrf import TCN, Average, Choose, ClassWeights, InputError, Scales, Trees, TwoStage
from svmcrf.data.sequences import UNKNOWN, Column, Sequences
from svmcrf.model.live import Live
from svmcrf.scorers.tcn import adamw
from svmcrf.scorers.tcn.network import Parameters, TrainingPass, cross_entropy_gradient, predict
from svmcrf.selection.training import train
from svmcrf.settings.sections import Settings
from svmcrf.storage import archive

POSITIONS, CROPS, INPUTS, CHANNELS, LABELS = 12, 3, 5, 4, 3
TAPS = np.array([(-1, 0, 1), (-4, 0, 4), (-2, -1, 0), (-16, 0, 16)])


@pytest.fixture
def problem():
    """Weights in float64 with no zeros or ones, and a batch with some unlabelled items."""
    rng = np.random.default_rng(0)
    start = Parameters.random(INPUTS, CHANNELS, len(TAPS), LABELS, rng)
    weights = Parameters(*(each + rng.normal(0, 0.3, each.shape) for each in start.arrays()))
    rows = POSITIONS * CROPS
    dropout = (rng.random((len(TAPS), CROPS, CHANNELS)) > 0.2) / 0.8
    batch = rng.normal(size=(rows, INPUTS)), rng.integers(LABELS, size=rows)
    return weights, *batch, rng.integers(3, size=rows).astype(float), dropout


def gradient_of(weights, inputs, codes, item_weights, dropout):
    forward = TrainingPass(weights, TAPS, inputs, dropout)
    return forward.gradient(cross_entropy_gradient(forward.outputs, codes, item_weights)).arrays()


def test_the_gradient_agrees_with_finite_differences(problem):
    weights, inputs, codes, item_weights, dropout = problem

    def loss():
        logs = log_softmax(TrainingPass(weights, TAPS, inputs, dropout).outputs, axis=1)
        return -np.average(logs[np.arange(len(codes)), codes], weights=item_weights)

    for array, found in zip(weights.arrays(), gradient_of(*problem), strict=True):
        for place in np.ndindex(array.shape):
            array[place] += 1e-6
            above = loss()
            array[place] -= 2e-6
            assert found[place] == pytest.approx((above - loss()) / 2e-6, abs=1e-6)
            array[place] += 1e-6


def test_the_gradient_the_optimiser_and_prediction_agree_with_pytorch(problem):
    torch = pytest.importorskip("torch")
    functional = torch.nn.functional
    weights, inputs, codes, item_weights, dropout = problem
    theirs = Parameters(*(torch.tensor(each, requires_grad=True) for each in weights.arrays()))
    means, variances = np.random.default_rng(1).uniform(0.5, 2, (2, len(TAPS), CHANNELS))

    def outputs(rows, crops, training):
        hidden = torch.tensor(rows) @ theirs.first + theirs.first_bias
        hidden = hidden.reshape(-1, crops, CHANNELS).permute(1, 2, 0)
        for k, (back, middle, ahead) in enumerate(TAPS.tolist()):
            kernel = theirs.kernels[k].permute(2, 1, 0)
            x = functional.conv1d(
                functional.pad(hidden, (-back, ahead)), kernel, dilation=middle - back
            )
            fixed = torch.tensor(means[k]), torch.tensor(variances[k])
            x = functional.batch_norm(x, *fixed, theirs.gains[k], theirs.shifts[k], training).relu()
            x = x * torch.tensor(dropout[k, :, :, None]) if training else x
            mixer = theirs.mixers[k].T[:, :, None]
            hidden = hidden + functional.conv1d(x, mixer, theirs.mixer_biases[k])
        return hidden.permute(2, 0, 1).reshape(-1, CHANNELS) @ theirs.last + theirs.last_bias

    ours = adamw.AdamW(weights.arrays())
    optimiser = torch.optim.AdamW(theirs.arrays(), 0.01, weight_decay=adamw.DECAY)
    for _ in range(3):
        optimiser.zero_grad()
        losses = functional.cross_entropy(
            outputs(inputs, CROPS, True), torch.tensor(codes), reduction="none"
        )
        (losses @ torch.tensor(item_weights / item_weights.sum())).backward()
        gradient = gradient_of(*problem)
        for found, expected in zip(gradient, theirs.arrays(), strict=True):
            np.testing.assert_allclose(found, expected.grad, atol=1e-6)
        torch.nn.utils.clip_grad_norm_(theirs.arrays(), adamw.LONGEST_GRADIENT)
        optimiser.step()
        ours.step(gradient, 0.01)
    found = predict(weights.with_fixed_norm(means, variances), TAPS, inputs)
    np.testing.assert_allclose(found, outputs(inputs, 1, False).detach(), atol=1e-5)


def fitted(data, threads=1, **values):
    network = {"svm.model": "tcn", "tcn.steps": 40, "tcn.channels": 12, "features.set": "none"}
    dotted = {key.replace("_", "."): value for key, value in values.items()}
    return train(data, Settings().updated(network | dotted), threads=threads)


def accuracy(labels, data):
    return np.mean(np.equal(labels, data.truth.strings()))


@pytest.fixture(scope="module")
def tones():
    """Only the frequency tells the label. Some values and a third of the labels are missing."""
    data, rng = made("tones", 6, 1000, seed=0), np.random.default_rng(0)
    numbers = np.where(rng.random(data.numbers.shape) < 0.03, np.nan, data.numbers)
    labels = [UNKNOWN if k // 50 % 3 == 0 else y for k, y in enumerate(data.truth.strings())]
    data = replace(data, numbers=numbers, labels=Column.of(labels)).cut(np.array([1, 3, 40]))
    return data, fitted(data, tcn_steps=100)


def test_it_learns_from_gappy_data_and_tags_with_numpy_alone(tones, tmp_path):
    test = made("tones", 4, 1000, seed=1)
    labels = tones[1].predict(test).strings()
    assert tones[1].first_stage.machines.stride > 1 and accuracy(labels, test) > 0.8
    archive.save(tmp_path / "model", tones[1])
    np.save(tmp_path / "x.npy", test.numbers[:1000])
    program = (
        "import sys, numpy, svmcrf;"
        "print(*svmcrf.Tagger.load('model').predict([numpy.load('x.npy')])[0]);"
        "assert not {'torch', 'scipy', 'sklearn', 'pandas', 'lightgbm'} & {*sys.modules}"
    )
    printed = subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path, text=True)
    assert printed.split() == labels[:1000]


@pytest.mark.filterwarnings("ignore:.*no inputs at all")
def test_only_the_seed_changes_the_weights(tones):
    first, second, third = (
        fitted(tones[0], threads, tcn_steps=3, svm_seed=seed).scores(tones[0], threads).values
        for threads, seed in ((1, 0), (3, 0), (1, 1))
    )
    assert np.array_equal(first, second) and not np.allclose(first, third)


def test_scoring_in_pieces_changes_nothing(tones, monkeypatch):
    stage, test = tones[1].first_stage, made("tones", 2, 5003, seed=1)
    whole = stage.scores(test).values
    monkeypatch.setattr("svmcrf.scorers.tcn.scorer._POSITIONS_AT_ONCE", 37)
    np.testing.assert_allclose(stage.scores(test, first=11).values, whole[11:], atol=1e-3)


@pytest.mark.parametrize("ahead", [0, 3, 30, None])
def test_a_score_depends_on_no_more_than_the_declared_context(tones, ahead):
    stage = fitted(tones[0], tcn_steps=1, tcn_ahead=ahead).first_stage
    test, item = made("tones", 1, 4000, seed=1), 2000
    before = stage.scores(test).values
    test.numbers[item] += 5
    changed = np.flatnonzero((stage.scores(test).values != before).any(axis=1))
    back, forward = stage.context
    assert item - forward <= changed[0] <= item < changed[-1] <= item + back
    assert ahead is None or ahead // 2 <= forward <= ahead


@pytest.mark.filterwarnings("error")
def test_trained_with_a_lag_it_tags_live_as_well_as_offline():
    data, test = made("tones", 6, 1000, seed=0), made("tones", 1, 1500, seed=1)
    estimator = TwoStage(
        first_stage=TCN(steps=80, channels=12), learner="counts", parts=[Choose("none", lag=60)]
    )
    model = estimator.fit(data.split(data.numbers), data.split(data.truth.strings()))._model
    live = Live(model, lag=60)
    answers = live.push(test.stretch(0, test.items)) + live.finish()
    labels = [label for column, _ in answers for label in column.strings()]
    assert accuracy(labels, test) > max(0.75, accuracy(model.predict(test).strings(), test) - 0.05)


def test_it_is_averaged_with_a_scorer_of_a_view_and_takes_weights(tmp_path):
    data = made("levels", 3, 300, seed=0)
    X, y = data.split(data.numbers), data.split(data.truth.strings())

    def share_of_1(scorer, *parts):
        model = TwoStage(first_stage=scorer, learner="counts", parts=parts).fit(X, y)
        model.save(tmp_path / "model")
        return np.mean(np.array(model.predict(X)) == "1")

    network, truth = TCN(steps=25, channels=8), np.mean(np.array(y) == "1")
    both = share_of_1(Average([Trees(rounds=10), network], weights=[1, 2]), Scales())
    assert both == pytest.approx(truth, abs=0.15)
    assert share_of_1(network, ClassWeights({"1": 30})) > truth + 0.1


def test_wide_sparse_columns_are_refused():
    from scipy.sparse import eye

    from svmcrf.data.sequences import SparseRows

    labels = Column(np.arange(300, dtype=np.int32) // 150, ("a", "b"))
    with pytest.raises(InputError, match="needs dense columns"):
        fitted(Sequences(np.array([0, 300]), SparseRows.of(eye(300)), labels=labels))
