"""Error, warning and Ctrl-C handling for the processes that the workflow's rules start."""

import signal
import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from svmcrf.errors import InputError


def run_process(main: Callable[..., None]) -> None:
    """Call `main` with the command line's arguments, and print errors and warnings as lines."""
    # The rule's shell ignores Ctrl-C while Python starts. Now it ends the job, with no traceback.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    warnings.showwarning = lambda message, *_, **__: tell(warning_line(message))
    with plain_errors():
        main(*sys.argv[1:])


@contextmanager
def plain_errors() -> Iterator[None]:
    """Exit with a one-line message after bad input or a failed file operation.

    Snakemake would show a traceback for any other exception, or ignore it.
    """
    try:
        yield
    except (InputError, OSError) as error:
        tell(f"error: {error}")
        sys.exit(1)


@contextmanager
def recorded_warnings() -> Iterator[list[str]]:
    """Collect the block's distinct warnings instead of showing them. The list fills on exit."""
    texts: list[str] = []
    with warnings.catch_warnings(record=True) as raised:
        warnings.simplefilter("always", UserWarning)
        yield texts
    texts += dict.fromkeys(str(each.message) for each in raised)


def warning_line(message: object) -> str:
    return f"warning: {' '.join(str(message).splitlines())}"


def tell(text: str) -> None:
    """Print to standard error, since `snakemake --dag` needs standard output for its graph."""
    print(text, file=sys.stderr, flush=True)
