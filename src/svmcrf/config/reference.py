"""Writes the tables of `docs/reference/parameters.md` from the schema."""

import json
from typing import Any

from svmcrf.config.checking import allowed
from svmcrf.config.schema import KEYS, TITLES, by_section


def reference_tables() -> str:
    """Return Markdown with a heading and a table for each section."""
    lines = []
    for name, keys in by_section(KEYS).items():
        lines += [f"## {name}", "", *([TITLES[name], ""] if name in TITLES else [])]
        lines += ["| key | Python | default | meaning | allowed |", "|---|---|---|---|---|"]
        for key in keys:
            each, about = KEYS[key], KEYS[key].about
            cells = (
                f"`{key}`",
                f"`{about.argument}`" if about.argument else "",
                _shown(each.default),
                ". ".join(filter(None, (about.summary, about.more))),
                allowed(each.hint),
            )
            lines.append("| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |")
        lines.append("")
    return "\n".join(lines)


def _shown(default: Any) -> str:
    if default in (None, "auto", ()):
        return ""
    return f"`{default if isinstance(default, str) else json.dumps(default)}`"
