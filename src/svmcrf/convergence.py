"""The warning that a solver stopped short of its optimum.

Its class derives from scikit-learn's, which takes most of a second to import. So the class is
imported on first use, and code that only tags, or that converges, never pays for it.
"""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager


def warn_not_converged(message: str) -> None:
    """Issue a `svmcrf.ConvergenceWarning`."""
    from svmcrf.convergence_warning import ConvergenceWarning

    warnings.warn(message, ConvergenceWarning, stacklevel=1)


@contextmanager
def without_convergence_warnings() -> Iterator[None]:
    """Silence `warn_not_converged`, as a search does for candidates that it may well discard."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", module=__name__)
        yield
