"""The errors in which the model is most confident. These often reveal mislabelled data."""

from dataclasses import dataclass

import numpy as np

from svmcrf.arrays import Floats, Ints
from svmcrf.data.sequences import Sequences
from svmcrf.evaluation.examples import Drawing, drawings
from svmcrf.evaluation.label_comparison import LabelComparison
from svmcrf.evaluation.origins import words
from svmcrf.evaluation.predictions import PooledPredictions

_CONTEXT = 5  # words on each side


@dataclass(frozen=True)
class Disagreement:
    """A run of items that share one true label and one different predicted label."""

    true: str
    predicted: str
    confidence: float
    sequence: str
    file: str
    lines: str
    place: str  # its range of times or of seconds, or else of item positions counted from 0
    context: tuple[str, str, str] | None  # the words before the run, in it, and after it
    drawings: list[Drawing]


def ranked_disagreements(comparison: LabelComparison) -> tuple[Ints, Ints, Floats]:
    """Return each disagreement's first item, last item and mean confidence, highest first."""
    assert comparison.confidence is not None
    wrong = comparison.scored[~comparison.right]
    if not len(wrong):
        return wrong, wrong, np.empty(0)
    starts = np.diff(wrong, prepend=-2) > 1
    for column in comparison.truth, comparison.predicted:
        starts |= np.diff(column.codes[wrong], prepend=-1) != 0
    edges = np.append(np.flatnonzero(starts | np.isin(wrong, comparison.offsets)), len(wrong))
    means = np.add.reduceat(comparison.confidence[wrong], edges[:-1], dtype=float) / np.diff(edges)
    order = np.argsort(-means, kind="stable")
    return wrong[edges[:-1]][order], wrong[edges[1:] - 1][order], means[order]


def disagreements(
    tested: PooledPredictions, most: int, as_types: bool = False
) -> list[Disagreement]:
    """Describe up to `most` disagreements, of span types rather than tags if `as_types` is set."""
    data, comparison = tested.data, tested.comparison.of_types if as_types else tested.comparison
    if comparison.confidence is None:
        return []
    firsts, lasts, confidence = ranked_disagreements(comparison)
    kept = _spread(tested, firsts, lasts, most)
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
            comparison.truth.values[comparison.truth.codes[item]],
            comparison.predicted.values[comparison.predicted.codes[item]],
            confidence,
            tested.names.values[tested.names.codes[owner]],
            "" if data.files is None else data.files.values[data.files.codes[sequence]],
            "" if data.lines is None else _range(data.lines[ends].tolist()),
            _place(data, ends, start),
            context,
            drawings(data.numbers[ends[:1]], tested.image),
        )

    return list(map(described, firsts[kept], lasts[kept], confidence[kept].tolist()))


def _spread(tested: PooledPredictions, firsts: Ints, lasts: Ints, most: int) -> list[int]:
    """Pick from ranked disagreements, so that no fold, group or sequence fills the list.

    One that has had its share waits until the others have had theirs. Errors that are closer
    together than the longer one lasts are one stretch, which is picked only once.
    """
    owner = tested.owner[firsts]
    sequence, starts, ends = tested.sequences[owner], tested.rows[firsts], tested.rows[lasts] + 1
    units = [sequence, tested.fold_numbers[owner]]
    if tested.data.groups is not None:
        units.append(tested.data.groups.codes[sequence])
    shares = np.array([[-(-most // max(len(np.unique(unit)), 1)) + 1] for unit in units])
    taken, is_open = np.zeros((len(units), len(firsts)), int), np.ones(len(firsts), bool)
    picks: list[int] = []
    while len(picks) < most and is_open.any():
        turn = (taken // shares).max(axis=0)
        picks.append(pick := int(np.where(is_open, turn, most).argmin()))
        taken += [unit == unit[pick] for unit in units]
        gaps = np.maximum(starts - ends[pick], starts[pick] - ends)
        is_near = gaps < np.maximum(ends - starts, ends[pick] - starts[pick])
        is_open &= ~(is_near & (sequence == sequence[pick]))
    return sorted(picks)


def _place(data: Sequences, ends: Ints, origin: int) -> str:
    """Say where a run lies, given its first and last item and the first of its sequence."""
    if data.times is not None:
        return _range(data.times.take(ends).strings())
    first, last = (ends - origin).tolist()
    if data.time_step:
        return _range([f"{round(item * data.time_step, 4):.12g}" for item in (first, last + 1)])
    return _range([first, last])


def _range(ends: list) -> str:
    return " to ".join(map(str, dict.fromkeys(ends)))
