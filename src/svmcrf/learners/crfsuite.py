"""python-crfsuite as the trainer. Its weights are read back into our layout, and decoded by us."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from svmcrf.arrays import Floats, Ints
from svmcrf.chain.design import LABEL, Design
from svmcrf.convergence import warn_not_converged
from svmcrf.errors import require
from svmcrf.learners import crfsuite_process
from svmcrf.learners.crfsuite_file import CrfsuiteModel, read_crfsuite
from svmcrf.learners.history import Steps
from svmcrf.settings.sections import CrfSettings

_SUCCESSES = ("resulted in convergence", "terminated with the stopping criteria")
_FAILURES = ("terminated with error code", "ERROR: overflow loss")


def crfsuite(design: Design, y: Ints, w: Floats, settings: CrfSettings, limit: int) -> Steps:
    """Train `w` in place with CRFsuite, then yield (objective, converged) for each iteration."""
    require(
        design.shared_edge,
        "crf.backend: crfsuite cannot express a template's B lines with macros; "
        "use crf.backend: native",
    )
    stochastic = settings.optimizer == "sgd"
    parameters = {
        "c2": 1 / (2 * settings.sigma**2),
        "max_iterations": limit,
        "feature.minfreq": -1e300,  # the default drops features whose values sum below 0
        "feature.possible_states": not design.seen_only,
        "feature.possible_transitions": not design.seen_only,
        **({} if stochastic else {"c1": settings.l1}),
        **({"delta": settings.tolerance} if settings.tolerance else {}),
    }
    order = np.arange(design.sequences)
    if stochastic:  # its own shuffles are the same in every process, so the seed acts here
        np.random.default_rng(settings.seed).shuffle(order)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        job = ["l2sgd" if stochastic else "lbfgs", parameters]
        (folder / "settings.json").write_text(json.dumps(job))
        np.savez(folder / "data.npz", order, design.offsets, y, *design.label_attributes())
        command = [sys.executable, "-P", crfsuite_process.__file__, name]
        done = subprocess.run(command, capture_output=True, text=True, errors="replace")
        *_, cause = f"status {done.returncode}", *done.stderr.splitlines()
        require(done.returncode == 0, f"CRFsuite failed ({cause}); use crf.backend: native")
        log = done.stdout.splitlines()
        failures = [line for line in log if any(sign in line for sign in _FAILURES)]
        if (folder / "model").exists():
            _copy_weights(read_crfsuite((folder / "model").read_bytes(), "its model"), design, w)

    steps = log[next((i for i, line in enumerate(log) if line.startswith("*****")), len(log)) :]
    losses = [float(line.split()[1]) for line in steps if line.startswith("Loss: ")]
    if failures and not w.any():
        warn_not_converged(
            f"CRFsuite gave up with no weights ({failures[0].strip()}), so our own L-BFGS takes "
            "over; scale the inputs, or use crf.backend: native"
        )
    converged = any(sign in line for line in log for sign in _SUCCESSES)
    losses = losses or [len(y) * np.log(design.chain.labels)]  # the loss at w = 0
    for count, loss in enumerate(losses, 1):
        yield loss, converged and count == len(losses)


def _copy_weights(model: CrfsuiteModel, design: Design, w: Floats) -> None:
    labels = np.array(model.labels, np.int64)
    attributes = np.array(model.attributes, np.int64)[model.states.sources]
    for block in design.placed_blocks():
        if block.scope == LABEL:
            listed, rows = model.states, attributes - block.first
            own = (rows >= 0) & (rows < block.width)
        else:
            listed, rows = model.transitions, labels[model.transitions.sources]
            own = rows >= 0
        keys = rows[own] * design.chain.labels + labels[listed.labels[own]]
        w[block.span][np.searchsorted(design.keys(block), keys)] = listed.values[own]
