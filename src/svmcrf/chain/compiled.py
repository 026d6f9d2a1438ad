"""The decorator for compiled kernels."""

import contextlib
import functools
import hashlib
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import numba
from numba.core.caching import FunctionCache
from numba.extending import is_jitted

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile `function` without the GIL or bounds checks, and cache it across processes."""
    return _compiled(function, counted=True)


def leaf(function: Function) -> Function:
    """A kernel that neither makes nor returns arrays, and so need not count references to them."""
    return _compiled(function, counted=False)


def _compiled(function: Function, counted: bool) -> Function:
    dispatcher: Any = numba.njit(nogil=True, error_model="numpy", _nrt=counted)(function)
    # numba tries beside the code, then the user's cache folder. With neither, compile each time.
    with contextlib.suppress(RuntimeError):
        dispatcher._cache = _Cache(function)
    return dispatcher


class _Cache(FunctionCache):
    """numba watches only a kernel's own file; this also watches the kernels that it calls."""

    def _index_key(self, sig: Any, codegen: Any) -> Any:
        return super()._index_key(sig, codegen), _digest(self._py_func.__module__)

    def save_overload(self, sig: Any, data: Any) -> None:
        with contextlib.suppress(OSError):  # a full disk costs the next process a compilation
            super().save_overload(sig, data)


@functools.cache
def _digest(module_name: str) -> str:
    module = sys.modules[module_name]
    called = {value.py_func.__module__ for value in vars(module).values() if is_jitted(value)}
    shared = [Path(__file__).with_name(name) for name in ("lanes.py", "padding.py")]
    digest = hashlib.sha256()
    for path in (Path(str(module.__file__)), *shared):
        digest.update(path.read_bytes())
    for name in sorted(called - {module_name}):
        digest.update(_digest(name).encode())
    return digest.hexdigest()
