"""The compiled inner loops, for the fastest instruction set that this processor has.

Each name below is a module of functions, written and described in the C++ header of that name.
They check no sizes or indices, so callers must validate those.
All instruction sets give the same results, and SVMCRF_INSTRUCTION_SET can name a slower one.
"""

import hashlib
import os
from importlib import import_module
from pathlib import Path
from typing import Any

from svmcrf.errors import InputError, require

_FOLDER = Path(__file__).parent
_REMEDY = "run `make build` or `pip install -e .` in svmcrf's checkout, or install svmcrf again"


def source_files() -> list[Path]:
    """Return the files from which the extension is built."""
    return [*_FOLDER.glob("[a-z]*.[ch]pp"), _FOLDER / "CMakeLists.txt"]


def _load() -> Any:
    """Import the extension, and refuse it if it was built from other sources than those here."""
    try:
        compiled = import_module("svmcrf.kernels._compiled")
    except ModuleNotFoundError:
        raise InputError(
            f"{_FOLDER}: the kernels are not built for this Python; {_REMEDY}"
        ) from None
    built_from = set(filter(None, compiled.source_hashes.split(",")))
    present = {f"{p.name}={hashlib.sha256(p.read_bytes()).hexdigest()}" for p in source_files()}
    if changed := built_from ^ present:
        name = min(changed).partition("=")[0]
        raise InputError(f"{_FOLDER / name} has changed since the kernels were built; {_REMEDY}")
    return compiled


_extension = _load()
INSTRUCTION_SETS: list[str] = _extension.instruction_sets
INSTRUCTION_SET = os.environ.get("SVMCRF_INSTRUCTION_SET") or INSTRUCTION_SETS[-1]
require(
    INSTRUCTION_SET in INSTRUCTION_SETS,
    f"SVMCRF_INSTRUCTION_SET is {INSTRUCTION_SET!r}, and this processor runs "
    f"{', '.join(INSTRUCTION_SETS)}; name one of those, or unset it",
)
_chosen = getattr(_extension, INSTRUCTION_SET)

batched_likelihood = _chosen.batched_likelihood
feature_dicts = _chosen.feature_dicts
frank_wolfe = _chosen.frank_wolfe
inference = _chosen.inference
likelihood = _chosen.likelihood
potentials = _chosen.potentials
sparse = _chosen.sparse
svm = _chosen.svm
trees = _chosen.trees
vectors = _chosen.vectors
windows = _chosen.windows
