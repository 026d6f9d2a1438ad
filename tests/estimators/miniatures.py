"""Small generated data, whose labels run in a cycle and show in the inputs."""

import numpy as np

WORDS = (("the", "a", "that"), ("cat", "café", "run"), ("sat", "ran", "run"))
TAGS = ("B-NP", "I-NP", "B-VP")


def label_lists(count, seed, labels=3):
    chance = np.random.default_rng(seed)
    steps = (chance.random(chance.integers(1, 7)) < 0.8 for _ in range(count))
    return [((chance.integers(labels) + np.cumsum(each)) % labels).tolist() for each in steps]


def readings(count=40, seed=0, labels=3, noise=0.4):
    """Arrays of four columns, and int labels."""
    y, chance = label_lists(count, seed, labels), np.random.default_rng(seed + 1000)
    return [np.eye(4)[each] + chance.normal(0, noise, (len(each), 4)) for each in y], y


def sentences(count=40, seed=0):
    """Token lists, and span labels."""
    y, chance = label_lists(count, seed), np.random.default_rng(seed + 1000)
    X = [[WORDS[label][chance.integers(3)] for label in each] for each in y]
    return X, [[TAGS[label] for label in each] for each in y]


def as_dicts(tokens):
    return [[{"word": w, "short": len(w) < 4, "size": len(w) / 4} for w in each] for each in tokens]
