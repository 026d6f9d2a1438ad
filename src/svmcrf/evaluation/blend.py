"""The blend of metrics by which a model of a signal is chosen.

Accuracy alone hardly sees a rare label that is missed, or a segment that is cut into pieces.
"""

from collections.abc import Callable

import numpy as np

from svmcrf.arrays import Floats
from svmcrf.evaluation.metrics import METRICS, Metric, tally
from svmcrf.evaluation.tally import Tally

BLEND = "blend"
SHARES = {"accuracy": 0.5, "macro_f1": 0.25, "segment_f1": 0.25}


def blended(tally_of: Callable[[str], Tally]) -> Tally:
    """Return the blend's tally, given a function that tallies a metric by its name."""
    parts = {name: tally_of(name) for name in SHARES}

    def formula(*counts: Floats) -> Floats:
        rest = iter(counts)
        values = {k: part.formula(*(next(rest) for _ in part.counts)) for k, part in parts.items()}
        return np.sum([SHARES[name] * value for name, value in values.items()], axis=0)

    return Tally(formula, tuple(count for part in parts.values() for count in part.counts))


_TITLE = " + ".join(f"{share:g} {METRICS[name].title}" for name, share in SHARES.items())
CRITERIA = METRICS | {
    BLEND: Metric(_TITLE, lambda comparison: blended(lambda name: tally(name, comparison)))
}
"""What `choose.metric` may name."""
