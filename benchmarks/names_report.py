"""The study `names` as a table, a page and a figure."""

import csv
import io
from typing import Any

from benchmarks.measuring import ROOT
from svmcrf.storage.atomic import write_text

FOLDER = ROOT / "results" / "studies" / "names"
DATASETS = ("wnut17", "ncbi-disease", "snips")
ENCODERS = {
    "all-MiniLM-L6-v2": "sentence-transformers/all-MiniLM-L6-v2",
    "roberta-base": "FacebookAI/roberta-base",
}
SHIFTED = "wnut17"  # its development and test parts are unlike its training part, by design
PEER = "python-crfsuite"
METHODS = (PEER, "words", *ENCODERS)
SIZES = ("50", "200", "800", "all")
_SENTENCES = {"wnut17": 3394, "ncbi-disease": 5424, "snips": 13084}
_KEY = {"dataset": DATASETS, "method": METHODS, "sentences": SIZES}
_COLUMNS = (
    *(*_KEY, "test_f1", "development_f1", "calibration_error", "seconds"),
    *("features.text", "crf.sigma", "spans.balance", "spans.temperature"),
    *("development_balance", "rebalanced_f1"),
)
_PUBLISHED = """\
| data | published test F1 | as listed by |
|---|---|---|
| `wnut17` | .456, a multi-task network (Aguilar et al. 2018); .496, Flair | NLP-progress |
| `ncbi-disease` | .829, TaggerOne; .858, a BiLSTM-CRF; .897, BioBERT | BioNER-Progress |
| `snips` | .888, a slot-gated BiLSTM; .922, SF-ID | NLP-progress |
"""


def recorded() -> list[dict[str, str]]:
    path = FOLDER / "table.csv"
    return list(csv.DictReader(path.read_text().splitlines())) if path.exists() else []


def record(row: dict[str, Any]) -> None:
    """In place of any earlier row for the same run."""
    row = {
        key: round(value, 4) if isinstance(value, float) else value for key, value in row.items()
    }
    rows = {tuple(_KEY[k].index(each[k]) for k in _KEY): each for each in (*recorded(), row)}
    writer = csv.DictWriter(text := io.StringIO(), _COLUMNS, lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows[key] for key in sorted(rows))
    write_text(FOLDER / "table.csv", text.getvalue())


def write() -> None:
    rows = {tuple(map(row.get, _KEY)): row for row in recorded()}

    def table(column: str, sizes: Any, methods: Any = METHODS, datasets: Any = DATASETS) -> str:
        lines = [["data", "sentences", *methods], ["---"] * (2 + len(methods))]
        for dataset in datasets:
            for size in sizes:
                cells = [rows.get((dataset, each, size), {}).get(column) for each in methods]
                figures = [
                    f"{float(cell):.3f}".lstrip("0") if cell else "not run" for cell in cells
                ]
                lines.append([f"`{dataset}`", f"{_count(dataset, size):,}", *figures])
        return "".join(f"| {' | '.join(line)} |\n" for line in lines)

    sections = (
        "# Names: words alone, and with an encoder\n",
        "Written by `python -m benchmarks.names`. "
        "[The manual](../../../docs/results/names.md) has the "
        "method, and `table.csv` the development F1, the times and what was chosen.\n",
        f"## Span F1 on the test part\n\n{table('test_f1', SIZES[-1:])}\n{_PUBLISHED}",
        "With `spans.balance` chosen on the development part:\n\n"
        + table("rebalanced_f1", SIZES[-1:], METHODS[1:], [SHIFTED]),
        f"## Calibration error of spans\n\n{table('calibration_error', SIZES[-1:], METHODS[1:])}",
        f"## Learning curves\n\n![Span F1 by size](curves.svg)\n\n{table('test_f1', SIZES)}",
    )
    write_text(FOLDER / "README.md", "\n".join(sections))
    _draw(rows)


def _count(dataset: str, size: str) -> int:
    return _SENTENCES[dataset] if size == "all" else int(size)


def _draw(rows: dict[Any, dict[str, str]]) -> None:
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    figure = Figure(figsize=(9, 3), layout="constrained")
    for axes, dataset in zip(figure.subplots(1, len(DATASETS)), DATASETS, strict=True):
        for method in METHODS:
            found = [size for size in SIZES if (dataset, method, size) in rows]
            scores = [float(rows[dataset, method, size]["test_f1"]) for size in found]
            axes.semilogx([_count(dataset, size) for size in found], scores, "o-", label=method)
        axes.set(title=dataset, xlabel="training sentences")
    figure.axes[0].set_ylabel("span F1")
    figure.axes[-1].legend(frameon=False)
    with rc_context({"svg.hashsalt": "names", "svg.fonttype": "none"}):
        figure.savefig(FOLDER / "curves.svg", metadata={"Date": None})
