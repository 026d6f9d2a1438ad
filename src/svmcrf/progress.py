"""Progress on standard error: a bar on a terminal, and whole lines in a log."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import count

_SECONDS_A_LINE = 10

Advance = Callable[[str], None]
"""Counts one step, with a few words on it or none."""


@contextmanager
def counting(name: str, unit: str, shown: bool, total: int | None = None) -> Iterator[Advance]:
    """Report the progress of some work if `shown`, and yield the function that counts a step."""
    if not shown or sys.stderr is None:
        yield lambda _: None
    elif sys.stderr.isatty():
        from tqdm import tqdm

        with tqdm(desc=name, unit=f" {unit}", total=total) as bar:

            def advance(note: str) -> None:
                bar.set_postfix_str(note, refresh=False)
                bar.update()

            yield advance
    else:
        log = _Log(name, f" of {total} {unit}" if total else f" {unit}")
        yield log.advance
        log.write()


class _Log:
    """Writes a line of progress every few seconds, where standard error is no terminal."""

    def __init__(self, name: str, unit: str) -> None:
        self._name, self._unit, self._line = name, unit, ""
        self._done, self._written = count(1), time.monotonic()

    def advance(self, note: str) -> None:
        self._line = f"{self._name}: {next(self._done)}{self._unit}"
        if note:
            self._line += f", {note}"
        if time.monotonic() - self._written > _SECONDS_A_LINE:
            self.write()

    def write(self) -> None:
        if self._line:
            print(self._line, file=sys.stderr, flush=True)
        self._line, self._written = "", time.monotonic()
