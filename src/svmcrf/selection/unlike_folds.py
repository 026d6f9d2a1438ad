"""Warnings that the final model was chosen so differently that the folds say little about it.

In the pipeline each fold runs its own search, and so does the final model, on all the data.
"""

from collections.abc import Mapping, Sequence
from typing import Any

from svmcrf.selection.search import Choice

# How many times beyond the range of the folds' values the final model's must lie.
_WEIGHT_FACTOR, _SEGMENTS_FACTOR = 6, 2
_ADVICE = "so their figures may not hold for it; check it on new data, or write the setting"


def warnings_if_unlike_folds(
    final: Choice, chosen: Sequence[Mapping[str, Any]], segments: Sequence[tuple[float, float]]
) -> list[str]:
    """Compare the final model's choice of a chain with the folds'.

    For each fold, `chosen` has the values that it selected, and `segments` the numbers of
    predicted and true segments in its test part.
    """
    differences = []
    if _kind(final.values) not in map(_kind, chosen):
        differences.append(f"it has {_kind(final.values)}, which no fold chose")
    weights = [each["counts.weight"] for each in chosen if "counts.weight" in each]
    if _is_far(weight := final.values.get("counts.weight"), weights, _WEIGHT_FACTOR):
        differences.append(f"counts.weight is {weight:g}, and the folds' is {_range_text(weights)}")
    if final.by_label:
        _, predicted, true = map(sum, zip(*final.by_label.values(), strict=True))
        ratios = [ours / theirs for ours, theirs in segments]
        if _is_far(predicted / true, ratios, _SEGMENTS_FACTOR):
            differences.append(
                f"in validation it predicted {predicted:,} segments where there are {true:,}, "
                f"and the folds predicted {_range_text(ratios)} times the true number"
            )
    return [f"the final model is unlike the folds' ({each}), {_ADVICE}" for each in differences]


def _kind(values: Mapping[str, Any]) -> str:
    if "counts.weight" not in values and values.get("crf.learner") != "counts":
        return "a trained chain"
    return "HMM smoothing" if values.get("features.order", 1) else "no smoothing"


def _is_far(value: float | None, others: Sequence[float], factor: float) -> bool:
    if value is None or not others:
        return False
    return not min(others) / factor <= value <= max(others) * factor


def _range_text(values: Sequence[float]) -> str:
    return " to ".join(dict.fromkeys(f"{each:.2g}" for each in (min(values), max(values))))
