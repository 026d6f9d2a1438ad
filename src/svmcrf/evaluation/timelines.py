"""The report's timelines: a recording's inputs, labels, errors and confidence along its time."""

from dataclasses import dataclass

import numpy as np
from matplotlib.ticker import MaxNLocator

from svmcrf.arrays import Floats, Ints, offsets_of
from svmcrf.data.sequences import UNKNOWN, Column, Sequences, SparseRows
from svmcrf.data.spans import runs
from svmcrf.evaluation.examples import location
from svmcrf.evaluation.item_times import PAUSE
from svmcrf.evaluation.predictions import PooledPredictions
from svmcrf.evaluation.spectrograms import Spectrogram, spectrogram
from svmcrf.evaluation.unit_metrics import UnitMetrics
from svmcrf.io.readers.times import is_time, parse_times

WIDTH, HEIGHT = 1000, 100  # of a row, in SVG units; narrow items share a unit
_WORST, _TYPICAL = 3, 2
_SEGMENTS = 100  # of a longer sequence, only the worst stretch of this many segments is drawn
_INPUTS = 3
_SAMPLE = 20_000  # items from which inputs are chosen, or whose times are read
_WIDE = 30  # a run of this width has room for its label


@dataclass(frozen=True)
class Band:
    """One labelling's row of a timeline."""

    paths: dict[str, str]  # an SVG path for each label
    captions: list[tuple[float, float, str]]  # (left, width, label) of the runs with room for text


@dataclass(frozen=True)
class Timeline:
    """The SVG paths and the text that the report's template needs to draw one sequence."""

    kind: str  # worst or typical
    place: str
    accuracy: float
    extent: str  # empty if the whole sequence is shown
    inputs: dict[str, str]  # an SVG path for each input column, by its name
    bands: dict[str, Band]
    spectrogram: Spectrogram | None  # if the items are frames; it takes the place of `inputs`
    pauses: str  # a path over the stretches of time that have no items
    errors: str
    confidence: str
    axis: str
    ticks: list[tuple[float, str]]


