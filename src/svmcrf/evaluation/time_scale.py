"""How long an item lasts, so that results can be given in seconds."""

from typing import NamedTuple


class TimeScale(NamedTuple):
    """The length of one item, and the unit in which that is given."""

    step: float = 1.0
    unit: str = "items"

    def text(self, length: float) -> str:
        return f"{format_length(length)} {self.unit}"


def format_length(value: float) -> str:
    """Format a length of time with three digits, or in whole numbers if it has more."""
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"
