"""The commands and code of the pages on text."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

DOCS = Path(__file__).parents[2] / "docs"


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (DOCS / page).read_text("utf-8"), re.DOTALL)


def test_the_tutorial(tmp_path):
    *commands, with_encoder = blocks("tutorials/spans.md", "sh")
    commands += [with_encoder] * bool(os.environ.get("SVMCRF_TEST_MINILM"))
    done = subprocess.run(
        ["bash", "-euo", "pipefail", "-c", "".join(commands)],
        cwd=tmp_path,
        env=os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr[-3000:]
    found = re.findall(r"^(.+) (?:DRINK|PERSON) [01]\.\d+$", done.stdout, re.MULTILINE)
    assert found == ["mocha", "Maria", "espresso", "Mr Okafor"]
    if with_encoder in commands:
        assert len(json.loads(done.stdout.splitlines()[-1])["spans"]) == 2


def test_the_python_example():
    (code,) = blocks("guides/text.md", "python")
    exec(code, names := {})
    assert names["model"].tag("Ada")[0].label == "PER"
