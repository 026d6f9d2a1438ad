"""The methods that the study compares."""

from collections.abc import Callable
from typing import Any

from benchmarks.fields.recipe import Recipe
from benchmarks.fields.synthetic import made
from svmcrf.arrays import Floats
from svmcrf.config.resolve import resolve
from svmcrf.data.sequences import Column, Sequences
from svmcrf.model.defaults import suggest
from svmcrf.model.model import Model
from svmcrf.selection.training import train

Predict = Callable[[Sequences], tuple[Column, Floats | None]]

METHODS = {
    "default": "svmcrf, with no flags",
    "fast": "`--effort fast`",
    "recipe": "the usual recipe",
    "rules": "SVM/CRF by the fixed rules",
}
_WRITTEN = {"default": {}, "fast": {"choose.effort": "fast"}, "rules": {"choose.effort": "none"}}


def trained(data: Sequences, written: dict[str, Any]) -> Model:
    """As `svmcrf train` does it."""
    resolved = resolve(written, suggest(data))
    return train(data, resolved.settings, explicit=resolved.explicit)


def fitted(method: str, data: Sequences) -> Predict:
    if method == "recipe":
        recipe = Recipe(data)
        return lambda test: (recipe.predict(test), None)
    return trained(data, _WRITTEN[method]).predict_with_confidence


def warm_up() -> None:
    """Import all that the methods use, so that no clock counts it."""
    data = made("profiles", 4, 300, seed=0)
    for method in METHODS:
        fitted(method, data)(data)
