"""Refuse a training run that cannot fit in memory, before it allocates any."""

import os

import numpy as np

from svmcrf.chain.design import Design
from svmcrf.errors import require


def require_memory(design: Design, working: int, plain: int, solver: str, remedy: str) -> None:
    """Check that the solver's weight vectors fit, with the tables for the longest sequence.

    `working` and `plain` are the numbers of vectors of each kind.
    """
    longest = int(np.diff(design.offsets).max())
    weights = 4 * (working * design.working_size + plain * design.size)
    tables = design.table_bytes() * longest
    available = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    require(
        weights + tables <= available,
        f"{solver} needs {weights / 2**30:,.1f} GB for {design.size:,} weights and "
        f"{tables / 2**30:,.1f} GB for a sequence of {longest:,} items, and this machine has "
        f"{available / 2**30:,.1f} GB; "
        + (remedy if weights > tables else "cut long sequences, or use features.set: chain"),
    )
