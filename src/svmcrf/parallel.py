"""Threads over fixed pieces of work, so that results do not depend on the thread count."""

import threading
from collections.abc import Callable, Iterable
from typing import TypeVar

Piece = TypeVar("Piece")
Result = TypeVar("Result")


def map_threads(
    work: Callable[[Piece], Result], pieces: Iterable[Piece], threads: int
) -> list[Result]:
    """Return `work(piece)` for each piece, in order. Threads help if `work` releases the GIL."""
    pieces = list(pieces)
    if min(threads, len(pieces)) <= 1:
        return [work(piece) for piece in pieces]
    return map_interruptibly(work, pieces, threads)


def map_interruptibly(
    work: Callable[[Piece], Result], pieces: Iterable[Piece], threads: int
) -> list[Result]:
    """Do what `map_threads` does, but always in other threads, so that Ctrl-C is heard at once.

    Python cannot interrupt a thread that is in compiled code. On Ctrl-C the caller leaves, and each
    worker stops after its current piece. Unlike an executor's workers, these do not delay the
    process's exit.
    """
    pending = list(enumerate(pieces))[::-1]
    results: dict[int, Result] = {}
    errors: dict[int, BaseException] = {}
    lock = threading.Lock()

    def take() -> tuple[int, Piece] | None:
        with lock:
            return pending.pop() if pending and not errors else None

    def serve() -> None:
        for place, piece in iter(take, None):
            try:
                results[place] = work(piece)
            except BaseException as error:
                errors[place] = error

    count = min(max(threads, 1), len(pending))
    workers = [threading.Thread(target=serve, daemon=True) for _ in range(count)]
    try:
        for worker in workers:
            worker.start()
        for worker in workers:
            while worker.is_alive():
                worker.join(0.2)  # the signal may have woken another thread
    finally:
        with lock:
            pending.clear()
    if errors:
        raise errors[min(errors)]
    return [results[place] for place in range(len(results))]
