"""The machines' inputs, against SciPy, scikit-learn and drawings."""

import numpy as np
import pytest
from scipy.ndimage import gaussian_filter
from sklearn.decomposition import PCA
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MaxAbsScaler, StandardScaler

from svmcrf.settings.sections import SvmSettings
from svmcrf.views.images import ImageView
from svmcrf.views.preparation import Preparation, PreparedSequences


def read(image, straighten=False, smooth=0.0, directions=0):
    reading = ImageView(image.shape, straighten, smooth, directions)
    return reading.apply(image.reshape(1, -1).astype(np.float32))[0]


def test_scaling_and_pca_are_fitted_on_the_training_items(clouds):
    train, test = clouds(), clouds(50, "ab", seed=1)
    prepared = Preparation.fit(train, SvmSettings(scale=True, pca=3), np.arange(train.items))
    expected = make_pipeline(StandardScaler(), PCA(3)).fit(train.numbers).transform(test.numbers)
    found, again = (
        PreparedSequences(prepared.preparation, each).at(np.arange(each.items))
        for each in (test, train)
    )
    np.testing.assert_allclose(np.abs(found), np.abs(expected), atol=1e-3)
    np.testing.assert_array_equal(prepared.at(np.arange(train.items)), again)


def test_a_window_stays_inside_its_sequence(sequences):
    train = sequences(np.arange(4)[:, None], list("abab"), length=3)
    inputs = Preparation.fit(train, SvmSettings(window=1), np.arange(train.items)).at(
        np.arange(train.items)
    )
    assert inputs.tolist() == [[0, 0, 1], [0, 1, 2], [1, 2, 2], [3, 3, 3]]


def test_wide_sparse_rows_stay_sparse(clouds):
    train = clouds(20, columns=300, form="sparse")
    inputs = Preparation.fit(train, SvmSettings(scale=True, window=1), np.arange(train.items)).at(
        np.arange(train.items)
    )
    scaled = MaxAbsScaler().fit_transform(train.numbers.scipy()).toarray()
    np.testing.assert_allclose(inputs.toarray()[1], scaled[:3].ravel(), rtol=1e-6)


def test_the_blur_is_scipys():
    image = np.random.default_rng(0).random((16, 8))
    expected = gaussian_filter(image, 0.7, mode="constant")
    np.testing.assert_allclose(read(image, smooth=0.7), expected.ravel(), atol=1e-4)


def test_an_upright_stroke_has_edges_to_its_left_and_right():
    image = np.zeros((16, 8))
    image[:, 3:5] = 1
    middle = read(image, directions=4).reshape(4, 8, 4)[:, 4]  # right, down, left, up
    assert middle[0].argmax() == 1
    np.testing.assert_allclose(middle[0], middle[2, ::-1], atol=1e-4)
    assert middle[[1, 3]].max() < 0.01


def test_straightening_undoes_a_shift_and_a_slant():
    def stroke(down, across, slant):
        y, x = np.mgrid[:21, :21] - 10.0
        y = y - down
        return np.exp(-((y / 4) ** 2) - ((x - across - slant * y) / 3) ** 2)

    upright, moved = stroke(0, 0, 0), stroke(2, -1, 0.3)
    assert np.abs(upright - moved).max() > 0.4
    assert np.abs(read(upright, straighten=True) - read(moved, straighten=True)).max() < 0.06


@pytest.mark.parametrize("shape", [(1, 1), (1, 5), (7, 3)])
def test_blank_images_of_any_shape(shape):
    inputs = read(np.zeros(shape), True, 0.5, 8)
    assert inputs.tolist() == [0] * 8 * -(-shape[0] // 2) * -(-shape[1] // 2)
