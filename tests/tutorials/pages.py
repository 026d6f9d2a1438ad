"""Read a tutorial's steps from its page, run them, and compare what they print with the page."""

import re
import warnings
from typing import NamedTuple

from pipeline.miniature import REPOSITORY, Project

STEP = re.compile(r"```(sh|python)\n(.*?)```\n(?:\n```text\n(.*?)```)?", re.DOTALL)
NUMBER = re.compile(r"[-+]?\d[\d,.]*(e[-+]\d+)?")
END_OF_STEP = "--- end of step ---"


class Step(NamedTuple):
    commands: str
    shown: str  # the output that the page shows, in which `...` stands for what is left out

    def replacing(self, old, new):
        return self._replace(commands=self.commands.replace(old, new))


def steps(page):
    text = (REPOSITORY / "docs/tutorials" / page).read_text("utf-8")
    return [
        Step(code if language == "sh" else f"python - <<'END'\n{code}END\n", shown)
        for language, code, shown in STEP.findall(text)
    ]


def run(steps, project: Project):
    """Run the steps in one shell, and return the output of each."""
    script = "".join(f"{step.commands}echo '{END_OF_STEP}'\n" for step in steps)
    return project.run("bash", "-euo", "pipefail", "-c", script).split(f"{END_OF_STEP}\n")[:-1]


def check_shown_output(step, output):
    """Fail if the page shows words that were not printed, and warn if only figures differ.

    Figures can move a little with the processor and the libraries' versions.
    """
    differing = [line for line in step.shown.splitlines() if not _is_printed(line, output)]
    message = "\n".join(["The page shows:", *differing, "The output is:", output])
    without_figures = NUMBER.sub("0", output)
    assert all(_is_printed(NUMBER.sub("0", line), without_figures) for line in differing), message
    if differing:
        warnings.warn(f"Some figures differ. {message}", stacklevel=1)


def _is_printed(line, output):
    pieces = [re.escape(" ".join(piece.split())) for piece in line.split("...")]
    pattern = re.compile(".*".join(pieces))
    return any(
        pattern.fullmatch(" ".join(printed.split())) for printed in ["", *output.split("\n")]
    )
