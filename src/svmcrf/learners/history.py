"""What a solver reports, while it runs and afterwards."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from svmcrf.convergence import warn_not_converged
from svmcrf.progress import counting
from svmcrf.storage.schema import stored

Steps = Iterator[tuple[float, bool]]  # for each iteration: its measure, and whether it converged


@stored("history")
@dataclass(frozen=True)
class History:
    """The record of one solver's run, which is stored with the model."""

    solver: str
    measure: str  # what `values` holds
    values: tuple[float, ...]  # one an iteration
    converged: bool


def follow(steps: Steps, solver: str, measure: str, limit: int, progress: bool) -> History:
    """Run a solver until it converges or has taken `limit` steps, and return its history."""
    values, converged = [], False
    with counting(solver, "iterations", progress) as advance:
        for value, converged in islice(steps, limit):
            values.append(float(value))
            advance(f"{measure} {value:.6g}")
            if converged:
                break
    return History(solver, measure, tuple(values), bool(converged))


def warn_unless_converged(history: History) -> None:
    if not history.converged:
        warn_not_converged(
            f"{history.solver} did not converge in {len(history.values)} iterations "
            f"({history.measure} {history.values[-1]:.6g}); "
            "raise crf.max_iterations, lower crf.sigma, or scale the inputs"
        )
