"""Where the model is surest that a label is wrong. Often it is."""

from dataclasses import dataclass

import numpy as np

from svmcrf.arrays import Floats, Ints
from svmcrf.evaluation.examples import Drawing, Image, drawings, words
from svmcrf.evaluation.predictions import Pooled
from svmcrf.evaluation.readings import LabelComparison

_CONTEXT = 5  # words on each side


@dataclass(frozen=True)
class Disagreement:
    """Neighbouring items that all have one label, and are all given one other."""

    true: str
    predicted: str
    confidence: float
    sequence: str
    file: str
    lines: str
    place: str  # times, or items from 0
    context: tuple[str, str, str] | None  # the words before, its own, and those after
    drawings: list[Drawing]


def surest(readings: LabelComparison) -> tuple[Ints, Ints, Floats]:
    """Each disagreement's first item, last item and mean confidence, the most confident first."""
    assert readings.confidence is not None
    wrong = readings.scored[~readings.right]
    if not len(wrong):
        return wrong, wrong, np.empty(0)
    starts = np.diff(wrong, prepend=-2) > 1
    for column in readings.truth, readings.predicted:
        starts |= np.diff(column.codes[wrong], prepend=-1) != 0
    edges = np.append(np.flatnonzero(starts | np.isin(wrong, readings.offsets)), len(wrong))
    means = np.add.reduceat(readings.confidence[wrong], edges[:-1], dtype=float) / np.diff(edges)
    order = np.argsort(-means, kind="stable")
    return wrong[edges[:-1]][order], wrong[edges[1:] - 1][order], means[order]


def disagreements(tested: Pooled, image: Image | None, most: int) -> list[Disagreement]:
    """One that several folds share is given once."""
    data, readings = tested.data, tested.readings
    if readings.confidence is None:
        return []
    firsts, lasts, confidence = surest(readings)
    kept = np.sort(np.unique(tested.rows[firsts], return_index=True)[1])[:most]
    text = words(data)

    def described(item: int, last_item: int, confidence: float) -> Disagreement:
        owner = tested.owner[item]
        sequence, ends = tested.sequences[owner], tested.rows[[item, last_item]]
        (first, last), (start, end) = ends, data.offsets[sequence : sequence + 2]
        context = None
        if text is not None:
            left, right = max(start, first - _CONTEXT), min(end, last + 1 + _CONTEXT)
            cuts = (left, first), (first, min(last + 1, first + 4 * _CONTEXT)), (last + 1, right)
            before, own, after = (" ".join(text.take(slice(*cut)).strings()) for cut in cuts)
            context = before, own, after
        return Disagreement(
            readings.truth.values[readings.truth.codes[item]],
            readings.predicted.values[readings.predicted.codes[item]],
            confidence,
            tested.names.values[tested.names.codes[owner]],
            "" if data.files is None else data.files.values[data.files.codes[sequence]],
            "" if data.lines is None else _range(data.lines[ends].tolist()),
            _range(
                (ends - start).tolist() if data.times is None else data.times.take(ends).strings()
            ),
            context,
            drawings(data.numbers[ends[:1]], image),
        )

    return list(map(described, firsts[kept], lasts[kept], confidence[kept].tolist()))


def _range(ends: list) -> str:
    return " to ".join(map(str, dict.fromkeys(ends)))
