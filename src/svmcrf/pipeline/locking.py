"""File locks that allow one run at a time in a store, and one job at a time on a core.

The system frees a lock when its holder dies. `python -m svmcrf.pipeline.locking STORE` returns once
the store is free.
"""

import fcntl
import itertools
import os
import socket
import sys
import time
from pathlib import Path

from svmcrf.errors import InputError
from svmcrf.pipeline.store import SPECS

_HELD = "SVMCRF_LOCKED_STORES"  # tells a run's child processes which stores it has locked
_mine: set[str] = set()


def lock_store(store: Path, wait: bool) -> bool:
    """Lock the store until this process ends, and return whether that worked.

    A process never waits for a lock that its own parent holds. Snakemake starts such a child for a
    `run:` rule.
    """
    name, held = str(store.resolve()), os.environ.get(_HELD, "")
    if name not in _mine:
        if not _lock(store / ".lock", wait=False):
            if not wait or name in held.splitlines():
                return False
            print(f"Waiting for another run to finish with {store}", file=sys.stderr, flush=True)
            _lock(store / ".lock", wait=True)
        _mine.add(name)
        os.environ[_HELD] = f"{held}{name}\n"
    return True


def lock_results(results: Path) -> None:
    """Lock `results/` until this process ends, as two rules of one run may publish at once."""
    _lock(results / "logs/.lock", wait=True)


def take_a_core(store: Path) -> None:
    """Wait until a usable core is free, even if Snakemake was told that there are more cores."""
    cores = usable_cores()
    for core in itertools.cycle(cores):
        if _lock(store / SPECS / "cores" / f"{socket.gethostname()}-{core}", wait=False):
            return
        if core == cores[-1]:
            time.sleep(0.02)


def usable_cores() -> list[int]:
    """Return the cores that `taskset`, a container or a scheduler allows this process to use."""
    if sys.platform == "linux":
        return sorted(os.sched_getaffinity(0))
    return list(range(os.cpu_count() or 1))


def _lock(path: Path, wait: bool) -> bool:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        descriptor = os.open(path, os.O_RDWR | os.O_CREAT, 0o666)
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
        except BlockingIOError:
            os.close(descriptor)
            return False
    except OSError as error:
        raise InputError(f"{path}: cannot be locked ({error.strerror}); check it") from error
    return True


if __name__ == "__main__":
    lock_store(Path(sys.argv[1]), wait=True)
