"""The tables in a study's README. Each function returns its tables by heading."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from itertools import product
from statistics import fmean
from typing import TypeVar

from svmcrf.evaluation.metrics import METRICS
from svmcrf.evaluation.results import FoldResult, Quoted, Result, Study, Summary
from svmcrf.evaluation.run_summary import spread
from svmcrf.evaluation.shown_metrics import title
from svmcrf.evaluation.tables import Table, fraction, signed

Key = TypeVar("Key")
Entry = TypeVar("Entry")

ONE_FOLD = "†"
_FIRST_STAGE = ("svm", "scores")  # every other stage counts towards the second
_NAMES = ("method", "features")


def results(study: Study) -> dict[str, Table]:
    """Return a table for each data set, protocol and metric.

    Where a data set has no published figures to show, its protocols are one table's columns.
    """
    tables: dict[str, Table] = {}
    everything: list[Result | Quoted] = [*study.results, *study.quoted]
    for dataset, rows in _grouped(everything, lambda row: row.dataset).items():
        protocols = _grouped(rows, lambda row: row.protocol)
        if len(protocols) > 1 and not any(row.published for row in rows):
            runs = [row for row in rows if isinstance(row, Result)]
            tables |= {
                f"{dataset}: {title(m, dataset)}": _by_protocol(runs, m) for m in study.metrics
            }
            continue
        for (protocol, alike), metric in product(protocols.items(), study.metrics):
            tables[f"{dataset}, {protocol}: {title(metric, dataset)}"] = _beside_published(
                alike, metric
            )
    return tables


def paired_differences(study: Study) -> dict[str, Table]:
    metric = study.metrics[0]
    sign = -1 if METRICS[metric].lower_is_better else 1
    rows: dict[str, list[list[str]]] = {}
    for run, baseline in study.comparisons:
        if metric not in run.metrics or metric not in baseline.metrics:
            continue
        ours, theirs = run.by_fold(metric), baseline.by_fold(metric)
        if gaps := [ours[fold] - theirs[fold] for fold in ours if fold in theirs]:
            wins, ties = sum(sign * gap > 0 for gap in gaps), gaps.count(0)
            record = f"{wins} of {len(gaps)}" + (f", {ties} tied" if ties else "")
            row = [run.name, baseline.name, spread(Summary.of(gaps), signed), record]
            rows.setdefault(_setting(run), []).append(row)
    return _tables(("method", "baseline", "difference", "wins"), rows, names=2)


def selected_settings(study: Study) -> dict[str, Table]:
    rows: dict[str, list[list[str]]] = {}
    for run in study.results:
        for key in dict.fromkeys(key for fold in run.folds for key in fold.chosen):
            counts = Counter(str(fold.chosen[key]) for fold in run.folds if key in fold.chosen)
            chosen = ", ".join(f"{value} ({count})" for value, count in counts.most_common())
            rows.setdefault(_setting(run), []).append([*_names(run), key, chosen])
    return _tables((*_NAMES, "setting", "chosen (folds)"), rows, names=4)


def feature_set_picks(study: Study) -> dict[str, Table]:
    """Tabulate how often validation picks the feature set that is best on the test data."""
    validated = [r for r in study.results if all(f.validation_loss is not None for f in r.folds)]
    rows: dict[str, list[list[str]]] = {}
    rivals = _grouped(validated, lambda run: (run.dataset, run.protocol, run.method))
    for (dataset, protocol, method), runs in rivals.items():
        by_number = _grouped((fold for run in runs for fold in run.folds), lambda f: f.number)
        contests = [folds for folds in by_number.values() if len(folds) == len(runs)]
        if len(runs) < 2 or not contests:
            continue
        picks = [min(folds, key=_validation_loss) for folds in contests]
        hits = sum(
            _test_loss(pick) == min(map(_test_loss, folds))
            for pick, folds in zip(picks, contests, strict=True)
        )
        best = [_least(runs, contests, loss) for loss in (_validation_loss, _test_loss)]
        figures = f"{hits} of {len(contests)}", fraction(fmean(map(_test_loss, picks)))
        rows.setdefault(dataset, []).append([protocol, method, *best, *figures])
    header = "best on validation", "best on test", "right picks", "the picks' test loss"
    return _tables(("protocol", "method", *header), rows, names=4)


def times(study: Study) -> dict[str, Table]:
    timed = [run for run in study.results if any(fold.seconds for fold in run.folds)]
    return {name: _times(runs) for name, runs in _grouped(timed, lambda r: r.dataset).items()}


def _beside_published(entries: list[Result | Quoted], metric: str) -> Table:
    rows = []
    for entry in entries:
        published = entry.published.get(metric)
        if isinstance(entry, Result) and metric in entry.metrics:
            gap = "" if published is None else signed(entry.summary(metric).mean - published)
            rows.append([*_names(entry), "", _ours(entry, metric), fraction(published), gap])
        elif isinstance(entry, Quoted) and published is not None:
            figure = fraction(published).removesuffix("00")  # some were given to two places
            rows.append([entry.method, "", entry.source or "quoted", "", figure, ""])
    return Table((*_NAMES, "source", "ours", "published", "difference"), rows, names=3)


def _by_protocol(runs: list[Result], metric: str) -> Table:
    protocols = list(_grouped(runs, lambda run: run.protocol))
    rows = []
    for names, alike in _grouped((run for run in runs if metric in run.metrics), _names).items():
        cells = {run.protocol: _ours(run, metric) for run in alike}
        rows.append([*names, *(cells.get(protocol, "") for protocol in protocols)])
    return Table((*_NAMES, *protocols), rows, names=2)


def _times(runs: list[Result]) -> Table:
    """Tabulate each stage's time under each protocol, and the ratio of `large` to `small`."""
    protocols = list(_grouped(runs, lambda run: run.protocol))
    stages = {"first stage": True, "second stage": False}
    columns = [f"{stage}, {column}" for stage in stages for column in (*protocols, "large / small")]
    rows = []
    for names, alike in _grouped(runs, _names).items():
        row = list(names)
        for first in stages.values():
            seconds = {run.protocol: _seconds(run, first) for run in alike}
            small, large = seconds.get("small"), seconds.get("large")
            cells = *map(seconds.get, protocols), large / small if large and small else None
            row += [f"{cell:,.1f}" if cell else "" for cell in cells]
        rows.append(row)
    return Table((*_NAMES, *columns), rows, names=2)


