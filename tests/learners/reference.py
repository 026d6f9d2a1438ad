"""The papers' features in plain Python, and tiny problems solved by listing every labelling."""

import itertools
import math
from collections import Counter
from functools import cached_property

import numpy as np
from scipy.optimize import minimize
from scipy.special import logsumexp

from svmcrf.arrays import offsets_of
from svmcrf.data.scores import Scores
from svmcrf.data.sequences import Column, Sequences
from svmcrf.features.bins import fit_bins
from svmcrf.features.layout import fit_features
from svmcrf.model.stages.crf import fit_labeller
from svmcrf.settings.sections import CrfSettings, DiscretizeSettings, FeatureSettings

# A feature type is (what it reads, the labels that it sees, the item read relative to t).
F1, F2 = ("numbers", "LABEL", 0), ("numbers", "PAIR", 0)
F3, F4 = ("constant", "LABEL", 0), ("constant", "PAIR", 0)
F5, F6 = ("scores", "LABEL", 0), ("scores", "PAIR", 0)
FORWARD = ("numbers", "PAIR", -1)
ENDS = [(source, end, 0) for source in ("numbers", "constant") for end in ("FIRST", "LAST")]
TYPES = {
    "hoefel-12": [F1, F2],
    "hoefel-134": [F1, F3, F4],
    "hoefel-345": [F3, F4, F5],
    "hoefel-56": [F5, F6],
    "hoefel-1256": [F1, F2, F5, F6],
    "keerthi-1": [F1, F3],
    "keerthi-2": [F1, F3, F4],
    "keerthi-3": [FORWARD],
    "keerthi-4": [F2],
    "keerthi-5": [F1, F2, F3, F4, FORWARD, *ENDS],
    "chain": [F1, F3, F4],
    "two-stage": [F3, F4, F5],
    "transitions": [F3, F4],
}


def sequences(lengths, labels=3, columns=3, seed=0, bits=False):
    """Labels that tend to count upwards, and inputs that hint at them; a third of those are 0."""
    rng = np.random.default_rng(seed)
    y = np.cumsum(rng.choice(3, sum(lengths), p=[0.2, 0.6, 0.2])) % labels
    x = np.cos(np.outer(y + 1, np.arange(1, columns + 1))) + rng.normal(size=(len(y), columns))
    x = x > 0 if bits else x * (rng.random(x.shape) > 1 / 3)
    names = Column.of([f"y{label:02}" for label in y])
    return Sequences(offsets_of(lengths), x.astype(np.float32), labels=names)


def scores_for(data, labels, seed=0):
    """One-against-one margins, none of them near the edge of a bin."""
    pairs = len(labels) * (len(labels) - 1) // 2
    values = np.random.default_rng(seed).choice([-1.5, -0.4, 0.3, 0.6, 1.7], (data.items, pairs))
    return Scores(values.astype(np.float32), labels, pairwise=True, probability=False)


