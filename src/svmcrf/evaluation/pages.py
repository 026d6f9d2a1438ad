"""Fill in the files under `templates/`. Every value is escaped, so users' text stays text."""

from base64 import b64encode
from itertools import groupby
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from svmcrf.evaluation.tables import fraction


def render(template: str, **values: Any) -> str:
    environment = Environment(
        loader=PackageLoader("svmcrf.evaluation"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters.update(count="{:,}".format, fraction=fraction, runs=_runs, svg_uri=_svg_uri)
    environment.globals.update(zip=zip)
    return environment.get_template(template).render(values)


def _runs(values: list[Any]) -> list[tuple[int, int, Any]]:
    """(start, length, value) for each run of equal values."""
    runs, start = [], 0
    for value, run in groupby(values):
        runs.append((start, length := len(list(run)), value))
        start += length
    return runs


def _svg_uri(svg: str) -> str:
    return "data:image/svg+xml;base64," + b64encode(svg.encode()).decode()
