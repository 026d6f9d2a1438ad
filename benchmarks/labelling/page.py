"""The study `labelling` as a page and a figure."""

import numpy as np
import pandas as pd
from matplotlib import rc_context
from matplotlib.figure import Figure
from scipy import stats

from benchmarks.labelling.data import TASKS
from benchmarks.measuring import ROOT
from svmcrf.evaluation.shown_metrics import title
from svmcrf.evaluation.tables import Table
from svmcrf.storage.atomic import write_text

FOLDER = ROOT / "results" / "studies" / "labelling"
_OPENING = """\
# What to label next

`python -m benchmarks.labelling` writes this page. \
[The manual](../../../docs/results/labelling.md#method)
has the method. Figures are means over the seeds, and the CSV files have each seed's.

![Quality against labelled tokens or items](curves.svg)

The bands reach one standard error to each side. In the tables, a gain over random choice has a 95%
interval from Student's t, paired by seed. It covers the luck of the choice, and not that of
the test data.
"""


def write() -> None:
    paths = {name: FOLDER / f"{name}.csv" for name in TASKS}
    tables = {name: pd.read_csv(path) for name, path in paths.items() if path.exists()}
    sections = [_OPENING, _summary(tables), *(section(*each) for each in tables.items())]
    write_text(FOLDER / "README.md", "\n".join(sections))
    _draw(tables)


def _curves(table: pd.DataFrame, metric: str) -> dict[str, pd.DataFrame]:
    """Return each method's figures, with a row for each seed and a column for each round."""
    methods = table.groupby("method", sort=False)
    return {str(m): own.pivot(index="seed", columns="round", values=metric) for m, own in methods}


def _gain(curve: pd.DataFrame, random: pd.DataFrame) -> tuple[pd.Series, pd.Series]:
    """Return each round's mean gain, and the half-width of its interval."""
    gains = curve - random
    return gains.mean(), gains.sem() * stats.t.ppf(0.975, len(gains) - 1)


def _share_needed(sizes: tuple[int, ...], means: np.ndarray, goal: float) -> str:
    """Return the share of the last size from which the curve stays at the goal or above."""
    last = np.flatnonzero(means < goal).max(initial=0)
    if last == len(sizes) - 1:
        return "not reached"
    return f"{np.interp(goal, means[last : last + 2], sizes[last : last + 2]) / sizes[-1]:.0%}"


def _summary(tables: dict[str, pd.DataFrame]) -> str:
    rows = []
    for name, table in tables.items():
        task = TASKS[name]
        for metric in task.metrics:
            curves = _curves(table, metric)
            random = curves.pop("random")
            goal = random.mean().iloc[-1]
            for method, curve in curves.items():
                means, (gain, margin) = curve.mean().to_numpy(), _gain(curve, random)
                counts = (f"{(sign * gain > margin).sum()} of {len(gain) - 1}" for sign in (1, -1))
                ends = f"{goal:.3f}", f"{means[-1]:.3f}", _share_needed(task.sizes, means, goal)
                rows.append([name, title(metric), method, *ends, *counts])
    header = ["data", "metric", "method", "random, at the end", "the method, at the end"]
    header += ["labels needed to match random", "rounds clearly better", "rounds clearly worse"]
    return Table(header, rows, names=3).markdown() + "\n"


def section(name: str, table: pd.DataFrame) -> str:
    task, parts = TASKS[name], [f"## `{name}`\n"]
    for metric in task.metrics:
        curves = _curves(table, metric)
        random = curves.pop("random")
        rows = [["random", *(f"{mean:.3f}" for mean in random.mean())]]
        for method, curve in curves.items():
            gains = zip(*_gain(curve, random), strict=True)
            rows.append([method, *(f"{mean:.3f}" for mean in curve.mean())])
            rows.append(["its gain", *(f"{g:+.3f} ± {m:.3f}" if m else "" for g, m in gains)])
        header = [f"{title(metric)}, by labels", *(f"{size:,}" for size in task.sizes)]
        parts.append(Table(header, rows).markdown() + "\n")
    return "\n".join(parts)


def _draw(tables: dict[str, pd.DataFrame]) -> None:
    panels = [(name, metric) for name in tables for metric in TASKS[name].metrics]
    figure = Figure(figsize=(8, 8), layout="constrained")
    for axes, (name, metric) in zip(figure.subplots(3, 2).flat, panels, strict=False):
        task = TASKS[name]
        for method, curve in _curves(tables[name], metric).items():
            mean, error = curve.mean(), curve.sem()
            axes.plot(task.sizes, mean, "o-", markersize=4, label=method)
            axes.fill_between(task.sizes, mean - error, mean + error, alpha=0.2, linewidth=0)
        unit = "tokens" if task.is_text else "items"
        axes.set(title=name, xlabel=f"labelled {unit}", ylabel=title(metric))
    figure.axes[0].legend(frameon=False)
    with rc_context({"svg.hashsalt": "labelling", "svg.fonttype": "none"}):
        figure.savefig(FOLDER / "curves.svg", metadata={"Date": None})
