"""One run at a time in a store. The system frees the lock when its holder dies."""

import sys
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

from svmcrf.errors import InputError


def lock_store(store: Path, wait: bool) -> BaseFileLock:
    """The lock, which is held for as long as it is referred to. Without `wait` it may not be."""
    lock = FileLock(store / ".lock", thread_local=False)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        if wait:
            print(f"Waiting for another run to finish with {store}", file=sys.stderr, flush=True)
            lock.acquire()
    except OSError as error:
        raise InputError(f"{store}: cannot be locked ({error.strerror}); check it") from error
    return lock
