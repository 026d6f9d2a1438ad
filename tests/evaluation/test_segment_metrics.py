"""The edit error and the boundary metrics, against the textbook's table and a sort of all pairs."""

from itertools import chain, groupby

import numpy as np
import pytest

from svmcrf.arrays import offsets_of
from svmcrf.data.sequences import UNKNOWN, Column
from svmcrf.errors import InputError
from svmcrf.evaluation.metrics import measure
from svmcrf.evaluation.time_scale import TimeScale


def measured(truth, predicted, **options):
    sides = (Column.of(list(chain(*side))) for side in (truth, predicted))
    return measure(*sides, offsets_of(list(map(len, truth))), **options)


def levenshtein(first, second):
    row = list(range(len(second) + 1))
    for i, a in enumerate(first, 1):
        above, row = row, [i]
        for j, b in enumerate(second, 1):
            row.append(min(above[j] + 1, row[-1] + 1, above[j - 1] + (a != b)))
    return row[-1]


def edges(sequences):
    """Each onset and offset, as (what it must share with its match, its item)."""
    for number, labels in enumerate(sequences):
        for label, run in groupby(range(len(labels)), labels.__getitem__):
            if label not in ("-", UNKNOWN):
                items = list(run)
                yield (number, label, "onset"), items[0]
                yield (number, label, "offset"), items[-1]


def random_pair(seed):
    rng = np.random.default_rng(seed)

    def runs(labels, length):
        drawn = np.repeat(rng.integers(len(labels), size=length), rng.integers(1, 4, length))
        return "".join(labels[code] for code in drawn[:length])

    lengths = rng.integers(1, 200, 3)
    return [[runs(labels, n) for n in lengths] for labels in ("aab--" + UNKNOWN, "aabc-")]


@pytest.mark.parametrize("seed", range(20))
def test_edit_error_is_levenshteins_distance_over_the_true_count(seed):
    truth, predicted = random_pair(seed)
    errors = []
    for true, guessed in zip(truth, predicted, strict=True):
        if known := [pair for pair in zip(true, guessed, strict=True) if pair[0] != UNKNOWN]:
            a, b = ([k for k, _ in groupby(side) if k != "-"] for side in zip(*known, strict=True))
            errors.append(levenshtein(a, b) / max(len(a), 1))
    found = measured(truth, predicted, background="-")
    assert found["edit_error"] == pytest.approx(np.mean(errors))


@pytest.mark.parametrize("seed", range(20))
def test_boundaries_are_matched_one_to_one_and_nearest_first(seed):
    truth, predicted = random_pair(seed)
    true, guessed, reach = list(edges(truth)), list(edges(predicted)), seed
    pairs = sorted((abs(t[1] - g[1]), t, g) for t in true for g in guessed if t[0] == g[0])
    distances = []
    for distance, t, g in pairs:
        if distance <= reach and t in true and g in guessed:
            true.remove(t)
            guessed.remove(g)
            distances.append(distance)
    spare = sum(truth[kind[0]][item] != UNKNOWN for kind, item in guessed)
    options = {"background": "-", "scale": TimeScale(0.1, "seconds"), "tolerance": reach / 10}
    found, right = measured(truth, predicted, **options), 2 * len(distances)
    assert found["boundary_f1"] == pytest.approx(right / (right + len(true) + spare))
    assert found["boundary_error"] == pytest.approx(np.mean(distances) / 10)


def test_the_default_tolerance_is_a_quarter_of_the_median_segment():
    truth, predicted = ["----aaaaaaaa----"], ["--aaaaaaaaaaaaa-"]  # 2 early, and 3 late
    found = measured(truth, predicted, background="-")
    assert (found["boundary_f1"], found["boundary_error"]) == (0.5, 2)


def test_with_no_match_the_boundary_error_is_the_tolerance():
    assert measured(["-aa-"], ["----"], background="-", tolerance=3)["boundary_error"] == 3


def test_a_fraction_of_an_item_is_refused_as_a_tolerance():
    with pytest.raises(InputError, match=r"counts items.*--rate"):
        measured(["ab"], ["ab"], tolerance=0.15)


def test_the_edit_error_is_left_out_where_it_would_take_minutes():
    assert "edit_error" not in measured(["ab" * 60_000], ["ba" * 60_000])