class Problem:
    """Training data and a feature set, as the library lays it out and as the papers define it."""

    def __init__(self, data, set, score_window=0, **settings):
        self.data, self.set, self.score_window = data, set, score_window
        self.settings = FeatureSettings(set=set, **settings)
        self.labels = data.truth.distinct()
        self.y = data.truth.coded_as(self.labels)
        self.truths = [tuple(path) for path in data.split(self.y.tolist())]
        self.scores = scores_for(data, self.labels)
        bins = fit_bins(self.scores, DiscretizeSettings(window=score_window))
        self.features = fit_features(data, self.scores, bins, self.settings)

    def fit(self, threads=1, **settings):
        return fit_labeller(self.features, self.data, self.scores, CrfSettings(**settings), threads)

    def attributes(self, source, item):
        if source == "constant":
            return {"constant": 1.0}
        if source == "scores":
            pairs = itertools.combinations(self.labels, 2)
            values = zip(pairs, self.scores.values[item], strict=True)
            return {f"score({a}:{b})={math.ceil(g)}": 1.0 for (a, b), g in values}
        values = enumerate(self.data.numbers[item].tolist())
        if self.set.startswith("hoefel"):
            return {f"x{j}={math.ceil(value)}": 1.0 for j, value in values}
        return {f"x{j}": value for j, value in values}

    @cached_property
    def types(self):
        windows = {F1: self.settings.window, F5: self.score_window}
        return [
            (kind[0], kind[1], kind[2] + step)
            for kind in TYPES[self.set]
            for step in range(-windows.get(kind, 0), windows.get(kind, 0) + 1)
            if kind[1] != "PAIR" or self.settings.order > 0
        ]

    def fired(self, s, path):
        """The value of every feature on sequence s with the labels `path`."""
        values, T = Counter(), len(path)
        for t in range(T):
            applies = {"LABEL": True, "PAIR": t > 0, "FIRST": t == 0, "LAST": t == T - 1}
            for source, scope, step in self.types:
                if applies[scope] and 0 <= t + step < T:
                    labels = path[t - (scope == "PAIR") : t + 1]
                    item = self.data.offsets[s] + t + step
                    for name, value in self.attributes(source, item).items():
                        if value:
                            values[source, scope, step, name, labels] += value
            for length in range(3, min(self.settings.order, t) + 2):
                values["run", path[t + 1 - length : t + 1]] += 1
        return values

    def defined(self):
        """The features that get a weight."""
        cutoff = self.settings.min_count or (3 if self.set.startswith("hoefel") else 1)
        seen = Counter()
        for s, truth in enumerate(self.truths):
            seen.update(self.fired(s, truth))
        runs = {key for key in seen if key[0] == "run" and seen[key] >= cutoff}
        kept = {key for key in seen if key[0] != "run"}
        if self.set.startswith("keerthi"):
            return runs | kept
        for source, scope, step in self.types:
            names = Counter(n for i in range(self.data.items) for n in self.attributes(source, i))
            common = [name for name in names if names[name] >= cutoff or "=" not in name]
            cells = itertools.product(range(len(self.labels)), repeat=1 + (scope == "PAIR"))
            runs |= {(source, scope, step, *key) for key in itertools.product(common, cells)}
        return runs

    @cached_property
    def places(self):
        """Where the library keeps each feature's weight."""
        features, L, places, row = self.features, len(self.labels), {}, 0
        for block, span in features.spans():
            pair = block.scope.name == "PAIR"
            for j, name in enumerate(features.attribute_names(block.source)):
                if features.entries:
                    at = range(*features.entries.starts[row : row + 2])
                    cells = {divmod(int(features.entries.cells[i]), L): i for i in at}
                else:
                    rows = L if pair else 1
                    cells = {
                        (a, b): span.start + (j * rows + a) * L + b for a, b in np.ndindex(rows, L)
                    }
                for labels, i in cells.items():
                    places[block.source, block.scope.name, block.step, name, labels[not pair :]] = i
                row += 1
        for p, run in enumerate(features.patterns.tuples):
            places["run", run] = features.size - len(features.patterns) + p
        return places

    @cached_property
    def live(self):
        """The features' places, in the order that the reference's weight vectors have."""
        return np.array(list(self.places.values()), np.int64)

    def placed(self, w):
        vector = np.zeros(self.features.size, np.float32)
        vector[self.live] = w
        return vector

    @cached_property
    def tables(self):
        """For each sequence: all its labellings, their feature vectors, and which is true."""
        column, tables = {key: j for j, key in enumerate(self.places)}, []
        for s, truth in enumerate(self.truths):
            paths = list(itertools.product(range(len(self.labels)), repeat=len(truth)))
            phi = np.zeros((len(paths), len(column)))
            for i, path in enumerate(paths):
                for key, value in self.fired(s, path).items():
                    if key in column:
                        phi[i, column[key]] = value
            tables.append((np.array(paths), phi, None if -1 in truth else paths.index(truth)))
        return tables

    def log_loss(self, w):
        return sum(logsumexp(phi @ w) - phi[true] @ w for _, phi, true in self.tables)

    @cached_property
    def margins(self):
        """For each sequence: each labelling's Hamming loss, and its features less the truth's."""
        return [
            ((paths != paths[true]).sum(axis=1), phi - phi[true])
            for paths, phi, true in self.tables
        ]

    def hinge_objective(self, w, sigma):
        return w @ w / (2 * sigma**2) + sum((loss + d @ w).max() for loss, d in self.margins)

    def hinge_optimum(self, sigma):
        """The structured SVM as a quadratic programme, with a slack for each sequence."""
        losses, differences = map(np.concatenate, zip(*self.margins, strict=True))
        _, sizes, basis = np.linalg.svd(differences, full_matrices=False)
        differences = differences @ basis[sizes > 1e-9].T  # the optimum lies in their span
        n, count = differences.shape[1], len(self.margins)
        slack = np.repeat(np.eye(count), [len(loss) for loss, _ in self.margins], axis=0)
        A = np.hstack([-differences, slack])
        result = minimize(
            lambda v: v[:n] @ v[:n] / (2 * sigma**2) + v[n:].sum(),
            np.r_[np.zeros(n), self.data.lengths],
            jac=lambda v: np.r_[v[:n] / sigma**2, np.ones(count)],
            constraints={"type": "ineq", "fun": lambda v: A @ v - losses, "jac": lambda _: A},
            method="SLSQP",
            options={"ftol": 1e-9, "maxiter": 500},
        )
        assert result.success
        return result.fun
