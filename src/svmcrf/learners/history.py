"""What a solver reports, while it runs and afterwards."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from svmcrf.errors import ConvergenceWarning


@dataclass(frozen=True)
class History:
    solver: str
    measure: str  # what `values` holds
    values: tuple[float, ...]  # one an iteration
    converged: bool


def follow(
    steps: Iterator[tuple[float, bool]], solver: str, measure: str, limit: int, progress: bool
) -> History:
    """Run a solver, which yields its measure and whether it has converged, up to `limit` steps."""
    values, converged = [], False
    steps = islice(steps, limit)
    if progress:
        from tqdm import tqdm

        steps = iter(tqdm(steps, desc=solver, unit=" iterations", leave=False, disable=None))
    for value, converged in steps:
        values.append(float(value))
        if converged:
            break
    if not converged:
        warnings.warn(
            f"{solver} did not converge in {len(values)} iterations ({measure} {values[-1]:.6g}); "
            "raise crf.max_iterations, lower crf.sigma, or scale the inputs",
            ConvergenceWarning,
            stacklevel=2,
        )
    return History(solver, measure, tuple(values), bool(converged))