def _seconds(run: Result, first: bool) -> float:
    """Return a fold's mean time in the first stage if `first`, and otherwise in the second."""
    spent = (entry for fold in run.folds for entry in fold.seconds.items())
    return sum(time for stage, time in spent if (stage in _FIRST_STAGE) == first) / len(run.folds)


def _least(
    runs: list[Result], contests: list[list[FoldResult]], loss: Callable[[FoldResult], float]
) -> str:
    """Return the feature set with the least total loss.

    Each contest holds the same fold from every run, in the order of `runs`.
    """
    totals = [sum(map(loss, folds)) for folds in zip(*contests, strict=True)]
    return runs[totals.index(min(totals))].features


def _validation_loss(fold: FoldResult) -> float:
    assert fold.validation_loss is not None
    return fold.validation_loss


def _test_loss(fold: FoldResult) -> float:
    return fold.metrics["average_loss"]


def _ours(run: Result, metric: str) -> str:
    return spread(run.summary(metric)) + (f" {ONE_FOLD}" if len(run.folds) == 1 else "")


def _names(run: Result) -> tuple[str, str]:
    return run.method, run.feature_set


def _setting(run: Result) -> str:
    return f"{run.dataset}, {run.protocol}"


def _tables(
    header: Sequence[str], rows: dict[str, list[list[str]]], names: int
) -> dict[str, Table]:
    return {heading: Table(header, lines, names) for heading, lines in rows.items()}


def _grouped(entries: Iterable[Entry], key: Callable[[Entry], Key]) -> dict[Key, list[Entry]]:
    groups: dict[Key, list[Entry]] = {}
    for entry in entries:
        groups.setdefault(key(entry), []).append(entry)
    return groups
