"""Threads over fixed pieces of work, so that results do not depend on the thread count."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

Piece = TypeVar("Piece")
Result = TypeVar("Result")


def map_threads(
    work: Callable[[Piece], Result], pieces: Iterable[Piece], threads: int
) -> list[Result]:
    """`work` on every piece, in order. It gains only where `work` releases the GIL."""
    if threads <= 1:
        return [work(piece) for piece in pieces]
    pool = ThreadPoolExecutor(threads)
    try:
        return list(pool.map(work, pieces))
    finally:
        pool.shutdown(cancel_futures=True)
