"""Calibration, which makes a label's confidence match how often it is right on new sequences."""

from dataclasses import dataclass
from itertools import product
from typing import Annotated

import numpy as np
from annotated_types import Ge, Le, Lt

from svmcrf.arrays import Bools, Floats, Ints
from svmcrf.settings.declare import Part, setting
from svmcrf.settings.sections import Settings
from svmcrf.storage.schema import stored

TEMPERATURES = (0.25, 0.35, 0.5, 0.6, 0.7, 0.85, 1.0, 1.15, 1.3, 1.5, 2.0, 3.0, 4.0, 6.0, 9.0, 14.0)
_UNIFORM_SHARES = (0.0, 0.003, 0.01, 0.03, 0.06, 0.1, 0.2, 0.3)
_SAMPLE = 200_000  # probabilities that a fit looks at


@stored("calibration")
@dataclass(frozen=True)
class Calibration(Part, name="calibration"):
    """How each item's probabilities are corrected. It changes no label.

    A search chooses both values on out-of-fold data. To set them yourself, give this to an
    estimator in `parts`.

    Parameters
    ----------
    temperature : float, default=1.0
        Divides the log-probabilities. Above 1 it softens them, and below 1 it sharpens them.
    doubt : float, default=0.0
        The share of the probability that is spread evenly over the labels, from 0 to under 1.
    """

    temperature: Annotated[float, Ge(0.01), Le(100)] = setting(
        1.0, "above 1 softens them, and below 1 sharpens them", "Auto: chosen on out-of-fold data"
    )
    doubt: Annotated[float, Ge(0), Lt(1)] = setting(
        0.0, "the share that is spread evenly over the labels", "Auto: likewise"
    )

    @classmethod
    def is_used(cls, settings: Settings) -> bool:
        return settings.gives_probabilities

    @classmethod
    def fit(cls, marginals: Floats, codes: Ints) -> "Calibration":
        """Return the calibration with the least squared error in the top label's probability."""
        rows = np.flatnonzero(codes >= 0)[:: 1 + marginals.size // _SAMPLE]
        marginals, size = marginals[rows], marginals.shape[1]
        right = marginals.argmax(axis=1) == codes[rows]
        tops = {each: cls(each).applied(marginals).max(axis=1) for each in TEMPERATURES}

        def error(pair: tuple[float, float]) -> tuple[float, float]:
            temperature, doubt = pair
            squares = np.square((1 - doubt) * tops[temperature] + doubt / size - right)
            return round(float(squares.mean()), 4), abs(np.log(temperature)) + doubt

        return cls(*min(product(TEMPERATURES, _UNIFORM_SHARES), key=error))

    def applied(self, marginals: Floats, allowed: Bools | bool = True) -> Floats:
        """Return calibrated marginals. `allowed` marks the labels that no constraint rules out."""
        ratios = marginals / marginals.max(axis=1, keepdims=True)
        tempered, even = ratios ** (1 / self.temperature), np.ones_like(marginals) * allowed
        tempered *= (1 - self.doubt) / tempered.sum(axis=1, keepdims=True)
        return tempered + even * (self.doubt / even.sum(axis=1, keepdims=True))
