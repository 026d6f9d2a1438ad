"""The view of tracked points."""

import numpy as np
import pytest

from benchmarks.fields.methods import trained
from svmcrf import InputError
from svmcrf.data.sequences import Column, Sequences
from svmcrf.storage import archive
from svmcrf.views.pose import Pose


@pytest.mark.parametrize(
    ("names", "coordinates", "likelihoods"),
    [
        ("nose_x nose_y nose_likelihood tail_y tail_x", [[0, 1], [4, 3]], [2, -1]),
        ("a.x a.y a.score", [[0, 1]], [2]),
        ("lhx lhy lhz time", [[0, 1, 2]], [-1]),
        ("X1 Y1 X2 Y2", [[0, 1], [2, 3]], [-1, -1]),
        ("max index xray humidity", None, None),
    ],
)
def test_columns_pair_up_by_name(names, coordinates, likelihoods):
    pose = Pose.find(tuple(names.split()))
    assert (pose and pose.coordinates.tolist()) == coordinates
    assert (pose and pose.likelihoods.tolist()) == likelihoods


def test_distances_speeds_and_trust_agree_with_a_hand_calculation():
    nan, names = np.nan, ("a_x", "a_y", "a_likelihood", "b_x", "b_y", "light")
    rows = np.array([[0, 0, 0.9, 3, 4, 7], [0, 4, 0.5, nan, nan, 8], [9, 9, 0.01, 1, 1, 9]])
    pose = Pose.find(names)
    found = pose.apply(Sequences(np.array([0, 2, 3]), rows), rows)
    expected = [  # distance, two speeds, two likelihoods, the centre, and the other column
        [5**0.5, 0, 0, 0.9, 1, 1.5, 2, 7],
        [nan, 2, nan, 0.5, 0, 0, 4, 8],
        [nan, nan, 0, 0, 1, 1, 1, 9],
    ]
    np.testing.assert_allclose(found, expected, rtol=1e-6)
    assert pose.width == 8
    far = rows + np.array([1e9, 0, 0, 1e9, 0, 0])  # as map coordinates are
    moved = pose.apply(Sequences(np.array([0, 2, 3]), far), far)
    np.testing.assert_allclose(moved[:, :3], found[:, :3])


@pytest.mark.parametrize(
    ("points", "individuals"),
    [
        ("a_nose a_tail b_tail b_nose", 2),
        ("rat_1_nose rat_1_tail rat_2_nose rat_2_tail rat_3_nose rat_3_tail", 3),
        ("nose tail", None),
        ("a_nose a_tail b_nose", None),
    ],
)
def test_a_symmetric_pose_does_not_change_when_individuals_swap(points, individuals):
    names = tuple(f"{point}_{axis}" for point in points.split() for axis in "xy")
    pose = Pose.find(names, symmetric=True)
    assert (pose and pose.individuals) == individuals
    if pose:
        rows = np.random.default_rng(0).normal(size=(6, len(names)))
        rows[2, :2] = np.nan
        swapped, data = rows.copy(), Sequences(np.array([0, 6]), rows)
        swapped[:, pose.coordinates] = rows[:, np.roll(pose.coordinates, 2, axis=0)]
        assert pose.apply(data, rows).shape == (6, pose.width)
        np.testing.assert_allclose(pose.apply(data, swapped), pose.apply(data, rows), atol=1e-6)


def test_a_symmetric_pose_has_the_least_and_greatest_of_each_distance():
    names = tuple(f"{a}_{part}_{axis}" for a in "ab" for part in ("nose", "tail") for axis in "xy")
    rows = np.array([[0.0, 0, 1, 0, 5, 0, 9, 0]])
    found = Pose.find(names, symmetric=True).apply(Sequences(np.array([0, 1]), rows), rows)
    # Each one's length, nose to nose, nose to the other's tail, and tail to tail.
    np.testing.assert_allclose(found[0, :8] ** 2, [1, 4, 5, 5, 4, 9, 8, 8], rtol=1e-6)


def animals(seed):
    """Two animals wander over a large arena, and the label is whether they are near each other."""
    rng = np.random.default_rng(seed)
    near = np.repeat(rng.random(60) < 0.5, 25)
    first = rng.uniform(0, 1000, (1500, 2))
    second = first + np.exp(7j * rng.random((1500, 1))).view(float) * np.where(near, 5, 20)[:, None]
    numbers = np.column_stack([first, rng.random(1500), second, rng.random(1500)])
    names = tuple(f"{animal}_{part}" for animal in "ab" for part in ("x", "y", "likelihood"))
    labels = Column(near.astype(np.int32), ("far", "near"))
    return Sequences(np.arange(0, 1501, 500), numbers, names, labels=labels)


def test_a_trackers_points_are_read_as_a_pose_by_default(tmp_path):
    test, fast = animals(1), {"choose.effort": "fast"}
    archive.save(tmp_path / "model", model := trained(animals(0), fast))
    with_pose = archive.load(tmp_path / "model", type(model)).predict(test)
    without = trained(animals(0), fast | {"svm.pose": False}).predict(test)
    assert np.mean(with_pose.codes == test.truth.codes) > 0.95
    assert np.mean(without.codes == test.truth.codes) < 0.8


@pytest.mark.parametrize("identity_matters", [False, True])
def test_the_search_keeps_identities_only_if_the_labels_depend_on_them(identity_matters):
    rng = np.random.default_rng(0)
    state = np.repeat(rng.integers(2, size=48, dtype=np.int32), 25)
    lengths = 1 + np.column_stack([state, 1 - state if identity_matters else state])
    noses = rng.uniform(0, 100, (1200, 2, 2))
    points = np.stack([noses, noses + lengths[:, :, None]], axis=2).reshape(1200, -1)
    names = tuple(f"{a}_{part}_{axis}" for a in "ab" for part in ("nose", "tail") for axis in "xy")
    data = Sequences(np.arange(0, 1201, 400), points, names, labels=Column(state, ("p", "q")))
    cheap = {"svm.model": "trees", "trees.rounds": 5, "scales.reaches": [2], "svm.normalise": False}
    assert trained(data, {"svm.pose": True} | cheap).settings.svm.symmetric != identity_matters


def test_a_pose_without_points_is_refused():
    data = animals(0)
    unnamed = Sequences(data.offsets, data.numbers, labels=data.labels)
    with pytest.raises(InputError, match="pair up by name"):
        trained(unnamed, {"svm.pose": True})
