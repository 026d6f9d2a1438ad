"""What every process that a rule starts has in common."""

import signal
import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from svmcrf.errors import InputError


def run_process(main: Callable[..., None]) -> None:
    # The rule holds Ctrl-C off until here. From now on it ends the job at once, with no traceback.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    warnings.showwarning = lambda message, *_, **__: tell(warning_line(message))
    with plain_errors():
        main(*sys.argv[1:])


@contextmanager
def plain_errors() -> Iterator[None]:
    """End with one line. Snakemake would wrap any other exception in a traceback, or ignore it."""
    try:
        yield
    except (InputError, OSError) as error:
        tell(f"error: {error}")
        sys.exit(1)


@contextmanager
def recorded_warnings() -> Iterator[list[str]]:
    """The texts of the block's warnings, each once, which are then not shown."""
    texts: list[str] = []
    with warnings.catch_warnings(record=True) as raised:
        warnings.simplefilter("always", UserWarning)
        yield texts
    texts += dict.fromkeys(str(each.message) for each in raised)


def warning_line(message: object) -> str:
    return f"warning: {' '.join(str(message).splitlines())}"


def tell(text: str) -> None:
    """On standard error, which leaves `snakemake --dag` its output."""
    print(text, file=sys.stderr, flush=True)
