"""Measured results as plain values, which the pipeline fills in and the reports read."""

from dataclasses import dataclass, field
from statistics import fmean, stdev
from typing import Any


@dataclass(frozen=True)
class Curve:
    """A training curve: the value of the solver's `measure` after each iteration."""

    solver: str
    measure: str
    values: tuple[float, ...]
    converged: bool


@dataclass(frozen=True)
class FoldResult:
    """The result of training and testing one configuration on one split."""

    number: int
    metrics: dict[str, float]
    curve: Curve | None = None
    chosen: dict[str, Any] = field(default_factory=dict)  # selected settings, by dotted key
    validation_loss: float | None = None  # the loss of the chosen settings
    trials: list[tuple[dict[str, Any], float]] = field(default_factory=list)  # (settings, loss)
    won: list[dict[str, Any]] = field(default_factory=list)  # the winning trial of each choice
    notes: list[str] = field(default_factory=list)  # why they won
    warnings: list[str] = field(default_factory=list)
    span_mode: str = "conlleval"
    seconds: dict[str, float] = field(default_factory=dict)  # CPU time by stage, such as `svm`
    megabytes: float = 0.0  # peak memory of the largest job


@dataclass(frozen=True)
class Summary:
    """The mean over folds, and the sample standard deviation if there are several."""

    mean: float
    sd: float | None

    @classmethod
    def of(cls, values: list[float]) -> "Summary":
        return cls(fmean(values), stdev(values) if len(values) > 1 else None)


@dataclass(frozen=True)
class Result:
    """One configuration's results on all its folds.

    The first four fields are the first columns of `table.csv`.
    """

    dataset: str
    protocol: str  # how the data was split, including the size of the training part
    method: str
    features: str
    folds: tuple[FoldResult, ...]
    published: dict[str, float] = field(default_factory=dict)  # by metric
    title: str = ""  # a name for readers, where the method and the feature set make a poor one

    @property
    def name(self) -> str:
        return self.title or f"{self.method} {self.feature_set}".strip()

    @property
    def feature_set(self) -> str:
        """The feature set's name, or an empty string for a first stage alone."""
        return "" if self.features == "none" else self.features

    @property
    def metrics(self) -> list[str]:
        """The metrics that every fold has."""
        return [
            name for name in self.folds[0].metrics if all(name in f.metrics for f in self.folds)
        ]

    @property
    def unconverged(self) -> list[int]:
        """The folds on which the solver reached its iteration limit."""
        return [fold.number for fold in self.folds if fold.curve and not fold.curve.converged]

    def by_fold(self, metric: str) -> dict[int, float]:
        return {fold.number: fold.metrics[metric] for fold in self.folds}

    def summary(self, metric: str) -> Summary:
        return Summary.of(list(self.by_fold(metric).values()))


@dataclass(frozen=True)
class Quoted:
    """Figures that other authors published for a method that the study does not run."""

    dataset: str
    protocol: str
    method: str
    published: dict[str, float]  # by metric
    source: str = ""


@dataclass(frozen=True)
class Study:
    """The results of several configurations, and what their page should compare and quote."""

    title: str
    results: tuple[Result, ...]
    metrics: tuple[str, ...]  # comparisons use the first
    comparisons: tuple[tuple[Result, Result], ...] = ()  # (a result, its baseline)
    quoted: tuple[Quoted, ...] = ()
    description: str = ""  # Markdown
    seconds: float = 0.0  # CPU time of all jobs; one that several results share counts once

    @property
    def cells(self) -> list[tuple[Result, str]]:
        """Every (result, metric) pair for which the study's metric was measured."""
        return [(r, metric) for r in self.results for metric in self.metrics if metric in r.metrics]
