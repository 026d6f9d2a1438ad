"""Calling LIBSVM directly on NumPy arrays, which its Python wrapper would copy entry by entry."""

import ctypes
import threading
from typing import Any

import numpy as np
from libsvm.svm import PRINT_STRING_FUN, kernel_names, libsvm, svm_node, svm_parameter, svm_problem

from svmcrf.arrays import Floats, Ints
from svmcrf.data.matrices import blocks
from svmcrf.scorers.kernels import Dual, Gram

_NODE = np.dtype(svm_node)
# LIBSVM prints through a callback, and any C function of one string silences it. A Python callback
# would swallow a KeyboardInterrupt.
_SILENCE = ctypes.cast(ctypes.CDLL(None).strlen, PRINT_STRING_FUN)


class _Parameters(svm_parameter):
    """LIBSVM's parameters, set directly: parsing options would reset the print callback."""

    def __init__(self, **fields: Any) -> None:
        self.set_to_default_values()
        for name, value in fields.items():
            setattr(self, name, value)


class LibsvmSmo(threading.local):
    """Solves with LIBSVM. Each thread reuses one buffer, as allocating costs more than solving."""

    def __init__(self, items: int) -> None:
        self._buffer = np.empty(items * (items + 1), _NODE)

    def from_gram(self, gram: Gram, signs: Floats, cost: float, tolerance: float) -> Dual:
        """Solve with a precomputed kernel, each row of which starts with its item's number."""
        count = len(signs)
        nodes = self._buffer[: count * (count + 1)]
        table = nodes["value"].reshape(count, count + 1)
        table[:, 0] = np.arange(1, count + 1)
        for block in blocks(count):
            table[block, 1:] = gram[block, :].values()
        options = _Parameters(
            kernel_type=kernel_names.PRECOMPUTED, C=cost, eps=tolerance, shrinking=False
        )
        return _train(nodes, np.arange(count) * (count + 1), signs, options)


def _train(nodes: Any, starts: Ints, signs: Floats, options: _Parameters) -> Dual:
    if hasattr(libsvm, "omp_set_num_threads"):
        libsvm.omp_set_num_threads(1)  # holds for the calling thread only
    addresses = (nodes.ctypes.data + starts.astype(np.int64) * _NODE.itemsize).astype(np.uintp)
    targets = signs.astype(np.float64)
    problem = svm_problem([], [])
    problem.l = len(targets)
    problem.y = targets.ctypes.data_as(ctypes.POINTER(ctypes.c_double))
    problem.x = addresses.ctypes.data_as(ctypes.POINTER(ctypes.POINTER(svm_node)))
    libsvm.svm_set_print_string_function(_SILENCE)
    pointer = libsvm.svm_train(problem, options)
    try:
        # With the targets 1 and -1, LIBSVM makes 1 the positive class whichever comes first.
        model = pointer.contents
        coefficients = np.zeros(len(targets))
        support = np.array(model.sv_indices[: model.l], np.int64) - 1
        coefficients[support] = model.sv_coef[0][: model.l]
        return coefficients, -model.rho[0]
    finally:
        libsvm.svm_free_and_destroy_model(ctypes.pointer(pointer))
