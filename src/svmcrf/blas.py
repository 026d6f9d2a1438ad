"""Limit BLAS to one thread, because the order of its sums depends on its number of threads."""

import functools
import sys
from contextlib import AbstractContextManager

from threadpoolctl import ThreadpoolController


def one_blas_thread() -> AbstractContextManager[object]:
    """Return a context in which BLAS and OpenMP use one thread."""
    return _controller(len(sys.modules)).limit(limits=1)


@functools.lru_cache(1)
def _controller(modules: int) -> ThreadpoolController:
    """Find the loaded thread pools, once for each count of imported `modules`.

    The search takes milliseconds, and only an import can load another library.
    """
    return ThreadpoolController()
