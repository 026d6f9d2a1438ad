"""Adjustments to a trained chain that labels spans: its scheme, a bias and a temperature."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple

import numpy as np
from annotated_types import Ge, Le

from svmcrf.arrays import Bools, Ints
from svmcrf.data.spans import Tags
from svmcrf.settings.declare import Part, setting
from svmcrf.settings.sections import Settings
from svmcrf.storage.schema import stored

if TYPE_CHECKING:
    from svmcrf.chain.lattice import Lattice, TransitionMask


class SchemeRules(NamedTuple):
    """The transitions that a tagging scheme forbids, given that every span opens with B, S or U."""

    pairs: Bools  # (labels, labels): the second straight after the first
    first: Bools
    last: Bools

    @classmethod
    def of(cls, tags: Tags) -> "SchemeRules":
        continues = tags.inside & ~tags.opens
        unfinished = tags.inside & ~tags.closes & tags.closes.any()
        return cls((unfinished[:, None] | continues) & ~_joined(tags), continues, unfinished)

    def breaches(self, codes: Ints, offsets: Ints) -> int:
        """Count the places where a labelling breaks the rules. A code of -1 is an unknown label."""
        within = (codes[:-1] >= 0) & (codes[1:] >= 0)
        within[offsets[1:-1] - 1] = False
        firsts, lasts = codes[offsets[:-1]], codes[offsets[1:] - 1]
        at_ends = self.first[firsts[firsts >= 0]].sum() + self.last[lasts[lasts >= 0]].sum()
        return int(self.pairs[codes[:-1], codes[1:]][within].sum() + at_ends)


@stored("span-rules")
@dataclass(frozen=True)
class Spans(Part, name="spans"):
    """How spans are decoded, where the labels mark them as B-PER and I-PER do.

    Give it to an estimator in `parts`.

    Parameters
    ----------
    balance : float, optional
        Is added to the log-odds of each span. Above 0 it finds more spans, and below 0 only surer
        ones. By default a search chooses it on held-out text, and with no search it is 0.
    temperature : float, optional
        Above 1 it lowers spans' confidence, and below 1 it raises it. By default a search chooses
        it on held-out text, and with no search it is 1.
    scheme : bool, optional
        Rule out labellings that break the scheme, such as I-PER after O. By default they are ruled
        out if the training labels keep the scheme.
    """

    balance: Annotated[float, Ge(-100), Le(100)] | None = setting(
        None,
        "above 0 finds more spans, and below 0 only surer ones",
        "It is added to the log-odds of each span. Auto: chosen on held-out text, else 0",
    )
    temperature: Annotated[float, Ge(0.01), Le(100)] | None = setting(
        None,
        "above 1 lowers spans' confidence, and below 1 raises it",
        "Auto: chosen on held-out text, else 1",
    )
    scheme: bool | None = setting(
        None,
        "rule out labellings that break the scheme, such as I-PER after O",
        "Auto: true if the training labels keep it, but false for Hoefel's sets and in studies",
    )

    @classmethod
    def is_used(cls, settings: Settings) -> bool:
        return not settings.is_vote and settings.crf.can.has_lattice

    def applied(self, lattice: "Lattice", labels: Sequence[str]) -> "Lattice":
        """Return the lattice with the balance, the temperature and the scheme applied in turn."""
        if self.balance:
            lattice = _favouring(lattice, Tags.of(labels), self.balance)
        if self.temperature:
            parts = ("node", "edge", "pattern")
            cooled: Any = {name: getattr(lattice, name) / self.temperature for name in parts}
            lattice = replace(lattice, **cooled)
        return _scheme_mask(tuple(labels)).applied(lattice) if self.scheme else lattice

    def without_balance(self, lattice: "Lattice", labels: Sequence[str]) -> "Lattice":
        """Undo the balance in a lattice from `applied`, as it makes no span any likelier."""
        bonus = (self.balance or 0) / (self.temperature or 1)
        return _favouring(lattice, Tags.of(labels), -bonus) if bonus else lattice


@lru_cache(16)
def _scheme_mask(labels: tuple[str, ...]) -> "TransitionMask":
    """Return the scheme's mask, which is cached because it takes longer to make than to use."""
    from svmcrf.chain.lattice import TransitionMask

    return TransitionMask(*SchemeRules.of(Tags.of(labels)))


def _favouring(lattice: "Lattice", tags: Tags, bonus: float) -> "Lattice":
    """Return a lattice in which every span gains `bonus`.

    Each item inside a span gains it, and gives it back if it continues the item before.
    """
    pad = lattice.node.shape[1] - len(tags.inside)
    node = lattice.node + np.pad(bonus * tags.inside, (0, pad)).astype(lattice.node.dtype)
    joined = np.pad(bonus * _joined(tags), ((0, 0), (0, pad))).astype(lattice.edge.dtype)
    return replace(lattice, node=node, edge=lattice.edge - joined.ravel())


def _joined(tags: Tags) -> Bools:
    """Return which pairs of neighbouring labels lie within one span."""
    alike = tags.types.codes[:, None] == tags.types.codes
    return np.outer(tags.inside & ~tags.closes, tags.inside & ~tags.opens) & alike
