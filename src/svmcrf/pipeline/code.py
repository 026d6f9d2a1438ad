"""Which source files and libraries a job's results depend on, found by following its imports.

A kernel's source stands for its binary, since `svmcrf.kernels` refuses one built from any other.
"""

import functools
import re
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

from svmcrf.pipeline.checksums import digest

PACKAGE = Path(__file__).parent.parent

_IMPORT = re.compile(r"^ *(?:import ([\w.]+)|from ([\w.]+) import (\([^)]*\)|.*))", re.MULTILINE)
_INCLUDE = re.compile(r'^#include "(\w+)\.hpp"', re.MULTILINE)
_KERNELS = "svmcrf.kernels"
# How every kernel is built and called. These name all the kernels, and so are not followed further.
_KERNEL_BUILD = ("CMakeLists.txt", "arrays.hpp", "instruction_set.cpp", "module.cpp")
_LIBRARIES = {
    "numpy": "numpy",
    "scipy": "scipy",
    "sklearn": "scikit-learn",
    "libsvm": "libsvm-official",
    "pycrfsuite": "python-crfsuite",
    "lightgbm": "lightgbm",
    "matplotlib": "matplotlib",
}
# Keys hold the settings' values, so one more setting in one section leaves the others cached.
# These count only for a job that reasons about settings, through their schema.
DECLARATIONS = {"svmcrf.settings.declare", "svmcrf.settings.project", "svmcrf.settings.sections"}
_SCHEMA = "svmcrf.settings.schema"


def modules(entries: tuple[str, ...], unused: tuple[str, ...] = ()) -> set[str]:
    """Every module that `entries` can import, in functions too, short of those under `unused`."""
    found: set[str] = set()
    pending = list(entries)
    while pending:
        name = pending.pop()
        if name not in found and not name.startswith(unused):
            found.add(name)
            pending += [m for m in _imports(name) if name == _SCHEMA or m not in DECLARATIONS]
    return found


def source_files(entries: tuple[str, ...], unused: tuple[str, ...] = ()) -> list[Path]:
    """Those modules' files, with the templates that they render and what builds their kernels."""
    files = set()
    for name in modules(entries, unused):
        if (path := _path(name)).is_file():
            files.add(path)
            if "jinja2" in _imports(name):
                files.update(path.parent.glob("templates/*.*"))
            if path.suffix == ".hpp":
                files.update(path.with_name(each) for each in _KERNEL_BUILD)
    return sorted(files)


@functools.cache
def fingerprint(entries: tuple[str, ...], unused: tuple[str, ...] = ()) -> dict[str, str]:
    """A hash of the source text under `code`, and each numeric library's version."""
    texts = {str(path.relative_to(PACKAGE)): _text(path) for path in source_files(entries, unused)}
    libraries = sorted(_LIBRARIES[name] for name in modules(entries, unused) if name in _LIBRARIES)
    return {"code": digest(texts)} | {name: _version(name) for name in libraries}


@functools.cache
def _imports(name: str) -> list[str]:
    """The package's own modules in full, and others by their top-level name."""
    path = _path(name)
    if not path.is_file():
        return []
    if path.suffix == ".hpp":
        return [f"{_KERNELS}.{header}" for header in _INCLUDE.findall(_text(path))]
    found = []
    for plain, source, members in _IMPORT.findall(_text(path)):
        module = plain or source
        if not module.startswith("svmcrf"):
            found.append(module.partition(".")[0])
        else:
            names = [module, *(f"{module}.{member}" for member in re.findall(r"\w+", members))]
            found += [name for name in names if _path(name).is_file()]
    return found


def _path(name: str) -> Path:
    """Return a module's source, which for a kernel is its C++ header.

    No such file exists for another library, even one that is installed beside the package.
    """
    suffix = "hpp" if name.startswith(f"{_KERNELS}.") else "py"
    return PACKAGE / f"{name.partition('.')[2].replace('.', '/')}.{suffix}"


@functools.cache
def _text(path: Path) -> str:
    return path.read_text(encoding="utf-8")


@functools.cache
def _version(library: str) -> str:
    try:
        return version(library)
    except PackageNotFoundError:
        return "absent"
