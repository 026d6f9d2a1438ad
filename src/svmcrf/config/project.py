"""The settings that only a pipeline project has: its data, its folds and its jobs."""

from dataclasses import dataclass
from typing import Annotated, Literal

from annotated_types import Ge, Le

from svmcrf.io.datasets.catalogue import DATASETS, Source
from svmcrf.settings.declare import Count, Positive, Seed, setting

Protocol = Literal["small", "large", "unseen", "k-fold", "random", "given"]
PredictAs = Literal["rows", "confidence", "summary", "segments", "audacity", "raven"]
Files = str | list[str] | None


@dataclass(frozen=True)
class DataSection:
    """A public data set, or your own files and how to read them."""

    name: str = setting(
        "ocr",
        f"a public data set: {', '.join(DATASETS)}",
        "Or the path of a file. Beside `data.path`, just the name in tables",
    )
    source: Source = setting("auto", "for ocr: index (the package index) or original (its site)")
    path: Files = setting(
        None,
        "your own data instead: a file, a folder, a glob such as data/*.csv, or a list",
        "Paths start at the project's folder",
    )
    test: Files = setting(None, "your own test files, in place of cross-validation")
    predict: Files = setting(None, "unlabelled files, to be tagged into results/tagged/")
    predict_as: PredictAs = setting(
        "rows",
        "what is written for those: rows, confidence, summary, segments, audacity or raven",
        "`confidence` is the rows with each prediction's probability, and `summary` each label's "
        "totals. The last three have a line for each run or span",
    )


@dataclass(frozen=True)
class SplitSection:
    """Which sequences are trained on, and which are tested on."""

    protocol: Protocol = setting(
        "small",
        "small (train on one fold), large (on the rest), unseen, k-fold, random or given",
        "See [the protocols](pipeline.md#protocols)",
    )
    folds: tuple[Annotated[int, Ge(0)], ...] | None = setting(
        None, "run only these, such as [0]", "They count from 0"
    )
    count: Annotated[int, Ge(1), Le(1000)] | None = setting(
        None,
        "how many folds",
        "Auto: 10, but 5 for `k-fold`, and no more than there are groups or sequences. "
        "With `given`, the number of training samples to draw (auto: 1)",
    )
    by: Literal["sequence", "group"] | None = setting(
        None, "sequence or group: what stays together", "Auto: groups, if the data has several"
    )
    test_size: Positive = setting(0.2, "for random: a number of sequences, or their share")
    train_size: Count | None = setting(
        None,
        "train on a sample of this many sequences",
        "Validation is included. A larger sample holds every smaller one",
    )
    validation: Positive | None = setting(
        None,
        "training sequences, or their share, on which candidates are judged",
        "They are held out by the same unit as the test part, or by sequence if training has one",
    )
    score_on: Literal["test", "validation"] = setting(
        "test",
        "test, or validation to compare settings without reading the test folds",
        "Each fold then trains on the rest of its training part",
    )
    seed: Seed = setting(0, "for every random choice above")


@dataclass(frozen=True)
class SvmJobs:
    jobs: Annotated[int, Ge(1), Le(10_000)] = setting(
        1, "share each first stage's machines among this many jobs", "It changes no result or key"
    )


@dataclass(frozen=True)
class EvaluateSection:
    """How results are measured."""

    span_mode: Literal["conlleval", "strict"] = setting(
        "conlleval",
        "conlleval, or strict to count only well-formed spans",
        "See [spans](metrics.md#spans)",
    )
    tolerance: Annotated[float, Ge(0)] | None = setting(
        None,
        "seconds that a boundary may be from the true one",
        "Auto: a quarter of the median true segment. See [boundaries](metrics.md#boundaries)",
    )
    baselines: bool = setting(True, "also train each stage of a two-stage model alone, to compare")
