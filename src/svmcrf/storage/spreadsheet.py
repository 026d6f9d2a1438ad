"""Escape cells that a spreadsheet would run as formulas (CSV injection), and unescape them."""

import re

# A formula that already starts with apostrophes gets one more, so that unescaping is exact.
_FORMULA = re.compile(r"'*\s*[-+=@].", re.DOTALL)
_NUMBER = re.compile(r"\s*[-+](\d+([.,]\d*)?|[.,]\d+)([eE][-+]?\d+)?\s*")
# A minus sign that is not inside a word or a date, and does not start a plain number.
_LONE_SIGN = r"-(?<!\w-)(?!\d++\.?+\d*+(?:[eE][-+]?\d++)?+[{}\n])"


def escape_formula(text: str) -> str:
    """Put an apostrophe before text that starts like a formula, unless it is just a number."""
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def has_no_formula(cells: str, separator: str) -> bool:
    """Check lines of cells quickly. True means that no cell needs escaping; False, that one may."""
    if "=" in cells or "@" in cells or ("'" in cells and re.search(r"'\s*[-+]", cells)):
        return False
    return not re.search(_LONE_SIGN.format(separator), cells.replace("+", "-") + "\n")


def unescape_formula(text: str) -> str:
    """Undo `escape_formula`."""
    return text[1:] if text[:1] == "'" and escape_formula(text[1:]) == text else text
