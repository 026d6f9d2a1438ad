"""Every kernel against the enumeration of all labellings."""

import itertools
from dataclasses import dataclass

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from scipy.special import logsumexp

from svmcrf.chain.lattice import Lattice, TransitionMask
from svmcrf.chain.patterns import Patterns
from svmcrf.errors import InputError
from svmcrf.kernels import inference


@dataclass
class Case:
    items: int
    labels: int
    order: int
    size: float
    shared_edge: bool
    shared_pattern: bool
    seed: int

    def __post_init__(self):
        rng = np.random.default_rng(self.seed)
        seen = rng.integers(self.labels, size=12)
        self.patterns = Patterns.occurring(seen, np.array([0, 7, 12]), self.labels, self.order)
        T, L, P = self.items, self.labels, len(self.patterns)
        self.node = self.size * rng.uniform(-1, 1, (T, L))
        self.edge = self.size * rng.uniform(-1, 1, (1 if self.shared_edge else T, L, L))
        self.pattern = self.size * rng.uniform(-1, 1, (1 if self.shared_pattern else T, P + 1))
        self.pattern[:, -1] = 0
        self.paths = list(itertools.product(range(L), repeat=T))

    def lattice(self):
        offsets = np.array([0, self.items])
        return Lattice.of(offsets, self.node, self.edge, self.pattern, self.patterns.automaton)

    def cells(self, path):
        """The edge and pattern potentials that a path uses, found without the automaton."""
        for t in range(1, len(path)):
            runs = [
                i for i, run in enumerate(self.patterns.tuples) if path[: t + 1][-len(run) :] == run
            ]
            yield (
                (t % len(self.edge), path[t - 1], path[t]),
                (t % len(self.pattern), max(runs, default=-1)),
            )

    def scores(self):
        return np.array(
            [
                self.node[np.arange(self.items), path].sum()
                + sum(self.edge[e] + self.pattern[p] for e, p in self.cells(path))
                for path in self.paths
            ]
        )


cases = st.builds(
    Case,
    items=st.integers(1, 5),
    labels=st.integers(1, 3),
    order=st.integers(1, 4),
    size=st.sampled_from([0.0, 1.0, 20.0, 190.0, 1000.0]),
    shared_edge=st.booleans(),
    shared_pattern=st.booleans(),
    seed=st.integers(0, 1000),
)


def on_tiny_cases(test):
    for case in (
        Case(1, 3, 1, 1.0, True, True, 0),
        Case(4, 1, 3, 1.0, False, True, 0),
        Case(5, 3, 1, 1000.0, False, True, 0),
        Case(5, 3, 3, 1000.0, True, True, 0),
        Case(3, 11, 1, 1.0, False, True, 0),  # two narrow vectors
        Case(2, 35, 1, 1.0, False, True, 0),  # more labels than one vector holds
    ):
        test = example(case)(test)
    return settings(derandomize=True, deadline=None, max_examples=150)(given(cases)(test))


@on_tiny_cases
def test_partition_and_marginals(case):
    scores = case.scores()
    node, edge, pattern = (np.zeros_like(x) for x in (case.node, case.edge, case.pattern))
    for path, probability in zip(case.paths, np.exp(scores - logsumexp(scores)), strict=True):
        node[np.arange(case.items), path] += probability
        for e, p in case.cells(path):
            edge[e] += probability
            pattern[p] += probability

    found = case.lattice()
    log_z = inference.marginalise(found, 0)

    L = case.labels
    assert log_z == pytest.approx(logsumexp(scores), abs=1e-9)
    np.testing.assert_allclose(found.node[:, :L], node, atol=1e-9)
    np.testing.assert_allclose(found.edge.reshape(len(edge), L, -1)[..., :L], edge, atol=1e-9)
    np.testing.assert_allclose(found.pattern[:, :-1], pattern[:, :-1], atol=1e-9)


@on_tiny_cases
def test_best_and_n_best(case):
    score_of = dict(zip(case.paths, case.scores(), strict=True))
    ranked = sorted(score_of.values(), reverse=True)[:7]

    (found,) = case.lattice().n_best(7)

    assert score_of[tuple(case.lattice().best())] == pytest.approx(ranked[0])
    assert len({tuple(path) for path, _ in found}) == len(ranked)
    assert [score_of[tuple(path)] for path, _ in found] == pytest.approx(ranked)
    assert [score for _, score in found] == pytest.approx(ranked)


