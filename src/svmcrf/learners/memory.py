"""Refuse a training run that cannot fit, before it allocates."""

import os

import numpy as np

from svmcrf.chain.padding import padded
from svmcrf.errors import require
from svmcrf.features.design import Design


def require_memory(design: Design, copies: int, solver: str, remedy: str) -> None:
    """`copies` weight vectors, plus the tables of inference on the longest sequence."""
    chain, row = design.chain, padded(design.chain.labels)
    per_item = 20 * row
    if not design.shared_edge:
        per_item += 20 * row * chain.labels
    if chain.order > 1:
        per_item += 8 * (len(chain.last) + len(chain.arc_cell) * (1 if design.shared_edge else 3))
    longest = int(np.diff(design.offsets).max())
    weights, tables = 4 * copies * design.size, per_item * longest
    available = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    require(
        weights + tables <= available,
        f"{solver} needs {weights / 2**30:,.1f} GB for {design.size:,} weights and "
        f"{tables / 2**30:,.1f} GB for a sequence of {longest:,} items, and this machine has "
        f"{available / 2**30:,.1f} GB; "
        + (remedy if weights > tables else "cut long sequences, or use features.set: chain"),
    )
