"""The job that splits the data: into folds, and each training set for validation."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from svmcrf.arrays import Ints
from svmcrf.data.sequences import Sequences
from svmcrf.data.splits import (
    Unit,
    cut_if_single,
    hold_out,
    k_folds,
    natural_unit,
    validation_split,
)
from svmcrf.errors import require
from svmcrf.pipeline.jobs.task import Split, Splits, Task


def run(task: Task) -> None:
    task.save("parts.npz", make_splits(task.load("data", Sequences), task.values))


def make_splits(data: Sequences, split: dict[str, Any]) -> Splits:
    """Make every split. `split` is that section of `params.yaml`, with each value resolved."""
    everything, size, by = np.arange(len(data)), split["validation"], _unit(data, split)

    def for_validation(train: Ints, seed: int) -> Split:
        return Split(*validation_split(*cut_if_single(data, train), size, by, seed))

    splits = {"all": Split(everything, everything[:0])}
    for fold, (train, test) in enumerate(_folds(data, split)):
        seed = split["seed"] + fold
        train = _sample(train, split["train_size"], seed)
        if split["score_on"] == "validation":  # metrics need whole sequences, so none is cut
            train, test = validation_split(data, train, size, by, seed)
        splits[f"fold-{fold}"] = Split(train, test)
        splits[f"fold-{fold}-validation"] = for_validation(train, seed)
    splits["all-validation"] = for_validation(everything, split["seed"])
    return Splits(splits)


def _folds(data: Sequences, split: dict[str, Any]) -> Iterator[tuple[Ints, Ints]]:
    protocol, count, seed = split["protocol"], split["count"], split["seed"]
    by = _unit(data, split)
    if protocol == "random":
        yield from (hold_out(data, split["test_size"], by, seed + fold) for fold in range(count))
    elif protocol == "given":
        require(
            _given_folds(data) in (2, 3), "split.protocol: given needs test files; set data.test"
        )
        yield from [(np.flatnonzero(data.folds == 0), np.flatnonzero(data.folds == 1))] * count
    else:
        as_given = protocol in ("small", "large") and _given_folds(data) == count
        folds = data.folds if as_given else k_folds(data, count, by, seed)
        for fold in range(count):
            inside, outside = np.flatnonzero(folds == fold), np.flatnonzero(folds != fold)
            require(len(inside), f"split.count: the data has only {fold} {by}s; use at most {fold}")
            yield (inside, outside) if protocol == "small" else (outside, inside)


def _given_folds(data: Sequences) -> int:
    return 0 if data.folds is None else int(data.folds.max()) + 1


def _unit(data: Sequences, split: dict[str, Any]) -> Unit:
    return "spelling" if split["protocol"] == "unseen" else split["by"] or natural_unit(data)


def _sample(train: Ints, size: int | None, seed: int) -> Ints:
    """Draw `size` training sequences. With one seed, a larger sample holds every smaller one."""
    if size is None:
        return train
    require(size <= len(train), f"split.train_size: there are only {len(train)} to sample from")
    return np.sort(np.random.default_rng(seed).permutation(train)[:size])
