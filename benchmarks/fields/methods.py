"""The methods that the study compares."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from benchmarks.fields.recipe import Inputs, Recipe, plain_columns
from benchmarks.fields.synthetic import made
from svmcrf.arrays import Floats
from svmcrf.config.resolve import resolve
from svmcrf.data.sequences import Column, Sequences
from svmcrf.model.defaults import defaults_for
from svmcrf.model.model import Model
from svmcrf.selection.training import train

Predict = Callable[[Sequences], tuple[Column, Floats | None]]

METHODS = {
    "default": "svmcrf, with no flags",
    "fast": "`--effort fast`",
    "recipe": "the usual recipe",
    "rules": "SVM/CRF by the fixed rules",
    "best": "`--effort best`",
}
_EFFORTS = {"default": "auto", "fast": "fast", "rules": "none", "best": "best"}


def trained(data: Sequences, written: dict[str, Any]) -> Model:
    """As `svmcrf train` does it."""
    resolved = resolve(written, defaults_for(data))
    return train(data, resolved.settings, explicit=resolved.explicit)


def fitted(method: str, data: Sequences, inputs: Inputs = plain_columns) -> Predict:
    """Train one method. Only the recipe is given `inputs`, which may be hand-made."""
    if method == "recipe":
        recipe = Recipe(data, inputs)
        return lambda test: (recipe.predict(test), None)
    return trained(data, {"choose.effort": _EFFORTS[method]}).predict_with_confidence


def warm_up() -> None:
    """Import all that the methods use, so that no clock counts it."""
    data = made("profiles", 4, 300, seed=0)
    for method in ("default", "recipe", "rules"):
        fitted(method, data)(data)


def reset_peak_memory() -> None:
    Path("/proc/self/clear_refs").write_text("5")


def peak_megabytes() -> float:
    """The most memory that this process has held since it started, or since the last reset."""
    return int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) / 1e3
