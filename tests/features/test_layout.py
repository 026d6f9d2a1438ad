"""How many weights a model has, and what is refused."""

import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from learners.reference import Problem, sequences

from svmcrf.data.scores import Scores
from svmcrf.data.sequences import Column, Sequences, SparseRows
from svmcrf.errors import InputError
from svmcrf.features.bins import dense_rows, fit_bins
from svmcrf.features.layout import Entries, fit_features
from svmcrf.learners import memory
from svmcrf.model.stages.crf import fit_labeller
from svmcrf.settings.sections import CrfSettings, DiscretizeSettings, FeatureSettings


def test_hoefel_and_elkans_feature_counts():
    data = sequences([10] * 30, labels=26, columns=128, bits=True)
    margins = np.tile(np.arange(300)[:, None] % 17 - 8.5, 325).astype(np.float32)
    scores = Scores(margins, data.truth.distinct(), pairwise=True, probability=False)
    bins = fit_bins(scores, DiscretizeSettings())

    def counts(name):
        features = fit_features(data, scores, bins, FeatureSettings(name))
        return [span.stop - span.start for _, span in features.spans()]

    assert counts("hoefel-1256") == [128 * 2 * 26, 128 * 2 * 26**2, 143_650, 3_734_900]
    assert counts("hoefel-345") == [26, 26**2, 143_650]


def spread_out(data, step):
    """The same inputs as a sparse matrix, in every `step`th column."""
    rows = dense_rows(data.numbers)
    wide = SparseRows(rows.starts, rows.columns * step, rows.values, rows.width * step)
    return replace(data, numbers=wide)


@pytest.mark.parametrize("name", ["chain", "keerthi-5"])
def test_columns_that_sparse_training_data_lacks_cost_nothing(name):
    data, test = sequences([3, 1, 4] * 5, columns=4), sequences([5] * 20, columns=4, seed=1)
    dense = Problem(data, name).fit()
    wide, wide_test = spread_out(data, 10**8), spread_out(test, 10**8)
    tracemalloc.start()
    features = fit_features(wide, None, None, FeatureSettings(name))
    sparse = fit_labeller(features, wide, None, CrfSettings())
    predicted = sparse.predict(wide_test, None)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2**24
    assert features.attribute_names("numbers") == [f"x{j * 10**8}" for j in range(4)]
    assert np.array_equal(sparse.decoder.vector, dense.decoder.vector)
    assert predicted.strings() == dense.predict(test, None).strings()


def test_columns_new_to_a_sparse_model_count_for_nothing():
    data = sequences([3, 1, 4] * 5, columns=4)
    lacking = replace(data, numbers=data.numbers * np.float32([1, 0, 1, 0]))
    features = fit_features(spread_out(lacking, 1), None, None, FeatureSettings("chain"))
    for test in (data, spread_out(data, 1)):
        found = features.attributes("numbers", test, None).scipy().toarray()
        assert np.array_equal(found, data.numbers[:, [0, 2]])


def test_a_model_too_large_is_refused_with_an_estimate():
    y = Column.of([str(i % 1024) for i in range(2048)])
    x = np.tile(np.arange(2048)[:, None] % 2, 512).astype(np.float32)
    data = Sequences(np.array([0, 2048]), x, labels=y)
    with pytest.raises(InputError, match=r"1,074,790,400 weights \(4\.0 GB\).*keerthi-2"):
        fit_features(data, None, None, FeatureSettings("hoefel-12"))


@pytest.mark.parametrize(
    "settings", [{"optimizer": "lbfgs"}, {"optimizer": "sgd"}, {"learner": "ssvm"}], ids=str
)
def test_training_that_the_machine_cannot_hold_is_refused(settings, monkeypatch):
    monkeypatch.setattr(memory.os, "sysconf", lambda _: 32)
    with pytest.raises(InputError, match=r"needs [\d.]+ GB for \d+ weights.*this machine has"):
        Problem(sequences([3, 4]), "chain").fit(**settings)


def test_too_many_labels_suggest_the_wrong_column():
    labels = Column.of(list(map(str, range(2001))))
    data = Sequences(np.arange(2002), np.ones((2001, 1), np.float32), labels=labels)
    with pytest.raises(InputError, match=r"2,001 labels.*right column"):
        fit_features(data, None, None, FeatureSettings("chain"))


def test_a_damaged_layout_never_reaches_the_kernels():
    labeller = Problem(sequences([3, 4]), "keerthi-2").fit()
    features = labeller.features
    starts, cells = features.entries.starts, features.entries.cells
    for entries in (
        Entries(starts, cells + 3),
        Entries(starts[1:], cells),
        Entries(starts, -cells),
    ):
        with pytest.raises(InputError, match="the entries"):
            replace(features, entries=entries)
    with pytest.raises(InputError, match="weights do not fit"):
        replace(labeller, features=replace(features, entries=None))
