"""A lattice whose marginals are calibrated."""

from dataclasses import dataclass, fields, replace

from svmcrf.arrays import Floats, Ints
from svmcrf.chain.lattice import Lattice
from svmcrf.model.calibration import Calibration


def calibrated(lattice: Lattice, calibration: Calibration | None) -> Lattice:
    return (
        lattice if calibration is None else _Calibrated(**_parts(lattice), calibration=calibration)
    )


@dataclass(eq=False, kw_only=True)
class _Calibrated(Lattice):
    """Labels, and the probabilities of whole labellings and of spans, remain the chain's own."""

    calibration: Calibration

    def marginals(self) -> tuple[Floats, Floats]:
        marginals, log_z = super().marginals()
        allowed = self.node[:, : marginals.shape[1]] > -float("inf")
        return self.calibration.applied(marginals, allowed), log_z

    def with_potentials(self, node: Floats, edge: Floats) -> Lattice:
        return replace(self, node=node, edge=edge)

    def best_by_marginals(self) -> Ints:
        return Lattice(**_parts(self)).best_by_marginals()


def _parts(lattice: Lattice) -> dict:
    return {each.name: getattr(lattice, each.name) for each in fields(Lattice)}
