"""The optimiser: Adam with decoupled weight decay, clipped gradients and a one-cycle schedule."""

import math

import numpy as np

from svmcrf.arrays import Floats

PEAK_RATE, DECAY, LONGEST_GRADIENT = 0.01, 0.05, 1.0
_BETA_1, _BETA_2, _EPSILON = 0.9, 0.999, 1e-8
_WARM_UP, _FIRST_RATE = 0.2, 0.04  # as shares of the steps, and of the peak


def one_cycle(progress: float) -> float:
    """Return the learning rate, which rises and then falls to 0 as `progress` goes from 0 to 1."""
    if progress < _WARM_UP:
        rise = (1 - math.cos(math.pi * progress / _WARM_UP)) / 2
        return PEAK_RATE * (_FIRST_RATE + (1 - _FIRST_RATE) * rise)
    return PEAK_RATE * (1 + math.cos(math.pi * (progress - _WARM_UP) / (1 - _WARM_UP))) / 2


class AdamW:
    """Updates some arrays in place."""

    def __init__(self, arrays: list[Floats]) -> None:
        self._state = [(each, np.zeros_like(each), np.zeros_like(each)) for each in arrays]
        self._steps = 0

    def step(self, gradients: list[Floats], rate: float) -> None:
        self._steps += 1
        length = math.sqrt(sum(float(np.vdot(each, each)) for each in gradients))
        clipping = LONGEST_GRADIENT / max(length, LONGEST_GRADIENT)
        mean_bias, square_bias = 1 - _BETA_1**self._steps, 1 - _BETA_2**self._steps
        for (array, mean, square), gradient in zip(self._state, gradients, strict=True):
            mean += (1 - _BETA_1) * (clipping * gradient - mean)
            square += (1 - _BETA_2) * (np.square(clipping * gradient) - square)
            array *= 1 - rate * DECAY
            array -= rate / mean_bias * mean / (np.sqrt(square / square_bias) + _EPSILON)
