"""What a solver reports, while it runs and afterwards."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from tqdm import tqdm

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
    with tqdm(desc=solver, unit=" iterations", disable=not progress) as bar:
        for value, converged in islice(steps, limit):
            values.append(float(value))
            bar.set_postfix_str(f"{measure} {value:.6g}", refresh=False)
            bar.update()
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
