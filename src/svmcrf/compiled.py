"""The decorator for compiled kernels."""

import contextlib
import functools
import hashlib
import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import numba
from numba.core.caching import FunctionCache

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile `function` without the GIL or bounds checks, and cache it across processes."""
    return _compiled(function, counted=True)


def leaf(function: Function) -> Function:
    """A kernel that neither makes nor returns arrays, and so need not count references to them."""
    return _compiled(function, counted=False)


def _compiled(function: Function, counted: bool) -> Function:
    options: dict[str, Any] = {"nogil": True, "error_model": "numpy", "_nrt": counted}
    dispatcher: Any = numba.njit(**options)(function)
    # numba tries beside the code, then the user's cache folder. With neither, compile each time.
    with contextlib.suppress(RuntimeError):
        dispatcher._cache = _Cache(function)
    return dispatcher


class _Cache(FunctionCache):
    """numba watches only a kernel's own file; this also watches what that file imports."""

    def _index_key(self, sig: Any, codegen: Any) -> Any:
        return super()._index_key(sig, codegen), _digest(self._py_func.__module__)

    def save_overload(self, sig: Any, data: Any) -> None:
        with contextlib.suppress(OSError):  # a full disk costs the next process a compilation
            super().save_overload(sig, data)


@functools.cache
def _digest(module: str) -> str:
    source = Path(str(sys.modules[module].__file__)).read_text(encoding="utf-8")
    imported = re.findall(r"^from (svmcrf[\w.]*) import", source, re.MULTILINE)
    return hashlib.sha256("".join([source, *map(_digest, imported)]).encode()).hexdigest()