@on_tiny_cases
def test_constraints(case):
    rng = np.random.default_rng(case.seed)
    fixed = np.where(rng.random(case.items) < 0.3, rng.integers(case.labels, size=case.items), -1)
    forbidden = rng.random((case.labels, case.labels)) < 0.3
    not_first, not_last = rng.random((2, case.labels)) < 0.2
    score_of = {
        path: score
        for path, score in zip(case.paths, case.scores(), strict=True)
        if all(wanted in (-1, y) for wanted, y in zip(fixed, path, strict=True))
        and not any(forbidden[pair] for pair in itertools.pairwise(path))
        and not (not_first[path[0]] or not_last[path[-1]])
    }
    lattice = TransitionMask(forbidden, not_first, not_last).applied(case.lattice())
    lattice = lattice.constrained(fixed, None)

    if not score_of:
        for ask in (
            lattice.best,
            lattice.best_by_marginals,
            lattice.marginals,
            lambda: lattice.n_best(2),
            lambda: lattice.span_probabilities([0], [1], [0]),
        ):
            with pytest.raises(InputError, match="rule out every labelling"):
                ask()
        return
    ranked = sorted(score_of.values(), reverse=True)
    assert score_of[tuple(lattice.best())] == pytest.approx(ranked[0])
    assert lattice.marginals()[1][0] == pytest.approx(logsumexp(ranked), abs=1e-9)
    assert [score for _, score in lattice.n_best(4)[0]] == pytest.approx(ranked[:4])

    paths = np.array(list(score_of))
    chances = np.exp(np.array(list(score_of.values())) - logsumexp(ranked))
    shares = np.tensordot(chances, np.eye(case.labels)[paths], 1)
    np.testing.assert_allclose(lattice.marginals()[0], shares, atol=1e-9)
    assert lattice.span_probabilities([0], [case.items], paths[0]) == pytest.approx(chances[0])
    expected_right = dict(zip(score_of, shares[np.arange(case.items), paths].sum(1), strict=True))
    assert expected_right[tuple(lattice.best_by_marginals())] == pytest.approx(
        max(expected_right.values())
    )


@on_tiny_cases
def test_span_probabilities(case):
    rng, T, L = np.random.default_rng(case.seed), case.items, case.labels
    spans = rng.permutation(list(itertools.combinations(range(T + 1), 2)))
    allowed = [rng.random((end - start, L)) < 0.7 for start, end in spans]
    before, after = rng.random((2, len(spans), L)) < 0.7
    paths, scores, expected = np.array(case.paths), case.scores(), []
    for i, (start, end) in enumerate(spans):
        fits = allowed[i][np.arange(end - start), paths[:, start:end]].all(axis=1)
        fits &= before[i, paths[:, start - 1]] if start > 0 else True
        fits &= after[i, paths[:, end]] if end < T else True
        expected.append(np.exp(scores[fits] - logsumexp(scores)).sum())
    tables = (case.node, case.edge, case.pattern)
    twice = [x if len(x) == 1 and x is not case.node else np.concatenate([x, x]) for x in tables]
    lattice = Lattice.of(np.array([0, T, 2 * T]), *twice, case.patterns.automaton)
    starts, ends = spans.T + T * rng.integers(2, size=len(spans))

    found = lattice.span_probabilities(starts, ends, np.concatenate(allowed), before, after)

    np.testing.assert_allclose(found, expected, atol=1e-9)
    assert len(lattice.span_probabilities([], [], [])) == 0
    with pytest.raises(InputError, match="leaves its sequence"):
        lattice.span_probabilities([T - 1], [T + 1], [0, 0])


def test_work_follows_the_patterns_not_labels_to_the_order():
    words = np.random.default_rng(0).integers(26, size=400)
    patterns = Patterns.occurring(words, np.arange(0, 401, 10), 26, order=8)

    assert len(patterns.automaton.sum_to) < 10 * (len(patterns) + 26 * 26)


def test_patterns_without_their_parts_are_refused():
    with pytest.raises(InputError, match="lack their parts"):
        Patterns(2, np.array([[0, 1, 0, 1]], np.int32))
