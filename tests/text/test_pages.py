"""The code in the guide to text."""

import re
from pathlib import Path

DOCS = Path(__file__).parents[2] / "docs"


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (DOCS / page).read_text("utf-8"), re.DOTALL)


def test_the_python_example():
    (code,) = blocks("guides/text.md", "python")
    exec(code, names := {})
    assert names["model"].tag("Ada")[0].label == "PER"
