"""The study's page, from the figures that its parts left."""

import json

from benchmarks.fields.methods import METHODS
from benchmarks.measuring import ROOT
from svmcrf.storage.atomic import write_text

FOLDER = ROOT / "results" / "studies" / "fields"
_HEADING = """\
# Signals from several fields

`python -m benchmarks.fields` writes this page. [The manual](../../../docs/results/fields.md) has \
the
protocols. Figures are means over a protocol's folds, and seconds are one thread's, for training.
Peak memory is that of the study's whole process while it trains.
"""
_TABLES = {
    "Accuracy": ("accuracy", ".4f"),
    "Macro F1": ("macro_f1", ".3f"),
    "Segment F1": ("segment_f1", ".3f"),
    "Calibration error": ("calibration_error", ".3f"),
    "Frame error": ("frame_error", ".2%"),
    "Syllable error": ("syllable_error", ".2%"),
    "Boundary F1 within 150 ms": ("boundary_f1", ".4f"),
    "CPU seconds": ("seconds", ".1f"),
    "Peak MB": ("MB", ",.0f"),
}


def write_page(names: list[str]) -> None:
    paths = (FOLDER / f"{name}.json" for name in names)
    found = {path.stem: json.loads(path.read_bytes()) for path in paths if path.exists()}
    live, growth = found.pop("live", None), found.pop("growth", {})
    lines = [_HEADING]
    for title, (key, form) in _TABLES.items():
        lines += [
            f"## {title}\n",
            _row("data", *METHODS.values()),
            "|---" + "|--:" * len(METHODS) + "|",
        ]
        for name, figures in found.items():
            values = (figures.get(method, {}).get(key) for method in METHODS)
            if any(cells := ["" if value is None else format(value, form) for value in values]):
                lines.append(_row(name, *cells))
        lines.append("")
    if live:
        lines += [
            "## Live\n\nAccuracy on `hapt`, with a lag of 100 rows (two seconds) in training and "
            "tagging, and without.\n",
            _row("people", "no lag", "live", "rows a CPU second"),
            "|---|--:|--:|--:|",
            *(_row(who, *(f"{v:,}" for v in each.values())) for who, each in live.items()),
            "",
        ]
    if growth:
        lines += [
            "## Growth\n",
            _row("`hapt`", "items", "CPU seconds", "peak MB"),
            "|---|--:|--:|--:|",
        ]
        lines += [_row(size, *(f"{v:,}" for v in each.values())) for size, each in growth.items()]
    write_text(FOLDER / "README.md", "\n".join(lines).rstrip() + "\n")


def _row(*cells: str) -> str:
    return f"| {' | '.join(cells)} |"
