"""Finds the source files and libraries that a job's results depend on, by following imports.

A kernel's source is hashed in place of its binary, since `svmcrf.kernels` refuses a binary that was
built from other source.
"""

import functools
import re
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

from svmcrf.pipeline.checksums import digest

PACKAGE = Path(__file__).parent.parent

_IMPORT = re.compile(r"^ *(?:import ([\w.]+)|from ([\w.]+) import (\([^)]*\)|.*))", re.MULTILINE)
_ONLY_FOR_TYPES = re.compile(r"^if TYPE_CHECKING:.*\n(?: +.*\n|\n)*", re.MULTILINE)  # never runs
_INCLUDE = re.compile(r'^#include "(\w+)\.hpp"', re.MULTILINE)
_KERNELS = "svmcrf.kernels"
# These files build every kernel. Their includes are not followed, as they name all the kernels.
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
# Keys hash the settings' values, not their declarations, so adding a setting reruns no other stage.
# These modules count only for a job that imports the schema, such as the search for a model.
DECLARATIONS = {
    "svmcrf.settings.learners",
    "svmcrf.settings.declare",
    "svmcrf.config.project",
    "svmcrf.settings.sections",
}
_SCHEMA = "svmcrf.config.schema"


def modules(entries: tuple[str, ...], unused: tuple[str, ...] = ()) -> set[str]:
    """Return every module that `entries` import, directly or not, and inside functions too.

    Modules whose names start with one of `unused` are left out, and their imports are not followed.
    """
    found: set[str] = set()
    pending = list(entries)
    while pending:
        name = pending.pop()
        if name not in found and not name.startswith(unused):
            found.add(name)
            pending += [m for m in _imports(name) if name == _SCHEMA or m not in DECLARATIONS]
    return found


def source_files(entries: tuple[str, ...], unused: tuple[str, ...] = ()) -> list[Path]:
    """Return the files of those modules, with their HTML templates and the kernels' build files."""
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
    """Return a hash of those files, named `code`, and the version of each numeric library used."""
    texts = {str(path.relative_to(PACKAGE)): _text(path) for path in source_files(entries, unused)}
    libraries = sorted(_LIBRARIES[name] for name in modules(entries, unused) if name in _LIBRARIES)
    return {"code": digest(texts)} | {name: _version(name) for name in libraries}


@functools.cache
def _imports(name: str) -> list[str]:
    """Return what a module imports: our own modules by full name, and libraries by top name."""
    path = _path(name)
    if not path.is_file():
        return []
    if path.suffix == ".hpp":
        return [f"{_KERNELS}.{header}" for header in _INCLUDE.findall(_text(path))]
    found = []
    for plain, source, members in _IMPORT.findall(_ONLY_FOR_TYPES.sub("", _text(path))):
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
