"""Keep users' text from running as a formula in a spreadsheet."""

import re

_FORMULA = re.compile(r"\s*[-+=@].", re.DOTALL)
_NUMBER = re.compile(r"\s*[-+](\d+([.,]\d*)?|[.,]\d+)([eE][-+]?\d+)?\s*")


def inert(text: str) -> str:
    """With an apostrophe in front if it starts like a formula and is not just a number."""
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text
