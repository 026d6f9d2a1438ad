"""What a running job is given: its values, its input files and a folder for its outputs."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from svmcrf.arrays import Ints
from svmcrf.data.sequences import Sequences
from svmcrf.data.splits import cut_if_single
from svmcrf.model.steps import Step
from svmcrf.settings.sections import LINK, Candidates, Settings
from svmcrf.storage import archive
from svmcrf.storage.atomic import write_text
from svmcrf.storage.schema import stored
from svmcrf.views.base import FittedView

Stored = TypeVar("Stored")


@stored("part")
@dataclass(frozen=True, eq=False)
class Split:
    """The positions of the sequences to fit a model on, and of those to apply it to."""

    fit: Ints
    apply: Ints


@stored("parts")
@dataclass(frozen=True, eq=False)
class Splits:
    """Every split of one data set, by name: `fold-0`, `fold-0-validation`, ..., `all`."""

    by_name: dict[str, Split]

    def take(self, data: Sequences, name: str, side: str) -> Sequences:
        """Return the sequences on the `fit` or the `apply` side of the named split."""
        if name.endswith("-validation"):  # its positions count stretches, if it divides a sequence
            data, _ = cut_if_single(data, self.by_name[name.removesuffix("-validation")].fit)
        return data.take(getattr(self.by_name[name], side))


@stored("viewers")
@dataclass(frozen=True, eq=False)
class FittedViews:
    views: tuple[FittedView, ...]


@dataclass(frozen=True)
class Task:
    """A job as its code sees it. Inputs are loaded by role, and outputs are saved by file name."""

    kind: str
    folder: Path
    values: dict[str, Any]
    inputs: dict[str, Path]  # by role
    threads: int
    step: Step | None = None  # of the training plan, if the job runs one

    def load(self, role: str, expected: type[Stored]) -> Stored:
        return archive.load(self.inputs[role], expected)

    def optional(self, role: str, expected: type[Stored]) -> Stored | None:
        """Load an input, or return None if the job has none with this role."""
        return self.load(role, expected) if role in self.inputs else None

    def save(self, name: str, value: Any) -> None:
        archive.save(self.folder / name, value)

    def load_json(self, role: str) -> Any:
        return json.loads(self.inputs[role].read_bytes())

    def save_json(self, name: str, value: Any) -> None:
        write_text(self.folder / name, json.dumps(value, indent=1) + "\n")

    def sequences(self, side: str) -> Sequences:
        """Load the sequences on the `fit` or the `apply` side of this job's split."""
        data, splits = self.load("data", Sequences), self.load("parts", Splits)
        return splits.take(data, self.values["part"], side)

    def settings(self, reads: Callable[[str], bool] = lambda _: True) -> Settings:
        """Return the job's settings, overridden by the choices among its inputs.

        Only the chosen keys for which `reads` is true are applied.
        """
        values = dict(self.values.get("settings", {}))
        for role in self.inputs:
            if role.endswith("_choice"):
                chosen = self.load_json(role)["values"]
                values |= {k: chosen[ks] for ks in chosen for k in ks.split(LINK) if reads(k)}
        return Settings().updated({key: _frozen(value) for key, value in values.items()})

    def candidates(self) -> Candidates:
        lists = self.values.get("candidates", ())
        return {key: list(map(_frozen, options)) for key, options in lists}


def _frozen(value: Any) -> Any:
    """Turn a list back into the tuple that it was before JSON."""
    return tuple(value) if isinstance(value, list) else value
