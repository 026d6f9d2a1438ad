"""A segment that is briefer than its label's minimum joins a neighbour."""

from itertools import groupby

import numpy as np
import pytest

from svmcrf.chain.durations import without_brief_segments
from svmcrf.chain.lattice import Lattice
from svmcrf.chain.patterns import Patterns


def lattice_of(node, offsets):
    automaton = Patterns(3, np.empty((0, 0), np.int32)).automaton
    zeros = np.zeros((1, 3, 3), np.float32), np.zeros((1, 1), np.float32)
    return Lattice.of(np.array(offsets), np.array(node, np.float32), *zeros, automaton)


def merged(text, offsets=None, fixed=None, forbidden=None):
    """Each label lasts at least 3 items, and every item favours the higher labels."""
    path = np.array(list(map(int, text)), np.int32)
    lattice = lattice_of([[0, 1, 2]] * len(path), offsets or [0, len(path)])
    lattice = lattice.constrained(fixed, forbidden)
    return "".join(map(str, without_brief_segments(path, lattice, np.array([3, 3, 3]))))


@pytest.mark.parametrize(
    ("before", "after"),
    [("0001000", "0000000"), ("00011222", "00022222"), ("000110111", "000111111"), ("012", "022")],
)
def test_the_briefest_goes_first_and_joins_the_likelier_neighbour(before, after):
    assert merged(before) == after


def test_the_ends_of_sequences_and_constraints_keep_a_segment():
    assert merged("00012000", offsets=[0, 4, 8]) == "00012000"
    assert merged("0001000", fixed=np.array([-1, -1, -1, 1, -1, -1, -1])) == "0001000"
    assert merged("0001222", forbidden=np.arange(9).reshape(3, 3) == 2) == "0001222"


def test_no_brief_segment_is_left_and_no_long_one_is_lost():
    rng, minimum = np.random.default_rng(0), np.array([1, 4, 9])
    path = np.repeat(rng.integers(3, size=500), rng.integers(1, 8, size=500))
    found = without_brief_segments(
        path, lattice_of(rng.normal(size=(len(path), 3)), [0, len(path)]), minimum
    )
    before, after = ([(k, len(list(run))) for k, run in groupby(each)] for each in (path, found))
    assert all(length >= minimum[label] for label, length in after[1:-1])
    long = np.repeat([n >= minimum[k] for k, n in before], [n for _, n in before])
    assert np.array_equal(found[long], path[long])
