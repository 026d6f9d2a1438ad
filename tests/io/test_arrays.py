import numpy as np
import pytest
from sklearn.datasets import dump_svmlight_file

from svmcrf.errors import InputError
from svmcrf.io.readers.options import ReadOptions
from svmcrf.io.readers.read import read

X = np.arange(6.0).reshape(3, 2)


@pytest.mark.parametrize("zero_based", [True, False])
def test_svmlight_as_scikit_learn_writes_it(write, small_pieces, zero_based):
    random = np.random.default_rng(0)
    inputs = random.normal(size=(40, 6)) * (random.random((40, 6)) < 0.4)
    labels, ids = random.integers(-1, 3, 40), np.arange(40) // 7
    dump_svmlight_file(inputs, labels, "t.svm", zero_based=zero_based, query_id=ids, comment="hi")
    data, _ = read(["t.svm"], ReadOptions())
    assert data.lengths.tolist() == np.bincount(ids).tolist()
    assert data.labels.strings() == list(map(str, labels))
    found = data.numbers.scipy().toarray()[:, 0 if zero_based else 1 :]
    np.testing.assert_array_equal(found, inputs.astype(np.float32))


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("1 1:2", "does not start"),
        ("qid:2 1:2", "does not start"),
        ("1 qid:2 1:2 3:x", "holds '3:x'"),
        ("1 qid:2 1:nan", "holds '1:nan'"),
        ("1 qid:2 1:0,5", "holds '1:0,5'"),
        ("1 qid:2 1:1e99", "a value is beyond"),
        ("1 qid:2 2:1 2:1", "an index repeats"),
        ("1 qid:2 99999999999999999999:1", "an index is above"),
        ("1 qid:1 1:1", "sequence '1' began on line 1"),
    ],
)
def test_svmlight_faults(write, line, message):
    with pytest.raises(InputError, match=rf"t\.dat, line 3: {message}"):
        read([write("t.dat", f"1 qid:1 1:1\n2 qid:2 2:1\n{line}\n")], ReadOptions())


def test_npz_is_matched_by_name(write):
    np.savez_compressed(
        "t", X=X, y=[7, 7, 8], lengths=[1, 2], groups=["p", "q"], columns=["a", "b"]
    )
    data, resolved = read(["t.npz"], ReadOptions())
    assert data.offsets.tolist() == [0, 1, 3]
    assert (data.labels.strings(), data.groups.strings()) == (["7", "7", "8"], ["p", "q"])
    np.savez("u", X=X[:, ::-1], columns=["b", "a"])
    later, _ = read(["u.npz"], resolved)
    assert (later.numbers.tolist(), len(later), later.labels) == (X.tolist(), 1, None)
    np.savez("v", X=X[:, :1])
    with pytest.raises(InputError, match=r"v\.npz: X has 1 column where the training data has 2"):
        read(["v.npz"], resolved)


@pytest.mark.parametrize(
    ("arrays", "message"),
    [
        ({"X": X, "y": np.array([{}, {}, {}])}, "allow_pickle"),
        ({"X": X, "length": [3]}, "it holds 'length'"),
        ({"X": X}, "has no labels"),
        ({"X": X, "y": np.full(3, 2**31, "u4").view("U1")}, "y holds damaged text"),
        ({"y": [1]}, "needs a numeric array X"),
        ({"X": X, "lengths": [2, 2]}, "add up to the 3 rows"),
        ({"X": X, "lengths": [3, 0]}, "above 0"),
        ({"X": X, "y": [1, 2]}, "y needs 3 entries"),
        ({"X": X, "y": [1, 2, 2.5]}, "y must hold whole numbers"),
        ({"X": np.where(X == 3, np.inf, X)}, r"X\[1\] has an infinite"),
    ],
)
def test_npz_faults(write, arrays, message):
    np.savez("t", **arrays)
    with pytest.raises(InputError, match=rf"t\.npz: .*{message}"):
        read(["t.npz"], ReadOptions())
