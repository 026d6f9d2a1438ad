"""The charts of reports and studies, as SVG text. The same figures give the same bytes."""

import io
from collections.abc import Sequence
from contextlib import AbstractContextManager
from itertools import cycle
from textwrap import fill
from typing import Any, cast

import numpy as np
from matplotlib import style
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, MaxNLocator, StrMethodFormatter

from svmcrf.arrays import Floats
from svmcrf.evaluation.agreement import Agreement
from svmcrf.evaluation.reliability import Reliability
from svmcrf.evaluation.results import Curve, Result
from svmcrf.evaluation.shown_metrics import title

_BLUE, _RED, _GREY = "#2563a8", "#c0362c", "#8a929c"
_COLOURS = (_BLUE, "#d98a1f", "#3d9970", "#8e5ea2", _RED, _GREY)
_MARKERS = "os^Dv"
_MOST_POINTS = 200
_STYLE = {
    "axes.axisbelow": True,
    "axes.edgecolor": _GREY,
    "axes.formatter.useoffset": False,
    "axes.grid": True,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "font.sans-serif": ["Helvetica", "Arial", "DejaVu Sans"],
    "font.size": 10,
    "grid.color": "#e8ebef",
    "legend.frameon": False,
    "lines.markersize": 5,
    "svg.fonttype": "none",
    "svg.hashsalt": "svmcrf",  # fixes the elements' ids
    "text.parse_math": False,  # `$` in a name is a dollar sign
}


def accuracy_by_fold(results: Sequence[Result]) -> str:
    """Plot each result's accuracy by fold, with a dotted line at any published mean."""
    metric = "accuracy_per_char"
    with _styled():
        axes = _axes("fold", title(metric, results[0].dataset))
        lines = []
        for result, colour, marker in zip(results, cycle(_COLOURS), cycle(_MARKERS)):
            numbers, values = zip(*result.by_fold(metric).items(), strict=True)
            lines += axes.plot(numbers, values, color=colour, marker=marker)
            if metric in result.published:
                axes.axhline(result.published[metric], color=colour, linestyle=":", linewidth=1.2)
        axes.xaxis.set_major_locator(MaxNLocator(12, integer=True, min_n_ticks=1))
        return _svg(axes, lines, [result.name for result in results])


def training_curves(curves: Sequence[Curve]) -> str:
    """Plot each fold's training curve, in red if the solver stopped before it converged."""
    with _styled():
        axes = _axes("iteration", ", ".join(dict.fromkeys(curve.measure for curve in curves)))
        legend = {}
        for curve in sorted(curves, key=lambda curve: not curve.converged):  # red on top
            (legend["converged" if curve.converged else "not converged"],) = axes.plot(
                range(1, len(curve.values) + 1),
                curve.values,
                color=_BLUE if curve.converged else _RED,
                alpha=0.6 if curve.converged else 1,
                linewidth=1.2,
                marker="." if len(curve.values) < 30 else "",
            )
        values = [value for curve in curves for value in curve.values]
        if 0 < 100 * min(values) < max(values):
            axes.set_yscale("log")
            axes.yaxis.set_major_formatter(StrMethodFormatter("{x:g}"))
            axes.minorticks_off()
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
        return _svg(axes, list(legend.values()), list(legend))


def reliability(predictions: Reliability) -> str:
    """Plot the share that is right against mean confidence, in the calibration error's bins."""
    bins, unit = predictions.bins(), predictions.unit
    confidence, accuracy = (
        np.bincount(bins, values) / np.bincount(bins)
        for values in (predictions.confidence, predictions.right)
    )
    with _styled():
        axes = _axes(f"mean confidence of {unit}", f"share of {unit} that are right")
        limits = min(confidence.min(), accuracy.min(), 0.9) - 0.03, 1.01
        lines = axes.plot(confidence, accuracy, color=_BLUE, marker="o", zorder=3)
        lines += axes.plot(limits, limits, color=_GREY, linewidth=1, linestyle="--")
        axes.set(xlim=limits, ylim=limits)
        return _svg(axes, lines, [f"a tenth of the predicted {unit}", "perfect calibration"])


def agreement(found: Agreement, unit: str) -> str:
    """Plot each sequence's predicted time in one label against the true time."""
    step = -(-len(found.true) // _MOST_POINTS)
    most = max(found.true.max(), found.predicted.max())
    limits = -0.04 * most, 1.04 * most
    with _styled():
        axes = _axes(f"true, in {unit}", "predicted", size=(2.6, 2.5))
        axes.plot(limits, limits, color=_GREY, linewidth=1, linestyle="--")
        axes.plot(found.true[::step], found.predicted[::step], "o", color=_BLUE, alpha=0.6)
        axes.set(xlim=limits, ylim=limits)
        for axis in axes.xaxis, axes.yaxis:
            axis.set_major_locator(MaxNLocator(3, steps=[1, 2, 5, 10], min_n_ticks=2))
        return _svg(axes, [], [])


def histograms(durations: dict[str, Floats], unit: str) -> str:
    """Plot the true and predicted segments' durations, in bins that double in width."""
    shortest = min(values.min() for values in durations.values())
    longest = max(values.max() for values in durations.values())
    edges = 0.999 * shortest * 2.0 ** np.arange(int(np.log2(longest / shortest / 0.999)) + 2)
    with _styled():
        axes = _axes(f"duration, in {unit}", "segments")
        looks: list[dict[str, Any]] = [
            {"color": _BLUE, "fill": True, "alpha": 0.35},
            {"color": _COLOURS[1], "linewidth": 2},
        ]
        lines = [
            axes.stairs(np.histogram(values, edges)[0], edges, **look)
            for values, look in zip(durations.values(), looks, strict=True)
        ]
        axes.set_xscale("log")
        axes.xaxis.set_major_locator(LogLocator(subs=(1,) if len(edges) > 7 else (1, 2, 5)))
        axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.10g}"))
        axes.yaxis.set_major_locator(MaxNLocator(integer=True))
        axes.minorticks_off()
        return _svg(axes, lines, list(durations))


def against_published(series: dict[str, list[tuple[float, float]]]) -> str:
    """Plot named series of (published, ours), with the line on which the two are equal."""
    with _styled():
        axes = _axes("published", "ours", size=(6, 6))
        lines = []
        for points, colour, marker in zip(series.values(), cycle(_COLOURS), cycle(_MARKERS)):
            published, ours = zip(*points, strict=True)
            lines += axes.plot(published, ours, marker, color=colour, alpha=0.7)
        values = [value for points in series.values() for point in points for value in point]
        limits = min(values) - 0.02, max(values) + 0.02
        axes.plot(limits, limits, color=_GREY, linewidth=1, zorder=1)
        axes.set(xlim=limits, ylim=limits)
        return _svg(axes, lines, list(series), columns=1)


def _styled() -> AbstractContextManager[None]:
    """Apply our style, whatever the user's matplotlibrc says."""
    return style.context(_STYLE, after_reset=True)


def _axes(across: str, up: str, size: tuple[float, float] = (5.2, 3.6)) -> Axes:
    return Figure(size, layout="constrained").add_subplot(xlabel=across, ylabel=up)


def _svg(axes: Axes, lines: list[Any], names: list[str], columns: int = 2) -> str:
    figure = cast(Figure, axes.figure)
    names = [fill(name, 60 // columns + 4, max_lines=2) for name in names]
    if lines:
        figure.legend(lines, names, loc="outside lower center", ncols=columns)
    out = io.StringIO()
    figure.savefig(out, format="svg", metadata=dict.fromkeys(("Creator", "Date", "Format", "Type")))
    return out.getvalue()
