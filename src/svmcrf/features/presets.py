"""The named feature sets. Each is a list of blocks of weights."""

from dataclasses import dataclass
from enum import IntEnum

from svmcrf.settings.sections import SETS_WITH_SCORES, FeatureSettings
from svmcrf.storage.schema import stored


class Scope(IntEnum):
    """What a block's weights are indexed by, besides the attribute."""

    LABEL = 0  # an item's own label
    FIRST = 1  # the label of a sequence's first item
    LAST = 2  # the label of its last item
    PAIR = 3  # an item's label and the one before


@stored("block")
@dataclass(frozen=True)
class Block:
    """The weights between one source of attributes and the labels of one scope."""

    source: str  # constant, scores, numbers, text, or input for both numbers and text
    scope: Scope
    step: int = 0  # the attributes are those of the item at this offset


@dataclass(frozen=True)
class Preset:
    """The definition of one feature set."""

    blocks: tuple[Block, ...]
    indicators: bool = False  # an attribute for each (column, value), instead of values as given
    seen_only: bool = False  # weights only for the (attribute, labels) that occur in training


BIAS = Block("constant", Scope.LABEL)
TRANSITION = Block("constant", Scope.PAIR)
INPUT = Block("input", Scope.LABEL)
BACKWARD = Block("input", Scope.PAIR)
FORWARD = Block("input", Scope.PAIR, step=-1)
SCORES = Block("scores", Scope.LABEL)
SCORE_PAIRS = Block("scores", Scope.PAIR)
BOUNDARIES = tuple(
    Block(source, scope) for source in ("constant", "input") for scope in (Scope.FIRST, Scope.LAST)
)

_HOEFEL = {"1": INPUT, "2": BACKWARD, "3": BIAS, "4": TRANSITION, "5": SCORES, "6": SCORE_PAIRS}
_KEERTHI = {
    "1": (INPUT, BIAS),
    "2": (INPUT, BIAS, TRANSITION),
    "3": (FORWARD,),
    "4": (BACKWARD,),
    "5": (INPUT, BIAS, TRANSITION, FORWARD, BACKWARD, *BOUNDARIES),
}
PRESETS = {
    "none": Preset(()),
    "transitions": Preset((BIAS, TRANSITION)),
    "chain": Preset((INPUT, BIAS, TRANSITION)),
    "two-stage": Preset((SCORES, Block("text", Scope.LABEL), BIAS, TRANSITION)),
    **{
        f"hoefel-{types}": Preset(tuple(_HOEFEL[digit] for digit in types), indicators=True)
        for types in ("12", "134", "345", "56", "1256")
    },
    **{f"keerthi-{name}": Preset(blocks, seen_only=True) for name, blocks in _KEERTHI.items()},
}


def reads_scores(settings: FeatureSettings) -> bool:
    """Return True if the feature set reads a first stage's scores."""
    return settings.set in SETS_WITH_SCORES
