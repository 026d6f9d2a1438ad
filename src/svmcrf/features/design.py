"""A data set's attributes and a model's layout, as the plain arrays that kernels take."""

from typing import NamedTuple

from svmcrf.arrays import Floats, Ints
from svmcrf.chain.patterns import Automaton


class Design(NamedTuple):
    """A block's weights for one attribute are a *row* of cells: K for a label, L * K for a pair.

    With full rows, attribute j's row starts at weight `base + j * cells`. With `seen_only`, it has
    the weights `entry_starts[base + j]:entry_starts[base + j + 1]`, whose cells are listed, in
    rising order, in `entry_cells`. The label patterns' weights come last.
    """

    offsets: Ints  # the sequences
    # The sources' sparse matrices, stacked: item i of source s is row s * items + i.
    starts: Ints
    columns: Ints
    values: Floats
    blocks: Ints  # (blocks, 4): the source's first row, scope, step, base
    seen_only: bool
    entry_starts: Ints
    entry_cells: Ints
    shared_edge: bool  # no pair block reads the input, so one row of edge potentials serves
    size: int  # weights
    chain: Automaton
