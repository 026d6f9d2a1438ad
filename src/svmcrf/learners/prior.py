"""The sigma at which a solver runs, where floating point could not follow the one asked for."""

from typing import NamedTuple

from svmcrf.chain.design import Design
from svmcrf.kernels import vectors

_FAINT = 0.1  # sigma^2 times the energy, which bounds a typical potential
_HARD = 1e6  # sigma^2 times an item's energy: the dual's steps are about its inverse


class Prior(NamedTuple):
    """Solve at `sigma`, and multiply the weights by `shrink`."""

    sigma: float
    shrink: float

    @classmethod
    def of(cls, sigma: float, energy: float) -> "Prior":
        """While all potentials are near 0, the loss is linear, and the optimum goes as sigma^2."""
        least = (_FAINT / max(energy, 1.0)) ** 0.5
        return cls(max(sigma, least), min(1.0, sigma / least) ** 2)

    @classmethod
    def for_margin(cls, sigma: float, energy: float, items: int) -> "Prior":
        """A hinge loss's optimum also stops moving as sigma grows, and the dual's steps vanish."""
        return cls.of(min(sigma, (_HARD * items / max(energy, 1.0)) ** 0.5), energy)


def input_energy(design: Design) -> float:
    """The sum of squares of all that the blocks read."""
    return sum(
        vectors.dot(values, values) for values in map(design.source_values, design.blocks[:, 0])
    )
