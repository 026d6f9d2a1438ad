"""What a chain that labels spans is told after training: the scheme, a balance, a temperature."""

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


class Bars(NamedTuple):
    """What a scheme in which every span opens with B, S or U rules out."""

    pairs: Bools  # (labels, labels): the second straight after the first
    first: Bools
    last: Bools

    @classmethod
    def of(cls, tags: Tags) -> "Bars":
        continues = tags.inside & ~tags.opens
        unfinished = tags.inside & ~tags.closes & tags.closes.any()
        return cls((unfinished[:, None] | continues) & ~_joined(tags), continues, unfinished)

    def breaches(self, codes: Ints, offsets: Ints) -> int:
        """How often a labelling breaks them. A code of -1 is a label that is not known."""
        within = (codes[:-1] >= 0) & (codes[1:] >= 0)
        within[offsets[1:-1] - 1] = False
        firsts, lasts = codes[offsets[:-1]], codes[offsets[1:] - 1]
        at_ends = self.first[firsts[firsts >= 0]].sum() + self.last[lasts[lasts >= 0]].sum()
        return int(self.pairs[codes[:-1], codes[1:]][within].sum() + at_ends)


@stored("span-rules")
@dataclass(frozen=True)
class Spans(Part, name="spans"):
    """For labels that mark spans, such as B-PER and I-PER."""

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
        return not settings.is_vote and settings.crf.learner != "lexicon"

    def applied(self, lattice: "Lattice", labels: Sequence[str]) -> "Lattice":
        if self.balance:
            lattice = _favouring(lattice, Tags.of(labels), self.balance)
        if self.temperature:
            parts = ("node", "edge", "pattern")
            cooled: Any = {name: getattr(lattice, name) / self.temperature for name in parts}
            lattice = replace(lattice, **cooled)
        return _scheme_mask(tuple(labels)).applied(lattice) if self.scheme else lattice

    def without_balance(self, lattice: "Lattice", labels: Sequence[str]) -> "Lattice":
        """From what `applied` gave. Wanting more spans makes none of them likelier."""
        bonus = (self.balance or 0) / (self.temperature or 1)
        return _favouring(lattice, Tags.of(labels), -bonus) if bonus else lattice


@lru_cache(16)
def _scheme_mask(labels: tuple[str, ...]) -> "TransitionMask":
    """It is kept, because making it takes longer than tagging a sentence."""
    from svmcrf.chain.lattice import TransitionMask

    return TransitionMask(*Bars.of(Tags.of(labels)))


def _favouring(lattice: "Lattice", tags: Tags, bonus: float) -> "Lattice":
    """Each item inside a span gains the bonus, and gives it back if it continues the one before."""
    pad = lattice.node.shape[1] - len(tags.inside)
    node = lattice.node + np.pad(bonus * tags.inside, (0, pad)).astype(lattice.node.dtype)
    joined = np.pad(bonus * _joined(tags), ((0, 0), (0, pad))).astype(lattice.edge.dtype)
    return replace(lattice, node=node, edge=lattice.edge - joined.ravel())


def _joined(tags: Tags) -> Bools:
    """Which pairs of neighbouring labels lie in one span."""
    alike = tags.types.codes[:, None] == tags.types.codes
    return np.outer(tags.inside & ~tags.closes, tags.inside & ~tags.opens) & alike
