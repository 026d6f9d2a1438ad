"""Which metrics are shown for each kind of data, and their titles."""

from collections.abc import Collection

from svmcrf.evaluation.label_comparison import LabelComparison
from svmcrf.evaluation.metrics import METRICS
from svmcrf.io.readers.source import counted

HANDWRITING = "ocr"  # the data set whose items are characters, and whose sequences are words
_HANDWRITING_TITLES = {
    "accuracy_per_char": "accuracy per character",
    "accuracy_per_word": "accuracy per word",
}
COUNTS = ("true_segments", "predicted_segments", "unlabelled_items")
_FURTHER_METRICS = {  # those shown after the main ones, by the kind of data
    "spans": ("span_calibration_error", "sequence_accuracy"),
    "signal": (
        *("edit_error", "boundary_f1", "boundary_error", "kappa", "accuracy_per_word"),
        *("calibration_error", "true_segments", "predicted_segments"),
    ),
    "items": ("average_loss", "sequence_accuracy", "macro_f1", "kappa", "calibration_error"),
}


def title(metric: str, dataset: str = "") -> str:
    """Return a metric's name for display, which for handwriting speaks of characters and words."""
    if dataset == HANDWRITING and metric in _HANDWRITING_TITLES:
        return _HANDWRITING_TITLES[metric]
    return METRICS[metric].title if metric in METRICS else metric.replace("_", " ")


def exact_titles(comparison: LabelComparison) -> dict[str, str]:
    """Return the titles of the metrics that depend on an option or a unit, with that stated."""
    scale, within = comparison.scale, comparison.scale.text(comparison.boundary_tolerance)
    if comparison.tolerance_in_items % 1:
        within += f", rounded down to {counted(int(comparison.tolerance_in_items), 'item')}"
    return {
        "span_f1": f"span F1 ({comparison.span_mode})",
        "boundary_f1": f"boundary F1 (within {within})",
        "boundary_error": f"boundary error ({scale.unit})",
    }


def main_metrics(measured: Collection[str], is_time_series: bool) -> tuple[str, ...]:
    """Return the few metrics that sum up a result on this kind of data, the main one first."""
    if "span_f1" in measured:
        return ("span_f1", "span_precision", "span_recall")
    if is_time_series:
        return ("accuracy", "macro_f1", "segment_f1")
    return ("accuracy_per_char", "accuracy_per_word")


def shown_metrics(measured: dict[str, float], is_time_series: bool) -> list[str]:
    """Return the names that are worth showing for this kind of data, the main ones first."""
    kind = "spans" if "span_f1" in measured else "signal" if is_time_series else "items"
    names = (*main_metrics(measured, is_time_series), *_FURTHER_METRICS[kind], "unlabelled_items")
    return [name for name in names if name in measured and (name in METRICS or measured[name])]
