"""Run a command, and turn whatever stops it into one line on standard error."""

import contextlib
import importlib
import io
import os
import sys
import warnings
from argparse import Namespace
from typing import Any, TextIO

from svmcrf.cli.arguments import parser
from svmcrf.errors import InputError, require
from svmcrf.parallel import map_interruptibly
from svmcrf.storage.atomic import remove_unfinished

INTERRUPTED = 130
_ANSWERING = ("tag", "evaluate", "compare")  # their result is what they print


def run(argv: list[str] | None) -> int:
    arguments = parser().parse_args(argv)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its idle threads would only spin
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    with contextlib.redirect_stderr(_Remarks(sys.stderr)), warnings.catch_warnings():
        warnings.showwarning = lambda message, *_, **__: _say(f"warning: {message}")
        try:
            (status,) = map_interruptibly(_status, [arguments], 1)
        except KeyboardInterrupt:
            _say("interrupted")
            remove_unfinished()
            os._exit(INTERRUPTED)  # the command's thread may be deep in compiled code
    return status


class _Remarks:
    """Standard error, whose loss is no reason to stop the work."""

    def __init__(self, stream: TextIO | None) -> None:
        self._stream = stream or io.StringIO()

    def write(self, text: str) -> int:
        try:
            self._stream.write(text)
            self._stream.flush()
        except OSError:
            _discard(self._stream)
        return len(text)

    def flush(self) -> None:
        """Each write has been flushed."""

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)


def _status(arguments: Namespace) -> int:
    try:
        _dispatch(arguments)
    except BrokenPipeError:  # the reader, such as `head`, has all that it wants
        _drop_output()
    except InputError as error:
        _say(f"error: {error}")
        return 1
    except OSError as error:
        _say(f"error: {error}")
        _drop_output()
        return 1
    except MemoryError:
        _say("error: out of memory; use less data, a smaller window or fewer features")
        return 1
    return 0


def _dispatch(arguments: Namespace) -> None:
    require(
        sys.stdout is not None or arguments.command not in _ANSWERING,
        "standard output is closed, so the result has nowhere to go; send it to a file",
    )
    require(
        sys.stdin is not None or "-" not in getattr(arguments, "data", ()),
        "standard input is closed; name a file in place of -",
    )
    name = arguments.command
    if name == "tag":
        name = "live" if arguments.lag is not None else "segments" if arguments.segments else name
    importlib.import_module(f"svmcrf.cli.{name}").run(arguments)
    if sys.stdout is not None:
        sys.stdout.flush()


def _say(message: str) -> None:
    print("svmcrf:", " ".join(message.splitlines()), file=sys.stderr)


def _drop_output() -> None:
    """Python flushes standard output at exit, and would report its failure a second time."""
    try:
        if sys.stdout is not None:
            sys.stdout.flush()
    except OSError:
        _discard(sys.stdout)


def _discard(stream: TextIO) -> None:
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