def timelines(tested: PooledPredictions, sequences: UnitMetrics) -> list[Timeline]:
    """Draw the least accurate sequences of any fold, and some of median accuracy."""
    order = sequences.worst_first()
    order = order[np.sort(np.unique(tested.sequences[order], return_index=True)[1])]
    worst = min(_WORST, -(-len(order) // 3))
    middle = max(worst, (len(order) - _TYPICAL + 1) // 2)
    chosen = [("worst" if len(order) > 1 else "", at) for at in order[:worst]]
    chosen += [("typical", at) for at in order[middle : middle + _TYPICAL]]
    inputs, accuracy = _informative_inputs(tested), sequences.figures["accuracy"]
    return [_timeline(tested, at, kind, accuracy[at], inputs) for kind, at in chosen]


def _timeline(
    tested: PooledPredictions, owner: int, kind: str, accuracy: float, inputs: dict[str, int]
) -> Timeline:
    data, comparison = tested.data, tested.comparison
    origin, limit = comparison.offsets[owner : owner + 2]
    wrong = np.zeros(len(tested.rows))
    wrong[comparison.scored] = ~comparison.right
    first, end = _worst_stretch(comparison.truth.take(slice(origin, limit)), wrong[origin:limit])
    items = np.arange(origin + first, origin + end)
    rows = tested.rows[items]
    edges, axis, ticks = _axis(data, rows, first)

    columns = {"true": comparison.truth, "predicted": comparison.predicted}
    if (alone := tested.baselines.get("the first stage alone")) is not None:
        columns = {"true": comparison.truth, "first stage": alone.predicted} | columns
    starts = np.unique(edges[:-1].astype(int), return_index=True)[1]  # of the items in each unit
    across = edges[np.append(starts, len(items))]
    picture = spectrogram(data, rows, starts)

    def area(values: Floats) -> str:
        means = np.add.reduceat(values, starts) / np.diff(starts, append=len(values))
        return f"M0 {HEIGHT}{_steps(across, means)}V{HEIGHT}z"

    return Timeline(
        kind,
        location(data, tested.sequences[owner]),
        accuracy,
        "" if len(items) == limit - origin else f"{len(items):,} of {limit - origin:,} items",
        {
            name: _trace(np.asarray(data.numbers)[rows, at], starts, across)
            for name, at in inputs.items()
            if picture is None
        },
        {name: _band(column.take(items[starts]), across) for name, column in columns.items()},
        picture,
        _pauses(edges),
        area(wrong[items]),
        "" if comparison.confidence is None else area(comparison.confidence[items]),
        axis,
        ticks,
    )


def _worst_stretch(truth: Column, wrong: Floats) -> tuple[int, int]:
    known = np.flatnonzero(truth.known())
    firsts = known[runs(truth.take(known), offsets_of([len(known)])).first]
    if len(firsts) <= _SEGMENTS:
        return 0, len(truth)
    edges = np.append(firsts, len(truth))
    errors = offsets_of(wrong.astype(bool))[edges]
    best = int((errors[_SEGMENTS:] - errors[:-_SEGMENTS]).argmax())
    return int(edges[best]), int(edges[best + _SEGMENTS])


def _axis(data: Sequences, rows: Ints, first: int) -> tuple[Floats, str, list[tuple[float, str]]]:
    """Return the items' edges along the axis, the axis's name, and its ticks."""
    sampled = np.linspace(0, len(rows) - 1, min(len(rows), _SAMPLE)).round().astype(int)
    times = [] if data.times is None else data.times.take(rows[sampled]).strings()
    values, numeric = first + np.arange(len(rows), dtype=float), not times
    unit = "time" if times else "seconds" if data.time_step else "item"
    if unit == "seconds":
        values *= data.time_step
    if len(times) > 1 and _rises(read := parse_times(times)):
        values, numeric = np.interp(np.arange(len(rows)), sampled, read), not is_time(times[0])
    values = np.append(values, values[-1] + (values[-1] - values[0] or 1) / max(len(rows) - 1, 1))
    scale = WIDTH / (values[-1] - values[0])
    edges = (values - values[0]) * scale
    if numeric:
        long = np.abs(values).max() >= 1e5
        locator = MaxNLocator(3 if long else 6, steps=[1, 2, 5, 10], integer=unit == "item")
        marks = locator.tick_values(values[0], values[-1])
        marks = [mark for mark in marks if values[0] <= mark <= values[-1]]
        ticks = [((mark - values[0]) * scale, f"{round(mark, 9):z,.15g}") for mark in marks]
    else:
        ticks = [
            (edges[sampled[at]], times[at]) for at in sorted({0, len(times) // 2, len(times) - 1})
        ]
    return edges, unit, ticks


def _pauses(edges: Floats) -> str:
    steps = np.diff(edges)
    usual = float(np.median(steps))
    long = np.flatnonzero((steps[:-1] > max(PAUSE * usual, 2)) & (usual > 0))
    return "".join(_box(edges[at] + usual, edges[at + 1]) for at in long)


def _box(left: float, right: float) -> str:
    return f"M{left:.1f} 0H{right:.1f}V{HEIGHT}H{left:.1f}z"


def _rises(values: Floats) -> bool:
    return bool(np.isfinite(values).all() and (np.diff(values) >= 0).all() and np.ptp(values) > 0)


def _band(labels: Column, across: Floats) -> Band:
    found = runs(labels, offsets_of([len(labels)]))
    paths: dict[str, str] = {}
    captions = []
    extents = zip(across[found.first], across[found.end], found.types.strings(), strict=True)
    for left, right, label in extents:
        if label != UNKNOWN:
            paths[label] = paths.get(label, "") + _box(left, right)
            if right - left >= _WIDE:
                captions.append((left, right - left, label))
    return Band(paths, captions)


def _steps(across: Floats, shares: Floats) -> str:
    heights = np.rint(HEIGHT * (1 - shares)).astype(int)
    lasts = np.flatnonzero(np.diff(heights, append=-1))
    return "".join(f"V{heights[at]}H{across[at + 1]:.1f}" for at in lasts)


def _trace(values: Floats, starts: Ints, across: Floats) -> str:
    """Draw a line through each unit's least and greatest value, with gaps where it has none."""
    low, high = np.fmin.reduceat(values, starts), np.fmax.reduceat(values, starts)
    present = np.flatnonzero(~np.isnan(low))
    if not len(present):
        return ""
    bottom, top = float(low[present].min()), float(high[present].max())
    ends = np.array([low[present], high[present]], float)
    heights = np.rint(HEIGHT * (0.95 - 0.9 * (ends - bottom) / (top - bottom or 1))).astype(int)
    middles, joined = (across[present] + across[present + 1]) / 2, np.diff(present, prepend=-2) == 1
    return "".join(
        f"{'L' if on else 'M'}{x:.1f} {least}V{most}"
        for on, x, least, most in zip(joined, middles, *heights, strict=True)
    )


def _informative_inputs(tested: PooledPredictions) -> dict[str, int]:
    """Return the columns with the largest share of their variance between labels, by name."""
    data, comparison = tested.data, tested.comparison
    if isinstance(data.numbers, SparseRows) or not data.numbers.shape[1]:
        return {}
    step = -(-len(comparison.scored) // _SAMPLE)
    values = data.numbers[tested.rows[comparison.scored[::step]]].astype(float)
    labels, present = comparison.true[::step], ~np.isnan(values)
    values = np.nan_to_num(values - np.nansum(values, axis=0) / present.sum(axis=0).clip(1))
    sums = np.zeros((len(comparison.labels), values.shape[1]))
    np.add.at(sums, labels, values)
    between = (sums**2 / np.bincount(labels, minlength=len(sums)).clip(1)[:, None]).sum(axis=0)
    best = np.argsort(-between / (values**2).sum(axis=0).clip(1e-300), kind="stable")[:_INPUTS]
    names = data.number_names or [f"column {at + 1}" for at in range(values.shape[1])]
    return {names[at]: at for at in sorted(best.tolist())}
