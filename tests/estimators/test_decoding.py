"""Every answer is checked by enumeration, from nothing but the weights' names and values."""

from itertools import pairwise, product

import numpy as np
import pytest
from estimators.miniatures import as_dicts, readings, sentences
from scipy.special import softmax

from svmcrf import CRF, ConvergenceWarning, InputError, StructuredSVM, TwoStage, load
from svmcrf.model import labeller
from svmcrf.model.inspection import carried_over, strongest_weights

X, y = readings(noise=0.8)
x = np.random.default_rng(5).normal(size=(4, 4))
PATHS = list(product(range(3), repeat=len(x)))


def score(weights, path):
    total = 0.0
    for (attribute, labels, weight), t in product(weights, range(len(path))):
        name, _, place = attribute.partition(" at the ")
        name, _, step = name.rstrip("]").partition("[")
        item = t + int(step or 0)
        placed = t == {"start": 0, "end": len(path) - 1}.get(place, t)
        if placed and 0 <= item < len(path) and path[: t + 1][-len(labels) :] == labels:
            total += weight * (1 if name == "constant" else x[item, int(name[1:])])
    return total


def scores(model):
    weights = model.strongest_weights(10_000)
    return np.array([score(weights, path) for path in PATHS])


@pytest.mark.parametrize("constrained", [False, True])
@pytest.mark.parametrize(
    "model",
    [CRF(), CRF(order=0), CRF(order=3, window=1), CRF(features="keerthi-5", order=2)],
    ids=repr,
)
def test_a_crf_agrees_with_enumeration(model, constrained):
    totals, constraints = scores(model.fit(X, y)), {}
    if constrained:
        constraints = {"fixed": [[None, 1, None, None]], "forbidden": [(1, 2), (0, 0)]}
        allowed = [p[1] == 1 and {(1, 2), (0, 0)}.isdisjoint(pairwise(p)) for p in PATHS]
        totals = np.where(allowed, totals, -np.inf)
    chances = softmax(totals)
    ranked = [i for i in np.argsort(-totals) if np.isfinite(totals[i])]

    assert model.predict([x], **constraints) == [list(PATHS[ranked[0]])]
    (best,) = model.predict_n_best([x], 100, **constraints)
    assert [tuple(path) for path, _ in best[:5]] == [PATHS[i] for i in ranked[:5]]
    assert [chance for _, chance in best] == pytest.approx(chances[ranked], abs=1e-5)
    wanted = np.tensordot(chances, np.eye(3)[PATHS], 1)
    assert model.predict_marginals([x], **constraints)[0] == pytest.approx(wanted, abs=1e-5)


def test_marginal_decoding_gives_each_item_its_likeliest_label(tmp_path):
    new = list(np.random.default_rng(0).normal(size=(50, 6, 4)))
    CRF(decoding="marginal").fit(X, y).save(tmp_path / "model")
    model = load(tmp_path / "model")
    likeliest = [each.argmax(axis=1).tolist() for each in model.predict_marginals(new)]

    assert model.predict(new) == model.predict(new, forbidden=[]) == likeliest
    assert likeliest != CRF().fit(X, y).predict(new)
    with pytest.raises(InputError, match="needs the probabilities"):
        TwoStage(learner="ssvm", decoding="marginal").fit(X, y)


def test_a_structured_svm_ranks_by_score():
    model = StructuredSVM().fit(X, y)
    (best,) = model.predict_n_best([x], 7)
    assert [value for _, value in best] == pytest.approx(np.sort(scores(model))[:-8:-1], abs=1e-4)
    assert not hasattr(model, "predict_marginals")


def test_fixed_labels_stay_with_their_items_across_batches(monkeypatch):
    monkeypatch.setattr(labeller, "_BATCH_CELLS", 1)
    wrong = [[(label + 1) % 3 for label in each] for each in y]
    assert TwoStage(threads=2).fit(X, y).predict(X, fixed=wrong) == wrong


@pytest.mark.parametrize(
    ("constraints", "message"),
    [
        ({"fixed": [[0, 1, None, None]], "forbidden": [(0, 1)]}, "rule out every labelling"),
        ({"fixed": [[0]]}, r"X\[0\] has 4 items and fixed\[0\] has 1"),
        ({"fixed": [[7, None, None, None]]}, "fixed holds 7, a label that training never saw"),
        ({"forbidden": [(0, "1")]}, "forbidden holds '1'"),
        ({"forbidden": (0, 1)}, r"give \(label, next label\) pairs"),
    ],
)
def test_bad_constraints_are_named(constraints, message):
    with pytest.raises(InputError, match=message):
        CRF().fit(X, y).predict([x], **constraints)


def test_only_a_crf_gives_marginals():
    with pytest.raises(InputError, match="only a CRF gives probabilities; train with learner: crf"):
        TwoStage(learner="ssvm").fit(X, y).predict_marginals(X)


def test_the_strongest_weights_come_first_and_l1_leaves_few():
    model = CRF().fit(X, y)
    everything = model.strongest_weights(1000)
    assert len(everything) == 4 * 3 + 3 + 3 * 3
    assert everything == sorted(everything, key=lambda weight: -abs(weight.value))
    assert model.strongest_weights(3) == everything[:3]
    assert 0 < len(CRF(l1=5).fit(X, y).strongest_weights(1000)) < len(everything) / 2


@pytest.mark.parametrize("before", ["chain", "keerthi-5"])
@pytest.mark.parametrize("after", ["chain", "keerthi-5"])
def test_weights_carry_over_by_name_to_new_attributes_and_labels(before, after):
    tokens, tags = sentences()
    old = CRF(features=before, order=2).fit(as_dicts([["old"], *tokens]), [["B-OLD"], *tags])
    new = CRF(features=after, order=2).fit(as_dicts([["new"], *tokens]), [["A-NEW"], *tags])
    source, target = old._model.labeller, new._model.labeller
    decoder = target.decoder.of(target.features, carried_over(source, target.features))
    carried = strongest_weights(labeller.Labeller(target.features, decoder, None), 10_000)
    shared = {weight[:2] for weight in new.strongest_weights(10_000)}
    assert set(carried) == {w for w in old.strongest_weights(10_000) if w[:2] in shared}
    assert {len(weight.labels) for weight in carried} == {1, 2, 3}


@pytest.mark.parametrize("kind", [CRF, TwoStage])
def test_a_warm_start_goes_on_from_the_last_fit(kind):
    model = kind(warm_start=True, max_iterations=3)
    with pytest.warns(ConvergenceWarning):
        cold, warm = (model.fit(X, y).history_ for _ in range(2))
    assert warm.values[0] < cold.values[-1]
    more, labels = readings(labels=4)
    optimum = kind().fit(more, labels).history_.values[-1]
    model.set_params(max_iterations=None).fit(more, labels)
    assert model.history_.values[-1] == pytest.approx(optimum, rel=1e-3)
    assert model.classes_.tolist() == [0, 1, 2, 3]
