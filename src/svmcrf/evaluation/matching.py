"""Two ways to line up true and predicted segments: by their order, and by their boundaries."""

from collections import defaultdict

import numpy as np

from svmcrf.arrays import Bools, Ints


def edit_distance(first: list[int], second: list[int]) -> int:
    """Return the fewest insertions, deletions and substitutions that turn one list into the other.

    This is Myers's bit-parallel algorithm. Neighbours in a column of the usual table differ by at
    most 1, so two integers hold a whole column: the rows where it rises, and those where it falls.
    """
    if first == second:
        return 0
    shorter, longer = sorted((first, second), key=len)
    rows_of: dict[int, int] = defaultdict(int)
    for row, symbol in enumerate(longer):
        rows_of[symbol] |= 1 << row
    every_row = (1 << len(longer)) - 1
    rises, falls = every_row, 0
    for symbol in shorter:
        equal = rows_of[symbol] | falls
        as_diagonal = (((equal & rises) + rises) ^ rises) | equal
        above_left = (falls | ~(as_diagonal | rises)) << 1 | 1
        below_left = (rises & as_diagonal) << 1
        rises = (below_left | ~(as_diagonal | above_left)) & every_row
        falls = above_left & as_diagonal & every_row
    return len(shorter) + rises.bit_count() - falls.bit_count()


def nearest_first(positions: Ints, kinds: Ints, is_true: Bools, reach: float) -> Ints:
    """Pair true points with predicted ones of the same kind, one to one and the nearest first.

    Returns each point's distance from its partner, or -1 if it has none within `reach`. Of pairs
    that are equally near, the earlier goes first. On one side, a kind has each position only once.
    """
    distances = np.full(len(positions), -1)
    waiting = np.lexsort((positions, kinds))
    while True:  # the nearest pair is always adjacent, and each round takes those of one distance
        gaps = np.diff(positions[waiting])
        may_pair = (np.diff(kinds[waiting]) == 0) & np.diff(is_true[waiting]) & (gaps <= reach)
        if not may_pair.any():
            return distances
        least = gaps[may_pair].min()
        lefts = np.flatnonzero(may_pair & (gaps == least))
        # Consecutive pairs share a point, so in each chain of them every other one is taken.
        chain_starts = np.maximum.accumulate(np.where(np.diff(lefts, prepend=-2) > 1, lefts, 0))
        lefts = lefts[(lefts - chain_starts) % 2 == 0]
        distances[waiting[lefts]] = distances[waiting[lefts + 1]] = least
        waiting = waiting[distances[waiting] < 0]
