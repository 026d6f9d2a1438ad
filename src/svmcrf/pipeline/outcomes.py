"""Turn the `evaluate` jobs' files into the results that tables and reports are drawn from."""

import json
from pathlib import Path
from typing import Any

from svmcrf.evaluation.results import Curve, FoldResult, Result


def read_result(folds: Path, labels: dict[str, str], published: dict[str, float]) -> Result:
    measured = tuple(map(_fold, json.loads(folds.read_bytes())))
    return Result(**labels, folds=measured, published=published)


def _fold(fields: dict[str, Any]) -> FoldResult:
    history = fields.pop("curve")
    curve = Curve(**history | {"values": tuple(history["values"])}) if history["values"] else None
    return FoldResult(**fields, curve=curve)
