"""Runs a command, and turns any error that stops it into one line on standard error."""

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
_PRINTING = ("tag", "evaluate", "compare", "explain", "suggest")  # they print their result
# Each command's module in `cli/` and its function. Only the one that runs is imported.
_COMMANDS = {
    "init": ("project", "run_init"),
    "store": ("project", "run_store"),
    "train": ("train", "run"),
    "tag": ("tag", "run"),
    "tag --lag": ("live", "run"),
    "tag --segments": ("tag", "run_segments"),
    "tag --summary": ("tag", "run_summary"),
    "evaluate": ("evaluate", "run"),
    "compare": ("compare", "run"),
    "explain": ("explain", "run"),
    "suggest": ("suggest", "run"),
    "compile": ("console", "run_compile"),
}


def run(argv: list[str] | None) -> int:
    arguments = parser().parse_args(argv)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its idle threads would only spin
    os.environ.setdefault("OMP_WAIT_POLICY", "passive")  # so would LightGBM's, on a busy machine
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    with contextlib.redirect_stderr(_TolerantStream(sys.stderr)), warnings.catch_warnings():
        warnings.showwarning = lambda message, *_, **__: _say(f"warning: {message}")
        try:
            (status,) = map_interruptibly(_status, [arguments], 1)
        except KeyboardInterrupt:
            _say("interrupted")
            remove_unfinished()
            os._exit(INTERRUPTED)  # the command's thread may be deep in compiled code
    return status


def run_compile(_: Namespace) -> None:
    """Say that there is nothing to compile. Scripts written for release 0.2 still call this."""
    from svmcrf import kernels

    _say(
        "there is nothing to do; the kernels were compiled when svmcrf was installed, "
        f"and this processor runs their {kernels.INSTRUCTION_SET} version"
    )


class _TolerantStream:
    """Wraps standard error, so that the work goes on if that can no longer be written."""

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
        """Do nothing, as each write is flushed."""

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)


def _status(arguments: Namespace) -> int:
    """Run the command, and return its exit status."""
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
        sys.stdout is not None or arguments.command not in _PRINTING,
        "standard output is closed, so the result has nowhere to go; send it to a file",
    )
    require(
        sys.stdin is not None or "-" not in getattr(arguments, "data", ()),
        "standard input is closed; name a file in place of -",
    )
    name = arguments.command
    if name == "tag" and (arguments.to or arguments.output):
        require(
            arguments.segments, "--to and -o write segments; add --segments, or redirect with >"
        )
    if name == "tag" and arguments.summary:
        name = "tag --summary"
    elif name == "tag" and arguments.lag is not None:
        name = "tag --lag"
    elif name == "tag" and arguments.segments:
        name = "tag --segments"
    module, function = _COMMANDS[name]
    getattr(importlib.import_module(f"svmcrf.cli.{module}"), function)(arguments)
    if sys.stdout is not None:
        sys.stdout.flush()


def _say(message: str) -> None:
    print("svmcrf:", " ".join(message.splitlines()), file=sys.stderr)


def _drop_output() -> None:
    """Discard output that cannot be written, or Python would report the failure again at exit."""
    try:
        if sys.stdout is not None:
            sys.stdout.flush()
    except OSError:
        _discard(sys.stdout)


def _discard(stream: TextIO) -> None:
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
