"""What a running job is given: its values, its input files and a folder for its outputs."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from svmcrf.arrays import Ints
from svmcrf.data.sequences import Sequences
from svmcrf.settings.sections import LINK, Candidates, Settings
from svmcrf.storage import archive
from svmcrf.storage.atomic import write_text
from svmcrf.storage.schema import stored
from svmcrf.views.base import FittedView

Stored = TypeVar("Stored")


@stored("part")
@dataclass(frozen=True, eq=False)
class Part:
    """The positions of the sequences to fit on, and of those to apply the result to."""

    fit: Ints
    apply: Ints


@stored("parts")
@dataclass(frozen=True, eq=False)
class Parts:
    by_name: dict[str, Part]  # `fold-0`, `fold-0-validation`, ..., `all`


@stored("viewers")
@dataclass(frozen=True, eq=False)
class FittedViews:
    views: tuple[FittedView, ...]


@dataclass(frozen=True)
class Task:
    kind: str
    folder: Path
    values: dict[str, Any]
    inputs: dict[str, Path]  # by role
    threads: int

    def load(self, role: str, expected: type[Stored]) -> Stored:
        return archive.load(self.inputs[role], expected)

    def optional(self, role: str, expected: type[Stored]) -> Stored | None:
        return self.load(role, expected) if role in self.inputs else None

    def save(self, name: str, value: Any) -> None:
        archive.save(self.folder / name, value)

    def load_json(self, role: str) -> Any:
        return json.loads(self.inputs[role].read_bytes())

    def save_json(self, name: str, value: Any) -> None:
        write_text(self.folder / name, json.dumps(value, indent=1) + "\n")

    def sequences(self, side: str) -> Sequences:
        """The `fit` or the `apply` side of this job's part."""
        part = self.load("parts", Parts).by_name[self.values["part"]]
        return self.load("data", Sequences).take(getattr(part, side))

    def settings(self, reads: Callable[[str], bool] = lambda _: True) -> Settings:
        """The job's settings, under those of the chosen values that it `reads`."""
        values = dict(self.values.get("settings", {}))
        for role in self.inputs:
            if role.endswith("_choice"):
                chosen = self.load_json(role)["values"]
                values |= {k: chosen[ks] for ks in chosen for k in ks.split(LINK) if reads(k)}
        return Settings().updated({key: _frozen(value) for key, value in values.items()})

    def candidates(self) -> Candidates:
        return {key: list(map(_frozen, options)) for key, options in self.values["candidates"]}


def _frozen(value: Any) -> Any:
    """JSON has no tuples."""
    return tuple(value) if isinstance(value, list) else value
