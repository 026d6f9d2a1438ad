"""Solving at a moderate sigma, where the one that was asked for is too extreme for floats."""

from typing import NamedTuple

from svmcrf.chain.design import Design
from svmcrf.kernels import vectors

# The energy of some inputs is the sum of their squares.
_LEAST_SCALE = 0.1  # of sigma^2 times the energy, which bounds a typical potential
_GREATEST_SCALE = 1e6  # of sigma^2 times an item's energy: the dual's steps are about its inverse


class Prior(NamedTuple):
    """The sigma at which to solve, and the factor by which to shrink the weights afterwards."""

    sigma: float
    shrink: float

    @classmethod
    def of(cls, sigma: float, energy: float) -> "Prior":
        """Bound sigma from below, given the `input_energy`.

        While all potentials are near 0 the loss is linear, so the optimum is proportional to
        sigma^2.
        """
        least = (_LEAST_SCALE / max(energy, 1.0)) ** 0.5
        return cls(max(sigma, least), min(1.0, sigma / least) ** 2)

    @classmethod
    def for_margin(cls, sigma: float, energy: float, items: int) -> "Prior":
        """Bound sigma from above too, where a hinge loss's optimum has stopped moving.

        With a larger sigma, the dual solver's steps would vanish.
        """
        return cls.of(min(sigma, (_GREATEST_SCALE * items / max(energy, 1.0)) ** 0.5), energy)


def input_energy(design: Design) -> float:
    """Return the sum of the squares of all the values that the blocks read."""
    return sum(
        vectors.dot(values, values) for values in map(design.source_values, design.blocks[:, 0])
    )
