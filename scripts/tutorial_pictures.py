"""Photograph parts of the tutorials' reports for the manual. It needs Chromium on the PATH.

Follow the tutorials first, and then give the folder that holds their folders:

    python -m scripts.tutorial_pictures ..

The paper's picture comes from this repository's own results/report.html.
"""

import argparse
import json
import os
import shutil
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from PIL import Image, ImageChops, ImageOps

REPOSITORY = Path(__file__).parents[1]
FOLDER = REPOSITORY / "docs" / "pictures"
WINDOW = (1100, 1400)  # in CSS pixels; a picture is cropped to its content
SCALE = 1.25
COLOURS = 128
MARGIN = 16

CHROMIUM_FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync --hide-scrollbars"
)
# This keeps only the given elements, and only the first rows of the table of disagreements.
KEEP_ONLY = """<script>
const find = path => document.evaluate(path, document).iterateNext();
const parts = %s.map(find);
document.querySelectorAll('.doubts tbody tr:nth-child(n + 7)').forEach(row => row.remove());
document.body.replaceChildren(...(parts.includes(null) ? [] : parts));
</script>"""


class Picture(NamedTuple):
    report: str | Path  # from the folder that holds the tutorials' folders
    parts: tuple[str, ...]  # the XPaths of the elements to show


def timeline(kind: str) -> str:
    return f"//figure[contains(@class, 'timeline')][starts-with(figcaption, '{kind}')]"


def section(heading: str) -> tuple[str, str]:
    """Select a heading, and the table or the figures after it."""
    title = f"//h3[starts-with(., '{heading}')]"
    return title, f"{title}/following-sibling::div"


def examples(heading: str, count: int) -> tuple[str, ...]:
    title, figures = section(heading)
    return title, *(f"{figures}/figure[{number + 1}]" for number in range(count))


KEY = "//p[span[@class='key']]"
OPENING = ("//h1", "//*[@class='verdict']")
PICTURES = {
    "report.png": Picture("birdsong/report.html", (*OPENING, timeline("Typical"))),
    "recording-timeline.png": Picture("birdsong/report.html", (KEY, timeline("Worst"))),
    "pose-timeline.png": Picture("rats/report.html", (KEY, timeline("Worst"))),
    "pose-totals.png": Picture("rats/report.html", section("Time in each label, by sequence")),
    "spans-errors.png": Picture(
        "protocols/report.html",
        (*section("Spans by outcome"), *examples("Wrong boundary", 2)),
    ),
    "gestures-timeline.png": Picture(
        "gestures/results/report.html", (*section("Groups"), KEY, timeline("Typical"))
    ),
    "chunking-labels.png": Picture(
        "conll2000/report.html", ("//table[contains(@class, 'doubts')]",)
    ),
    "paper-words.png": Picture(
        REPOSITORY / "results/report.html", section("The second stage makes fewer errors")
    ),
}


def photograph(report: Path, parts: tuple[str, ...], chromium: str) -> Image.Image:
    with TemporaryDirectory() as scratch:
        page, screenshot = Path(scratch, "page.html"), Path(scratch, "page.png")
        page.write_text(report.read_text("utf-8") + KEEP_ONLY % json.dumps(parts), "utf-8")
        command = [
            chromium,
            *CHROMIUM_FLAGS.split(),
            f"--user-data-dir={scratch}/profile",
            f"--window-size={WINDOW[0]},{WINDOW[1]}",
            f"--force-device-scale-factor={SCALE}",
            f"--screenshot={screenshot}",
        ]
        if os.geteuid() == 0:
            command.append("--no-sandbox")  # Chromium does not start as root without it
        subprocess.run([*command, page.as_uri()], check=True, capture_output=True)
        image = Image.open(screenshot).convert("RGB")
    content = ImageChops.invert(image).getbbox()
    if content is None:
        raise SystemExit(f"{report} lacks one of these parts: {', '.join(parts)}")
    return ImageOps.expand(image.crop(content), MARGIN, "white")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("names", nargs="*", default=list(PICTURES), help="by default, all")
    arguments = parser.parse_args()
    chromium = shutil.which("chromium") or parser.error("chromium is not on the PATH")
    for name in arguments.names:
        report, parts = PICTURES[name]
        image = photograph(arguments.folder / report, parts, chromium)
        image.quantize(COLOURS, Image.Quantize.MAXCOVERAGE).save(FOLDER / name, optimize=True)
        print(f"Wrote {name}.")


if __name__ == "__main__":
    main()
