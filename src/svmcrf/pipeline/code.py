"""Finds the source files and libraries that a job's results depend on, by following imports.

Every module that a job can import counts, and every library that one of those imports. A kernel's
source is hashed in place of its binary, since `svmcrf.kernels` refuses a binary that was built from
other source.
"""

import functools
import re
import sys
from importlib.metadata import PackageNotFoundError, version
from importlib.util import resolve_name
from pathlib import Path

from svmcrf.pipeline.checksums import digest

PACKAGE = Path(__file__).parent.parent

_IMPORT = re.compile(r"^ *(?:import ([\w.]+)|from ([\w.]+) import (\([^)]*\)|.*))", re.MULTILINE)
_ONLY_FOR_TYPES = re.compile(r"^if TYPE_CHECKING:.*\n(?: +.*\n|\n)*", re.MULTILINE)  # never runs
_INCLUDE = re.compile(r'^#include "(\w+)\.hpp"', re.MULTILINE)
_KERNELS = "svmcrf.kernels"
# These files build every kernel. Their includes are not followed, as they name all the kernels.
_KERNEL_BUILD = ("CMakeLists.txt", "arrays.hpp", "instruction_set.cpp", "module.cpp")
# A library is installed under the name by which it is imported, except for these. Two of them do
# part of their work through others.
_DISTRIBUTIONS = {
    "annotated_types": ("annotated-types",),
    "libsvm": ("libsvm-official",),
    "pandas": ("pandas", "python-dateutil"),
    "pycrfsuite": ("python-crfsuite",),
    "ruamel": ("ruamel.yaml",),
    "sklearn": ("scikit-learn",),
    "transformers": ("transformers", "tokenizers", "sentencepiece"),
}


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
            pending += _imports(name)
            if "." in name:  # importing a module runs its package's `__init__.py` first
                pending.append(name.rpartition(".")[0])
    return found


def source_files(entries: tuple[str, ...], unused: tuple[str, ...] = ()) -> list[Path]:
    """Return the files of those modules, with their HTML templates and the kernels' build files."""
    files = set()
    for name in filter(_is_ours, modules(entries, unused)):
        files.add(path := _path(name))
        if "jinja2" in _imports(name):
            files.update(path.parent.glob("templates/*.*"))
        if path.suffix == ".hpp":
            files.update(path.with_name(each) for each in _KERNEL_BUILD)
    return sorted(files)


@functools.cache
def fingerprint(entries: tuple[str, ...], unused: tuple[str, ...] = ()) -> dict[str, str]:
    """Return a hash of those files, named `code`, and the versions of Python and the libraries."""
    texts = {str(path.relative_to(PACKAGE)): _text(path) for path in source_files(entries, unused)}
    versions = {name: _version(name) for name in _libraries(modules(entries, unused))}
    return {"code": digest(texts), "python": "{}.{}".format(*sys.version_info)} | versions


def _libraries(names: set[str]) -> list[str]:
    """Return the distributions of those modules that are neither ours nor Python's own."""
    others = {name.partition(".")[0] for name in names} - {"svmcrf", *sys.stdlib_module_names}
    return sorted({each for name in others for each in _DISTRIBUTIONS.get(name, (name,))})


@functools.cache
def _imports(name: str) -> list[str]:
    """Return what a module imports: our own modules by full name, and libraries by top name."""
    if not _is_ours(name):
        return []
    path = _path(name)
    if path.suffix == ".hpp":
        return [f"{_KERNELS}.{header}" for header in _INCLUDE.findall(_text(path))]
    package = name if path.name == "__init__.py" else name.rpartition(".")[0]
    found = []
    for plain, source, members in _IMPORT.findall(_ONLY_FOR_TYPES.sub("", _text(path))):
        module = plain or resolve_name(source, package)
        if not module.startswith("svmcrf"):
            found.append(module.partition(".")[0])
        else:
            names = [module, *(f"{module}.{member}" for member in re.findall(r"\w+", members))]
            found += filter(_is_ours, names)
    return found


@functools.cache
def _path(name: str) -> Path:
    """Return the source of one of our modules, which for a kernel is its C++ header."""
    path = PACKAGE.joinpath(*name.split(".")[1:])
    if path.is_dir():
        return path / "__init__.py"
    return path.with_suffix(".hpp" if name.startswith(f"{_KERNELS}.") else ".py")


@functools.cache
def _is_ours(name: str) -> bool:
    return name.partition(".")[0] == "svmcrf" and _path(name).is_file()


@functools.cache
def _text(path: Path) -> str:
    return path.read_text(encoding="utf-8")


@functools.cache
def _version(library: str) -> str:
    try:
        return version(library)
    except PackageNotFoundError:
        return "absent"
